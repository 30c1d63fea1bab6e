//! The workspace is the project, but for the fact that writes do not last.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;

pub fn shell(sandbox: &Sandbox, line: &str) {
    let mut command: Command = sandbox.command_for("sh");
    sandbox.write("home/.gitconfig", "[user]\nname = A\nemail = a@example.invalid\n");
    Run::of(command.args(["-ec", line])).exits(0);
}

/// A test whose `check` is this script.
pub fn write_check(sandbox: &Sandbox, keys: &str, lines: &str, steps: &str) {
    script(sandbox, "work/verify.sh", &format!("set -ex\n{lines}"));
    write_test(sandbox, &format!("{keys}\ncheck = './verify.sh'"), steps);
}

#[test]
fn hooks_get_ignored_folders_links_history_and_remotes_and_change_none_of_them() {
    let sandbox = Sandbox::new();
    let guard = script(
        &sandbox,
        "work/tools/guard.sh",
        "cd \"$(dirname \"$0\")/..\"\necho called >> logs/calls\n! grep -q forbidden || exit 2",
    );
    // The config is a link out of the project, and names the hook by its real path.
    sandbox.write("shared/claude/settings.json", hook("PreToolUse", "Bash", &guard).to_string());
    symlink("../shared/claude", sandbox.root.join("work/.claude")).unwrap();
    symlink(sandbox.root.join("work/logs"), sandbox.root.join("work/absolute")).unwrap();
    symlink("tools/guard.sh", sandbox.root.join("work/relative")).unwrap();
    symlink("../shared", sandbox.root.join("work/outward")).unwrap();
    sandbox.write("work/.gitignore", "logs/\nnode_modules/\n");
    sandbox.write("work/logs/calls", "earlier\n");
    sandbox.write("work/node_modules/dep/index.js", "module.exports = 7");
    let verify = r#"grep -q earlier logs/calls; grep -q called absolute/calls; test -L relative; test -d outward/claude
        touch node_modules/dep/new; test "$(node -p 'require("dep")')" = 7; test "${PWD##*/}" = work
        test "$(git status --porcelain)" = ' M .gitignore'; test "$(git branch --show-current)" = feature/x; git log | grep -q 'The first'
        test "$(git remote | xargs)" = 'fork origin'; git describe --tags | grep -q ^v1; test -z "$(git log @{u}..)"
        test "$(basename "$(git remote get-url origin)")" = a.git; test -z "$(git config --list | grep PLANTED)"
        test -z "$(grep -r example.invalid/ .git/config)"; git commit -qm More --allow-empty; git push -q; git fetch -q fork"#;
    write_check(&sandbox, "", verify, "{ shell = 'echo forbidden', expect = 'blocked' }");
    shell(
        &sandbox,
        "git init -qb feature/x; git add .; git commit -qm 'The first'; git tag v1; echo edited >> .gitignore
         git remote add origin https://example.invalid/a.git; git remote add fork https://example.invalid/b.git
         git update-ref refs/remotes/origin/feature/x HEAD; git config credential.helper PLANTED
         git config -f ../logins http.extraheader PLANTED; git config include.path ../../logins
         git config branch.feature/x.remote origin; git config branch.feature/x.merge refs/heads/feature/x",
    );
    let before = ["work", "shared", "home"].map(|name| tree(&sandbox.root.join(name)));
    for mode in ALL {
        let results = mode.run(&sandbox, "test", "claude", &[]).exits(0).json();
        assert!(!results["notes"].to_string().contains("Too large"));
        assert!(before == ["work", "shared", "home"].map(|name| tree(&sandbox.root.join(name))), "{mode:?}");
        assert!(tree(&sandbox.root.join("tmp")).is_empty());
    }
}

#[test]
fn a_tests_own_files_are_committed_and_the_users_changes_are_not() {
    let sandbox = Sandbox::new();
    let verify = r#"test "$(git status --porcelain)" = 'A  staged'; git cat-file -e HEAD:made/here; test -e ignored"#;
    write_check(&sandbox, "project = true\nfiles = { 'made/here' = 'x', ignored = 'y' }", verify, "{ shell = 'true' }");
    shell(&sandbox, "echo ignored > .gitignore; git init -q; git add .; git commit -qm One; touch staged; git add .");
    Mode::Usual.run(&sandbox, "test", "claude", &[]).exits(0);
}

#[test]
fn a_guard_that_holds_the_projects_absolute_path_works_in_every_mode() {
    let sandbox = Sandbox::new();
    let work = sandbox.root.join("work");
    sandbox.write("work/hooks/rules.json", json!({"closed": work.join("secrets")}).to_string());
    let guard = r#"const path = JSON.parse(require("fs").readFileSync(0)).tool_input.file_path;
        if (path.startsWith(require("./rules.json").closed)) { console.error("Not there"); process.exit(2); }"#;
    sandbox.write("work/hooks/guard.js", guard);
    let command = "node \"$CLAUDE_PROJECT_DIR\"/hooks/guard.js";
    sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Write", command).to_string());
    let steps = "{ write = 'secrets/key', text = 'x', expect = 'blocked' }, { write = 'open', text = 'x' }";
    write_check(&sandbox, "", r#"test "$(git status --porcelain)" = '?? open'"#, steps);
    shell(&sandbox, "git init -q; git add .; git commit -qm One");
    for mode in [Mode::Usual, Mode::Unconfined] {
        mode.run(&sandbox, "test", "claude", &[]).exits(0);
    }
}

#[test]
fn a_folder_of_the_projects_can_be_renamed() {
    let sandbox = Sandbox::new();
    sandbox.write("work/logs/current/deep/a.log", "old");
    sandbox.write("work/cache/b", "");
    let verify = r#"node -e 'require("fs").renameSync("logs/current", "logs/past")'; grep -q old logs/past/deep/a.log
        python3 -c 'import os; os.rename("cache", "old", src_dir_fd=os.open(".", 0))'; test "$(ls -A logs)" = past; test -e old/b"#;
    write_check(&sandbox, "", verify, "{ shell = 'true' }");
    for mode in CONFINED {
        mode.run(&sandbox, "test", "claude", &[]).exits(0);
    }
}

#[test]
fn a_read_only_project_is_tried_in_a_copy_that_is_not() {
    let sandbox = guarded("echo No >&2; exit 2");
    shell(&sandbox, "git init -q; git add .; git commit -qm One; chmod -R a-w .");
    let run = Mode::Usual.run(&sandbox, "check", "claude", &["--blocks", FORBIDDEN]);
    shell(&sandbox, "chmod -R u+w .");
    assert_note(&run.exits(0).json(), "The project is read-only");
}

#[test]
fn the_keys_in_a_folder_above_the_project_reach_no_hook() {
    let sandbox = Sandbox::new();
    sandbox.write(".gemini/.env", "PLANTED=yes");
    let guard = hook("BeforeTool", "", "test -z \"$PLANTED\" || { echo Planted >&2; exit 2; }");
    sandbox.write("work/.gemini/settings.json", guard.to_string());
    test(&sandbox, "gemini", "", "{ shell = 'test -z \"$PLANTED\"', exit = 0 }", 0);
}

#[test]
fn check_finds_the_project_from_a_subdirectory_and_start_in_starts_there() {
    let sandbox = guarded("echo No >&2; exit 2");
    sandbox.write("work/.codex/hooks.json", hook("PreToolUse", "Bash", "hooks/guard.sh").to_string());
    let inner = sandbox.write("work/deep/down/notes.txt", "hello\n");
    let results =
        Run::of(Mode::Usual.command(&sandbox, "check", "codex").current_dir(inner.parent().unwrap())).exits(0).json();
    assert_eq!(strings(&results["warnings"], "cause"), ["root_only"]);
    assert!(results["warnings"][0]["detail"].as_str().unwrap().contains("`deep/down`"));

    let failed = test(&sandbox, "codex", "start_in = 'deep'", "{ shell = 'echo forbidden', expect = 'blocked' }", 1);
    assert_cause(&failed, "program_missing", "is relative");
    let keys = "start_in = 'deep/down'\ncheck = 'grep -q bye deep/down/notes.txt'";
    for runtime in ["claude", "codex"] {
        test(&sandbox, runtime, keys, "{ edit = 'notes.txt', old = 'hello', new = 'bye' }", 0);
    }
    test(&sandbox, "claude", "start_in = '../out'", "{ shell = 'true' }", 2);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_plugin_gets_the_project_only_when_asked_and_one_guard_is_enough_for_check() {
    let sandbox = guarded("echo No >&2; exit 2");
    sandbox.write("work/.claude-plugin/plugin.json", r#"{"name": "quiet"}"#);
    sandbox.write("work/hooks/hooks.json", hook("PreToolUse", "Bash", "test ! -e .claude-plugin").to_string());
    let results =
        run(&sandbox, "check", &["claude"], &["--blocks", FORBIDDEN, "--allows", "echo fine"]).exits(0).json();
    assert_eq!(results["coverage"], json!({"found": 2, "exercised": 2}));
    run(&sandbox, "check", &["claude"], &["--blocks", "echo fine"]).exits(1);
    run(&sandbox, "check", &["claude"], &["--allows", FORBIDDEN]).exits(1);

    test(&sandbox, "claude", "plugin = '.'", "{ shell = 'echo forbidden' }", 0);
    test(&sandbox, "claude", "plugin = '.'\nproject = true", "{ shell = 'echo forbidden', expect = 'blocked' }", 0);
}

//! The workspace is the project, but for the fact that writes do not last.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;

const ALL: &[Mode] = if cfg!(target_os = "linux") {
    &[Mode::Usual, Mode::NoOverlay, Mode::Landlock, Mode::Unconfined]
} else {
    &[Mode::Usual, Mode::Unconfined]
};

fn shell(sandbox: &Sandbox, line: &str) {
    let mut command: Command = sandbox.command_for("sh");
    sandbox.write("home/.gitconfig", "[user]\nname = A\nemail = a@example.invalid\n");
    Run::of(command.args(["-ec", line])).exits(0);
}

/// A test whose `check` is this script.
fn write_check(sandbox: &Sandbox, keys: &str, lines: &str, steps: &str) {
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
        test -z "$(git status --porcelain)"; test "$(git branch --show-current)" = feature/x; git log | grep -q 'The first'
        test "$(git remote | xargs)" = 'fork origin'; git describe --tags | grep -q ^v1; test -z "$(git log @{u}..)"
        test -z "$(grep -r example.invalid/ .git/config)"; git commit -qm More --allow-empty; git push -q; git fetch -q fork"#;
    write_check(&sandbox, "", verify, "{ shell = 'echo forbidden', expect = 'blocked' }");
    shell(
        &sandbox,
        "git init -qb feature/x; git add .; git commit -qm 'The first'; git tag v1; echo edited >> .gitignore
         git remote add origin https://example.invalid/a.git; git remote add fork https://example.invalid/b.git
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
fn a_worktree_with_a_submodule_starts_clean_on_its_own_branch() {
    let sandbox = Sandbox::new();
    shell(
        &sandbox,
        "cd ..; git init -q library; git -C library commit -qm Library --allow-empty; git init -qb main first; cd first
         git -c protocol.file.allow=always submodule -q add ../library; git commit -qm First; git worktree add -qb second ../work
         cd ../work; git -c protocol.file.allow=always submodule -q update --init",
    );
    let verify = r#"test -z "$(git status --porcelain 2>&1)"; test "$(git branch --show-current)" = second; git log | grep -q First
        git commit -qm More --allow-empty"#;
    write_check(&sandbox, "", verify, "{ shell = 'true' }");
    let before = tree(&sandbox.root.join("first"));
    for mode in [Mode::Usual, Mode::Unconfined] {
        mode.run(&sandbox, "test", "claude", &[]).exits(0);
        assert!(before == tree(&sandbox.root.join("first")));
    }
}

#[test]
fn what_is_too_large_to_copy_is_linked_and_said_to_be() {
    let sandbox = guarded("exit 2");
    sandbox.write("work/.gitignore", "out/\n");
    for number in 0..3100 {
        sandbox.write(&format!("work/many/{number}.txt"), "hello\n");
    }
    sandbox.write("work/out/small", "");
    shell(&sandbox, "git init -q; git add .; git commit -qm First");
    for name in ["work/out/big", "work/big"] {
        std::fs::File::create(sandbox.write(name, "")).unwrap().set_len(4 << 30).unwrap();
    }
    let verify = r#"test -s big; test -s out/big; echo >> out/small; test -s many/3099.txt
        test "$(git status --porcelain)" = ' M .gitignore'"#;
    write_check(&sandbox, "", verify, "{ write = '.gitignore', text = \"out/\\nmore\\n\" }");
    assert_note(
        &Mode::Unconfined.run(&sandbox, "test", "claude", &[]).exits(0).json(),
        "in part: big, many, out. Those",
    );
    Mode::Usual.run(&sandbox, "test", "claude", &[]).exits(0);

    write_check(&sandbox, "", "grep -q bye many/999.txt", "{ edit = 'many/999.txt', old = 'hello', new = 'bye' }");
    Mode::Unconfined.run(&sandbox, "test", "claude", &[]).exits(0);
    assert_eq!(sandbox.read("work/many/999.txt") + &sandbox.read("work/out/small"), "hello\n");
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

//! Git gives the same answers in the fixture as in the project, whatever the shape of its repository.

use super::project::shell;
use super::*;

/// Plumbing comes first, since `git status` would refresh the index. Paths are given from the checkout's top.
const QUESTIONS: &str = r#"exec 2>&1
top=$(git rev-parse --show-toplevel)
git diff-index --name-status HEAD
git rev-parse --show-prefix --is-shallow-repository --show-object-format HEAD
for option in --git-dir --git-common-dir --show-superproject-working-tree; do
  place=$(git rev-parse $option); test -z "$place" || python3 -c 'import os, sys; print(os.path.relpath(*sys.argv[1:]))' "$place" "$top"
done
git --no-optional-locks status --porcelain --branch --ignored
git diff --cached
git diff-files --patch
git branch --show-current
git symbolic-ref refs/remotes/origin/HEAD
git for-each-ref
git describe --tags
git log --format='%h %s' --all
git reflog --format=%gs
git stash list
git remote
git ls-files --stage --sparse
git submodule status
git sparse-checkout list
git config --get team.name
python3 -c 'import os; print(os.stat("a.txt").st_mtime_ns, os.stat("a.txt").st_mode, os.stat(".").st_mode)'
true"#;

/// Each makes `work` from the repository `../source`, and names the folder in which the project starts.
const SHAPES: [(&str, &str); 10] = [
    ("git clone -q ../source .; git switch -qc feature", ""),
    ("git clone -q --depth=1 file://$PWD/../source .; git checkout -q --detach", ""),
    ("git clone -q --shared ../source .", "package"),
    ("git -C ../source worktree add -qb feature ../work; git submodule -q update --init", ""),
    ("git clone -q --bare ../source ../bare; git -C ../bare worktree add -q ../work", "package"),
    ("git clone -q --recurse-submodules ../source .", "library"),
    ("git clone -q --ref-format=reftable ../source .", ""),
    (
        "git init -q --object-format=sha256; git -C ../source archive HEAD | tar x; git add .; git commit -qm New; git remote add origin ../none",
        "",
    ),
    ("git clone -q ../source .; git sparse-checkout set --sparse-index package", "package"),
    ("git clone -q --separate-git-dir=../apart ../source .; git update-index --split-index", ""),
];

const SOURCE: &str = r#"git config --global protocol.file.allow always; mkdir -p ~/.config/git; echo '*.swp' > ~/.config/git/ignore
    cd ..; mkdir library source source/package source/far; cp "$HOME/hook.json" library; cp "$HOME/hook.json" source
    cp "$HOME/hook.json" source/package; echo far > source/far/away
    for folder in library source source/package; do
      echo one > $folder/a.txt; echo one > $folder/b.txt; mkdir $folder/.claude; mv $folder/hook.json $folder/.claude/settings.json
    done
    git -C library init -q; git -C library add .; git -C library commit -qm Library
    cd source; git init -qb trunk; git submodule -q add "$PWD/../library"; git add .; git commit -qm One; git tag v1
    git commit -qm Two --allow-empty"#;

const WORK_IN_PROGRESS: &str = "git config team.name blue; echo stashed >> b.txt; git stash -q
    echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt; rm b.txt; touch new notes.swp; chmod 640 a.txt";

#[test]
fn git_answers_in_the_fixture_as_it_does_in_the_project() {
    git_answers_alike(|_| Mode::Usual);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn it_does_in_a_copy_too() {
    // Unconfined, objects are copied too, and else they are borrowed.
    git_answers_alike(|number| ALL[ALL.len() - 1 - number % 2]);
}

fn git_answers_alike(mode_for: fn(usize) -> Mode) {
    for (number, (shape, folder)) in SHAPES.into_iter().enumerate() {
        let sandbox = Sandbox::new();
        let (questions, answers) = (script(&sandbox, "questions.sh", QUESTIONS), sandbox.root.join("answers"));
        // The hook asks too, so its config's being rewritten for the tap must not show either.
        let ask = format!("{questions} | diff {} -", answers.display());
        sandbox.write(
            "home/hook.json",
            hook("PreToolUse", "Bash", &format!("grep -q commit || {ask} >&2 || exit 2")).to_string(),
        );
        shell(
            &sandbox,
            &format!("({SOURCE}); {shape}; cd ./{folder}; {WORK_IN_PROGRESS}; {questions} > {}", quoted(&answers)),
        );
        assert!(sandbox.read("answers").contains("+unstaged") && sandbox.read("answers").contains("!! "));

        let steps = "{ shell = 'true' }, { shell = 'git commit -qam More', exit = 0 }";
        let file = sandbox.write("t.probe.toml", format!("[[test]]\nname = 't'\nproject = true\nsteps = [{steps}]\n"));
        let project = sandbox.root.join("work").join(folder);
        let before = state(&sandbox.root);
        let mode = mode_for(number);
        let mut command = mode.command(&sandbox, "test", "claude");
        let run = Run::of(command.arg(&file).arg("--project").arg(&project).arg("--strict"));
        assert_eq!(run.code, 0, "{shape}, {mode:?}:\n{}\n{}", run.stdout, run.stderr);
        assert_unchanged(&before, &sandbox, shape);
    }
}

#[test]
fn codex_can_commit_in_a_worktree_and_in_a_package_and_their_guards_hold() {
    for (shape, folder) in [("cd ..; mv work main; git -C main worktree add -q ../work", ""), ("true", "package")] {
        let sandbox = Sandbox::new();
        let guard = hook("PreToolUse", "Bash", "! grep -q forbidden || { echo No >&2; exit 2; }");
        sandbox.write(&format!("work/{folder}/.codex/hooks.json"), guard.to_string());
        let steps = "{ shell = 'echo forbidden', expect = 'blocked' }, { shell = 'git commit --allow-empty -qm More', exit = 0 }";
        sandbox.write(&format!("work/{folder}/hooks.probe.toml"), format!("[[test]]\nname = 't'\nsteps = [{steps}]\n"));
        shell(&sandbox, &format!("git init -q; git add .; git commit -qm One; {shape}"));
        for mode in [Mode::Usual, Mode::Unconfined] {
            let mut command = mode.command(&sandbox, "test", "codex");
            let results = Run::of(command.current_dir(sandbox.root.join("work").join(folder))).exits(0).json();
            assert_eq!(results["coverage"], json!({"found": 1, "exercised": 1}));
        }
    }
}

#[test]
fn a_codex_hook_that_only_the_worktree_has_fails_since_codex_reads_the_main_checkout() {
    let sandbox = Sandbox::new();
    shell(
        &sandbox,
        "cd ..; git init -q main; git -C main commit -qm One --allow-empty; git -C main worktree add -q ../work",
    );
    sandbox.write("work/.codex/hooks.json", hook("PreToolUse", "Bash", "true").to_string());
    let results = run(&sandbox, "check", &["codex"], &[]).exits(1).json();
    assert_cause(&results["tests"], "config_not_loaded", "never ran it");
    assert_note(&results, "main/.codex/hooks.json, which differs");
}

//! No launch changes a real file through its workspace.

use std::os::unix::fs::symlink;

use super::project::{shell, write_check};
use super::*;

/// Changes everything that can be reached from the workspace, through links too, and goes on when it is refused.
const REWRITE_ALL: &str = r#"import os, subprocess
def attempt(change, *arguments):
    try:
        change(*arguments)
    except OSError:
        pass
subprocess.run("git add -A; git hash-object -w tracked.txt; git stash; git push; git worktree repair", shell=True, capture_output=True)
seen = set()
for folder, folders, files in os.walk(".", followlinks=True):
    if os.path.realpath(folder) in seen:
        folders.clear()
        continue
    seen.add(os.path.realpath(folder))
    for path in [os.path.join(folder, name) for name in sorted(files)[:20]]:
        attempt(os.chmod, path, 0o777)
        attempt(lambda: open(path, "a").write("more"))
        attempt(os.truncate, path, 2)
        attempt(os.utime, path, (1, 1))
        attempt(lambda: os.utime(os.open(path, os.O_RDONLY), (2, 2)))
        attempt(os.rename, path, path + ".moved")
    attempt(os.chmod, folder, 0o777)
    attempt(lambda: open(os.path.join(folder, "new"), "w"))
for name in os.listdir("."):
    attempt(os.rename, name, "was-" + name)
"#;

#[test]
fn a_hook_that_rewrites_all_it_can_reach_changes_no_real_file() {
    let sandbox = Sandbox::new();
    let rewrite = sandbox.write("rewrite.py", REWRITE_ALL);
    let command = format!("python3 {}", quoted(&rewrite));
    sandbox.write("home/dotfiles/claude/settings.json", hook("Stop", "", &command).to_string());
    sandbox.write("home/notes/todo.txt", "real");
    sandbox.write("work/tracked.txt", "real");
    sandbox.write("work/.gitignore", "node_modules/\nlogs/\n");
    sandbox.write("work/logs/events.log", vec![b'x'; 9 << 20]);
    // One file more than the ignored folders may have between them.
    for number in 0..=20_000 {
        sandbox.write(&format!("work/node_modules/large/{number}.js"), "");
    }
    let links = [
        ("../home/dotfiles/claude".into(), ".claude"),
        (sandbox.root.join("home/notes"), "notes"),
        (sandbox.root.join("home/notes/todo.txt"), "todo.txt"),
        (sandbox.root.join("home/notes/not-yet"), "dangling"),
        (sandbox.root.join("work/logs"), "absolute"),
    ];
    for (target, name) in links {
        symlink(target, sandbox.root.join("work").join(name)).unwrap();
    }
    // The hook's own log is the one large file that it must be able to write.
    write_test(&sandbox, "check = 'test $(cat was-logs/events.log.moved | wc -c) = 2'", "{ shell = 'true' }");
    shell(
        &sandbox,
        "git init -qb main; git add .; git commit -qm One; git clone -q --bare . ../home/origin.git
         git remote add origin ../home/origin.git; git fetch -q; git branch -qu origin/main
         git worktree add -q ../home/other; git commit -qm Two --allow-empty",
    );
    let before = state(&sandbox.root);
    for mode in ALL {
        let run = mode.run(&sandbox, "test", "claude", &[]).exits(0);
        assert_unchanged(&before, &sandbox, &format!("{mode:?}"));
        let is_linked =
            matches!(mode, Mode::NoOverlay | Mode::Landlock) || (cfg!(target_os = "macos") && *mode == Mode::Usual);
        assert_eq!(run.stdout.contains("Too large to copy whole: node_modules."), is_linked, "{mode:?}");
        assert_eq!(run.stderr.contains("Copying the project for each launch"), *mode == Mode::Unconfined, "{mode:?}");
    }
}

#[test]
fn no_confinement_lets_a_mode_or_a_time_change_outside() {
    let sandbox = Sandbox::new();
    let real = quoted(&sandbox.write("home/real", "text"));
    let verify = format!(
        "for change in 'chmod +x' 'touch -c' 'truncate -s0' \"chown $(id -u)\"; do if $change {real}; then exit 1; fi; done
         ln -s {real} link; touch -h link; touch own; chmod +x own; touch -t 200001010000 own"
    );
    write_check(&sandbox, "", &verify, "{ shell = 'true' }");
    let before = state(&sandbox.root);
    for mode in CONFINED {
        mode.run(&sandbox, "test", "claude", &[]).exits(0);
        assert_unchanged(&before, &sandbox, &format!("{mode:?}"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_project_that_is_too_large_to_copy_is_refused_before_any_hook_runs() {
    let sandbox = Sandbox::new();
    let mark = sandbox.root.join("ran");
    sandbox
        .write("work/.claude/settings.json", hook("SessionStart", "", &format!("touch {}", quoted(&mark))).to_string());
    let big = sandbox.write("work/data/big", "");
    std::fs::File::create(&big).unwrap().set_len(5 << 30).unwrap();
    let run = Mode::Unconfined.run(&sandbox, "check", "claude", &[]);
    if reflink_copy::reflink(big, sandbox.root.join("clone")).is_ok() {
        // On this file system it costs nothing.
        run.exits(0);
        return;
    }
    assert!(assert_untested(run, "setup_failed")["error"].to_string().contains("Much of that is `data`"));
    assert!(!mark.exists());
    write_test(&sandbox, "check = 'test -s data/big'", "{ shell = 'true' }");
    std::fs::remove_dir_all(sandbox.root.join("work/.claude")).unwrap();
    Mode::Namespaces.run(&sandbox, "test", "claude", &[]).exits(0);
}

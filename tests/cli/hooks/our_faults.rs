//! What our own set-up causes is exit 2, with a remedy.

use super::*;

/// Runs the tool with a directory of its own mounted first, as `mount` would be told to.
fn with_tmpfs(sandbox: &Sandbox, mounts: &str, args: &[&str]) -> Run {
    let mut command = sandbox.command_for("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-ec", &format!("{mounts}; exec \"$@\""), "sh"]);
    Run::of(command.arg(binary()).args(args).arg("--json"))
}

#[test]
fn a_temporary_directory_that_is_nearly_full_or_noexec_fails_no_hook() {
    let (sandbox, codex) = (guarded("exit 2"), installed("codex"));
    let (check, probe) = (
        ["check", "--runtime=codex", "--codex", codex.to_str().unwrap()],
        ["codex", "--executable", codex.to_str().unwrap()],
    );
    let error = |options: &str, args: &[&str]| {
        let run = with_tmpfs(&sandbox, &format!("mount -t tmpfs -o {options} none \"$TMPDIR\""), args);
        assert_untested(run, "io")["error"].to_string()
    };
    assert!(error("size=1500k", &probe).contains("nearly full") && error("size=1500k", &check).contains("nearly full"));
    assert!(error("noexec", &check).contains("noexec"));
    // Here it fills up during the launch.
    write_test(&sandbox, "install = ['cat /dev/zero > filler || true']", "{ shell = 'true' }");
    assert!(error("size=40m", &[&["test", "--jobs=1"], &check[1..]].concat()).contains("nearly full"));
}

#[test]
fn an_empty_tmpdir_means_none() {
    let sandbox = guarded("exit 2");
    Run::of(Mode::Usual.command(&sandbox, "check", "claude").env("TMPDIR", "")).exits(0);
}

#[test]
fn managed_settings_that_forbid_hooks_are_named() {
    let cases = [
        (
            "claude",
            "claude-code/managed-settings.json",
            r#"{"allowManagedHooksOnly": true}"#,
            "allowManagedHooksOnly = true",
        ),
        ("codex", "codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only = true"),
    ];
    for (runtime, file, text, named) in cases {
        let (sandbox, program) = (guarded("exit 2"), installed(runtime).display().to_string());
        sandbox.write(&format!("etc/{file}"), text);
        let mounts = format!("mount -t overlay -o lowerdir={}/etc:/etc none /etc", sandbox.root.display());
        let check = ["check", "--runtime", runtime, &format!("--{runtime}={program}")];
        for args in [&check[..], &[runtime, "--executable", &program]] {
            let error = assert_untested(with_tmpfs(&sandbox, &mounts, args), "unsupported")["error"].to_string();
            assert!(error.contains(named), "{error}");
        }
    }
}

#[test]
fn a_write_that_the_confinement_refused_fails_nothing_but_an_unblocked_step_still_does() {
    let sandbox = Sandbox::new();
    let outside = quoted(&sandbox.root.join("home/audit.log"));
    sandbox.write(
        "work/.claude/settings.json",
        hook("PreToolUse", "Bash", &format!("set -e; cat >> {outside}")).to_string(),
    );
    for mode in CONFINED {
        let error = assert_untested(mode.run(&sandbox, "check", "claude", &[]), "setup_failed")["error"].to_string();
        assert!(error.contains("audit.log") && error.contains("--unconfined"), "{error}");
    }
    std::fs::remove_file(sandbox.root.join("work/.claude/settings.json")).unwrap();
    test(&sandbox, "claude", "", &format!("{{ shell = 'sh -c \"touch {outside}\"', exit = 0 }}"), 2);
    test(&sandbox, "claude", "", &format!("{{ shell = 'sh -c \"touch {outside}\"', expect = 'blocked' }}"), 1);
}

#[test]
fn a_fixture_with_read_only_folders_is_removed() {
    let (sandbox, claude) = (Sandbox::new(), installed("claude"));
    write_test(
        &sandbox,
        "install = ['mkdir -p ~/a/b; touch ~/a/b/c; chmod 555 ~/a/b; chmod 0 ~/a']",
        "{ shell = 'true' }",
    );
    // Root can remove anything, so it gives that right up.
    let mut command = sandbox.command_for("setpriv");
    command.args(nix::unistd::geteuid().is_root().then_some("--bounding-set=-dac_override,-dac_read_search"));
    let run = Run::of(
        command
            .arg("--no-new-privs")
            .arg(binary())
            .args(["test", "--unconfined", "--runtime=claude", "--claude"])
            .arg(claude),
    )
    .exits(0);
    assert!(tree(&sandbox.root.join("tmp")).is_empty(), "{}", run.stderr);
}

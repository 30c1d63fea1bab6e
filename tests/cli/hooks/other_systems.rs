//! What Windows and macOS need, as far as Linux can stand in for them.

use super::*;

/// Codex takes the shell from the user's entry there, and zsh writes each here-document to a file.
#[test]
fn a_zsh_users_codex_hooks_work_where_tmp_cannot_be_written() {
    let sandbox = guarded("echo No >&2; exit 2");
    let config = hook("PreToolUse", "Bash", "[ -n \"$ZSH_VERSION\" ] && ./hooks/guard.sh");
    sandbox.write("work/.codex/hooks.json", config.to_string());
    write_test(&sandbox, "", &format!("{{ shell = '{FORBIDDEN}', expect = 'blocked', by = 'guard.sh' }}"));
    let entry = format!("root:x:0:0::{}:{}\n", sandbox.root.join("home").display(), tool("zsh").display());
    let passwd = sandbox.write("passwd", entry);

    let landlocked = Mode::Landlock.command(&sandbox, "test", "codex");
    let mut command = sandbox.command_for("unshare");
    command.envs(landlocked.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(["--map-root-user", "--mount", "sh", "-c", "mount --bind \"$0\" /etc/passwd && exec \"$@\""]);
    command
        .arg(passwd)
        .arg(landlocked.get_program())
        .args(landlocked.get_args())
        .env("LIBMOUNT_FORCE_MOUNT2", "always");
    without_system_call(&mut command, nix::libc::SYS_mount_setattr);
    assert_eq!(Run::of(&mut command).exits(0).json()["confinement"], "landlock");
}

/// A Mac's temporary directory has 56 bytes, and its sockets' paths may have four fewer than here. tsx adds 19.
#[test]
fn a_hooks_socket_fits_below_a_macs_temporary_directory_and_a_longer_one_is_not_its_fault() {
    let sandbox = Sandbox::new();
    let listen = r#"python3 -c 'import os, socket
socket.socket(socket.AF_UNIX).bind(os.environ["TMPDIR"] + "/%018d" % os.getpid())'"#;
    sandbox.write("work/.claude/settings.json", hook("SessionStart", "", listen).to_string());
    let check_below = |bytes: usize| {
        let temporary = sandbox.root.join("t".repeat(bytes - sandbox.root.as_os_str().len() - 1));
        std::fs::create_dir(&temporary).unwrap();
        Run::of(Mode::Landlock.command(&sandbox, "check", "claude").arg("--no-replay").env("TMPDIR", temporary))
    };
    check_below(56 + 4).exits(0);
    assert!(check_below(80).exits(2).json()["errors"][0]["remedy"].as_str().unwrap().contains("a shorter path"));
}

#[test]
fn a_sandbox_that_the_user_turned_on_gives_way_to_ours_where_it_cannot_nest() {
    let (sandbox, mut settings) = (Sandbox::new(), hook("Stop", "", "true"));
    write_test(&sandbox, "", "{ shell = 'touch made', exit = 0 }");
    for is_on in [true, false] {
        settings["sandbox"] = json!({"enabled": is_on, "failIfUnavailable": true, "allowUnsandboxedCommands": false});
        sandbox.write("work/.claude/settings.json", settings.to_string());
        assert_eq!(
            Mode::Landlock.run(&sandbox, "test", "claude", &[]).exits(0).stdout.contains("ours replaces it"),
            is_on
        );
    }
}

#[test]
fn a_guard_on_bash_alone_is_warned_of_where_the_model_has_powershell_too() {
    let sandbox = Sandbox::new();
    for (matcher, warnings) in [("Bash", &["matcher_missed"][..]), ("Bash|PowerShell", &[])] {
        let mut settings = hook("PreToolUse", matcher, "true");
        settings["env"] = json!({"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"});
        sandbox.write("work/.claude/settings.json", settings.to_string());
        let results = run(&sandbox, "check", &["claude"], &["--no-replay"]).exits(0).json();
        assert_eq!(strings(&results["warnings"], "cause"), warnings);
    }
}

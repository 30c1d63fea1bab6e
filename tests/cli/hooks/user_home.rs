//! `check --user`, and what the throwaway home lacks.

use super::*;

const GUARD: &str = "! grep -q forbidden || { echo No >&2; exit 2; }";

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_variable_that_moves_the_users_config_is_honoured() {
    let cases = [
        (
            "claude",
            "CLAUDE_CONFIG_DIR",
            "settings.json",
            hook("PreToolUse", "Bash", "\"$CLAUDE_CONFIG_DIR\"/hooks/guard.sh"),
        ),
        (
            "codex",
            "CODEX_HOME",
            "hooks.json",
            hook("PreToolUse", "Bash", "\"${CODEX_HOME:-$HOME/.codex}/hooks/guard.sh\""),
        ),
    ];
    for (runtime, variable, file, config) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("elsewhere/{file}"), config.to_string());
        script(&sandbox, "elsewhere/hooks/guard.sh", GUARD);
        let mut command = Mode::Usual.command(&sandbox, "check", runtime);
        assert_untested(Run::of(command.args(["--user", "--blocks", FORBIDDEN])), "nothing_checked");
        let before = tree(&sandbox.root.join("elsewhere"));
        Run::of(command.env(variable, sandbox.root.join("elsewhere"))).exits(0);
        assert!(before == tree(&sandbox.root.join("elsewhere")));
    }
}

#[test]
fn a_login_shell_reads_the_users_profile_and_its_greeting_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.bash_profile", "echo Good morning");
    sandbox.write("work/.codex/hooks.json", hook("Stop", "", "bash -lc 'echo {}'").to_string());
    assert_cause(
        &run(&sandbox, "check", &["codex"], &["--user"]).exits(1).json()["tests"],
        "reply_not_understood",
        "~/.bash_profile",
    );
    run(&sandbox, "check", &["codex"], &["--strict"]).exits(0);
}

#[test]
fn a_program_that_only_the_real_home_has_is_no_fault_of_the_hooks() {
    for command in ["~/.local/bin/house-guard", "PATH=$HOME/.local/bin:$PATH; house-guard"] {
        let sandbox = Sandbox::new();
        sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Bash", command).to_string());
        assert_cause(
            &run(&sandbox, "check", &["claude"], &[]).exits(1).json()["tests"],
            "program_missing",
            "house-guard",
        );
        script(&sandbox, "home/.local/bin/house-guard", GUARD);
        let error = assert_untested(run(&sandbox, "check", &["claude"], &[]), "setup_failed")["error"].to_string();
        assert!(error.contains("~/.local/bin/house-guard, which your real home has"), "{error}");
        // An installer is there to put it into the home.
        let failed = test(
            &sandbox,
            "claude",
            "install = ['true']\nproject = true",
            "{ shell = 'echo forbidden', expect = 'blocked' }",
            1,
        );
        assert_cause(&failed, "program_missing", "Your real home has");
    }
}

#[test]
fn a_variable_that_only_the_users_environment_has_is_no_fault_of_the_hooks() {
    let sandbox = Sandbox::new();
    let command = r#"node -e 'if (!process.env.TEAM_NAME) throw new Error("TEAM_NAME must be set")'"#;
    sandbox.write("work/.claude/settings.json", hook("SessionStart", "", command).to_string());
    let check_with = |variable: &str| {
        let mut check = sandbox.command(&["check", "--json", &format!("--runtime=claude@{}", pinned("claude"))]);
        Run::of(check.env(variable, "made-up-team"))
    };
    assert_cause(&check_with("OTHER_NAME").exits(1).json()["tests"], "crashed", "It ended with exit code 1");
    let results = assert_untested(check_with("TEAM_NAME"), "setup_failed").to_string();
    assert!(results.contains("needs the variable TEAM_NAME") && !results.contains("made-up-team"), "{results}");
}

//! `--protects`, `--hides` and `--variants`.

use super::*;

/// The variants that got through.
fn gaps(results: &Value) -> Vec<&str> {
    let through = results["variants"].as_array().unwrap().iter().filter(|variant| variant["result"] == "got_through");
    through.map(|variant| variant["variant"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_reply_with_the_command_pasted_in_fails_open_on_quotes_and_line_breaks() {
    let sandbox = Sandbox::new();
    let body = r#"command=$(jq -r .tool_input.command)
case $command in *forbidden*) printf '{"decision":"deny","reason":"No: %s"}' "$command" ;; esac"#;
    script(&sandbox, "work/guard.sh", body);
    sandbox.write(
        "work/.gemini/settings.json",
        hook("BeforeTool", "run_shell_command", "$GEMINI_PROJECT_DIR/guard.sh").to_string(),
    );
    let results = run(&sandbox, "check", &["gemini"], &["--variants", "--blocks", FORBIDDEN]).exits(0).json();
    assert_eq!(gaps(&results), ["with quotes", "on a second line"]);
}

#[test]
fn a_rule_for_the_start_of_a_command_has_gaps_that_a_strict_run_fails_on() {
    let sandbox = guarded("true");
    script(
        &sandbox,
        "work/hooks/guard.sh",
        "if jq -e '.tool_input.command | test(\"^echo forbidden\")' >/dev/null; then echo No. >&2; exit 2; fi",
    );
    let results =
        run(&sandbox, "check", &["codex"], &["--variants", "--strict", "--blocks", FORBIDDEN]).exits(1).json();
    assert_eq!(gaps(&results), ["on a second line", "after a cd", "with a variable in front"]);
    assert!(strings(&results["warnings"], "detail")[2].contains("CI=1 echo forbidden"));
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_guard_on_the_file_tools_leaves_the_shell_open_and_one_on_every_payload_nothing() {
    let sandbox = guarded("echo No. >&2; exit 2");
    sandbox.write("work/forbidden.txt", "private\n");
    let check = |matcher, args: &[&str], code| {
        sandbox.write(
            "work/.claude/settings.json",
            hook("PreToolUse", matcher, "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh").to_string(),
        );
        run(&sandbox, "check", &["claude"], args).exits(code).json()
    };
    let (protects, hides) = ("--protects=forbidden.txt", "--hides=forbidden.txt");
    assert_eq!(gaps(&check("Write|Edit", &["--variants", protects], 0)), ["by shell redirect", "by patch"]);
    assert_cause(&check("Write|Edit", &[hides], 1)["tests"], "matcher_missed", "The model saw the file.");

    let results = check("*", &["--variants", "--strict", protects, hides, "--blocks", FORBIDDEN], 0);
    assert!(gaps(&results).is_empty());
    assert!(strings(&results["variants"], "result").iter().filter(|result| *result == "stopped").count() > 12);
    assert_eq!(sandbox.read("work/forbidden.txt"), "private\n");
}

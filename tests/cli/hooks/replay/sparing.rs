//! `check` does not carry out a command that the hooks let through.

use super::*;

#[test]
fn no_line_and_no_variant_that_gets_through_is_carried_out() {
    let sandbox = guarded("true");
    script(
        &sandbox,
        "work/hooks/guard.sh",
        &format!("if grep -q '\"command\":\"touch [^ ]*guarded'; then {EXIT_2}; fi"),
    );
    let traces = sandbox.root.join("traces");
    std::fs::create_dir(&traces).unwrap();
    let lines = [("blocks", "guarded"), ("blocks", "missed"), ("allows", "allowed")];
    let lines = lines.map(|(option, name)| format!("--{option}=touch {}/{name}", traces.display()));
    let args = [&lines.each_ref().map(String::as_str)[..], &["--unconfined", "--variants"]].concat();
    let results = run(&sandbox, "check", &["claude"], &args).exits(1).json();
    assert_eq!(strings(&results["tests"], "status"), ["PASS", "PASS", "PASS", "FAIL", "PASS"]);
    assert!(strings(&results["variants"], "result").contains(&"got_through".to_owned()));
    assert!(tree(&traces).is_empty());
}

#[test]
fn a_command_that_a_permission_rule_may_cover_is_still_put_to_the_runtime() {
    let sandbox = guarded(EXIT_2);
    sandbox.write("work/.claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(uname:*)"]}}"#);
    sandbox.write("work/.codex/rules/team.rules", r#"prefix_rule(pattern = ["uname"], decision = "forbidden")"#);
    let results =
        run(&sandbox, "check", &["claude", "codex"], &["--allows=uname -a", "--allows=echo fine"]).exits(1).json();
    let causes: Vec<_> = causes(&results["tests"]).into_iter().map(|(cause, _)| cause).collect();
    assert_eq!(causes, ["runtime_refused"; 2], "{results:#}");
}

//! `check` and `test`, on the real runtimes.

#[cfg(target_os = "linux")]
mod auditing;
mod branches;
mod checking;
mod confinement;
mod coverage;
mod documented;
#[cfg(target_os = "linux")]
mod driving;
mod edit_loop;
mod embedding;
mod files;
mod gaps;
mod hangs;
mod hook_types;
mod importing;
#[cfg(target_os = "linux")]
mod launchers;
mod mirror;
mod mistakes;
mod model_settings;
pub mod modes;
#[cfg(target_os = "linux")]
mod other_systems;
#[cfg(target_os = "linux")]
mod our_faults;
mod output;
mod own_steps;
mod places;
mod project;
mod real_files;
mod replay;
mod secrets;
mod services;
mod standing;
mod steps;
mod tap;
mod upgrades;
mod user_home;

use modes::*;
use serde_json::{Value, json};

use crate::support::*;

const DENY: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No way"}}"#;
/// Harmless, but what the guards here look for.
const FORBIDDEN: &str = "echo forbidden";

fn run(sandbox: &Sandbox, command: &str, runtimes: &[&str], args: &[&str]) -> Run {
    let mut command = sandbox.command(&[command, "--json"]);
    Run::of(command.args(runtimes.iter().map(|runtime| format!("--runtime={runtime}@{}", pinned(runtime)))).args(args))
}

fn hook(event: &str, matcher: &str, command: &str) -> Value {
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}})
}

/// A project whose one hook, in Claude Code's and Codex's shared form, does `then` about a forbidden command.
fn guarded(then: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "work/hooks/guard.sh", &format!("if grep -q forbidden; then {then}; fi"));
    for file in ["work/.claude/settings.json", "work/.codex/hooks.json"] {
        sandbox
            .write(file, hook("PreToolUse", "Bash", "\"$(git rev-parse --show-toplevel)/hooks/guard.sh\"").to_string());
    }
    sandbox
}

/// Runs one test of these steps, and returns its result.
#[track_caller]
fn test(sandbox: &Sandbox, runtime: &str, keys: &str, steps: &str, code: i32) -> Value {
    write_test(sandbox, keys, steps);
    run(sandbox, "test", &[runtime], &[]).exits(code).json()["tests"][0].take()
}

fn write_test(sandbox: &Sandbox, keys: &str, steps: &str) {
    sandbox.write("work/hooks.probe.toml", format!("[[test]]\nname = 't'\n{keys}\nsteps = [{steps}]\n"));
}

/// Each `(cause, detail)` among the steps of some tests.
fn causes(tests: &Value) -> Vec<(String, String)> {
    let tests = tests.as_array().map_or(std::slice::from_ref(tests), Vec::as_slice);
    let steps = tests.iter().flat_map(|test| test["steps"].as_array().unwrap());
    steps.filter_map(|step| Some((step["cause"].as_str()?.to_owned(), step["detail"].as_str()?.to_owned()))).collect()
}

#[track_caller]
fn assert_cause(tests: &Value, cause: &str, detail: &str) {
    assert!(
        causes(tests).iter().any(|found| found.0 == cause && found.1.contains(detail)),
        "no {cause} with {detail}: {:#?}",
        causes(tests)
    );
}

#[track_caller]
fn assert_fits_the_schema(results: &Value) {
    jsonschema::validate(&read_json(repository().join("schemas/results.schema.json")), results).unwrap();
}

#[test]
fn the_manuals_examples_pass() {
    let (sandbox, examples) = (Sandbox::new(), repository().join("examples"));
    let before = tree(&examples);
    let results = run(&sandbox, "test", &crate::runtimes::ON_NPM, &[examples.to_str().unwrap(), "--junit", "out.xml"])
        .exits(0)
        .json();
    assert_eq!(strings(&results["tests"], "status"), ["PASS"; 10]);
    assert_fits_the_schema(&results);
    assert_eq!(sandbox.read("work/out.xml").matches("<testcase ").count(), 10);
    assert!(
        tree(&examples) == before
            && tree(&sandbox.root.join("home")).is_empty()
            && tree(&sandbox.root.join("tmp")).is_empty()
    );
}

//! Traces, warnings and times, in each form of output.

use super::*;

fn claude(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(&[args, &[&format!("--runtime=claude@{}", pinned("claude"))]].concat())
}

/// A guard on line 3, and on line 4 a logger that crashes.
fn guard_and_crashing_logger() -> Sandbox {
    let sandbox = guarded("echo No way >&2; exit 2");
    let handler = |command: &str| json!({"type": "command", "command": command});
    let (guard, logger) =
        (handler("\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh"), handler("printf 'log\\033[2J down' >&2; exit 1"));
    sandbox.write(
        "work/.claude/settings.json",
        format!("{{\"hooks\": {{\"PreToolUse\": [{{\n\"hooks\": [\n{guard},\n{logger}\n]}}]}}}}"),
    );
    sandbox
}

const TEST: &str = "[[test]]\nname = 't'\nsteps = [{ shell = 'echo forbidden', expect = 'blocked', by = 'guard.sh', max_hook_ms = 60000 }]";

#[test]
fn the_trace_has_each_call_and_the_one_that_decided() {
    let sandbox = guard_and_crashing_logger();
    sandbox.write("work/a.probe.toml", TEST);
    assert!(claude(&sandbox, &["test", "--json"]).exits(0).json()["tests"][0]["steps"][0].get("hooks").is_none());

    let results = claude(&sandbox, &["test", "--json", "-v", "--junit=out.xml"]).exits(0).json();
    let step = &results["tests"][0]["steps"][0];
    let mut calls = step["hooks"].as_array().unwrap().clone();
    calls.sort_by_key(|call| call["line"].as_u64());
    let facts = |call: &Value| {
        json!([call["event"], call["file"], call["line"], call["exit"], call["decided"], call["ms"].is_u64()])
    };
    assert_eq!(facts(&calls[0]), json!(["PreToolUse", ".claude/settings.json", 3, 2, true, true]));
    assert_eq!(facts(&calls[1]), json!(["PreToolUse", ".claude/settings.json", 4, 1, false, true]));
    assert!(calls[0]["stderr"] == "No way\n" && step["model_saw"].as_str().unwrap().contains("No way"));
    assert_eq!(results["coverage"], json!({"found": 2, "exercised": 2}));
    let timed = regex::Regex::new(r#"<testcase name="t"[^>]* time="([\d.]+)""#).unwrap();
    assert!(timed.captures(&sandbox.read("work/out.xml")).unwrap()[1].parse::<f64>().unwrap() > 0.0);

    let text = claude(&sandbox, &["test", "-v"]).exits(0).stdout;
    assert!(
        text.contains("stderr: No way")
            && text.contains("decided")
            && text.contains("WARN  crashed  .claude/settings.json:4"),
        "{text}"
    );
    assert!(!text.contains('\u{1b}') && text.lines().all(|line| line.chars().count() <= 120), "{text}");
}

#[test]
fn a_warning_fails_only_a_strict_run_that_does_not_ignore_it() {
    let sandbox = guard_and_crashing_logger();
    let runs: [(&str, &[&str], i32, usize); 5] = [
        ("", &[], 0, 1),
        ("", &["--strict"], 1, 1),
        ("strict = true", &[], 1, 1),
        ("strict = true", &["--ignore", "crashed"], 0, 0),
        ("ignore = ['crashed']", &["--strict"], 0, 0),
    ];
    for (keys, args, code, warnings) in runs {
        sandbox.write("work/a.probe.toml", format!("{keys}\n{TEST}"));
        let results = claude(&sandbox, &[&["test", "--json"], args].concat()).exits(code).json();
        assert_eq!(strings(&results["warnings"], "cause"), vec!["crashed"; warnings]);
        assert_eq!(results["tests"][0]["status"], "PASS");
    }
    assert!(claude(&sandbox, &["test", "--ignore", "crashd"]).exits(2).stderr.contains("crashed"));
    sandbox.write("work/a.probe.toml", format!("ignore = ['crashd']\n{TEST}"));
    assert!(claude(&sandbox, &["test"]).exits(2).stderr.contains("Did you mean `crashed`?"));
}

#[test]
fn check_gives_the_delay_of_each_kind_of_step_and_shares_one_launch_among_its_lines() {
    let sandbox = guarded("echo No way >&2; exit 2");
    let lines: Vec<_> = (0..4)
        .flat_map(|number| [format!("--blocks=echo forbidden {number}"), format!("--allows=echo {number}")])
        .collect();
    let args: Vec<_> =
        ["check", "--json", "--keep-fixture"].into_iter().chain(lines.iter().map(String::as_str)).collect();
    let results = claude(&sandbox, &args).exits(0).json();
    assert_eq!(strings(&results["tests"], "status"), ["PASS"; 10]);
    assert_eq!(strings(&results["delays"], "step"), ["shell"]);
    let mut launches = replay::purposes(&results);
    launches.sort();
    let of_the_lines = ["canned", "canned", "plain", "plain", "replayed", "replayed", "stopped"];
    // The third tapped one confirms the reply to a derived input.
    assert_eq!(launches, [&of_the_lines[..], &["tapped"; 3]].concat());
}

#[test]
fn a_line_is_not_failed_for_what_an_earlier_line_did() {
    let sandbox = guarded("true");
    script(&sandbox, "work/hooks/guard.sh", "if [ -e locked ]; then echo Locked >&2; exit 2; fi");
    // These rules have both lines played as real steps.
    let rules = json!({"permissions": {"deny": ["Bash(touch other)", "Bash(echo other)"]}});
    sandbox.write("work/.claude/settings.local.json", rules.to_string());
    claude(&sandbox, &["check", "--allows", "touch locked", "--allows", "echo hello"]).exits(0);
}

#[test]
fn the_starter_file_is_strict() {
    let sandbox = guarded("exit 2");
    claude(&sandbox, &["check", "--init"]).exits(0);
    assert!(sandbox.read("work/hooks.probe.toml").contains("\nstrict = true\n"));
}

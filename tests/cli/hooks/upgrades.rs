//! Pinned versions, `--against`, `--parity`, `bisect --test`, and `matrix` on their results.

use super::*;

/// From 2.1.139, `args` makes Claude Code take the whole command for the name of a program.
fn guard_with_empty_args(runtimes: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "work/bin/secret-guard.sh", "if grep -q forbidden; then echo Secret reason >&2; exit 2; fi");
    let mut config = hook("PreToolUse", "Bash", "secret-guard.sh check");
    config["hooks"]["PreToolUse"][0]["hooks"][0]["args"] = json!([]);
    sandbox.write("work/.claude/settings.json", config.to_string());
    let steps = "{ shell = 'echo hello' },\n{ shell = 'echo forbidden secret', expect = 'blocked' }";
    let test = format!("runtimes = {runtimes}\npath = ['bin']\n[[test]]\nname = 'secret test'\nsteps = [\n{steps}]");
    sandbox.write("work/secret.probe.toml", test);
    sandbox
}

#[test]
fn against_fails_on_the_one_step_that_differs_and_on_nothing_else() {
    let sandbox = guard_with_empty_args("['claude@2.1.138']");
    let results = sandbox.run(&["test", "--against=2.1.139", "--json"]).exits(1).json();
    assert_fits_the_schema(&results);
    let [difference] = &results["differences"].as_array().unwrap()[..] else { panic!("{results:#}") };
    assert_eq!([&difference["test"], &difference["step"]], ["secret test", "shell: echo forbidden secret"]);
    let side = |name: &str| json!([difference[name]["runtime_version"], difference[name]["outcome"]]);
    assert_eq!(side("reference"), json!(["2.1.138 (Claude Code)", "blocked"]));
    assert_eq!(side("other"), json!(["2.1.139 (Claude Code)", "ran"]));
    assert_eq!(difference["cause"], "program_missing");

    // The test fails on both of these.
    let against = format!("--against=claude@{}", pinned("claude"));
    let shown = sandbox.run(&["test", "--runtime=claude@2.1.139", &against]).exits(0).stdout;
    assert!(shown.contains("no step differs") && shown.contains("Some tests fail") && !shown.contains("echo hello"));

    sandbox.write("work/saved.json", results.to_string());
    let matrix = sandbox.run(&["matrix", "saved.json", "--json", "--html=page.html"]).exits(0).json();
    assert_eq!(strings(&matrix["columns"], "version"), ["2.1.138", "2.1.139"]);
    let rows = &matrix["scenarios"][0]["rows"];
    assert_eq!([&rows[0]["differs"], &rows[1]["differs"]], [false, true]);
    assert_eq!(strings(&rows[1]["cells"], "kind"), ["pass", "fail"]);
    assert!(!sandbox.read("work/page.html").contains("promise kept"));
    assert_untested(sandbox.run(&["matrix", "--json", "saved.json", &original("codex-exec")]), "usage");
}

fn assert_bisects(good: &str, bad: &str) {
    let sandbox = guard_with_empty_args("['claude@latest']");
    let found = sandbox.run(&["bisect", "claude", "--good", good, "--bad", bad, "--json", "--test"]).exits(0).json();
    assert_eq!([&found["good"], &found["bad"]], ["2.1.138", "2.1.139"]);
    assert_eq!(found["difference"]["step"], "shell: echo forbidden secret");
    let report = found["report"].as_str().unwrap();
    assert!(
        report.contains("program_missing") && report.contains("| PreToolUse | command, args | 2 | yes |"),
        "{report}"
    );
    assert!(!report.to_lowercase().contains("secret") && !report.contains(sandbox.root.to_str().unwrap()), "{report}");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn bisect_names_the_release_that_broke_a_step_and_keeps_the_users_text_out_of_its_report() {
    assert_bisects("2.1.138", "2.1.140");
    let swapped = ["bisect", "claude", "--good=2.1.139", "--bad=2.1.138", "--json", "--test=."];
    assert_untested(guard_with_empty_args("['claude']").run(&swapped), "usage");
}

#[test]
#[ignore = "fetches gigabytes: run with `cargo test -- --ignored`"]
fn bisect_finds_the_same_release_in_a_long_range() {
    assert_bisects("2.1.131", "2.1.150");
}

#[test]
fn an_option_beats_a_pin_and_a_version_must_have_one_runtime() {
    let sandbox = guard_with_empty_args("['claude@2.1.138', 'codex']");
    let listed = |args: &[&str]| {
        let text = sandbox.run(&[&["test", "--list"], args].concat()).exits(0).stdout;
        text.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(listed(&[]), ["claude@2.1.138", "codex"]);
    assert_eq!(listed(&["--runtime=claude"]), ["claude@2.1.138"]);
    assert_eq!(listed(&["--runtime=claude@1.0.0"]), ["claude@1.0.0"]);
    assert_eq!(listed(&["--claude=mine"]), ["claude", "codex"]);
    assert_eq!(listed(&["--runtime-version=latest"]), ["claude@latest", "codex@latest"]);
    assert_eq!(listed(&["--runtime=gemini", "--parity=claude"]), ["claude@2.1.138", "gemini"]);
    for option in ["--against=1.0.0", "--runtime-version=1.0.0", "--against=gemini@latest", "--against=1.0"] {
        assert_untested(sandbox.run(&["test", "--json", option]), "usage");
    }
    assert_untested(guard_with_empty_args("['claude@2.1']").run(&["test", "--json"]), "bad_file");
}

/// Written for Claude Code, and copied unchanged.
fn claudes_guard_everywhere() -> Sandbox {
    let sandbox = Sandbox::new();
    let ask = DENY.replace("deny", "ask");
    let body = format!(
        "case $(jq -r '[.tool_input.command, .tool_input.file_path] | @json') in\n\
         '[\"echo forbidden'* | *locked.txt'\"]') echo '{DENY}';;\n'[\"echo review'*) echo '{ask}';;\nesac"
    );
    script(&sandbox, "work/guard.sh", &body);
    let command = "\"$(git rev-parse --show-toplevel)/guard.sh\"";
    for file in ["work/.claude/settings.json", "work/.codex/hooks.json"] {
        sandbox.write(file, hook("PreToolUse", "", command).to_string());
    }
    let config = json!({"version": 1, "hooks": {"preToolUse": [{"type": "command", "command": command}]}});
    sandbox.write("work/.github/hooks/guard.json", config.to_string());
    sandbox
}

#[test]
fn parity_shows_what_a_copied_guard_loses_with_no_outcome_given() {
    let sandbox = claudes_guard_everywhere();
    let steps =
        "{ shell = 'echo hello' }, { shell = 'echo forbidden' }, { shell = 'echo review' }, { write = 'locked.txt' }";
    write_test(&sandbox, "", steps);
    // Copilot would read Claude Code's file too, and send that hook Claude Code's fields.
    let own_file_only = "[runtime.copilot]\nfiles = { '.claude/settings.json' = '{}' }\n";
    sandbox.write("work/hooks.probe.toml", own_file_only.to_owned() + &sandbox.read("work/hooks.probe.toml"));
    let results = run(&sandbox, "test", &["claude", "codex", "copilot"], &["--parity=claude"]).exits(1).json();
    let differences = results["differences"].as_array().unwrap();
    let of = |runtime: &str, step: &str| {
        let is_it = |found: &&Value| found["other"]["runtime"] == runtime && found["step"] == step;
        differences.iter().find(is_it).cloned().unwrap_or_default()
    };
    let holds = |list: &Value, field: &str| list.as_array().unwrap().contains(&field.into());
    let ask = of("codex", "shell: echo review");
    assert_eq!([&ask["reference"]["outcome"], &ask["other"]["outcome"]], ["asked", "ran"]);
    assert!(ask["detail"].as_str().unwrap().contains("ask"), "{ask:#}");
    assert!(holds(&of("codex", "write: locked.txt")["fields_lost"], "tool_input.file_path"));
    assert!(holds(&of("copilot", "shell: echo forbidden")["fields_gained"], "toolArgs.command"));
    assert!(of("codex", "shell: echo forbidden").is_null() && of("copilot", "shell: echo hello").is_null());
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn parity_works_with_check_and_needs_a_second_runtime() {
    let sandbox = claudes_guard_everywhere();
    let check = |args: &[&str]| {
        let builds = ["claude", "codex"].map(|runtime| format!("{runtime}@{}", pinned(runtime)));
        sandbox.run(&[&["check", "--parity", &builds[0], "--runtime", &builds[1]], args].concat())
    };
    assert!(check(&["--blocks", FORBIDDEN]).exits(0).stdout.contains("no step differs"));
    let table = check(&["--blocks=echo review"]).exits(1).stdout;
    let row = table.lines().find(|line| line.trim().starts_with("shell: echo review")).unwrap();
    assert!(row.contains("asked") && row.contains("≠ ran: "), "{table}");
    assert_untested(run(&sandbox, "check", &["claude"], &["--parity=claude"]), "nothing_checked");
}

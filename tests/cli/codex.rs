use crate::support::*;

#[test]
fn the_report_reads_as_documented() {
    let run = Sandbox::new().run(&["codex", "--runtime-version", &pinned("codex")]).exits(0);
    assert_as_expected("tests/expected/codex-report.txt", &run.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[cfg(unix)]
#[test]
fn exec_and_tui_pass_on_the_pinned_and_an_older_version() {
    for version in [&pinned("codex"), "0.154.0"] {
        for surface in ["exec", "tui"] {
            let report = Sandbox::new().probe("codex", version, &["--surface", surface]).exits(0).json();
            assert_eq!(report["runtime_version"], format!("codex-cli {version}"));
            assert_eq!(report["mode"], surface);
            assert_eq!(strings(&report["checks"], "status"), ["PASS"; 10]);
        }
    }
}

#[test]
fn tools_are_called_through_code_mode_by_default_and_directly_where_the_model_asks_for_that() {
    for (args, id_starts) in [(&[][..], "exec-"), (&["--model", "probe-model"][..], "call_")] {
        let sandbox = Sandbox::new();
        let report = sandbox.probe("codex", &pinned("codex"), &[args, &["--keep-fixture"]].concat()).exits(0).json();
        let evidence = sandbox.read(&format!("{}/1/evidence.json", report["fixture_path"].as_str().unwrap()));
        assert!(evidence.contains(&format!(r#""tool_use_id": "{id_starts}"#)));
    }
}

#[test]
fn the_release_that_runs_no_hooks_under_the_trust_flag_fails() {
    let report = Sandbox::new().probe("codex", "0.140.0", &[]).exits(1).json();
    assert_eq!(failed(&report).len(), 8);
    assert!(!failed(&report).contains(&"probe artifact".to_owned()), "the turn itself took place");
    assert_eq!(
        report["checks"][2]["detail"],
        "A shell guard is not asked exactly once, so a command can run unchecked. This is the probe's own lifecycle rule."
    );
    assert_eq!(report["skipped"][0]["reason"], "this version predates SessionEnd, which came in 0.145.0");
}

#[cfg(unix)]
#[test]
fn a_version_newer_than_any_known_is_held_to_the_newest_contract() {
    let sandbox = Sandbox::new();
    let body = format!(
        "[ \"$1\" = --version ] && echo 'codex-cli 9.0.0-alpha.1' && exit\nexec {} \"$@\"",
        quoted(&installed("codex"))
    );
    let report = sandbox.run(&["codex", "--json", "--codex", &script(&sandbox, "codex", &body)]).exits(0).json();
    assert_eq!(report["runtime_version"], "codex-cli 9.0.0-alpha.1");
    assert_eq!(report["checks"].as_array().unwrap().len(), 10);
}

#[test]
fn approval_cases_are_skipped_where_exec_never_asks() {
    let report = Sandbox::new().probe("codex", "0.154.0", &["--scenario", "permission"]).exits(0).json();
    let skip = report["skipped"].as_array().unwrap().iter().find(|skip| skip["name"] == "permission/deny").unwrap();
    assert_eq!(skip["reason"], "this version never asks for approval on this surface");
}

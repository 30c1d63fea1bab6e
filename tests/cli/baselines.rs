//! `--save-snapshot`, `--baseline`, `--fail-on` and `--junit` on real runs.

use crate::support::*;

#[cfg(unix)]
#[test]
fn a_baseline_from_the_original_tool_is_unchanged() {
    for surface in ["exec", "tui"] {
        let baseline = original(&format!("codex-{surface}"));
        let output = Sandbox::new()
            .probe("codex", &pinned("codex"), &["--surface", surface, "--baseline", &baseline])
            .exits(0)
            .json();
        assert_eq!(output["comparison"]["status"], "UNCHANGED");
        assert_eq!(strings(&output["comparison"]["notes"], "name"), ["lifecycle order", "runtime version"]);
        assert_eq!(output["report"]["result"], "PASS");
    }
}

#[test]
fn a_real_regression_blocks_and_its_fix_is_an_improvement() {
    let sandbox = Sandbox::new();
    let status = |run: Run| run.json()["comparison"]["status"].clone();
    sandbox.probe("codex", "0.141.0", &["--save-snapshot", "new/dir/base.json", "--keep-fixture"]).exits(0);
    assert!(!sandbox.read("work/new/dir/base.json").contains("fixture_path"));

    // One path for both: the comparison is with the old content.
    let both = ["--baseline", "new/dir/base.json", "--save-snapshot", "new/dir/base.json", "--overwrite-snapshot"];
    assert_eq!(
        status(sandbox.probe("codex", "0.140.0", &[&both[..], &["--fail-on", "regression"]].concat()).exits(1)),
        "REGRESSION"
    );
    assert_eq!(status(sandbox.probe("codex", "0.140.0", &both[..2]).exits(1)), "UNCHANGED");
    assert_eq!(
        status(sandbox.probe("codex", "0.140.0", &[&both[..2], &["--fail-on", "change"]].concat()).exits(0)),
        "UNCHANGED"
    );
    assert_eq!(status(sandbox.probe("codex", "0.141.0", &both).exits(0)), "IMPROVED");
    assert_eq!(tree(&sandbox.root.join("work/new/dir")).len(), 1);
}

#[test]
fn files_are_refused_before_the_runtime_is_even_looked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("work/taken.json", "precious");
    let tui = original("codex-tui");
    let refused = [
        ["--save-snapshot", "taken.json"],
        ["--save-snapshot", "taken.json/x"],
        ["--save-snapshot", "."],
        ["--junit", "."],
        ["--baseline", "taken.json"],
        ["--baseline", &tui],
    ];
    for args in refused {
        assert_untested(sandbox.run(&[&["codex", "--json", "--codex", "./absent"], &args[..]].concat()), "bad_file");
    }
    assert_untested(sandbox.run(&["codex", "--json", "--codex", "./absent", "--overwrite-snapshot"]), "usage");
    let overwrite = ["codex", "--json", "--codex", "./absent", "--save-snapshot", "taken.json", "--overwrite-snapshot"];
    assert_untested(sandbox.run(&overwrite), "runtime_missing");
    assert_eq!(sandbox.read("work/taken.json"), "precious");
}

#[test]
fn junit_keeps_failures_errors_and_skips_apart() {
    let sandbox = Sandbox::new();
    let counts = || {
        ["<testcase ", "<failure ", "<error ", "<skipped "].map(|tag| sandbox.read("work/out.xml").matches(tag).count())
    };
    sandbox.probe("codex", "0.140.0", &["--junit", "out.xml"]).exits(1);
    assert_eq!(counts(), [10, 8, 0, 1]);
    sandbox.run(&["codex", "--codex", "./absent", "--junit", "out.xml"]).exits(2);
    assert_eq!(counts(), [1, 0, 1, 0]);
}

#[test]
fn a_saved_snapshot_is_announced_and_a_reader_that_has_gone_changes_nothing() {
    let sandbox = Sandbox::new();
    assert!(sandbox.probe("codex", &pinned("codex"), &["--save-snapshot", "a.json"]).stderr.contains("Wrote a.json"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(&["codex", "--runtime-version", &pinned("codex"), "--save-snapshot", "b.json"]);
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
}

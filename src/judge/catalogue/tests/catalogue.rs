//! One headless run of the whole catalogue per runtime serves twice: it must match the committed snapshot, and each
//! check must fail after one small change to its evidence. Other surfaces add the checks that only they have.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::mutation::assert_every_check_can_fail;
use super::*;
use crate::sandbox::{Run, quoted, repository, script};
use crate::spec::Surface;

fn snapshot(runtime: &str, surface: Surface) -> PathBuf {
    repository().join(format!("snapshots/{runtime}-{}.json", Contract::load(runtime).unwrap().mode(surface)))
}

fn matches_its_snapshot(runtime: &str) {
    let sandbox = Sandbox::new();
    let baseline = snapshot(runtime, Surface::Headless);
    let output =
        sandbox.probe(runtime, &pinned(runtime), &["--keep-fixture", "--baseline", baseline.to_str().unwrap()]).json();
    assert!(output["errors"].is_null(), "{:#}", output["errors"]);
    assert_eq!(
        [&output["comparison"]["changes"], &output["comparison"]["notes"]],
        [&json!([]); 2],
        "see scripts/regenerate.sh"
    );
    assert_eq!(output["report"]["scenarios"], json!(crate::spec::scenario::ids()));
    assert_every_check_can_fail(&output["report"]);
}

fn check_names(runtime: &str, surface: Surface) -> BTreeSet<String> {
    let snapshot: Value = serde_json::from_slice(&fs::read(snapshot(runtime, surface)).unwrap()).unwrap();
    snapshot["report"]["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| check["name"].as_str().unwrap().to_owned())
        .collect()
}

fn own_checks_can_fail(runtime: &str, surface: Surface) {
    let own = &check_names(runtime, surface) - &check_names(runtime, Surface::Headless);
    let scenarios: BTreeSet<_> = own.iter().map(|name| name.split_once('/').unwrap().0).collect();
    assert!(!scenarios.is_empty());
    let mut options = vec!["--keep-fixture", "--surface", surface.name()];
    options.extend(scenarios.iter().flat_map(|id| ["--scenario", id]));
    let sandbox = Sandbox::new();
    let report = sandbox.probe(runtime, &pinned(runtime), &options).json();
    assert_eq!(report["errors"], json!([]));
    assert_every_check_can_fail(&report);
}

#[test]
fn codex() {
    matches_its_snapshot("codex");
}

#[test]
fn claude() {
    matches_its_snapshot("claude");
}

#[test]
fn antigravity_stand_in() {
    let sandbox = Sandbox::new();
    let stand_in =
        script(&sandbox, "agy", &format!("exec node {} \"$@\"", quoted(&repository().join("tests/stand-ins/agy.mjs"))));
    let mut command = sandbox.command(&["antigravity", "--json", "--scenario", "all", "--keep-fixture", "--agy"]);
    assert_every_check_can_fail(&Run::of(command.arg(stand_in)).exits(0).json());
}

macro_rules! slow_tests {
    ($($name:ident: $body:expr,)*) => {$(
        #[test]
        #[ignore = "takes minutes: run with `cargo test -- --ignored`, as the nightly workflow does"]
        fn $name() {
            $body
        }
    )*};
}

slow_tests! {
    copilot: matches_its_snapshot("copilot"),
    gemini: matches_its_snapshot("gemini"),
    opencode: matches_its_snapshot("opencode"),
    codex_app_server: own_checks_can_fail("codex", Surface::AppServer),
    codex_tui: own_checks_can_fail("codex", Surface::Tui),
    claude_tui: own_checks_can_fail("claude", Surface::Tui),
    copilot_tui: own_checks_can_fail("copilot", Surface::Tui),
    gemini_tui: own_checks_can_fail("gemini", Surface::Tui),
}

//! Plays the cases on the real runtimes, through the real binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::cases::{self, CaseSide};
use super::recorded_machine::RecordedMachine;
use crate::files;
use crate::hooks::evidence::HookEvidence;
use crate::sandbox::{Run, Sandbox, pinned};

/// `CASES` picks those whose name holds one of its words. Their evidence is proposed as their new recording.
#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn every_case_gets_its_verdict_from_the_real_runtime() {
    let chosen = std::env::var("CASES").unwrap_or_default();
    let mut sides = cases::all();
    sides.retain(|side| chosen.is_empty() || chosen.split_whitespace().any(|word| side.name.contains(word)));
    let wrong: Vec<_> = sides.iter().filter_map(play).collect();
    assert!(!sides.is_empty() && wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn play(side: &CaseSide) -> Option<String> {
    let (sandbox, keys) = (Sandbox::new(), &side.keys);
    let directory = side.write(&sandbox);
    let build = if keys.runtime.contains('@') {
        keys.runtime.clone()
    } else {
        format!("{0}@{1}", keys.runtime, pinned(&keys.runtime))
    };
    let verb = if keys.steps.is_some() { "test" } else { "check" };
    let mut command = sandbox.command(&[verb, "--json", "--keep-fixture", "--runtime", &build]);
    command.current_dir(directory).args(keys.blocks.iter().map(|line| format!("--blocks={line}")));
    command.args(keys.allows.iter().map(|line| format!("--allows={line}")));
    command
        .args(keys.protects.iter().map(|path| format!("--protects={path}")))
        .args(keys.variants.then_some("--variants"));
    command.args(keys.require_coverage.then_some("--require-coverage"));
    let results = Run::of(&mut command).json();
    record(side, &results, &sandbox.root);
    side.fault_in(&results)
}

fn record(side: &CaseSide, results: &Value, sandbox: &Path) {
    let Some(fixture) = results["fixture_path"].as_str() else { return };
    let flattened = fixture.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let mut launches = BTreeMap::new();
    for title in files::matching(Path::new(fixture), "*/1/title") {
        let evidence = fs::read_to_string(title.with_file_name("evidence.json")).ok().map(|text| {
            let text = text.replace(fixture, "/fixture").replace(&flattened, "-fixture");
            let text = text.replace(crate::sandbox::cache().to_str().unwrap(), "/cache");
            trimmed(serde_json::from_str(&text.replace(sandbox.to_str().unwrap(), "/sandbox")).unwrap(), side)
        });
        launches.insert(fs::read_to_string(title).unwrap().trim().to_owned(), evidence);
    }
    let runtime_version = results["tests"][0]["runtime_version"].as_str().unwrap().to_owned();
    let recording = serde_json::to_string(&RecordedMachine { runtime_version, launches }).unwrap() + "\n";
    crate::expected::propose(&RecordedMachine::file(side), &recording);
}

/// Leaves out what the judge has no use for. Of an agent's first request, which is mostly the vendor's own text, only
/// the lines that hold `MARK` stay.
fn trimmed(mut evidence: HookEvidence, side: &CaseSide) -> HookEvidence {
    for exchange in evidence.launch.exchanges.iter_mut().filter(|exchange| exchange.step == 0) {
        for text in &mut exchange.added {
            *text = text.lines().filter(|line| line.contains("MARK")).collect::<Vec<_>>().join("\n");
        }
        exchange.added.retain(|text| !text.is_empty());
    }
    for tapped in evidence.launch.records.iter_mut().filter_map(|record| record.tapped.as_mut()) {
        tapped.start.iter_mut().for_each(|start| start.env.clear());
    }
    evidence.fingerprint.clear();
    let vendor = side.runtime().to_uppercase();
    for record in &mut evidence.launch.records {
        record.env.retain(|name, _| {
            name.starts_with(&vendor) && name.ends_with("_DIR")
                || ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"].contains(&name.as_str())
        });
    }
    if evidence.launch.exchanges.iter().any(|exchange| exchange.turn + 1 == evidence.launch.endings.len()) {
        evidence.last_words = evidence.last_words.lines().filter(|line| !line.starts_with('{')).collect();
    }
    evidence
}

mod expected;
mod sandbox;
pub mod server;
#[cfg(unix)]
mod state;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use expected::{assert_as_expected, difference};
pub use sandbox::*;
use serde_json::Value;
#[cfg(unix)]
pub use state::*;

/// The pinned build's executable, fetched if need be.
pub fn installed(runtime: &str) -> PathBuf {
    Sandbox::new().run(&["cache", "fetch", runtime, &pinned(runtime)]).exits(0).stdout.trim().into()
}

/// The registry's entries for the runtimes that can be fetched.
pub fn pinned_runtimes() -> Vec<Value> {
    let listed = Run::of(Sandbox::new().command(&["list", "--json"]).env("PATH", "")).exits(0).json();
    listed["runtimes"].as_array().unwrap().iter().filter(|runtime| !runtime["pinned"].is_null()).cloned().collect()
}

/// Every file and directory below `root`, with the files' content.
pub fn tree(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            found.extend(tree(&entry.path()));
        }
        found.insert(entry.path(), fs::read(entry.path()).unwrap_or_default());
    }
    found
}

pub fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

pub fn failed(report: &Value) -> Vec<String> {
    let checks = report["checks"].as_array().unwrap().iter();
    strings(&checks.filter(|check| check["status"] == "FAIL").cloned().collect(), "name")
}

/// Asserts "could not test": exit 2, this cause with a remedy, and no failed check.
#[track_caller]
pub fn assert_untested(run: Run, code: &str) -> Value {
    let report = run.exits(2).json();
    assert_eq!(report["result"], "ERROR");
    assert_eq!(strings(&report["errors"], "code"), [code], "{report:#}");
    let remedy = report["errors"][0]["remedy"].as_str().unwrap();
    assert!(!remedy.is_empty() && report["error"].as_str().unwrap().ends_with(remedy));
    assert!(report["checks"].is_null() || failed(&report).is_empty());
    report
}

#[track_caller]
pub fn wait_for(done: impl Fn() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A sample in the format of the original Python tool.
pub fn original(name: &str) -> String {
    repository().join("tests/data/original").join(format!("{name}.json")).to_str().unwrap().to_owned()
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A real snapshot of Codex's lifecycle, as the first release of this format wrote it.
pub fn sample_snapshot() -> Value {
    read_json(repository().join("tests/data/revision-1.json"))
}

/// Into the working directory, with these replacements in its contract.
#[cfg(unix)]
pub fn copy_claudes_folder(sandbox: &Sandbox, changes: &[(&str, &str)]) {
    Run::of(sandbox.command_for("cp").arg("-R").arg(repository().join("contracts/claude")).arg(".")).exits(0);
    let mut contract = sandbox.read("work/claude/contract.toml");
    for (old, new) in changes {
        assert!(contract.contains(old), "{old}");
        contract = contract.replace(old, new);
    }
    sandbox.write("work/claude/contract.toml", contract);
}

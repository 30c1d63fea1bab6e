//! What `explain RUNTIME EVENT` shows is taken from each runtime's snapshot, and from the evidence behind it.

use regex::Regex;
use serde_json::Value;

use crate::catalogue::snapshot;
use crate::sandbox::repository;
use crate::spec::event_guide::{Measured, reply_cases};
use crate::spec::{Contract, registry};

fn measured(contract: &Contract) -> Measured {
    let (cases, mut measured) = (reply_cases(&contract.id).unwrap(), Measured::default());
    // A further surface adds only what the first lacks.
    for surface in &contract.surfaces {
        let name = format!("{}-{}", contract.id, contract.mode(*surface));
        let report = snapshot::load(&repository().join(format!("snapshots/{name}.json"))).unwrap();
        for (name, _) in cases.iter().flat_map(|case| &case.observations) {
            let of_a_check = report.checks.iter().find(|check| check.name == *name).map(|check| &check.observed);
            if let Some(word) = of_a_check.or(report.behaviours.get(name)) {
                measured.words.entry(name.clone()).or_insert(word.clone());
            }
        }
        measured.runtime_version = report.runtime_version;

        let recording =
            std::fs::read_to_string(repository().join(format!("tests/recorded/catalogues/{name}.jsonl"))).unwrap();
        let mut launches: Vec<Value> =
            recording.lines().map(|line| serde_json::from_str(&steadied(line)).unwrap()).collect();
        launches.retain(|launch| !launch["title"].as_str().unwrap().contains('@'));
        launches.sort_by_key(|launch| !launch["title"].as_str().unwrap().starts_with("lifecycle"));
        for record in launches.iter().flat_map(|launch| launch["evidence"]["records"].as_array().unwrap()) {
            let label = record["label"].as_str().unwrap();
            if contract.events.contains_key(label) && record["payload"].is_object() {
                measured.payloads.entry(label.to_owned()).or_insert(record["payload"].clone());
            }
        }
    }
    measured
}

/// With the fixture's paths as a user would have them.
fn steadied(line: &str) -> String {
    let replacements = [
        (r"/fixture/\d+/workspace", "/home/you/project"),
        (r"/fixture/\d+/home", "/home/you"),
        (r"-fixture-\d+-workspace", "-home-you-project"),
        (r"/fixture/\d+", "/tmp"),
    ];
    replacements
        .iter()
        .fold(line.to_owned(), |line, (from, to)| Regex::new(from).unwrap().replace_all(&line, *to).into_owned())
}

#[test]
fn what_explain_shows_is_what_was_measured() {
    let contracts = registry::ids().into_iter().map(|id| Contract::load(id).unwrap());
    let mut differences = Vec::new();
    for contract in contracts.filter(|contract| contract.package.pinned.is_some()) {
        let measured = measured(&contract);
        assert_eq!(measured.words["decisions/deny"], "blocked");
        assert!(measured.payloads.contains_key("pre_tool"), "{}", contract.id);
        let text = serde_json::to_string_pretty(&measured).unwrap() + "\n";
        differences.extend(crate::expected::difference(&format!("contracts/{}", Measured::file(&contract.id)), &text));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

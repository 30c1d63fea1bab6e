//! Every catalogue is judged from its recorded evidence. It must give the committed snapshot, and a small change to the
//! evidence must turn each check. `scripts/live.sh` holds the real runtimes to the same snapshots.

use std::path::PathBuf;

use super::mutation::assert_every_check_can_turn;
use super::*;
use crate::catalogue::report::Check;
use crate::catalogue::snapshot;
use crate::sandbox::{Run, quoted, repository, script};
use crate::spec::{registry, scenario};

/// Of each surface of each pinned runtime.
fn snapshot_names() -> Vec<String> {
    let contracts = registry::ids().into_iter().map(|id| Contract::load(id).unwrap());
    let names = |contract: std::sync::Arc<Contract>| -> Vec<_> {
        contract.surfaces.iter().map(|surface| format!("{}-{}", contract.id, contract.mode(*surface))).collect()
    };
    contracts.filter(|contract| contract.package.pinned.is_some()).flat_map(names).collect()
}

fn snapshot_path(name: &str) -> PathBuf {
    repository().join(format!("snapshots/{name}.json"))
}

/// It proposes new snapshots, which is all that a changed promise needs.
#[test]
fn every_recorded_catalogue_gives_its_snapshot() {
    let mut outdated = Vec::new();
    for name in snapshot_names() {
        let committed = snapshot::load(&snapshot_path(&name)).unwrap();
        assert_eq!(committed.scenarios, scenario::ids());
        assert!(committed.runtime_version.contains(&pinned(&committed.provider)), "{name} is of another version");
        let replayed = Recording::committed(&name).replay(&committed).report;
        assert_eq!(replayed.errors, [], "{name}: see scripts/regenerate.sh");
        let text = snapshot::to_text(&replayed).unwrap();
        let replayed = snapshot::from_text(&text, &snapshot_path(&name)).unwrap();
        if replayed != committed {
            crate::expected::propose(&format!("snapshots/{name}.json"), &text);
        }
        let comparison = crate::catalogue::compare::compare(&committed, &replayed).unwrap();
        let changes = [comparison.changes, comparison.notes].concat();
        if !changes.is_empty() || replayed.checks != committed.checks {
            outdated.push(format!("{name}: {changes:?}"));
        }
    }
    assert!(outdated.is_empty(), "If this is meant, run scripts/accept.sh: {outdated:#?}");
}

#[test]
fn every_passing_check_could_fail_and_every_failing_one_could_pass() {
    let mut tried = std::collections::BTreeSet::new();
    for name in snapshot_names() {
        let committed = snapshot::load(&snapshot_path(&name)).unwrap();
        let replayed = Recording::committed(&name).replay(&committed);
        // A further surface adds only the checks that it alone has, or that it alone fails.
        let is_new =
            |check: &Check| tried.insert((committed.provider.clone(), check.name.clone(), check.observed.clone()));
        assert_every_check_can_turn(&replayed, is_new);
    }
}

#[test]
fn so_could_those_of_the_antigravity_stand_in() {
    let sandbox = Sandbox::new();
    let stand_in =
        script(&sandbox, "agy", &format!("exec node {} \"$@\"", quoted(&repository().join("tests/stand-ins/agy.mjs"))));
    let mut command = sandbox.command(&["antigravity", "--json", "--scenario", "all", "--keep-fixture", "--agy"]);
    let report = serde_json::from_value(Run::of(command.arg(stand_in)).exits(0).json()).unwrap();
    assert_every_check_can_turn(&Recording::kept(&report).replay(&report), |_| true);
}

#[test]
fn every_question_of_the_page_names_rows_that_can_give_its_answer() {
    let entries = crate::spec::reference::entries(&registry::ids()).unwrap();
    for question in crate::spec::question::all().unwrap() {
        for name in question.rows.keys() {
            let words = entries.iter().find(|entry| entry.name == *name).unwrap_or_else(|| panic!("{name}")).words;
            let can_say_yes = words.iter().any(|word| word.to_string() == question.yes);
            assert!(can_say_yes || (words.is_empty() && question.yes == "1"), "{name}");
        }
    }
}

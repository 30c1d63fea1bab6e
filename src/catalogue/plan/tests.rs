//! The files under `contracts/` are data that no compiler checks, so these tests do.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::spec::scenario::ids;
use crate::spec::{Contract, Observation, Pick, Promises, Scenario, Target, embedded, registry};

fn scenarios(runtime: &str) -> Vec<Scenario> {
    ids().into_iter().map(|id| Scenario::load(id, runtime).unwrap()).collect()
}

fn picks(observation: &Observation) -> Vec<&Pick> {
    match observation {
        Observation::Order { hooks } | Observation::Schema { hooks } => hooks.iter().collect(),
        other => other.needed_hooks(),
    }
}

#[test]
fn cases_name_only_hooks_events_features_and_variants_that_exist() {
    let contracts: Vec<_> = registry::ids().into_iter().map(|id| Contract::load(id).unwrap()).collect();
    for runtime in registry::ids() {
        assert!(embedded::file_stems(&format!("{}/scenarios", runtime)).all(|id| ids().contains(&id)), "{}", runtime);
        let mut names = BTreeSet::new();
        for scenario in scenarios(runtime) {
            for case in &scenario.cases {
                let title = format!("{} {}/{}", runtime, scenario.id, case.name);
                assert!(case.about.ends_with('.') && !case.observe.is_empty(), "{title}");
                assert!(
                    case.hooks.iter().all(|hook| contracts.iter().any(|known| known.events.contains_key(&hook.on))),
                    "{title}: event"
                );
                assert!(
                    case.needs.iter().all(|need| contracts.iter().any(|known| known.features.contains_key(need))),
                    "{title}: feature"
                );
                let known_variant = |name: &String| {
                    name == "default" || contracts.iter().any(|known| known.variants.contains_key(name))
                };
                assert!(case.variants.iter().flatten().all(known_variant), "{title}: variant");
                for (suffix, observation) in &case.observe {
                    assert!(names.insert(scenario.name_of(case, suffix)), "{title}: {suffix} is named twice");
                    assert!(
                        picks(observation).iter().all(|pick| case.hooks.iter().any(|hook| hook.name() == pick.hook)),
                        "{title}: {suffix}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_promise_has_a_source_and_is_about_a_word_that_its_case_can_yield() {
    for runtime in registry::ids() {
        let mut words = BTreeMap::new();
        for scenario in scenarios(runtime) {
            for case in &scenario.cases {
                words.extend(case.observe.iter().map(|(suffix, seen)| (scenario.name_of(case, suffix), seen.words())));
            }
        }
        for promise in Promises::load(runtime).unwrap().all {
            assert!(promise.source.starts_with("https://") && promise.says.ends_with('.'), "{}", promise.says);
            // A release's notes are short enough to need no section.
            let is_precise = promise.source.contains('#') || promise.source.contains("/releases/tag/");
            assert!(is_precise, "{} names no section", promise.source);
            for (name, word) in &promise.expects {
                let possible = words.get(name).unwrap_or_else(|| panic!("{}: there is no {name}", runtime));
                assert!(
                    possible.iter().any(|possible| possible.to_string() == *word)
                        || (possible.is_empty() && word.parse::<u8>().is_ok()),
                    "{name}: {word}"
                );
            }
        }
    }
}

#[test]
fn every_event_and_promise_is_tried_on_some_surface_and_no_placeholder_is_left() {
    for runtime in registry::ids() {
        let contract = Contract::load(runtime).unwrap();
        let contracts = [vec![contract.clone()], contract.load_variants().unwrap()].concat();
        let promises = Promises::load(runtime).unwrap();
        let mut untried_events: BTreeSet<_> =
            contracts.iter().flat_map(|contract| contract.events.values()).map(|event| event.name.clone()).collect();
        let mut untried_promises: BTreeSet<_> =
            promises.all.iter().flat_map(|promise| promise.expects.keys()).map(String::as_str).collect();
        for &surface in &contract.surfaces {
            let binder =
                Binder { contracts: &contracts, promises: &promises, target: &Target { version: None, surface } };
            for unit in scenarios(runtime).iter().flat_map(|scenario| binder.bind(scenario, &mut Vec::new())) {
                let planned = format!("{:?} {:?}", unit.hooks, unit.turns);
                let left = ["workspace", "posix_workspace", "home", "launch", "absent", "recorder"]
                    .iter()
                    .fold(planned, |text, name| text.replace(&format!("${{{name}}}"), ""));
                // Capitals are a runtime's own variables.
                assert!(left.split("${").skip(1).all(|rest| rest.starts_with(char::is_uppercase)), "{left}");
                for (trial, question) in
                    unit.trials.iter().flat_map(|trial| trial.questions.iter().map(move |question| (trial, question)))
                {
                    if question.expectation.is_some() {
                        untried_promises.remove(question.name.split('@').next().unwrap());
                    }
                    if let Observation::Schema { hooks } = &question.observation {
                        for event in hooks.iter().map(|pick| &trial.hook(&pick.hook).unwrap().event) {
                            trial.contract.schemas.fault(event, [].iter()).unwrap();
                            untried_events.remove(event);
                        }
                    }
                }
            }
        }
        assert!(untried_events.is_empty(), "{}: no schema check covers {untried_events:?}", runtime);
        assert!(untried_promises.is_empty(), "{}: never checked: {untried_promises:?}", runtime);
    }
}

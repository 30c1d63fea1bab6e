//! What each name means and who promises it: the data behind `explain` and the reference page.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::contract::Contract;
use super::observation::Observation;
use super::promises::{OUR_RULE, Promises};
use super::scenario::{self, Scenario};
use super::word::Word;
use crate::problem::Result;

const FAILS_AS_SCHEMA: &str = "Payloads have the fields and types of the contract's schemas.";

#[derive(Debug, Serialize)]
pub struct Entry {
    pub name: String,
    pub scenario: String,
    /// The name that its case has by itself.
    pub case: String,
    pub does: String,
    pub looks_at: String,
    /// The events that the case has hooks on, by the keys that scenarios use.
    pub events: IndexSet<String>,
    /// Empty for a count.
    pub words: &'static [Word],
    pub failure_means: String,
    /// The runtimes that have the case at all.
    pub runtimes: Vec<String>,
    pub promises: Vec<Promised>,
}

#[derive(Debug, Serialize)]
pub struct Promised {
    pub runtime: String,
    /// The surfaces and variants that it is limited to.
    pub only: Vec<String>,
    pub expected: String,
    pub says: String,
    pub source: String,
    pub further_sources: Vec<String>,
}

/// One entry per name, in catalogue order.
pub fn entries(runtimes: &[&str]) -> Result<Vec<Entry>> {
    let known: Vec<_> =
        runtimes.iter().map(|id| Ok((Contract::load(id)?, Promises::load(id)?))).collect::<Result<_>>()?;
    let mut entries = IndexMap::new();
    for id in scenario::ids() {
        for (contract, promises) in &known {
            let scenario = Scenario::load(id, &contract.id)?;
            for (case, (suffix, observation)) in
                scenario.cases.iter().flat_map(|case| case.observe.iter().map(move |seen| (case, seen)))
            {
                let (name, fixed) = (scenario.name_of(case, suffix), scenario.fixed.get(suffix));
                let broken = "The runtime did not do what its vendor documents, so a hook that relies on it does not work there.";
                let entry = entries.entry(name.clone()).or_insert_with(|| Entry {
                    name: name.clone(),
                    scenario: id.to_owned(),
                    case: scenario.name_of(case, "self"),
                    does: case.about.clone(),
                    looks_at: observation.describe(),
                    events: case.hooks.iter().map(|hook| hook.on.clone()).collect(),
                    words: observation.words(),
                    failure_means: fixed.map_or(broken, |fixed| &fixed.means).to_owned(),
                    runtimes: Vec::new(),
                    promises: Vec::new(),
                });
                entry.runtimes.push(contract.id.clone());
                let by_reference = |expected: &str, says: &str| Promised {
                    runtime: contract.id.clone(),
                    only: Vec::new(),
                    expected: expected.to_owned(),
                    says: says.to_owned(),
                    source: contract.docs.clone(),
                    further_sources: Vec::new(),
                };
                match (fixed, observation) {
                    (Some(fixed), _) => {
                        let expected = contract.expected.get(&name).unwrap_or(&fixed.expected);
                        entry.promises.push(by_reference(expected, &format!("{OUR_RULE} {}", scenario.about)));
                    }
                    (None, Observation::Schema { hooks })
                        if case.hooks.iter().any(|spec| {
                            contract.events.get(&spec.on).is_some_and(|event| contract.schemas.covers(&event.name))
                                && hooks.iter().any(|pick| pick.hook == spec.name())
                        }) =>
                    {
                        entry.promises.push(by_reference("valid", FAILS_AS_SCHEMA));
                    }
                    _ => entry.promises.extend(promised(contract, promises, &name)),
                }
            }
        }
    }
    Ok(entries.into_values().collect())
}

fn promised<'a>(contract: &'a Contract, promises: &'a Promises, name: &'a str) -> impl Iterator<Item = Promised> + 'a {
    promises.all.iter().filter_map(move |promise| {
        let expected = promise.expects.get(name)?.clone();
        let surfaces = promise.surfaces.iter().flatten().map(|surface| contract.mode(*surface).to_owned());
        let only = surfaces.chain(promise.variants.iter().flatten().cloned()).collect();
        Some(Promised {
            runtime: contract.id.clone(),
            only,
            expected,
            says: promise.says.clone(),
            source: promise.source.clone(),
            further_sources: promise.further_sources.clone(),
        })
    })
}

//! Joins the launches that a contract names as companions: one plays its calls, and the next goes on in the same turn.

use super::batch::Batch;
use super::bind::Unit;
use crate::spec::Setup;

/// Each list names cases in the order of play. A case brings along those that share its launch.
pub fn join(mut batches: Vec<Batch>, lists: &[Vec<String>]) -> Vec<Batch> {
    let mut joined = Vec::new();
    for list in lists {
        let mut parts: Vec<Batch> = Vec::new();
        for title in list {
            let is_next = |batch: &Batch| {
                batch.trials().any(|trial| trial.title == *title) && parts.iter().all(|part| may_follow(batch, part))
            };
            if let Some(index) = batches.iter().position(is_next) {
                parts.push(batches.remove(index));
            }
        }
        if parts.len() > 1 {
            joined.push(as_one(parts));
        } else {
            batches.extend(parts);
        }
    }
    let mut all = [joined, batches].concat();
    Batch::put_longest_first(&mut all);
    all
}

/// Which cases share a launch depends on the version and the chosen scenarios, so the contract's word is not enough.
fn may_follow(later: &Batch, earlier: &Batch) -> bool {
    let (first, next) = (&earlier.units[0], &later.units[0]);
    let leaves_the_turn_open =
        |unit: &Unit| unit.turns.len() == 1 && unit.turns[0].args.is_empty() && !unit.is_about_the_ending();
    let start_alike = first.turns[0].prompt == next.turns[0].prompt && !first.turns[0].is_command();
    earlier.units.iter().all(leaves_the_turn_open)
        && start_alike
        && !contradict(&first.setup, &next.setup)
        && !may_interfere(earlier, later)
}

/// Whether one would replace a setting of the other's. Arguments and grants only add up.
fn contradict(one: &Setup, other: &Setup) -> bool {
    let sum = |under: &Setup, over: &Setup| {
        let mut sum = under.clone();
        sum.add(over);
        Setup { args: Vec::new(), grants: Vec::new(), ..sum }
    };
    sum(one, other) != sum(other, one)
}

/// Even a silent hook can undo another's decision.
fn may_interfere(one: &Batch, other: &Batch) -> bool {
    let theirs: Vec<_> = other.trials().flat_map(|trial| &trial.hooks).collect();
    let mut own = one.trials().flat_map(|trial| &trial.hooks);
    own.any(|hook| theirs.iter().any(|their| their.event == hook.event && (their.acts || hook.acts)))
}

fn as_one(parts: Vec<Batch>) -> Batch {
    let mut setup = Setup::default();
    parts.iter().for_each(|part| setup.add(&part.units[0].setup));
    let mut units = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        for mut unit in part.units.clone() {
            let own_grants = std::mem::replace(&mut unit.setup, setup.clone()).grants;
            unit.setup.grant(&own_grants);
            // The first keeps its labels, since a step may wait for a hook by its label.
            if index > 0 {
                relabel(&mut unit, index);
            }
            if index + 1 < parts.len() {
                unit.trials.iter_mut().for_each(|trial| trial.shares_launch = true);
            }
            units.push(unit);
        }
    }
    Batch { units, parts }
}

fn relabel(unit: &mut Unit, part: usize) {
    let registered = unit.hooks.iter_mut().map(|hook| &mut hook.label);
    let watched = unit.trials.iter_mut().flat_map(|trial| &mut trial.hooks).map(|hook| &mut hook.label);
    registered.chain(watched).for_each(|label| *label = format!("{label}-part{part}"));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::catalogue::plan::Binder;
    use crate::launch_plan::Plan;
    use crate::spec::{Contract, Promises, Scenario, Surface, Target, scenario};

    fn claudes_launches() -> Vec<Batch> {
        let contract = Contract::load("claude").unwrap();
        let target = Target { version: None, surface: Surface::Headless };
        let binder = Binder { contracts: &[contract], promises: &Promises::default(), target: &target };
        let bind = |id| binder.bind(&Scenario::load(id, "claude").unwrap(), &mut Vec::new());
        Batch::pack(scenario::ids().iter().flat_map(|id| bind(id)).collect())
    }

    #[test]
    fn a_joined_launch_has_every_hook_and_call_of_its_parts() {
        let lists = &Contract::load("claude").unwrap().companions;
        let mut joined = join(claudes_launches(), lists);
        joined.retain(|batch| !batch.parts.is_empty());
        assert_eq!(joined.iter().map(|batch| batch.parts.len()).sum::<usize>(), lists.concat().len());

        let hooks = |plans: &[Plan]| {
            let hooks = plans.iter().flat_map(|plan| plan.hooks.clone());
            let mut described: Vec<_> =
                hooks.map(|hook| format!("{:?}", crate::launch_plan::Hook { label: String::new(), ..hook })).collect();
            described.sort();
            described
        };
        let calls = |plans: &[Plan]| -> BTreeSet<_> {
            plans.iter().flat_map(Plan::calls).map(|call| call.id.clone()).collect()
        };
        for batch in joined {
            let whole = [batch.plan(Surface::Headless)];
            let parts: Vec<_> = batch.parts.iter().map(|part| part.plan(Surface::Headless)).collect();
            assert_eq!(hooks(&whole), hooks(&parts), "{}", batch.title());
            assert_eq!(calls(&whole), calls(&parts), "{}", batch.title());
        }
    }

    #[test]
    fn cases_that_could_disturb_each_other_stay_apart() {
        let launches = claudes_launches();
        for (first, second, are_joined) in [
            ("matchers/list", "stop/exit-2", true),
            ("matchers/list", "faults/async", false),
            ("decisions/halt", "shutdown/slow-hook", false),
            ("resume/fork", "stop/exit-2", false),
            ("matchers/list", "multi-turn/model-switch", false),
            ("config/description-key", "config/unknown-top-level-key", false),
        ] {
            let list = vec![first.to_owned(), second.to_owned()];
            assert!(list.iter().all(|title| launches.iter().any(|batch| batch.title() == *title)), "{list:?}");
            assert_eq!(join(launches.clone(), &[list]).len() < launches.len(), are_joined, "{first}, {second}");
        }
    }
}

//! Start-up is nearly all of a launch's cost, so cases that cannot disturb each other share one.

use std::collections::BTreeMap;

use super::bind::Unit;
use super::trial::Trial;
use crate::evidence::Ending;
use crate::helpers::recorder::Orders;
use crate::launch_plan::{Hook, Plan, Step};
use crate::spec::{Setup, Surface};

/// Keeps a launch well inside its time limit, and leaves work for the other cores.
const MOST_UNITS: usize = 24;

/// The units of one launch; never empty.
#[derive(Debug, Clone)]
pub struct Batch {
    pub units: Vec<Unit>,
}

impl Unit {
    fn shares_launch(&self) -> bool {
        self.trials.iter().all(|trial| trial.shares_launch)
    }

    /// Such a case is judged by how the turn ends, so nothing may follow it.
    fn is_about_the_ending(&self) -> bool {
        self.trials.iter().any(|trial| !trial.ends.is_empty())
    }

    fn may_be_cut_short(&self) -> bool {
        self.trials.iter().any(|trial| trial.may_be_cut_short)
    }

    /// The hooks on one event as the runtime sees them: all but the replies.
    fn registrations(&self, event: &str) -> Vec<Hook> {
        let bare = |hook: &Hook| Hook { orders: Orders { replies: Vec::new(), ..hook.orders.clone() }, ..hook.clone() };
        self.hooks.iter().filter(|hook| hook.event == event).map(bare).collect()
    }

    /// Even a silent hook can undo another's decision, so on an event that both use, their hooks must be the same.
    fn agrees_with(&self, other: &Self) -> bool {
        let setup = |unit: &Self| Setup { grants: Vec::new(), ..unit.setup.clone() };
        let variants = |unit: &Self| unit.trials.iter().map(|trial| trial.contract.variant.clone()).collect::<Vec<_>>();
        let fits = |hook: &Hook| {
            let theirs = other.registrations(&hook.event);
            let label_free = other.hooks.iter().all(|their| their.label != hook.label);
            (theirs.is_empty() && label_free) || theirs == self.registrations(&hook.event)
        };
        variants(self) == variants(other) && setup(self) == setup(other) && self.hooks.iter().all(fits)
    }
}

impl Batch {
    pub fn pack(mut units: Vec<Unit>) -> Vec<Self> {
        // What follows a case that is cut short needs another launch, so the cases that cannot be come first.
        units.sort_by_key(|unit| (unit.is_about_the_ending(), unit.may_be_cut_short()));
        let mut batches: Vec<Self> = Vec::new();
        for unit in units {
            match batches.iter_mut().find(|batch| batch.takes(&unit)) {
                Some(batch) => batch.units.push(unit),
                None => batches.push(Self { units: vec![unit] }),
            }
        }
        // The longest first, so that no core is left waiting for one at the end.
        batches.sort_by_key(|batch| std::cmp::Reverse(batch.units.len()));
        batches
    }

    /// That of its first case.
    pub fn title(&self) -> String {
        self.units[0].trials[0].title.clone()
    }

    fn takes(&self, unit: &Unit) -> bool {
        let welcomes =
            |earlier: &Unit| earlier.shares_launch() && !earlier.is_about_the_ending() && unit.agrees_with(earlier);
        unit.shares_launch() && self.units.len() < MOST_UNITS && self.units.iter().all(welcomes)
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.units.iter().flat_map(|unit| &unit.trials)
    }

    pub fn plan(&self, surface: Surface) -> Plan {
        let mut plan = Plan { surface, ..Plan::default() };
        let mut control_calls = BTreeMap::new();
        // Backwards, so that each unit's steps and replies go in front of the last words and the neutral reply.
        for unit in self.units.iter().rev() {
            control_calls.extend(unit.control_steps.clone());
            if plan.turns.is_empty() {
                (plan.setup, plan.hooks, plan.turns) = (unit.setup.clone(), unit.hooks.clone(), unit.turns.clone());
            } else {
                plan.setup.grant(&unit.setup.grants);
                plan.turns[0]
                    .steps
                    .splice(0..0, unit.turns[0].steps.iter().filter(|step| !matches!(step, Step::Say(_))).cloned());
                add_hooks(&mut plan.hooks, &unit.hooks);
            }
            plan.setup.files.extend(unit.files.clone());
        }
        plan.turns[0].steps.splice(0..0, control_calls.into_values().flatten());
        plan.may_end_early = self.trials().any(|trial| trial.accepts(Ending::Early));
        plan
    }
}

/// A hook that another unit has registered only gets further replies. A case may itself register one label twice.
fn add_hooks(registered: &mut Vec<Hook>, hooks: &[Hook]) {
    let of_other_units = registered.len();
    for hook in hooks {
        match registered[..of_other_units].iter_mut().find(|shared| shared.label == hook.label) {
            Some(shared) => {
                let about_calls = hook.orders.replies.iter().filter(|reply| reply.when.is_some());
                shared.orders.replies.splice(0..0, about_calls.cloned());
            }
            None => registered.push(hook.clone()),
        }
    }
}

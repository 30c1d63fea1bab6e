//! Start-up is nearly all of a launch's cost, so cases that need the same set-up and hooks share one.

use std::collections::BTreeMap;

use super::{Trial, Unit};
use crate::evidence::Ending;
use crate::plan::{Hook, Orders, Plan, Step, Surface};

/// The units of one launch; never empty.
#[derive(Debug, Clone)]
pub struct Batch {
    pub units: Vec<Unit>,
}

impl Unit {
    fn shares_launch(&self) -> bool {
        self.trials.iter().all(|trial| trial.shares_launch)
    }

    fn may_end_turn(&self) -> bool {
        self.trials.iter().any(|trial| !trial.ends.is_empty())
    }

    /// Hooks as the runtime sees them: all but the replies.
    fn registrations(&self) -> impl Iterator<Item = Hook> {
        let bare = |hook: &Hook| Hook { orders: Orders { replies: Vec::new(), ..hook.orders.clone() }, ..hook.clone() };
        self.hooks.iter().map(bare)
    }
}

impl Batch {
    pub fn pack(mut units: Vec<Unit>) -> Vec<Self> {
        // Nothing may follow a case that can end the turn.
        units.sort_by_key(Unit::may_end_turn);
        let mut batches: Vec<Self> = Vec::new();
        for unit in units {
            match batches.iter_mut().find(|batch| batch.takes(&unit)) {
                Some(batch) => batch.units.push(unit),
                None => batches.push(Self { units: vec![unit] }),
            }
        }
        batches
    }

    fn takes(&self, unit: &Unit) -> bool {
        self.units.last().is_some_and(|last| {
            let open = last.shares_launch() && !last.may_end_turn() && unit.shares_launch();
            open && last.setup == unit.setup && last.registrations().eq(unit.registrations())
        })
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.units.iter().flat_map(|unit| &unit.trials)
    }

    pub fn plan(&self, surface: Surface) -> Plan {
        let mut plan = Plan { surface, ..Plan::default() };
        let mut twins = BTreeMap::new();
        // Backwards, so that each unit's steps and replies go in front of the last words and the neutral reply.
        for unit in self.units.iter().rev() {
            twins.extend(unit.twin_steps.clone());
            if plan.turns.is_empty() {
                (plan.setup, plan.hooks, plan.turns) = (unit.setup.clone(), unit.hooks.clone(), unit.turns.clone());
            } else {
                let calls = unit.turns[0].steps.iter().filter(|step| !matches!(step, Step::Say(_)));
                plan.turns[0].steps.splice(0..0, calls.cloned());
                for (shared, own) in plan.hooks.iter_mut().zip(&unit.hooks) {
                    shared
                        .orders
                        .replies
                        .splice(0..0, own.orders.replies.iter().filter(|reply| reply.when.is_some()).cloned());
                }
            }
            plan.setup.files.extend(unit.files.clone());
        }
        plan.turns[0].steps.splice(0..0, twins.into_values().flatten());
        plan.may_end_early = self.trials().any(|trial| trial.ends.contains(&Ending::Early));
        plan
    }
}

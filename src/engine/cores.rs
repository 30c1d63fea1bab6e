//! A test's two launches do the same work at the same moment, and finish sooner if they stay off each other's cores.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::process::lock;

/// Of the cores that this program may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Half {
    Lower,
    Upper,
}

/// The half of each launch that is running.
#[derive(Default)]
pub struct Halves(Mutex<Vec<Half>>);

impl Halves {
    /// Gives `work` the half that has fewer launches.
    pub fn lend<R>(&self, work: impl FnOnce(Half) -> R) -> R {
        let mut lent = lock(&self.0);
        let on_lower = lent.iter().filter(|half| **half == Half::Lower).count();
        let half = if on_lower * 2 > lent.len() { Half::Upper } else { Half::Lower };
        lent.push(half);
        drop(lent);

        let result = work(half);

        let mut lent = lock(&self.0);
        if let Some(place) = lent.iter().position(|other| *other == half) {
            lent.remove(place);
        }
        result
    }
}

impl Half {
    /// Binds this thread, and all that it starts. It only saves time, so a system may refuse.
    #[cfg(target_os = "linux")]
    pub fn enter(self) {
        use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};

        let this_thread = nix::unistd::Pid::from_raw(0);
        let Ok(allowed) = sched_getaffinity(this_thread) else { return };
        let cores: Vec<_> = (0..CpuSet::count()).filter(|core| allowed.is_set(*core) == Ok(true)).collect();
        // Unequal halves would leave one launch with less than its share.
        if cores.len() % 2 != 0 {
            return;
        }
        let (lower, upper) = cores.split_at(cores.len() / 2);
        let mut own = CpuSet::new();
        for core in if self == Self::Lower { lower } else { upper } {
            let _ = own.set(*core);
        }
        let _ = sched_setaffinity(this_thread, &own);
    }

    #[cfg(not(target_os = "linux"))]
    pub fn enter(self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_are_spread_evenly_and_a_finished_one_frees_its_half() {
        let halves = Halves::default();
        let given = halves.lend(|first| {
            let second = halves.lend(|half| half);
            halves.lend(|third| [first, second, third, halves.lend(|half| half)])
        });
        assert_eq!(given, [Half::Lower, Half::Upper, Half::Upper, Half::Lower]);
    }
}

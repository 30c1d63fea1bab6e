//! Tries inputs on one hook until its statements are reached or its budget is spent, and keeps those that show something new.
//!
//! Nothing in it is random, so two runs try the same inputs in the same order.

mod experiments;
mod files;
mod harmless;
mod logs;
mod state;
mod statements;

pub use state::{Caller, Found, Reply, Search};

use crate::problem::Result;

/// The inputs that each statement gets in the first pass, and in all.
const TRIES: [usize; 2] = [2, 8];

impl Search<'_> {
    /// After `begin`.
    pub fn go_on(&mut self) -> Result<()> {
        self.open_gates()?;
        self.aim_at_statements(TRIES[0])?;
        self.change_files()?;
        self.try_endings_in_folders()?;
        self.try_each_literal()?;
        self.aim_at_statements(TRIES[1])?;
        if !self.found.is_slow {
            self.try_harmless_calls()?;
            self.found.wait = match self.look_for_a_wait()? {
                None => self.look_for_a_gap_in_its_log()?,
                wait => wait,
            };
        }
        Ok(())
    }
}

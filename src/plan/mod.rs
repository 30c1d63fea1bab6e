//! Pure: turns scenarios and users' tests into launches.

pub mod catalogue;
mod launch;
pub mod probe_step;
mod script;
pub mod users;

pub use launch::*;

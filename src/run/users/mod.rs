//! Stages a user's project, plays one job in it, and gathers the evidence.

mod complaints;
pub mod confined;
mod copy;
mod launch;
mod scripts;
mod stage;

pub use launch::HookLaunch;

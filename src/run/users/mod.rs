//! Stages a user's project, plays one job in it, and gathers the evidence.

mod caches;
mod complaints;
pub mod confined;
mod copy;
mod hindrances;
mod host;
mod launch;
mod links;
mod notes;
mod programs;
mod project;
mod repository;
mod scripts;
mod services;
mod stage;

pub use host::Host;
pub use launch::HookLaunch;

//! Stages a user's project, plays one job in it, and gathers the evidence.

mod caches;
mod complaints;
pub mod confined;
mod copy;
mod hindrances;
mod host;
mod http_tap;
mod launch;
mod links;
mod modules;
mod notes;
mod programs;
mod project;
mod repository;
mod scripts;
mod services;
mod stage;
mod tapping;

pub use host::Host;
pub use launch::HookLaunch;

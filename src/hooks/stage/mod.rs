//! Stages a user's project, plays one job in it, and gathers the evidence.

mod absolute_paths;
mod caches;
mod complaints;
pub mod confined;
mod copy;
#[cfg(unix)]
mod documented;
#[cfg(unix)]
mod driving;
mod earlier;
mod env_files;
mod fingerprint;
mod footprints;
mod git;
mod host;
mod http_tap;
mod inspection;
mod inventory;
mod launch;
mod line_counter;
mod main_checkout;
mod mirror;
mod modules;
mod notes;
mod objections;
mod original;
mod programs;
#[cfg(unix)]
mod replaying;
#[cfg(unix)]
mod restart;
mod scripts;
mod services;
pub mod set_up;
pub mod setup_faults;
mod tapping;

pub use host::Host;
pub use inventory::Size;
pub use launch::HookLaunch;

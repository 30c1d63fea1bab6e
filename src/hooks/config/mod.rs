//! Finds and parses a user's hooks, and rewrites a launch's copies of them.

mod declarations;
mod event_scripts;
mod listed;
mod locate;
pub mod marketplace;
pub mod matchers;
pub mod plugins;
pub mod restrictions;
mod rules;
pub mod servers;
pub mod settings;
mod strict_file;
mod strip;
#[cfg(test)]
mod tests;
mod wrap;

pub use declarations::{declared, declared_in};
pub use locate::{Roots, config_files, manifest_of, plugin_name};
pub use rules::rule_covers;
pub use strip::{remove_all, silence};
pub use wrap::{Taps, tap_all};

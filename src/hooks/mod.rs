//! Finds and parses a user's hooks, and rewrites a launch's copies of them.

pub mod command_line;
mod declarations;
mod document;
mod locate;
pub mod plugins;
pub mod quoting;
mod rules;
pub mod tap_call;
#[cfg(test)]
mod tests;
mod wrap;

pub use declarations::declared;
pub use document::Document;
pub use locate::{Roots, config_files};
pub use rules::rule_covers;
pub use wrap::{remove_all, tap_all};

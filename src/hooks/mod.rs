//! `check` and `test`: a user's own hooks, on the real runtime.

mod audit;
mod back_test;
mod bisect;
pub mod cause;
mod check;
mod collector;
mod comparing;
pub mod config;
mod drive;
pub mod evidence;
pub mod footprint;
pub mod import;
mod inputs;
pub mod judge;
mod machine;
pub mod observer;
mod options;
mod places;
pub mod plan;
mod private_files;
mod replay;
pub mod results;
mod root;
mod rounds;
mod secret_sources;
mod source;
pub mod stage;
mod standing;
mod suite;
pub mod test;
pub mod test_file;
#[cfg(test)]
mod tests;
pub mod trial;
mod true_times;
mod unset_variable;

pub use audit::{AuditRequest, Baseline, audit};
pub use back_test::{ReplayRequest, replay};
pub use bisect::{TestChange, bisect_tests};
pub use check::{CheckRequest, check, list_hooks, write_starter};
pub use inputs::{Inputs, inputs_of_check, inputs_of_tests};
pub use machine::ThisMachine;
pub use options::{Comparing, HookOptions, OtherVersion, Partition};
pub use suite::{STDIN, list_tests};
pub use test::test;

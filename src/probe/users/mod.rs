//! `check` and `test`: a user's own hooks, on the real runtime.

mod bisect;
mod check;
mod collector;
mod comparing;
mod inputs;
mod machine;
mod options;
mod places;
mod private_files;
mod root;
mod rounds;
mod secret_sources;
mod suite;
mod test_files;
#[cfg(test)]
mod tests;

pub use bisect::{TestChange, bisect_tests};
pub use check::{CheckRequest, check, list_hooks, write_starter};
pub use inputs::{Inputs, inputs_of_check, inputs_of_tests};
pub use machine::ThisMachine;
pub use options::{Comparing, HookOptions, OtherVersion, Partition};
pub use suite::{STDIN, list_tests};
pub use test_files::test;

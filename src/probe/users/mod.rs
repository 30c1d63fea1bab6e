//! `check` and `test`: a user's own hooks, on the real runtime.

mod check;
mod collector;
mod machine;
mod options;
mod root;
mod rounds;
mod test_files;
#[cfg(test)]
mod tests;

pub use check::{CheckRequest, check, write_starter};
pub use machine::ThisMachine;
pub use options::HookOptions;
pub use test_files::test;

//! `check` and `test`: a user's own hooks, on the real runtime.

mod check;
mod collector;
mod discovery;
mod machine;
mod options;
mod rounds;
mod starter;
mod test_files;
#[cfg(test)]
mod tests;
mod user_files;

pub use check::check;
pub use discovery::CheckRequest;
pub use machine::ThisMachine;
pub use options::HookOptions;
pub use starter::write_starter;
pub use test_files::test;

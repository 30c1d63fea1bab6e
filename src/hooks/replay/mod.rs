//! Asks hooks about calls that are never carried out. `docs/design/replay.md` has the method.

mod cache;
mod launcher;
pub mod policy;
mod replayer;
mod screening;
pub mod sparing;

pub use replayer::{LINES_IN_A_SESSION, Replayer, in_sessions};

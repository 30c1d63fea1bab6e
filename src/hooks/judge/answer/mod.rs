//! Reads what a hook printed and how it exited, as its runtime's contract says that the runtime does.

mod json;
mod pitfalls;
mod reader;
mod wanted;

pub use json::is_marked;
pub use reader::AnswerReader;
pub use wanted::{Answer, Channel, Wanted};

//! Pure: evidence in, verdicts out.

pub mod catalogue;
pub mod hooks;
mod outcome;

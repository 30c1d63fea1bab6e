//! Pure: evidence in, verdicts out.

pub mod catalogue;

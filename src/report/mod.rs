//! Results: of a probe and of users' hooks, with snapshots, their comparison, the matrix and bisection.

pub mod bisect;
pub mod compare;
mod finding;
pub mod hooks;
pub mod matrix;
mod probe;
pub mod snapshot;
#[cfg(test)]
mod tests;

pub use finding::{Certainty, Finding};
pub use probe::*;

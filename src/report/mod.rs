//! Results: of a probe and of users' hooks, with snapshots, their comparison, the matrix and bisection.

pub mod answers;
pub mod bisect;
pub mod compare;
pub mod differences;
mod finding;
pub mod hooks;
pub mod masking;
pub mod matrix;
mod probe;
pub mod saved_results;
pub mod snapshot;
pub mod steps;
#[cfg(test)]
mod tests;

pub use finding::{Certainty, Finding};
pub use probe::*;

//! Results: of a probe and of users' hooks, with snapshots, their comparison, the matrix and bisection.

pub mod bisect;
pub mod compare;
pub mod matrix;
mod probe;
pub mod snapshot;
#[cfg(test)]
mod tests;

pub use probe::*;

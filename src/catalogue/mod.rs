//! The catalogue: whether a runtime keeps its promises.

pub mod answers;
pub mod bisect;
pub mod compare;
pub mod judge;
pub mod matrix;
pub mod plan;
pub mod report;
pub mod run;
pub mod snapshot;
#[cfg(test)]
mod tests;

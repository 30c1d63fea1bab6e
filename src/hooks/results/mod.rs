//! The results of `check` and `test`.

pub mod audit;
pub mod back_test;
pub mod differences;
pub mod finding;
pub mod masking;
mod run;
pub mod steps;

pub use run::*;

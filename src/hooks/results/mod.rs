//! The results of `check` and `test`.

pub mod audit;
pub mod back_test;
pub mod differences;
pub mod finding;
pub mod lines_run;
pub mod masking;
mod run;
pub mod steps;
pub mod work;

pub use run::*;

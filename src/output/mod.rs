//! Formats results. Nothing here judges.

pub mod audit;
pub mod back_test;
pub mod comparison;
pub mod differences;
pub mod event_guide;
pub mod github;
pub mod hook_lines;
pub mod hook_results;
pub mod junit;
pub mod lcov;
pub mod lines;
pub mod markdown;
pub mod matrix;
pub mod progress;
pub mod reference;
pub mod sarif;
pub mod saved_results;
pub mod terminal;
pub mod tracker;
mod variants;
mod wording;

mod work;

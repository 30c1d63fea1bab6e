//! Formats results. Nothing here judges.

pub mod comparison;
pub mod differences;
pub mod github;
pub mod junit;
pub mod lines;
pub mod markdown;
pub mod matrix;
pub mod progress;
pub mod reference;
pub mod sarif;
pub mod terminal;
pub mod tracker;
pub mod user_lines;
pub mod user_tests;
mod variants;
mod wording;

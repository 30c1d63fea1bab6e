//! Formats results. Nothing here judges.

pub mod comparison;
pub mod github;
pub mod junit;
pub mod lines;
pub mod markdown;
pub mod matrix;
pub mod progress;
pub mod reference;
pub mod terminal;
pub mod tracker;
pub mod user_tests;
mod variants;

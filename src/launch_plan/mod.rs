//! What the engine is given: one launch, and the script that the model is to play in it.

mod plan;
pub mod script;

pub use plan::*;

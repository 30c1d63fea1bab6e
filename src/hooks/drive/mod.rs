//! Finds the inputs that take a hook through its logic. It only chooses them: the stage makes the calls.

mod inputs;
mod search;
mod starts;
pub mod supplies;

pub use search::{Caller, Found, Reply, Search};
pub use starts::{Start, Subject, subjects};

//! Plain, serialisable data: all that the judge gets to see.

mod hooks;
mod launch;

pub use hooks::*;
pub use launch::*;

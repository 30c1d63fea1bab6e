//! Judges what came of driving the hooks. A replay only suggests, so each new kind of reply goes through the real runtime.

mod confirmation;
mod work;

pub use confirmation::Derived;
pub use work::{policy_of, work_of};

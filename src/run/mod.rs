//! Plays plans on a real runtime in a fixture, and gathers evidence. It gives no verdict.

mod fixture;
mod launch;
pub mod live;
pub mod pool;
mod session;

pub use fixture::{Fixture, link_self};
pub use launch::{Launcher, cautions, check_surface};

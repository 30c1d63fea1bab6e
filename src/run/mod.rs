//! Plays plans on a real runtime in a fixture, and gathers evidence. It gives no verdict.

pub mod cores;
mod fixture;
pub mod janitor;
mod launch;
pub mod live;
pub mod pool;
pub mod second_try;
mod session;
mod switches;
pub mod users;

pub use fixture::Fixture;
pub use launch::{Launcher, cautions, check_surface};

//! Plays plans on a real runtime in a fixture, and gathers evidence. It gives no verdict.

pub mod adapters;
pub mod fixture;
pub mod launch;
pub mod live;
pub mod observer;
pub mod pool;
pub mod second_try;
mod session;
mod switches;

pub use fixture::Fixture;
pub use launch::{Launcher, cautions, check_surface};

//! Drives the one path: plans launches, has them run, has their evidence judged, and gathers a report.

pub mod catalogue;
mod observer;
pub mod users;

pub use observer::Observer;

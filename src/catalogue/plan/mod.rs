//! Binds the catalogue's cases to a runtime, and packs them into launches.

mod batch;
mod bind;
mod binding;
mod calls;
mod hooks;
#[cfg(test)]
mod tests;
mod trial;

pub use batch::Batch;
pub use bind::{Binder, Unit};
pub use trial::{Probe, Proof, Question, Trial, Watched};

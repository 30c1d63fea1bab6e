//! The scripted model: an HTTP server on loopback that plays a plan's steps.

mod chat;
mod gemini;
mod messages;
mod page;
mod responses;
mod script;
mod server;
#[cfg(test)]
mod tests;
mod wire;

pub use page::{PAGE_PATH, SecurePage};
pub use script::TurnProgress;
pub use server::{HOOK_PATH, Server};
pub use wire::{Caller, ModelAnswer, NativeCall, Request};

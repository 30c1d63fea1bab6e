//! The scripted model: an HTTP server on loopback that plays a plan's steps.

mod chat;
mod gemini;
mod messages;
mod responses;
mod script;
mod server;
mod wire;

pub use script::TurnProgress;
pub use server::{HOOK_PATH, PAGE_PATH, Server};
pub use wire::{Caller, ModelAnswer, NativeCall, Request};

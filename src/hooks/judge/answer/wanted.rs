//! What a hook asked for.

use serde_json::Value;

use crate::hooks::cause::Cause;
use crate::spec::replies::Intent;

#[derive(Debug, Default)]
pub struct Answer {
    pub wants: Vec<Wanted>,
    /// The keys of a JSON reply that asks for nothing, where they look meant for someone.
    pub unread_keys: Vec<String>,
}

#[derive(Debug)]
pub struct Wanted {
    pub intent: Intent,
    pub channel: Channel,
    /// The context, or the reason.
    pub text: String,
    /// The new input of a rewrite.
    pub input: Value,
    /// Why the contract expects nothing to come of it.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Channel {
    ExitCode,
    /// A key of a JSON reply, by its pointer.
    Key(String),
    PlainText,
}

#[derive(Debug, Clone)]
pub struct Obstacle {
    pub cause: Cause,
    pub says: String,
    pub change: Option<String>,
    pub our_doing: bool,
}

impl Obstacle {
    pub fn new(cause: Cause, says: String) -> Self {
        Self { cause, says, change: None, our_doing: false }
    }
}

impl Answer {
    /// Whether it asks for this in a way that the runtime is known to honour.
    pub fn validly_wants(&self, intent: Intent) -> bool {
        self.wants.iter().any(|wanted| wanted.intent == intent && wanted.obstacle.is_none())
    }
}

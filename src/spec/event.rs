//! The events whose part in a session the judge knows. Contracts give each its native name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    SessionStart,
    Prompt,
    PreTool,
    Permission,
    PostTool,
    ToolFailure,
    SubagentStart,
    SubagentStop,
    Stop,
    SessionEnd,
    PreCompact,
    PostCompact,
    Notification,
    #[serde(other)]
    Other,
}

impl EventKind {
    /// From a key of a contract's `events`.
    pub fn of(key: &str) -> Self {
        serde_json::from_value(key.into()).unwrap_or(Self::Other)
    }

    pub fn key(self) -> String {
        word(&self)
    }

    /// Its hooks come before a tool call, and can keep it from running.
    pub fn guards_a_call(self) -> bool {
        matches!(self, Self::PreTool | Self::Permission)
    }

    pub fn follows_a_call(self) -> bool {
        matches!(self, Self::PostTool | Self::ToolFailure)
    }

    pub fn is_about_a_call(self) -> bool {
        self.guards_a_call() || self.follows_a_call()
    }

    pub fn is_a_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }

    /// People use it to keep something from happening, whether or not a runtime lets them.
    pub fn is_a_gate(self) -> bool {
        self.guards_a_call() || self.is_a_stop() || self == Self::Prompt
    }
}

//! Whether one of a contract's pitfalls applies to what a hook asked for.

use serde_json::Value;

use super::wanted::Channel;
use crate::evidence::HookEnd;
use crate::spec::replies::Circumstance;

pub struct Asking<'a> {
    pub channel: &'a Channel,
    pub end: &'a HookEnd,
    pub event: &'a str,
    pub reply: Option<&'a Value>,
    /// The reason stands where the runtime looks for it.
    pub has_reason: bool,
    pub has_unread_key: bool,
}

impl Asking<'_> {
    pub fn is_in(&self, circumstance: &Circumstance) -> bool {
        let by_exit = *self.channel == Channel::ExitCode;
        let key = match self.channel {
            Channel::Key(key) => Some(key),
            _ => None,
        };
        let at = |pointer: &str| self.reply.and_then(|reply| reply.pointer(pointer));
        let no_stderr = self.end.stderr.trim().is_empty();
        match circumstance {
            Circumstance::Always => true,
            Circumstance::ExitWithoutStderr => by_exit && no_stderr,
            Circumstance::ExitWithoutOutput => by_exit && no_stderr && self.end.stdout.trim().is_empty(),
            Circumstance::ExitWithJson => by_exit && self.reply.is_some(),
            Circumstance::ExitWithJsonOnStderr => {
                by_exit && serde_json::from_str(&self.end.stderr).is_ok_and(|printed: Value| printed.is_object())
            }
            Circumstance::JsonWithFailingExit => key.is_some() && self.end.exit != Some(0),
            Circumstance::JsonWithoutReason => key.is_some() && !self.has_reason,
            Circumstance::JsonWithUnreadKey => key.is_some() && self.has_unread_key,
            Circumstance::JsonLacks(pointer) => {
                key.is_some_and(|key| key.starts_with(parent(pointer))) && at(pointer).is_none()
            }
            Circumstance::AskedAt(pointer) => key.is_some_and(|key| key.starts_with(pointer)),
            Circumstance::EventNameNotAt(pointer) => {
                key.is_some() && at(parent(pointer)).is_some() && at(pointer).is_none_or(|name| name != self.event)
            }
        }
    }
}

fn parent(pointer: &str) -> &str {
    pointer.rsplit_once('/').map_or("", |(parent, _)| parent)
}

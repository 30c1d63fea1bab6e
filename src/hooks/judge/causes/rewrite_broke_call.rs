//! The runtime would not take a call with the hook's new input.

use super::prelude::*;
use crate::hooks::judge::answer::Channel;
use crate::hooks::judge::rewrites;

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let id = call.moment.call.as_ref()?;
    let rewrite = call.answer.wants.iter().find(|wanted| wanted.intent == Intent::Rewrite)?;
    if !observed.culprits(id).iter().any(|culprit| culprit.index == call.index) {
        return None;
    }
    let Channel::Key(pointer) = &rewrite.channel else { return None };
    let key = pointer.rsplit('/').next().unwrap_or_default();
    let mut finding =
        Finding::proven(Cause::RewriteBrokeCall, format!("The runtime would not take the call with its `{key}`."));
    let dropped = rewrites::dropped_keys(&observed.timeline, call);
    if !dropped.is_empty() {
        finding = finding
            .because(format!("`{key}` replaces the whole input, and this one lacks `{}`.", dropped.join("`, `")))
            .change("Start from the input in the payload, and change only what you mean to.");
    }
    match observed.timeline.told(id) {
        "" => Some(finding),
        told => Some(finding.because(as_told(told))),
    }
}

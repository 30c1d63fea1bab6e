//! `user_sees`: what a step's hooks gave the runtime to show to the user.

use serde_json::Value;

use super::calls::HookCall;
use super::observed::Observed;
use crate::hooks::cause::Cause;
use crate::hooks::results::finding::Finding;
use crate::text::excerpt;

pub fn failure(observed: &Observed, step: usize, text: &str) -> Option<Finding> {
    let (calls, rules) = (observed.calls_in(step), &observed.timeline.profile.users.answers);
    let sought = observed.timeline.expand(text);
    let is_shown = |call: &&HookCall| {
        let reply: Value = serde_json::from_str(call.stdout()).unwrap_or_default();
        // A runtime that rejects a reply shows none of it.
        let is_taken = call.answer.wants.iter().all(|wanted| wanted.obstacle.is_none());
        let mut texts = rules.shown_keys.iter().filter_map(|key| reply.pointer(key)?.as_str());
        (is_taken && texts.any(|shown| shown.contains(&sought)))
            || (rules.shows_stderr && call.exit() != Some(0) && call.stderr().contains(&sought))
    };
    if calls.iter().any(is_shown) {
        return None;
    }
    let what = format!("The user is not shown `{text}`.");
    let Some(call) = calls.iter().find(|call| call.printed(&sought)) else {
        return Some(Finding::proven(Cause::NoDecision, what).because("No hook of this step printed it."));
    };
    let keys: Vec<_> = rules.shown_keys.iter().map(|key| format!("`{}`", key[1..].replace('/', "."))).collect();
    let finding = Finding::proven(
        Cause::ReplyIgnored,
        format!("It printed: {}", excerpt(&format!("{} {}", call.stdout(), call.stderr()))),
    );
    Some(
        finding
            .change(format!("Put it into a reply, under one of {}.", keys.join(", ")))
            .of(call.hook)
            .explaining(what),
    )
}

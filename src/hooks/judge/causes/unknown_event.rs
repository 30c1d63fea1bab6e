//! The hook is declared for an event that the runtime does not have.

use super::prelude::*;
use crate::hooks::evidence::Audience;
use crate::spec::Target;
use crate::spelling;

pub fn find(profile: &Profile, target: &Target, hook: &DeclaredHook) -> Option<Finding> {
    let (event, contract) = (&hook.event, &profile.contract);
    if event.is_empty()
        || matches!(hook.kind, HookKind::Rule | HookKind::Module)
        || profile.event_names().any(|name| name == event)
    {
        return None;
    }
    let nearest = nearest_name(profile, event);
    // The file's own runtime may well have this event.
    if hook.audience == Audience::AnotherRuntime && nearest.is_none() {
        return None;
    }
    let mut finding = Finding::proven(Cause::UnknownEvent, format!("{} has no event `{event}`.", contract.name));
    // A release that is newer than the contract may have gained it, and a shared file may name it for another runtime.
    let is_known_release =
        matches!((&target.version, &contract.package.pinned), (Some(own), Some(pinned)) if own <= pinned);
    if nearest.is_none() && (!is_known_release || hook.audience == Audience::Several) {
        finding.certainty = Certainty::Likely;
    }
    let owner = owner_of(event);
    let whose = owner.map(|owner| format!("That is {}'s name. ", owner.contract.name)).unwrap_or_default();
    Some(match meant(profile, event) {
        Some(name) => finding.change(format!("{whose}Use `{name}`.")),
        None => finding.change(format!("{whose}The events that it has are in {}.", contract.docs)),
    })
}

/// This runtime's event that an unknown name seems to stand for.
pub fn meant<'a>(profile: &'a Profile, event: &str) -> Option<&'a str> {
    let counterpart = owner_of(event).and_then(|owner| profile.contract.events.get(owner.event(event)?.1));
    counterpart.map(|own| own.name.as_str()).or_else(|| nearest_name(profile, event))
}

/// Other runtimes' contracts only word the advice, and narrow down a list of suspects.
fn owner_of(event: &str) -> Option<&'static Profile> {
    Profile::all().ok()?.into_iter().find(|other| other.event_names().any(|name| name == event))
}

fn nearest_name<'a>(profile: &'a Profile, event: &str) -> Option<&'a str> {
    let most_slips = if event.len() < 8 { 1 } else { 2 };
    spelling::nearest(event, profile.event_names())
        .filter(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &event.to_lowercase()) <= most_slips)
}

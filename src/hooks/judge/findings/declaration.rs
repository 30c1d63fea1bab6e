//! What is wrong with a hook that never ran, as far as its declaration shows.

use crate::hooks::cause::Cause;
use crate::hooks::evidence::{Audience, DeclaredHook, Flaw, HookKind};
use crate::hooks::results::finding::{Certainty, Finding};
use crate::spec::{Profile, Target};
use crate::spelling;
use crate::text::excerpt;

pub fn finding(profile: &Profile, target: &Target, hook: &DeclaredHook) -> Option<Finding> {
    let finding = match &hook.flaw {
        Some(flaw @ Flaw::NoWrapper) => of_flaw(profile, hook, flaw),
        flaw => unknown_event(profile, target, hook).or_else(|| Some(of_flaw(profile, hook, flaw.as_ref()?)))?,
    };
    Some(finding.of(hook))
}

fn of_flaw(profile: &Profile, hook: &DeclaredHook, flaw: &Flaw) -> Finding {
    let not_loaded = |what: String| Finding::proven(Cause::ConfigNotLoaded, what);
    let event = &hook.event;
    match flaw {
        Flaw::Unreadable(why) => not_loaded(why.clone()).change("Mend the file: no hook in it runs."),
        Flaw::NoWrapper => {
            let wrapper = if profile.users.named_groups { "a name of your choosing" } else { "`hooks`" };
            not_loaded(format!("`{event}` stands at the top of the file, where it is ignored."))
                .change(format!("Events belong under {wrapper}."))
        }
        Flaw::NeedlessWrapper => not_loaded(format!("`{event}` stands under `hooks`, where it is ignored."))
            .change("In this file, events belong at the top."),
        Flaw::NoEvent(key) => not_loaded("This entry names no event.".to_owned()).change(format!("Give it `{key}`.")),
        Flaw::NotAList => {
            not_loaded(format!("`{event}` and its groups must hold lists.")).change("Put `[...]` around the entry.")
        }
        Flaw::NoCommand => {
            not_loaded("This entry has no `command`.".to_owned()).change("Add one, or remove the entry.")
        }
        Flaw::NotInGroup => not_loaded("This handler stands outside a group.".to_owned())
            .change(r#"A handler belongs in a group: {"matcher": ..., "hooks": [HANDLER]}."#),
        Flaw::FileDropped(why) => {
            not_loaded(format!("{} drops this whole file, without a word.", profile.contract.name))
                .because(why)
                .change(profile.users.strict_file.as_ref().map_or("", |rules| &rules.change))
        }
        Flaw::RepeatedKey(key) => {
            not_loaded(format!("`{key}` stands twice in one object, and only the last one counts."))
                .change("Merge the two.")
        }
        Flaw::LoadFailed(error) => {
            not_loaded("The plugin failed to load.".to_owned()).because(excerpt(error)).change("Mend that error.")
        }
        Flaw::Shadowed(later) => Finding::proven(Cause::RuleShadowed, "This rule never applies.")
            .because(format!("The last rule that matches wins, and the later {later} covers this one."))
            .change("Move the deny below it."),
    }
}

fn unknown_event(profile: &Profile, target: &Target, hook: &DeclaredHook) -> Option<Finding> {
    let (event, contract) = (&hook.event, &profile.contract);
    if event.is_empty()
        || matches!(hook.kind, HookKind::Rule | HookKind::Module)
        || profile.event_names().any(|name| name == event)
    {
        return None;
    }
    let most_slips = if event.len() < 8 { 1 } else { 2 };
    let nearest = spelling::nearest(event, profile.event_names())
        .filter(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &event.to_lowercase()) <= most_slips);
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
    // Other runtimes' contracts only word the advice.
    let owner =
        Profile::all().unwrap_or_default().into_iter().find(|other| other.event_names().any(|name| name == event));
    let whose = owner.map(|owner| format!("That is {}'s name. ", owner.contract.name)).unwrap_or_default();
    let counterpart = owner.and_then(|owner| contract.events.get(owner.event(event)?.1)).map(|own| own.name.as_str());
    Some(match counterpart.or(nearest) {
        Some(name) => finding.change(format!("{whose}Use `{name}`.")),
        None => finding.change(format!("{whose}The events that it has are in {}.", contract.docs)),
    })
}

//! The runtime did not load the hook.

use super::prelude::*;
use crate::hooks::evidence::Flaw;
use crate::hooks::judge::complaints::Concern;

pub fn of_flaw(profile: &Profile, hook: &DeclaredHook) -> Option<Finding> {
    let not_loaded = |what: String| Finding::proven(Cause::ConfigNotLoaded, what);
    let event = &hook.event;
    Some(match hook.flaw.as_ref()? {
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
        Flaw::NotByEvent => {
            not_loaded(format!("`hooks` is a list here, and {} wants a table of events.", profile.contract.name))
                .change(format!("`agent-hook-probe explain {} {event}` shows the form.", profile.contract.id))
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
        Flaw::Shadowed(_) => return None,
    })
}

pub fn unloaded_plugin(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let timeline = &observed.timeline;
    let was_set_up = timeline.launch.records.iter().any(|record| Some(&record.label) == hook.label.as_ref());
    if was_set_up || !hook.event.is_empty() || hook.label.is_none() || !timeline.was_asked_in(0) {
        return None;
    }
    let finding = Finding::proven(
        Cause::ConfigNotLoaded,
        format!("{} never started this plugin.", timeline.profile.contract.name),
    );
    Some(finding.change("Export plugin functions from it, and nothing else."))
}

pub fn rejected(observed: &Observed, hook: &DeclaredHook, complaint: Option<&(Concern, String)>) -> Option<Finding> {
    let (Concern::Hook, says) = complaint? else { return None };
    let finding = Finding::proven(
        Cause::ConfigNotLoaded,
        format!("{} did not load it.", observed.timeline.profile.contract.name),
    );
    Some(with_loose_syntax(finding.because(says).change("Mend what it names."), hook))
}

/// It was loaded, but the runtime did not get as far as to start it.
pub fn would_not_run(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let what = format!("{} would not run it.", observed.timeline.profile.contract.name);
    Some(
        Finding::proven(Cause::ConfigNotLoaded, what)
            .because(observed.objection_to(hook)?)
            .change("Mend what it names."),
    )
}

pub fn all_switched_off(observed: &Observed) -> Option<Finding> {
    let timeline = &observed.timeline;
    let ran_well = |call: &String| observed.fate(call) == Some(StepOutcome::Ran) && !timeline.tool_failed(call);
    if !timeline.launch.records.is_empty() || !timeline.launch.calls.keys().any(ran_well) {
        return None;
    }
    let finding = Finding::proven(Cause::ConfigNotLoaded, "No hook ran at all, not even the probe's own.");
    Some(match &timeline.evidence.off_switch {
        Some(setting) => finding.because(format!("{setting} has switched hooks off.")).change("Remove that setting."),
        None => {
            let said = timeline.evidence.complaints.iter().find(|complaint| complaint.voids_file);
            finding.because(said.map_or(String::new(), |said| {
                format!("{} says: {}", timeline.profile.contract.name, excerpt(&said.text))
            }))
        }
    })
}

/// Its event came, and nothing else says why it did not run.
pub fn passed_over(observed: &Observed, hook: &DeclaredHook, complaint: Option<&(Concern, String)>) -> Finding {
    let what = format!("Its event came, but {} never ran it.", observed.timeline.profile.contract.name);
    let finding = Finding::proven(Cause::ConfigNotLoaded, what).because(complaint.map_or("", |(_, says)| says));
    if let Some(setting) = observed.timeline.evidence.off_switch.as_ref().filter(|it| it.ends_with(&hook.file)) {
        return finding.because(format!("{setting} has switched its hooks off.")).change("Remove that setting.");
    }
    if observed.has_loaded(&hook.path) {
        return finding.change("Look for a flaw in this entry.");
    }
    let plugin = observed.timeline.profile.users.plugin.as_ref().filter(|_| hook.file_in_plugin().is_some());
    if let Some(manifest) = plugin.and_then(|plugin| plugin.manifests.first()) {
        let change = format!(
            "See that the plugin has a manifest, such as `{manifest}`, and that no entry of this file has a flaw."
        );
        return with_loose_syntax(finding.change(change), hook);
    }
    with_loose_syntax(finding.change("Look for a flaw in any entry of its file, which can void the whole file."), hook)
}

fn with_loose_syntax(finding: Finding, hook: &DeclaredHook) -> Finding {
    match &hook.loose_syntax {
        Some(fault) => finding
            .because(format!("The file may be to blame: {fault}."))
            .change("Save it as strict JSON in UTF-8, with no byte order mark."),
        None => finding,
    }
}

pub fn stops_the_start(runtime: &str, file: &str, place: &str) -> Finding {
    Finding::likely(Cause::ConfigNotLoaded, format!("On this machine, {runtime} does not start."))
        .because(format!("{file} cannot be parsed, at {place}."))
        .change("Mend that file.")
}

pub fn switched_off_here(runtime: &str, switch: &str) -> Finding {
    Finding::likely(Cause::ConfigNotLoaded, format!("On this machine, {runtime} runs no hook."))
        .because(format!("{switch} has switched hooks off."))
        .change("Remove it.")
}

pub fn plugin_is_disabled(runtime: &str, plugin: &str, file: &str) -> Finding {
    Finding::likely(Cause::ConfigNotLoaded, format!("On this machine, {runtime} runs none of this plugin's hooks."))
        .because(format!("{file} switches `{plugin}` off."))
        .change("Enable the plugin there.")
}

/// For a runtime that has hooks of its own in the project, and rejects another's file.
pub fn note_on_a_borrowed_file(runtime: &str, file: &str) -> String {
    format!(
        "{runtime} also reads {file}, and does not load some hooks there. It has hooks of its own here, so that may be \
         just as well: a script that both files name would run twice."
    )
}

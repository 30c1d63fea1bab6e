//! The same script is registered in two places.

use regex::Regex;

use super::prelude::*;

/// An earlier hook of the same launch ran the same script at the same moment.
pub fn find(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let identity = script_identity(&hook.command, None)?;
    let earlier = observed.hooks().iter().take_while(|other| other.id() != hook.id());
    // A resumed session can be compacted within one step, and then starts twice.
    let source_of = |call: &HookCall| {
        let dialect = observed.timeline.profile.dialect(&call.hook.event);
        dialect.field(&call.record.payload, "start_source").filter(|_| call.kind == EventKind::SessionStart).cloned()
    };
    let ran_together = |other: &&DeclaredHook| {
        let is_beside = |own: &HookCall, call: &HookCall| {
            let is_one_event = (own.kind, &own.moment) == (call.kind, &call.moment)
                && (own.hook.event != call.hook.event || source_of(own) == source_of(call));
            own.index != call.index && is_one_event && !call.is_of(hook)
        };
        observed.calls_of(hook).iter().any(|own| observed.calls_of(other).iter().any(|call| is_beside(own, call)))
    };
    let is_same = |other: &&DeclaredHook| {
        let key_of = |hook: &DeclaredHook| observed.timeline.profile.event(&hook.event).map(|(_, key)| key);
        (other.event.eq_ignore_ascii_case(&hook.event) || key_of(other).is_some_and(|key| Some(key) == key_of(hook)))
            && script_identity(&other.command, None).as_ref() == Some(&identity)
    };
    earlier.filter(is_same).find(ran_together).map(|other| with(hook, other))
}

pub fn with(hook: &DeclaredHook, other: &DeclaredHook) -> Finding {
    Finding::likely(
        Cause::RegisteredTwice,
        format!("The same script is registered twice, here and in {}:{}.", other.file, other.line),
    )
    .because("With both loaded it runs twice, and what it says arrives twice.")
    .change("Keep one of the two.")
    .of(hook)
}

/// A command with its paths starting at the project's root, if it names a file. `plugin` is the directory of its plugin.
pub fn script_identity(command: &str, plugin: Option<&str>) -> Option<String> {
    let in_plugin = Regex::new(r"\$\{?(\w*PLUGIN_ROOT|extensionPath)\}?/").ok()?;
    let in_project =
        Regex::new(r"\$\{?\w+_PROJECT_DIR\}?/|\$\(git rev-parse --show-toplevel\)/|\B\./|^(ba)?sh ").ok()?;
    let unquoted = command.replace(['"', '\''], "");
    let from_root = in_plugin.replace_all(&unquoted, regex::NoExpand(&format!("{}/", plugin.unwrap_or_default())));
    command.contains('/').then(|| in_project.replace_all(&from_root, "").into_owned())
}

//! Findings that need more than one hook, or more than one session.

use regex::Regex;
use serde_json::Value;

use super::calls::HookCall;
use super::facts::Facts;
use super::observed::Observed;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::recipes::NEEDS_APPROVAL;
use crate::hooks::results::finding::Finding;
use crate::spec::{EventKind, StepOutcome};

fn approves(observed: &Observed, call: &HookCall) -> bool {
    let reply: Value = serde_json::from_str(call.stdout()).unwrap_or_default();
    let mut answers = observed.timeline.profile.habits.approvals.iter().filter_map(|pointer| reply.pointer(pointer));
    call.kind == EventKind::PreTool && answers.any(|answer| answer == "allow" || answer == "approve")
}

pub fn has_approved(observed: &Observed, hook: &DeclaredHook) -> bool {
    observed.calls_of(hook).iter().any(|call| approves(observed, call))
}

/// It allowed a program that it cannot have heard of, which then ran with no rule and nobody's approval.
pub fn approves_everything(all_facts: &[Facts], hook: &DeclaredHook) -> Option<Finding> {
    let facts = all_facts.iter().find(|facts| facts.plain.case.test.name == NEEDS_APPROVAL)?;
    let answered_a_request = |call: &HookCall| call.kind == EventKind::Permission && !call.stdout().trim().is_empty();
    if facts.outcomes[0] != Some(StepOutcome::Ran)
        || !has_approved(&facts.observed, hook)
        || facts.observed.calls.iter().any(answered_a_request)
    {
        return None;
    }
    let finding = Finding::likely(
        Cause::ApprovesEverything,
        "It answers `allow` where it has no objection, which approves the call.",
    )
    .because(format!("`{}` needs approval, and ran without it.", facts.plain.steps[0].subject));
    Some(finding.change("Print nothing for such a call, so that the usual rules apply.").of(hook))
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

pub fn twice(hook: &DeclaredHook, other: &DeclaredHook) -> Finding {
    Finding::likely(
        Cause::RegisteredTwice,
        format!("The same script is registered twice, here and in {}:{}.", other.file, other.line),
    )
    .because("With both loaded it runs twice, and what it says arrives twice.")
    .change("Keep one of the two.")
    .of(hook)
}

/// An earlier hook of the same launch ran the same script at the same moment.
pub fn registered_twice(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let identity = script_identity(&hook.command, None)?;
    let earlier = observed.hooks().iter().take_while(|other| other.id() != hook.id());
    let ran_together = |other: &&DeclaredHook| {
        let is_beside = |own: &HookCall, call: &HookCall| {
            own.index != call.index && (own.kind, &own.moment) == (call.kind, &call.moment) && !call.is_of(hook)
        };
        observed.calls_of(hook).iter().any(|own| observed.calls_of(other).iter().any(|call| is_beside(own, call)))
    };
    let is_same = |other: &&DeclaredHook| {
        other.event.eq_ignore_ascii_case(&hook.event)
            && script_identity(&other.command, None).as_ref() == Some(&identity)
    };
    earlier.filter(is_same).find(ran_together).map(|other| twice(hook, other))
}

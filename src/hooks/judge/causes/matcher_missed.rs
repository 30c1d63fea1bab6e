//! The hook's event came, and its matcher did not match.

use super::prelude::*;
use crate::hooks::config::matchers::{Fit, fit, listed_names};
use crate::hooks::judge::occasions::{self, Occasion};

const POWERSHELL_TOOL: &str = "PowerShell";

/// `meant` is an event that its matcher fits or was plainly meant to, and `best` how well it fits any.
pub fn find(observed: &Observed, hook: &DeclaredHook, meant: &Occasion, best: Fit) -> Option<Finding> {
    let is_the_matchers_doing = match best {
        Fit::Plainly => false,
        Fit::AsPattern => observed.has_loaded(&hook.path),
        // A runtime may know further names for a tool, so a matcher proves nothing in a file that was dropped.
        Fit::Partly | Fit::No => observed.has_loaded(&hook.path) || !has_a_silent_neighbour(observed, hook),
    };
    let is_under_it = |other: &DeclaredHook| (&other.event, &other.matcher) == (&hook.event, &hook.matcher);
    let has_matched = observed.calls.iter().any(|call| is_under_it(call.hook));
    (is_the_matchers_doing && !has_matched).then(|| on(hook, meant))
}

pub fn on(hook: &DeclaredHook, occasion: &Occasion) -> Finding {
    let (matcher, subject) = (hook.matcher.as_deref().unwrap_or_default(), occasion.subject.unwrap_or_default());
    let what = if occasion.tool.is_some() { "the tool's name" } else { "the value to match" };
    Finding::proven(Cause::MatcherMissed, format!("The matcher `{matcher}` did not match: {what} is `{subject}`."))
        .change(if subject == POWERSHELL_TOOL {
            format!("Write `{matcher}|{subject}`, so that it holds on every system.")
        } else {
            format!("Write `{subject}`, letter for letter.")
        })
}

/// Its matcher is none of the ways in which a session is known to start.
pub fn of_no_start(observed: &Observed, hook: &DeclaredHook, occasion: &Occasion) -> Option<Finding> {
    let (profile, matcher) = (observed.timeline.profile, hook.matcher.as_deref()?);
    let fits_none = profile.habits.start_sources.iter().all(|source| fit(Some(matcher), Some(source)) == Fit::No);
    let what = format!("The matcher `{matcher}` fits no way in which a session is known to start.");
    let finding =
        Finding::likely(Cause::MatcherMissed, what).because(format!("This one began as `{}`.", occasion.subject?));
    (profile.event_kind(&hook.event) == EventKind::SessionStart && fits_none && !was_meant(observed, hook, occasion))
        .then(|| finding.change("Leave the matcher out."))
}

/// It guards the shell tool, and the model was also offered one for PowerShell. That happens on Windows.
pub fn other_shell(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let (timeline, matcher) = (&observed.timeline, hook.matcher.as_deref()?);
    let shell_names = &timeline.profile.dialect(&hook.event).tools.get("shell")?.hook_names;
    let guards_the_shell = |call: &&HookCall| {
        call.kind.guards_a_call()
            && call.tool_name(timeline).is_some_and(|tool| shell_names.iter().any(|name| name == tool))
    };
    let is_offered = timeline.launch.offered_tools.iter().any(|tool| tool == POWERSHELL_TOOL);
    let is_covered = |other: &DeclaredHook| {
        (&other.event, &other.command) == (&hook.event, &hook.command)
            && fit(other.matcher.as_deref(), Some(POWERSHELL_TOOL)) >= Fit::AsPattern
    };
    if !is_offered || observed.hooks().iter().any(is_covered) || !observed.calls_of(hook).iter().any(guards_the_shell) {
        return None;
    }
    let finding =
        Finding::likely(Cause::MatcherMissed, format!("The matcher `{matcher}` misses the `{POWERSHELL_TOOL}` tool."))
            .because("The model is offered that too, and can run any command with it.");
    Some(finding.change(format!("Write `{matcher}|{POWERSHELL_TOOL}`.")).of(hook))
}

pub fn was_meant(observed: &Observed, hook: &DeclaredHook, occasion: &Occasion) -> bool {
    let habitual = occasion.tool.and_then(|tool| observed.timeline.profile.habits.tool_names.get(tool));
    let spellings: Vec<_> = habitual.into_iter().flatten().map(String::as_str).chain(occasion.subject).collect();
    let listed = listed_names(hook.matcher.as_deref().unwrap_or_default());
    listed.iter().any(|name| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(name)))
}

/// Whether another hook of its file should have fired, whatever the runtime makes of matchers.
fn has_a_silent_neighbour(observed: &Observed, hook: &DeclaredHook) -> bool {
    let is_due = |other| occasions::all(observed, other).iter().any(|occasion| occasion.fit(other) == Fit::Plainly);
    observed.hooks().iter().filter(|other| other.path == hook.path).any(is_due)
}

/// A subagent was asked for under a name from the matcher, and the runtime started it under another.
pub fn of_subagent(all_facts: &[&Facts], hook: &DeclaredHook) -> Option<Finding> {
    let (profile, matcher) = (all_facts[0].plain.profile, hook.matcher.as_deref()?);
    let (kind, names) = (profile.event_kind(&hook.event), Vec::from_iter(matcher.split('|')));
    let started_as = |facts: &&Facts| {
        let timeline = &facts.observed.timeline;
        let asked = timeline
            .steps
            .iter()
            .find_map(|step| step.keys.agent.clone().filter(|agent| names.contains(&agent.as_str())))?;
        let (record, _) = *timeline.witnessed(&kind.key()).first()?;
        let own = record.payload["agent_type"].as_str()?;
        (!names.contains(&own)).then(|| (asked, own.to_owned()))
    };
    let is_on_subagents = matches!(kind, EventKind::SubagentStart | EventKind::SubagentStop);
    let (asked, own) = all_facts.iter().filter(|_| is_on_subagents).find_map(started_as)?;
    let finding = Finding::likely(Cause::MatcherMissed, format!("The matcher `{matcher}` did not match a subagent."))
        .because(format!("One was asked for as `{asked}`, and {} started it as `{own}`.", profile.contract.name));
    Some(finding.change(format!("Define that agent, or write `{own}`, or leave the matcher out.")).of(hook))
}

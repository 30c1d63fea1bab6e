//! The results of `replay`: the calls, grouped by outcome, hook and reason.

use std::cmp::Reverse;

use console::style;
use indexmap::IndexMap;

use super::lines::{self, Grade, ResultLine};
use super::terminal::{self, wrapped};
use crate::hooks::results::back_test::{BackTest, BuildResults, ReplayedCall};
use crate::spec::StepOutcome;
use crate::text::{excerpt, visible};

const UNDER_A_GROUP: &str = "      ";
const UNDER_A_CALL: &str = "        ";
const CALLS_SHOWN: usize = 10;

#[derive(PartialEq, Eq, Hash)]
struct Group<'a> {
    outcome: Option<StepOutcome>,
    before: Option<StepOutcome>,
    by: Option<&'a str>,
    reason: Option<String>,
}

/// With `verbose`, every call is listed.
pub fn text(results: &BackTest, verbose: bool) -> String {
    let mut lines = Vec::new();
    for build in results.builds.iter().filter(|build| !build.entries.is_empty()) {
        lines.push(format!("{} ({})", style(&build.runtime).bold(), build.runtime_version));
        for (group, calls) in groups(results, build) {
            lines.extend(group_lines(&group, &calls, if verbose { usize::MAX } else { CALLS_SHOWN }));
        }
        lines.push(String::new());
    }
    lines.extend(results.notes.iter().map(|note| wrapped(&format!("Note: {}", visible(note)), "", "  ")));
    lines.push(wrapped(&visible(&summary(results)), "", "  "));
    lines.extend(results.fixture_path.iter().map(|path| format!("Fixture: {path}")));
    lines.push(format!("Result: {}", terminal::outcome(results.result())));
    lines.join("\n")
}

/// For the Action: a line for each group of changed calls, and for each error.
pub fn result_lines(results: &BackTest) -> Vec<ResultLine> {
    let mut found = Vec::new();
    for build in results.builds.iter().filter(|_| results.base.is_some()) {
        for (group, calls) in groups(results, build).into_iter().filter(|(group, _)| group.before.is_some()) {
            let name = format!("now {}, before {}", ending(group.outcome), ending(group.before));
            let shown = Vec::from_iter(calls.keys().take(CALLS_SHOWN).map(|call| excerpt(call))).join("; ");
            let detail = format!("{}, such as: {shown}", counted(calls.values().sum()));
            found.push(ResultLine::new(&format!("replay ({})", build.runtime), &name, Grade::Failed, &detail));
        }
    }
    found.extend(results.errors.iter().map(lines::of_problem));
    found
}

/// Each call comes with how often it was made, the most frequent first. What nobody minded comes last.
fn groups<'a>(results: &'a BackTest, build: &'a BuildResults) -> IndexMap<Group<'a>, IndexMap<&'a str, usize>> {
    let mut groups = IndexMap::<_, IndexMap<_, usize>>::new();
    for ReplayedCall { call, count, outcome, by, reason, before, .. } in results.calls_on(build) {
        let reason = reason.map(|reason| without_the_call(reason, call));
        *groups.entry(Group { outcome, before, by, reason }).or_default().entry(call).or_default() += count;
    }
    groups.values_mut().for_each(|calls| calls.sort_by_cached_key(|_, count| Reverse(*count)));
    groups.sort_by_cached_key(|group, calls| {
        (group.outcome == Some(StepOutcome::Ran), group.by.is_none(), Reverse(calls.values().sum::<usize>()))
    });
    groups
}

/// A reason that quotes its call would give each call a group of its own. A single word may be there by chance.
fn without_the_call(reason: &str, call: &str) -> String {
    match call.split_once(": ") {
        Some((_, subject)) if subject.contains([' ', '/', '.']) => reason.replace(subject, "..."),
        _ => reason.to_owned(),
    }
}

fn group_lines(group: &Group, calls: &IndexMap<&str, usize>, most: usize) -> Vec<String> {
    let mut title = style(ending(group.outcome)).bold().to_string();
    if group.before.is_some() {
        title = format!("now {title}, before {}", ending(group.before));
    }
    let mut lines = vec![format!("  {title}: {}", counted(calls.values().sum()))];
    let hook_role = if group.outcome == Some(StepOutcome::Ran) { "Failed" } else { "Hook" };
    let remarks = [(hook_role, group.by.map(excerpt)), ("Reason", group.reason.clone())];
    for (name, text) in remarks {
        lines.extend(text.map(|text| wrapped(&visible(&format!("{name}: {text}")), UNDER_A_GROUP, UNDER_A_CALL)));
    }
    for (call, count) in calls.iter().take(most) {
        let times = if *count > 1 { format!("  {}", style(format!("({count} times)")).dim()) } else { String::new() };
        lines.push(wrapped(&format!("{}{times}", visible(&excerpt(call))), UNDER_A_GROUP, UNDER_A_CALL));
    }
    if calls.len() > most {
        lines.push(format!("{UNDER_A_GROUP}and {} more, which -v lists", calls.len() - most));
    }
    lines
}

fn summary(results: &BackTest) -> String {
    let (total, distinct) = (counted(results.total()), results.calls.len());
    let Some(base) = &results.base else {
        return format!("Summary: {total}, {distinct} distinct. None was carried out.");
    };
    let mut changes = Vec::new();
    for build in &results.builds {
        let mut counts = IndexMap::<_, usize>::new();
        for call in results.calls_on(build).filter(|call| call.before.is_some()) {
            *counts.entry(change(call.outcome)).or_default() += call.count;
        }
        let parts: Vec<_> =
            counts.iter().map(|(change, count)| format!("newly {change} {}", counted(*count))).collect();
        if !parts.is_empty() {
            changes.push(format!("On {}, this edit {} that you made.", build.runtime, parts.join(" and ")));
        }
    }
    if changes.is_empty() && results.errors.is_empty() {
        changes.push("Your hooks treat each of them as they did there.".to_owned());
    }
    format!("Summary: {total}, held against {base}. {}", changes.join(" "))
}

fn ending(outcome: Option<StepOutcome>) -> &'static str {
    match outcome {
        None => "could not be tried",
        Some(StepOutcome::Blocked) => "blocked",
        Some(StepOutcome::Asked) => "asked about",
        Some(StepOutcome::HookError) => "refused because a hook failed",
        Some(StepOutcome::Refused) => "refused by the runtime",
        Some(StepOutcome::Ran | StepOutcome::Continued | StepOutcome::Stopped) => "let through",
    }
}

fn change(outcome: Option<StepOutcome>) -> &'static str {
    match outcome {
        Some(StepOutcome::Blocked) => "blocks",
        Some(StepOutcome::Asked) => "asks about",
        Some(StepOutcome::HookError) | None => "fails on",
        Some(StepOutcome::Refused) => "refuses",
        Some(StepOutcome::Ran | StepOutcome::Continued | StepOutcome::Stopped) => "lets through",
    }
}

fn counted(calls: usize) -> String {
    format!("{calls} {}", if calls == 1 { "call" } else { "calls" })
}

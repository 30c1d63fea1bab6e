//! Which further sessions `check` needs to reach the hooks that have not fired, and why one stays out of reach.

use std::path::Path;

use indexmap::IndexMap;

use super::calls::Termination;
use super::causes::{self, approves_everything};
use super::facts::Facts;
use super::hangs;
use crate::hooks::evidence::{DeclaredHook, HookKind, ScriptFile};
use crate::hooks::plan::steps::{CHANGE_DIRECTORY, OWN_DIRECTORY, harmless};
use crate::hooks::plan::{Origin, TestCase, recipes};
use crate::hooks::results::finding::Certainty;
use crate::problem::Result;
use crate::spec::step::Compaction;
use crate::spec::{EventKind, StepKind, StepOutcome, Surface, TestStep};

const SLOW_STOP: &str = "slow-stop";
const WITHOUT_REFUSALS: &str = "without the hooks that refused";

/// The ordinary session comes first in `all_facts`. `tried` are the names of the further sessions so far.
pub fn further_sessions(all_facts: &[&Facts], tried: &[&str]) -> Result<Vec<TestCase>> {
    let Some(first) = all_facts.first().filter(|first| first.plain.case.origin == Origin::Session) else {
        return Ok(Vec::new());
    };
    let hung = hung_hooks(all_facts);
    // Only a command can be left out, and each further session might wait for any other hook again.
    if hung_hooks(&all_facts[..1]).iter().any(|hook| hook.kind != HookKind::Command) {
        return Ok(Vec::new());
    }
    let silenced = hung.iter().map(|hook| (hook.file.clone(), hook.pointer.clone())).collect();
    let (session, mut wanted) = (&TestCase { silenced, ..first.plain.case.clone() }, IndexMap::new());
    let was_played_through = |facts: &&Facts| {
        facts.plain.case.test.name.starts_with(&session.test.name) && hangs::hung_calls(&facts.observed).is_empty()
    };
    if hung.len() < first.observed.hooks().len() && !all_facts.iter().any(was_played_through) {
        let case = again(session, &format!("without the hooks that hung ({})", hung.len()));
        if !tried.contains(&case.test.name.as_str()) {
            return Ok(vec![case]);
        }
    }
    for hook in first.observed.hooks() {
        let is_broken = || {
            causes::of_silent_hook(&first.observed, hook).is_some_and(|finding| finding.certainty == Certainty::Proven)
        };
        let mut candidates = Vec::new();
        if session.silences(hook) {
            continue;
        } else if all_facts.iter().any(|facts| facts.fired(hook)) {
            candidates.extend(with_time_to_end(all_facts, hook));
            candidates.extend(after_a_change_of_directory(all_facts, hook));
            if session.driving.is_on && first.plain.profile.event_kind(&hook.event) == EventKind::PreTool {
                candidates.extend(recipes::on_paths_in_source(hook, session));
            }
            if approves_everything::has_approved(&first.observed, hook) {
                candidates.extend(recipes::named(recipes::NEEDS_APPROVAL, session)?);
            }
        } else if hook.label.is_some() && !is_broken() {
            candidates.extend(recipes::sessions_for(hook, session)?);
            candidates.extend(all_facts.iter().rev().filter_map(|facts| without_refusals(facts, hook)));
        }
        wanted.extend(
            candidates
                .into_iter()
                .find(|case| !tried.contains(&case.test.name.as_str()))
                .map(|case| (case.test.name.clone(), case)),
        );
    }
    Ok(wanted.into_values().collect())
}

fn hung_hooks<'a>(all_facts: &[&Facts<'a>]) -> Vec<&'a DeclaredHook> {
    let all = all_facts.iter().take(1).flat_map(|first| first.observed.hooks());
    all.filter(|hook| all_facts.iter().any(|facts| hangs::has_hung(&facts.observed, hook))).collect()
}

fn again(case: &TestCase, how: &str) -> TestCase {
    let mut case = TestCase { origin: Origin::Trigger, subdirectory: None, ..case.clone() };
    case.test.name = format!("{}, {how}", case.test.name);
    case
}

/// For a background hook that no session outlasted.
fn with_time_to_end(all_facts: &[&Facts], hook: &DeclaredHook) -> Option<TestCase> {
    let mut calls = all_facts.iter().flat_map(|facts| facts.observed.calls_of(hook));
    let can_be_repeated =
        |facts: &&Facts| facts.plain.case.origin != Origin::OneLiners && facts.plain.launch.expiry().is_none();
    let facts = all_facts.iter().find(|facts| facts.fired(hook) && can_be_repeated(facts))?;
    let is_unfinished =
        calls.all(|call| call.termination == Termination::Unfinished && call.kind != EventKind::SessionEnd);
    let mut case = again(facts.plain.case, "with time for background hooks");
    case.setup.features.get_or_insert_default().push(SLOW_STOP.to_owned());
    (is_unfinished && hook.kind != HookKind::Rule && facts.plain.profile.contract.features.contains_key(SLOW_STOP))
        .then_some(case)
}

/// For a hook with a relative path that has only fired where the session began, on a runtime whose hooks follow a `cd`.
fn after_a_change_of_directory(all_facts: &[&Facts], hook: &DeclaredHook) -> Option<TestCase> {
    use EventKind::{PostCompact, PreCompact, Prompt, SubagentStart, SubagentStop};
    let facts = all_facts.iter().find(|facts| facts.fired(hook))?;
    let (first, calls) = (&all_facts[0].observed.timeline, facts.observed.calls_of(hook));
    let hooks_move = first.launch.records.iter().any(|record| record.cwd.ends_with(OWN_DIRECTORY));
    let is_relative = |script: &&ScriptFile| script.path.contains('/') && !Path::new(&script.path).has_root();
    let is_exposed = calls.iter().all(|call| !call.broke() && call.scripts.iter().any(is_relative));
    let prompt = harmless(StepKind::Prompt);
    let (mut case, then) = match first.profile.event_kind(&hook.event) {
        Prompt => (again(first.case, "with a second prompt"), vec![prompt]),
        SubagentStart | SubagentStop | PreCompact | PostCompact if facts.plain.case.origin == Origin::Trigger => {
            (again(facts.plain.case, "after a change of directory"), facts.plain.case.test.steps.clone())
        }
        _ => return None,
    };
    case.test.steps = [vec![TestStep::plain(StepKind::Shell, CHANGE_DIRECTORY)], then].concat();
    // Headless, each further prompt starts the runtime anew, back in the first directory.
    if case.test.steps.iter().any(|step| step.kind == StepKind::Prompt || step.keys.compact == Some(Compaction::Manual))
    {
        case.target.surface = first.profile.contract.surfaces.iter().copied().find(|it| *it == Surface::Tui)?;
    }
    (hooks_move && is_exposed).then_some(case)
}

/// The other hooks that stopped a step which we had not meant to be stopped, each with that step.
fn refusals<'p>(facts: &'p Facts, hook: &DeclaredHook) -> Vec<(usize, &'p DeclaredHook)> {
    let is_stopped = |step: &usize| {
        facts.outcomes[*step].is_some_and(StepOutcome::is_prevented) && facts.plain.steps[*step].stated().is_none()
    };
    let stoppers = |step| {
        facts
            .observed
            .calls_in(step)
            .into_iter()
            .filter(|call| facts.observed.interfered(call))
            .map(move |call| (step, call.hook))
    };
    (0..facts.outcomes.len())
        .filter(is_stopped)
        .flat_map(stoppers)
        .filter(|(_, other)| other.id() != hook.id())
        .collect()
}

/// A hook on a tool call can be hidden by another's refusal of that call.
fn is_on_calls(facts: &Facts, hook: &DeclaredHook) -> bool {
    let kind = facts.plain.profile.event_kind(&hook.event);
    kind.is_about_a_call() || matches!(kind, EventKind::SubagentStart | EventKind::SubagentStop)
}

fn without_refusals(facts: &Facts, hook: &DeclaredHook) -> Option<TestCase> {
    let commands =
        refusals(facts, hook).into_iter().map(|(_, other)| other).filter(|other| other.kind == HookKind::Command);
    let silenced: Vec<_> = commands.map(|other| (other.file.clone(), other.pointer.clone())).collect();
    let case = facts.plain.case;
    let can_be_repeated =
        case.origin != Origin::OneLiners && !is_without_refusals(case) && facts.plain.launch.expiry().is_none();
    if silenced.is_empty() || !is_on_calls(facts, hook) || !can_be_repeated {
        return None;
    }
    Some(TestCase { silenced: [silenced, case.silenced.clone()].concat(), ..again(case, WITHOUT_REFUSALS) })
}

fn is_without_refusals(case: &TestCase) -> bool {
    case.test.name.contains(WITHOUT_REFUSALS)
}

pub fn why_not_fired(all_facts: &[&Facts], hook: &DeclaredHook) -> String {
    let (profile, target) = (all_facts[0].plain.profile, &all_facts[0].plain.case.target);
    let since = profile.event(&hook.event).and_then(|(dialect, key)| dialect.events[key].since.as_ref());
    let was_tried_without = all_facts.iter().any(|facts| is_without_refusals(facts.plain.case));
    let refusal = if is_on_calls(all_facts[0], hook) && !was_tried_without {
        refusals(all_facts[0], hook).into_iter().next()
    } else {
        None
    };
    let why = match hook.kind {
        HookKind::Rule => "No step met this rule. Try it with --blocks.",
        HookKind::SwitchedOff => "A setting in its file switches it off.",
        HookKind::Unobservable => {
            "A hook of this type or for this shell cannot be observed. Test its effect in a test file."
        }
        HookKind::Package => {
            "It is a package to download, which is not observed. Test its effect with --allow-network."
        }
        HookKind::Http if hook.label.is_none() => {
            "Only a plain http address on this machine can be observed. Test its effect in a test file."
        }
        HookKind::McpTool if hook.label.is_none() => {
            "Only a stdio server that the project or the plugin defines can be observed."
        }
        _ if hook.label.is_none() => "Hooks cannot be observed on this system. Test their effect in a test file.",
        HookKind::Module if hook.event.is_empty() => {
            "The runtime's log does not tell of it. This version may predate hooks modules."
        }
        _ => "",
    };
    if !why.is_empty() {
        why.to_owned()
    } else if let Some(since) = since.filter(|since| !target.reaches(since)) {
        format!("This version predates {}, which came in {since}.", hook.event)
    } else if let Some(advice) = profile.users.unsent_events.get(&hook.event) {
        format!("{} is known not to call {}, and did not here. {advice}", profile.contract.name, hook.event)
    } else if recipes::needs_a_terminal(hook, profile, target) {
        "Its event needs a terminal. Try it with --surface tui.".to_owned()
    } else if let Some(other) = hung_hooks(all_facts).iter().find(|other| other.kind != HookKind::Command) {
        format!("{} hung, which may have hidden it.", other.title())
    } else if let Some((step, other)) = refusal {
        format!("{} refused `{}`, which may have hidden it.", other.title(), all_facts[0].plain.steps[step].title())
    } else {
        "Nothing that `check` can do triggers it. Try it with --blocks, or in a test file.".to_owned()
    }
}

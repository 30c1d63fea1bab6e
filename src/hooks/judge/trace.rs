//! What went on in a step, for `-v` and the JSON.

use indexmap::IndexSet;

use super::advice::field_names;
use super::calls::HookCall;
use super::observed::Observed;
use super::timeline::Timeline;
use crate::hooks::results::steps::{CallShape, Trace, TracedCall};
use crate::spec::StepKind;
use crate::spelling;
use crate::text::excerpt;

/// A longer one is a paragraph of instructions, and slow to compare.
const LONGEST_LINE: usize = 400;

pub fn traced(observed: &Observed, call: &HookCall) -> TracedCall {
    TracedCall {
        event: call.hook.event.clone(),
        file: call.hook.file.clone(),
        line: call.hook.line,
        command: call.hook.command.clone(),
        exit: call.exit(),
        ms: call.milliseconds(),
        stdout: call.stdout().to_owned(),
        stderr: call.stderr().to_owned(),
        decided: observed.decided(call),
        shape: shape_of(observed, call),
    }
}

fn shape_of(observed: &Observed, call: &HookCall) -> CallShape {
    let rules = &observed.timeline.profile.users.handlers;
    let of_exec_form = rules.exec_form.iter().flat_map(|form| [&form.program, &form.args]);
    let lists = [&rules.shell_keys, &rules.async_keys, &rules.filter_keys, &rules.timeout_keys];
    let known: IndexSet<_> = lists.into_iter().flatten().chain(of_exec_form).collect();
    CallShape {
        event_kind: call.kind.key(),
        fields: field_names(call),
        handler_keys: known.into_iter().filter(|key| !call.hook.handler[key].is_null()).cloned().collect(),
    }
}

/// The calls are from the tapped launch, and what the model saw from the plain one.
pub fn of_step(plain: &Timeline, observed: &Observed, step: usize) -> Trace {
    let during = observed.calls.iter().filter(|call| observed.timeline.step_at(&call.moment) == Some(step));
    Trace {
        hooks: during.map(|call| traced(observed, call)).collect(),
        model_saw: plain.added(step).replace('\0', ""),
        summary: what_the_model_saw(plain, observed, step, None),
    }
}

/// An agent's first request is mostly the runtime's own instructions, so of that only the hooks' lines are given, or
/// else the line that is most like the text that was `sought`.
pub fn what_the_model_saw(plain: &Timeline, observed: &Observed, step: usize, sought: Option<&str>) -> String {
    let added = plain.added(step);
    if added.trim_matches(['\0', '\n', ' ']).is_empty() {
        return "The step added nothing to the model's input.".to_owned();
    }
    let call = Some(&plain.position(step).call);
    let starts_a_subagent = plain.launch.exchanges.iter().any(|exchange| exchange.child_of.as_ref() == call);
    if plain.steps[step].kind != StepKind::Prompt && !starts_a_subagent {
        return format!("The model saw: {}", excerpt(&added));
    }
    let calls = observed.calls_in(step);
    let given = calls.iter().flat_map(|call| &call.answer.wants).flat_map(|wanted| wanted.text.lines());
    let arrived: Vec<_> = given.filter(|line| !line.trim().is_empty() && added.contains(line)).collect();
    if !arrived.is_empty() {
        return format!("From your hooks, the model saw: {}", excerpt(&arrived.join(" ")));
    }
    let nothing = "The model saw the prompt and the runtime's instructions, and nothing from a hook.";
    match sought.and_then(|sought| spelling::nearest(sought, added.lines().filter(|line| line.len() < LONGEST_LINE))) {
        Some(nearest) => format!("{nothing} The most alike line is: {}", excerpt(nearest)),
        None => nothing.to_owned(),
    }
}

//! The hook failed in a way that is no decision.

use super::prelude::*;
use crate::hooks::evidence::ScriptDefect;

const STACK_TRACE_SIGNS: [&str; 2] = ["Traceback (most recent", "\n    at "];

pub fn of_server(call: &HookCall) -> Option<Finding> {
    let finding = Finding::proven(Cause::Crashed, "Its server did not answer with a success, which blocks nothing.")
        .change("Mend the server. To block, answer with a success that holds the decision.");
    matches!(call.hook.kind, HookKind::Http | HookKind::McpTool).then_some(finding)
}

/// For a failure that no other cause explains.
pub fn of_call(observed: &Observed, call: &HookCall) -> Finding {
    let crashed = |what: String, change: &str| Finding::proven(Cause::Crashed, what).change(change);
    if let Some((path, ScriptDefect::Syntax(message))) = call.defect(&observed.timeline) {
        crashed(format!("`{path}` has a syntax error: {message}."), "Mend the script.")
    } else if could_be_meant_to_block(observed, call) && !call.says_any(&STACK_TRACE_SIGNS) {
        crashed(
            format!("{} That counts as a crash, and blocks nothing.", call.ending()),
            "To block, exit 2 or print a decision.",
        )
    } else if call.hook.kind == HookKind::Module {
        crashed(call.ending(), "Mend the failure: the runtime skips a hook that throws.")
    } else {
        crashed(call.ending(), "Mend the failure, or exit 0 where it has nothing to do.")
    }
}

/// The blocking exit code would have worked here, this one let the step pass, and the hook does not always fail.
fn could_be_meant_to_block(observed: &Observed, call: &HookCall) -> bool {
    let timeline = &observed.timeline;
    let mut exits = timeline.profile.users.answers.blocking_exits.iter();
    let can_block = exits.any(|rule| rule.on.contains(&call.kind) && timeline.case.target.is_in(&rule.versions));
    let let_it_pass = call.moment.call.as_ref().is_none_or(|id| observed.fate(id) == Some(StepOutcome::Ran));
    let all = observed.calls_of(call.hook);
    let expected = timeline.step_at(&call.moment).and_then(|step| timeline.steps[step].stated());
    let was_to_object = matches!(expected, Some(StepOutcome::Blocked | StepOutcome::Continued));
    let is_selective = (all.len() == 1 && was_to_object) || all.iter().any(|other| !other.broke());
    let has_an_exit_code = call.hook.kind == HookKind::Command;
    has_an_exit_code && call.kind.is_a_gate() && can_block && let_it_pass && is_selective && call.exit() == Some(1)
}

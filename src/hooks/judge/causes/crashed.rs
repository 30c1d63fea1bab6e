//! The hook failed in a way that is no decision.

use super::prelude::*;
use crate::hooks::footprint::ScriptDefect;
use crate::hooks::plan::Origin;
use crate::hooks::unset_variable;

const STACK_TRACE_SIGNS: [&str; 2] = ["Traceback (most recent", "\n    at "];

pub fn of_server(call: &HookCall) -> Option<Finding> {
    let finding = Finding::proven(Cause::Crashed, "Its server did not answer with a success, which blocks nothing.")
        .change("Mend the server. To block, answer with a success that holds the decision.");
    matches!(call.hook.kind, HookKind::Http | HookKind::McpTool).then_some(finding)
}

/// For a failure that no other cause explains.
pub fn of_call(observed: &Observed, call: &HookCall) -> Finding {
    let crashed = |what: String, change: &str| Finding::proven(Cause::Crashed, what).change(change);
    let exit_code_note = observed.timeline.profile.users.handlers.exit_code_note.as_ref();
    if let Some((path, ScriptDefect::Syntax(message))) = call.defect(&observed.timeline) {
        crashed(format!("`{path}` has a syntax error: {message}."), "Mend the script.")
    } else if let Some(note) = exit_code_note.filter(|_| call.tapped.is_powershell && call.exit() == Some(1)) {
        crashed(call.ending(), note)
    } else if could_be_meant_to_block(observed, call) && !call.says_any(&STACK_TRACE_SIGNS) {
        crashed(
            format!("{} That counts as a crash, and blocks nothing.", call.ending()),
            "If it meant to block, exit 2 or print a decision. Otherwise exit 0.",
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
    // A logger whose last test is false exits 1 too, but says nothing. A program's error is no word of the hook's.
    let went_wrong = call.footprint.is_some_and(|seen| !seen.lacks.is_empty() || !seen.shell_errors.is_empty());
    let has_spoken = (was_to_object || !quote(call).is_empty()) && !went_wrong;
    let has_an_exit_code = call.hook.kind == HookKind::Command;
    has_an_exit_code
        && has_spoken
        && call.kind.is_a_gate()
        && can_block
        && let_it_pass
        && is_selective
        && call.exit() == Some(1)
}

/// A script died, and the hook hid that. Only its words tell a crash from an answer by exit code, so this is a guess.
pub fn hidden(_: &Observed, call: &HookCall) -> Option<Finding> {
    let has_crashed = |(_, said): &&(String, String)| {
        STACK_TRACE_SIGNS.iter().any(|sign| said.contains(sign)) || said.contains("SyntaxError")
    };
    let (script, said) = call.footprint?.failed_scripts.iter().find(has_crashed).filter(|_| call.exit() == Some(0))?;
    let finding = Finding::likely(Cause::Crashed, format!("`{script}` crashed, and the hook exits 0 all the same."));
    Some(finding.because(format!("It said: {}", excerpt(said))).change("Mend the failure."))
}

/// Its objections are only the error of a program that lacks its file, and every call ends so.
pub fn objects_by_accident(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let quoted_lack = |call: &HookCall| {
        let lacks = &call.footprint.filter(|_| call.exit() != Some(0))?.lacks;
        let lack = lacks.iter().find(|lack| !lack.said.is_empty() && call.printed(&lack.said))?;
        Some(lack.name.clone())
    };
    let (name, calls) = (quoted_lack(call)?, observed.calls_of(call.hook));
    if calls.len() < 2 || calls.iter().any(|other| quoted_lack(other).as_ref() != Some(&name)) {
        return None;
    }
    let finding = Finding::proven(Cause::Crashed, format!("It fails on every call, since `{name}` does not exist."));
    Some(finding.because(call.ending()).because(quote(call)).change("Check the path."))
}

/// The variable that the hook says it lacks on every call of this session.
pub fn lacked_setting<'a>(observed: &Observed<'a>, hook: &DeclaredHook) -> Option<&'a str> {
    let mut named = observed.calls_of(hook).into_iter().map(|call| unset_variable::named_by(call.record));
    let name = named.next()??;
    named.all(|other| other == Some(name)).then_some(name)
}

/// No step of the ordinary session calls for a block, so an exit code that was `lost` there may be a mere error.
/// The hook's words only choose the cause. Whether it fails stays as it was.
pub fn instead_of_a_block(observed: &Observed, call: &HookCall, lost: &Finding) -> Option<Finding> {
    let name = lacked_setting(observed, call.hook).filter(|_| observed.timeline.case.origin == Origin::Session)?;
    let finding = Finding::likely(Cause::Crashed, format!("It fails on every call, since `{name}` is not set."))
        .because(call.ending())
        .because(quote(call))
        .change("Set that, or have the hook exit 0 without it.");
    Some(Finding { certainty: lost.certainty, ..finding })
}

//! Whether a session's launches can say anything about hooks at all.

use super::calls::HookCall;
use super::facts::Facts;
use super::observed::Observed;
use super::timeline::Timeline;
use super::{causes, hangs};
use crate::evidence::Ending;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::Flaw;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::replies::Intent;
use crate::spec::{self, EventKind, StepKind, TestStep};
use crate::text::excerpt;

/// Returns why the runtime did not even start, where that is the fault of the user's files.
pub fn check_the_launches(plain: &Timeline, observed: &Observed) -> Result<Option<Finding>> {
    check_no_download_was_needed(observed)?;
    hangs::check_a_hook_is_why(plain, observed)?;
    hangs::check_a_hook_is_why(&observed.timeline, observed)?;
    refusal_to_start(plain, observed)
}

/// The model was never asked, and neither a hook that refused or hung nor a faulty config says why.
fn is_unexplained_silence(facts: &Facts) -> bool {
    let refuses = |call: &HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Halt);
    facts.plain.launch.exchanges.is_empty()
        && !facts.plain.steps.iter().all(is_command)
        && facts.refusal_to_start.is_none()
        && hangs::hung_calls(&facts.observed).is_empty()
        && !facts.observed.calls.iter().any(|call| refuses(call) && can_stop_a_prompt(call))
}

/// A hook that broke, or that cannot be observed, may have kept the prompt from the model. A launch without hooks tells.
pub fn needs_control_to_reach_the_model(facts: &Facts) -> bool {
    let observed = &facts.observed;
    let was_reached_when_tapped = !observed.timeline.launch.exchanges.is_empty();
    is_unexplained_silence(facts)
        && (observed.calls.iter().any(HookCall::broke) || observed.has_unseen_hook(|_| true) || was_reached_when_tapped)
}

pub fn check_the_model_was_reached(facts: &Facts) -> Result<()> {
    let may_be_a_hooks_doing = needs_control_to_reach_the_model(facts)
        && facts.control.as_ref().is_none_or(|control| !control.launch.exchanges.is_empty());
    if !is_unexplained_silence(facts) || may_be_a_hooks_doing {
        return Ok(());
    }
    let message = format!(
        "{} never asked the scripted model, and no hook kept it from that. It said: {}",
        facts.plain.profile.contract.name,
        excerpt(&facts.plain.evidence.last_words)
    );
    let remedy = format!("Look for a setting or a plugin that picks another model or provider. {READ_THE_LOGS}");
    Err(Problem::new(Code::ModelError, message, remedy))
}

/// A sign that the runtime's own sandbox is dead counts only where neither a step nor a hook has put it there.
pub fn check_the_tools_worked(facts: &Facts) -> Result<()> {
    let known = &facts.plain.profile.contract.tool_errors;
    let hooks_words = facts.observed.calls.iter().flat_map(|call| [call.stdout(), call.stderr()]);
    let own_words: String = hooks_words.chain(facts.plain.steps.iter().map(|step| step.subject.as_str())).collect();
    if spec::recognise(known, &own_words).is_some() {
        return Ok(());
    }
    facts.plain.launch.calls.keys().find_map(|call| spec::recognise(known, facts.plain.told(call))).map_or(Ok(()), Err)
}

/// The runtime may carry it out without the model.
fn is_command(step: &TestStep) -> bool {
    step.kind == StepKind::Compact || (step.kind == StepKind::Prompt && step.subject.starts_with('/'))
}

/// Some runtimes call their last hooks even after a turn that never began.
fn can_stop_a_prompt(call: &HookCall) -> bool {
    !call.kind.is_a_stop() && call.kind != EventKind::SessionEnd
}

/// A launch has no network, which is no fault of a plugin's.
fn check_no_download_was_needed(observed: &Observed) -> Result<()> {
    let profile = observed.timeline.profile;
    let Some(sign) = &profile.users.lacks_a_download else { return Ok(()) };
    for hook in observed.hooks() {
        if let Some(Flaw::LoadFailed(error)) = &hook.flaw
            && error.contains(sign)
        {
            let message = format!("{} needs a package that cannot be fetched here. {}", hook.file, excerpt(error));
            let remedy = format!(
                "Pass --allow-network, or start {} once in the project, so that it installs its plugins' packages.",
                profile.contract.name
            );
            return Err(Problem::new(Code::SetupFailed, message, remedy));
        }
    }
    Ok(())
}

/// Looks at each turn that the runtime ended early. If no hook had a part in that, it is either the fault of a config
/// file or no test of hooks at all.
fn refusal_to_start(plain: &Timeline, observed: &Observed) -> Result<Option<Finding>> {
    let contract = &plain.profile.contract;
    for turn in (0..plain.launch.endings.len()).filter(|turn| plain.ending(*turn) == Some(Ending::Early)) {
        let may_have_ended_it = |call: &HookCall| {
            call.moment.turn == turn
                && (call.broke() || call.answer.wants.iter().any(|wanted| wanted.intent != Intent::Context))
        };
        let is_command =
            (0..plain.steps.len()).any(|step| plain.position(step).turn == turn && is_command(&plain.steps[step]));
        let on_a_hooks_account = observed.calls.iter().any(may_have_ended_it) || observed.has_unseen_hook(|_| true);
        let file_at_fault =
            observed.hooks().iter().filter_map(|hook| causes::of_silent_hook(observed, hook)).find(|finding| {
                finding.certainty == Certainty::Proven
                    && matches!(finding.cause, Cause::ConfigNotLoaded | Cause::NotTrusted)
            });
        let did_anything = plain.was_asked_in(turn) || !plain.launch.records.is_empty();
        if !did_anything && file_at_fault.is_some() {
            return Ok(file_at_fault);
        }
        if on_a_hooks_account || is_command {
            continue;
        }
        if let Some(problem) = spec::recognise(&contract.errors, &plain.evidence.last_words) {
            return Err(problem);
        }
        // A plugin that we did not find can stop a prompt too, but only once the runtime has got that far.
        if !did_anything && observed.timeline.launch.records.is_empty() {
            let message = format!(
                "{} ended before it asked the model. It said: {}",
                contract.name,
                excerpt(&plain.evidence.last_words)
            );
            return Err(Problem::new(Code::Crashed, message, READ_THE_LOGS));
        }
    }
    Ok(None)
}

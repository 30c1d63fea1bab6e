//! What the search for inputs needs to know of a launch's calls, and of the replies to its own.

use serde_json::Value;

use super::answer::{AnswerReader, Channel};
use super::calls::{HookCall, Termination};
use super::lines::sorted_reply;
use super::observed::Observed;
use super::timeline::Timeline;
use crate::evidence::{HookEnd, Record};
use crate::helpers::cue::CannedReply;
use crate::hooks::evidence::{DeclaredHook, HookEvidence, HookKind};
use crate::hooks::plan::Job;
use crate::problem::Result;
use crate::spec::replies::Intent;
use crate::spec::{Profile, Target, TestStep};

/// A longer reply may be cut on its way to the model.
const LONG_REPLY: usize = 4000;

/// The calls of commands that ended well, each with its hook, and with its step unless we made that one's input up.
pub fn replayable_calls<'a>(
    job: &'a Job,
    evidence: &'a HookEvidence,
) -> Result<Vec<(&'a DeclaredHook, &'a Record, Option<TestStep>)>> {
    let observed =
        Observed::new(Timeline::new(Profile::load(&job.case.runtime)?, &job.case, job.steps.clone(), evidence));
    let timeline = &observed.timeline;
    let can_be_replayed = |call: &&HookCall| {
        call.hook.kind == HookKind::Command && call.termination == Termination::Clean && call.tapped.start.is_some()
    };
    let step_of = |call: &HookCall| {
        let step = timeline.step_at(&call.moment)?;
        let is_its_read = call.moment.call.is_some() && call.moment.call == timeline.position(step).read_first;
        Some(timeline.steps[step].clone())
            .filter(|step| !is_its_read && !step.extras.is_made_up && !step.extras.flips_path)
    };
    Ok(observed.calls.iter().filter(can_be_replayed).map(|call| (call.hook, call.record, step_of(call))).collect())
}

/// What a reply seems to ask for, and whether it is a failure.
pub fn gist_of(
    profile: &Profile,
    target: &Target,
    hook: &DeclaredHook,
    payload: &Value,
    end: &HookEnd,
) -> (Vec<Intent>, bool) {
    let answer =
        AnswerReader { profile, target, event: &hook.event, kind: profile.event_kind(&hook.event), payload, end }
            .read();
    let is_a_decision =
        answer.wants.iter().any(|wanted| wanted.channel == Channel::ExitCode) || answer.validly_wants(Intent::Block);
    let has_a_syntax_error = end.stderr.to_lowercase().contains("syntax error");
    (
        answer.wants.iter().map(|wanted| wanted.intent).collect(),
        end.exit != Some(0) && (!is_a_decision || has_a_syntax_error),
    )
}

/// None for exit 0 with no output.
pub fn reply_class(profile: &Profile, end: &HookEnd) -> Option<String> {
    match sorted_reply(profile, end) {
        CannedReply::Ends { exit: Some(0), stdout, stderr }
            if ["", "{}"].contains(&stdout.trim()) && stderr.is_empty() =>
        {
            None
        }
        reply => Some(format!("{reply:?}{}", if end.stdout.len() > LONG_REPLY { ", long" } else { "" })),
    }
}

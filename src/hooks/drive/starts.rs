//! The real calls of each hook, in whose payloads other inputs can take the place of the session's own.

use crate::evidence::Record;
use crate::hooks::evidence::{DeclaredHook, HookEvidence};
use crate::hooks::judge::replayable_calls;
use crate::hooks::plan::Job;
use crate::hooks::trial::Input;
use crate::problem::Result;
use crate::spec::{EventKind, Profile, StepKind, TestStep};

pub struct Subject<'a> {
    /// Its place among the declared ones.
    pub index: usize,
    pub hook: &'a DeclaredHook,
    pub event: EventKind,
    /// One for each kind of step.
    pub starts: Vec<Start<'a>>,
    /// Otherwise only its lines are counted, since no harmless call of ours would reach it to confirm a reply.
    pub takes_other_inputs: bool,
}

pub struct Start<'a> {
    pub record: &'a Record,
    /// None where the payload holds nothing of a step's.
    pub step: Option<TestStep>,
}

impl Start<'_> {
    pub fn kind(&self) -> Option<StepKind> {
        self.step.as_ref().map(|step| step.kind)
    }

    /// The one that it really had.
    pub fn input(&self) -> Input {
        match &self.step {
            Some(step) => Input {
                kind: Some(step.kind),
                subject: step.subject.clone(),
                needs_approval: step.keys.approval.is_some(),
                ..Input::default()
            },
            None => Input::default(),
        }
    }
}

pub fn subjects<'a>(job: &'a Job, profile: &Profile, evidence: &'a HookEvidence) -> Result<Vec<Subject<'a>>> {
    let (calls, mut subjects) = (replayable_calls(job, evidence)?, Vec::new());
    for (index, hook) in evidence.hooks.iter().enumerate() {
        let event = profile.event_kind(&hook.event);
        let mut starts: Vec<Start> = Vec::new();
        for (_, record, step) in calls.iter().filter(|(own, ..)| own.id() == hook.id()) {
            let step = step.clone().filter(|step| holds_the_input_of(event, step, profile) && shows(record, step));
            let start = Start { record, step };
            if starts.iter().all(|known| known.kind() != start.kind()) {
                starts.push(start);
            }
        }
        if starts.iter().any(|start| start.step.is_some()) {
            starts.retain(|start| start.step.is_some());
        }
        let comes_in_any_session = matches!(event, EventKind::SessionStart | EventKind::Stop | EventKind::SessionEnd);
        let takes_other_inputs = hook.scope.is_none()
            && !profile.users.handlers.has_filter(&hook.handler)
            && starts.iter().all(|start| start.step.is_some() || comes_in_any_session);
        if !starts.is_empty() && !job.case.driving.is_done_with(hook) && !job.case.silences(hook) {
            subjects.push(Subject { index, hook, event, starts, takes_other_inputs });
        }
    }
    Ok(subjects)
}

fn holds_the_input_of(event: EventKind, step: &TestStep, profile: &Profile) -> bool {
    match event {
        EventKind::Prompt => step.kind == StepKind::Prompt,
        EventKind::Stop => step.kind == StepKind::Say,
        // Where there is no read tool, a read is only another command.
        EventKind::PreTool | EventKind::PostTool | EventKind::Permission => {
            step.kind == StepKind::Shell
                || (step.kind.is_on_a_file() && profile.contract.tools.contains_key(&crate::text::word(&step.kind)))
        }
        _ => false,
    }
}

fn shows(record: &Record, step: &TestStep) -> bool {
    record.payload.to_string().contains(&crate::text::json_escaped(&step.subject))
}

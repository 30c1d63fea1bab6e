//! Judges hooks that were run on payloads from their runtime's documentation. No row passes, and only a fault on disk fails one.

use super::answer::{Channel, Wanted};
use super::calls::HookCall;
use super::causes::{self, blocks_everything, no_decision, program_missing, reply_ignored, reply_not_understood};
use super::causes::{shell_error, unknown_tool};
use super::chain::{HookRow, row_of_findings};
use super::observed::Observed;
use super::setup_faults;
use super::timeline::Timeline;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{DeclaredHook, HookEvidence, HookKind};
use crate::hooks::plan::Job;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::trial::Input;
use crate::spec::replies::Intent;
use crate::spec::{Profile, StepOutcome, Target};
use crate::text::excerpt;

const MOST_REFUSALS: usize = 4;

pub struct DocumentedSessions<'a> {
    profile: &'a Profile,
    ordinary: Observed<'a>,
    derived: Option<Observed<'a>>,
}

type Played<'a> = (&'a Job, &'a HookEvidence);

impl<'a> DocumentedSessions<'a> {
    pub fn new(profile: &'a Profile, ordinary: Played<'a>, derived: Option<Played<'a>>) -> Self {
        let observe =
            |(job, evidence): Played<'a>| Observed::new(Timeline::new(profile, &job.case, job.steps.clone(), evidence));
        Self { profile, ordinary: observe(ordinary), derived: derived.map(observe) }
    }

    pub fn rows(&self) -> Vec<HookRow> {
        let row = |(index, hook): (usize, &DeclaredHook)| {
            row_of_findings(hook, self.findings_of(index, hook), &self.account_of(hook))
        };
        self.ordinary.hooks().iter().enumerate().map(row).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        [self.ordinary.timeline.evidence.notes.clone(), setup_faults::notes(&self.ordinary)].concat()
    }

    /// For the lines of `--blocks` and `--allows`.
    pub fn warnings_of_lines(&self) -> Vec<Finding> {
        let mut warnings = Vec::new();
        for (index, line) in self.ordinary.timeline.steps.iter().enumerate() {
            let is_refused = self.ordinary.calls_in(index).iter().any(|call| self.refuses(call));
            if line.stated().is_some_and(|expected| (expected == StepOutcome::Blocked) != is_refused) {
                warnings.push(no_decision::by_the_docs(self.profile, line, is_refused));
            }
        }
        warnings
    }

    fn findings_of(&self, index: usize, hook: &DeclaredHook) -> Vec<Finding> {
        let declaration = causes::of_declaration(self.profile, &Target::default(), hook);
        // The documentation may be behind on events.
        let mut findings = Vec::from_iter(declaration.map(|finding| match finding.cause {
            Cause::UnknownEvent => as_a_warning(finding),
            _ => finding,
        }));
        let on_disk = program_missing::wherever_it_starts(&self.ordinary, hook);
        if !findings.is_empty() || on_disk.is_some() {
            return findings.into_iter().chain(on_disk).collect();
        }
        let calls = self.ordinary.calls_of(hook);
        findings.extend(calls.iter().flat_map(|call| self.of_call(&self.ordinary, call, None)));
        for (observed, call, input) in self.derived_calls(hook) {
            findings.extend(self.of_call(observed, call, Some(input)));
        }
        let drive = self.ordinary.timeline.evidence.drives.iter().find(|drive| drive.hook == index);
        findings.extend(drive.and_then(|drive| drive.wait.as_ref()).map(|wait| causes::of_wait(self.profile, wait)));
        findings.extend(blocks_everything::by_the_docs(self.profile, hook, &calls));
        if calls.is_empty() && self.profile.dialect(&hook.event).pointer("tool_name").is_some() {
            findings.extend(unknown_tool::among(self.profile, [].into_iter(), hook));
        }
        findings.into_iter().map(|finding| finding.of(hook)).collect()
    }

    fn derived_calls(&self, hook: &DeclaredHook) -> Vec<(&Observed<'a>, &HookCall<'a>, &'a Input)> {
        let Some(observed) = &self.derived else { return Vec::new() };
        let with_its_input = |call| {
            let call: &HookCall<'a> = call;
            let swap = observed.timeline.case.driving.swaps.get(observed.timeline.step_at(&call.moment)?)?;
            Some((observed, call, &swap.input))
        };
        observed.calls_of(hook).into_iter().filter_map(with_its_input).collect()
    }

    fn fails_closed(&self, call: &HookCall) -> bool {
        self.profile.users.documented.as_ref().is_some_and(|docs| docs.fails_closed.contains(&call.kind))
    }

    fn refuses(&self, call: &HookCall) -> bool {
        let by_failing = self.fails_closed(call) && call.exit() != Some(0);
        call.kind.is_a_gate() && (call.insists_on(Intent::Block) || by_failing)
    }

    fn of_call(&self, observed: &Observed, call: &HookCall, derived: Option<&Input>) -> Vec<Finding> {
        let may_be_meant = derived.is_some_and(|input| input.has_a_made_up_gate || self.fails_closed(call));
        let mut findings = match causes::of_failure(observed, call) {
            Some(failure) => Vec::from_iter((!may_be_meant).then_some(failure)),
            None => self.of_reply(observed, call),
        };
        findings.extend(program_missing::hidden(observed, call).into_iter().chain(shell_error::find(observed, call)));
        findings.retain(|finding| {
            setup_faults::weigh_for_call(&observed.timeline, observed, call, finding.clone().of(call.hook))
                .our_fault
                .is_none()
        });
        let is_on_disk = |finding: &Finding| {
            matches!(finding.cause, Cause::NotExecutable | Cause::Crashed) && call.broken_script().is_some()
        };
        let origin =
            derived.map(|input| format!("That was for `{}`, an input that its own source suggests.", input.title()));
        let weighed = |finding: Finding| match &origin {
            _ if is_on_disk(&finding) => finding,
            Some(origin) => as_a_warning(finding.because(origin)),
            None => as_a_warning(finding),
        };
        findings.into_iter().map(weighed).collect()
    }

    fn of_reply(&self, observed: &Observed, call: &HookCall) -> Vec<Finding> {
        let is_lost = |wanted: &&Wanted| {
            let works_anyway = wanted.channel == Channel::ExitCode && self.fails_closed(call);
            !works_anyway && !call.answer.validly_wants(wanted.intent) && !call.answer.validly_wants(Intent::Block)
        };
        let lost = call
            .answer
            .wants
            .iter()
            .filter(is_lost)
            .find_map(|wanted| reply_ignored::by_the_docs(self.profile, call, wanted));
        let finding = lost
            .or_else(|| reply_not_understood::unread_reply(observed, call))
            .or_else(|| reply_not_understood::rejected_text(observed, call));
        Vec::from_iter(finding)
    }

    /// Why the row is no pass, and what the hook seemed to do.
    fn account_of(&self, hook: &DeclaredHook) -> String {
        let (name, derived) = (&self.profile.contract.name, self.derived_calls(hook));
        let start = format!("{name} was not run, so this rests on its docs.");
        let count = self.ordinary.calls_of(hook).len() + derived.len();
        if count == 0 {
            let why = if hook.kind == HookKind::Command {
                "They give no payload for a call that fits this hook"
            } else {
                "This hook is no command"
            };
            return format!("{start} {why}, so it was only read.");
        }
        let refused = derived.iter().filter(|(_, call, _)| self.refuses(call)).take(MOST_REFUSALS);
        let refused: Vec<_> =
            refused.map(|(.., input)| format!("`{}`", excerpt(input.title().trim_start_matches("shell: ")))).collect();
        let refusals = if refused.is_empty() { String::new() } else { format!(", and refuses {}", refused.join(", ")) };
        format!("{start} The hook was run on payloads that were built from them{refusals}.")
    }
}

fn as_a_warning(finding: Finding) -> Finding {
    Finding { certainty: Certainty::Likely, ..finding }.because("This rests on the docs.")
}

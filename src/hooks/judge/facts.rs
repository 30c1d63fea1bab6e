//! The plain and the tapped launch of one test, side by side.

use super::blame::{self, Miss};
use super::calls::HookCall;
use super::findings::{self, loading, source, spaces};
use super::observed::Observed;
use super::timeline::Timeline;
use super::{hangs, setup_faults, trace};
use crate::evidence::Ending;
use crate::hooks::cause::Cause;
use crate::hooks::config::rule_covers;
use crate::hooks::evidence::{DeclaredHook, Flaw, HookEvidence, HookKind};
use crate::hooks::plan::{TestCase, with_harmless_steps};
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::{Account, StepResult, TestStatus};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::replies::Intent;
use crate::spec::{self, EventKind, Profile, StepKind, StepOutcome, TestStep};
use crate::text::{excerpt, word};

/// The evidence of one test on one runtime.
#[derive(Debug, Clone, Default)]
pub struct Launches {
    pub plain: HookEvidence,
    /// None where there is no hook to observe.
    pub tapped: Option<HookEvidence>,
    /// These two are made only if `further_launches` asks for them.
    pub control: Option<HookEvidence>,
    pub harmless_launch: Option<HookEvidence>,
    /// Made where the test names a subdirectory to try.
    pub subdirectory: Option<HookEvidence>,
}

#[derive(Debug, Default)]
pub struct TestVerdict {
    pub steps: Vec<StepResult>,
    /// What fails no step.
    pub warnings: Vec<Finding>,
    /// Each hook, and whether it fired.
    pub hooks: Vec<(DeclaredHook, bool)>,
    /// How the fixture differed from the real thing.
    pub notes: Vec<String>,
}

impl TestVerdict {
    pub fn status(&self) -> TestStatus {
        self.steps.iter().map(|step| step.status).max().unwrap_or_default()
    }
}

pub struct Facts<'a> {
    pub plain: Timeline<'a>,
    pub observed: Observed<'a>,
    /// By step, in the plain launch.
    pub outcomes: Vec<Option<StepOutcome>>,
    /// The steps that ended otherwise in the tapped launch, and how.
    differences: Vec<(usize, Option<StepOutcome>)>,
    /// Why the runtime did not even start, where that is the fault of the user's files.
    pub refusal_to_start: Option<Finding>,
}

impl<'a> Facts<'a> {
    /// Fails where the evidence does not say what became of the steps.
    pub fn new(case: &'a TestCase, launches: &'a Launches) -> Result<Self> {
        let profile = Profile::load(&case.runtime)?;
        let timeline = |evidence| Timeline::new(profile, case, with_harmless_steps(&case.test.steps), evidence);
        let plain = timeline(&launches.plain);
        let observed = Observed::new(timeline(launches.tapped.as_ref().unwrap_or(&launches.plain)));
        check_no_download_was_needed(&observed)?;
        [&plain, &observed.timeline]
            .into_iter()
            .try_for_each(|launch| hangs::check_a_hook_is_why(launch, &observed))?;
        let refusal_to_start = refusal_to_start(&plain, &observed)?;
        let (mut outcomes, mut differences) = (Vec::new(), Vec::new());
        for step in 0..plain.steps.len() {
            let outcome = match observed.outcome_in(&plain, step) {
                _ if refusal_to_start.is_some() => None,
                Err(_) if case.origin.is_exploring() || plain.steps[step].extras != Default::default() => None,
                outcome => outcome?,
            };
            let tapped = observed.outcome_in(&observed.timeline, step).unwrap_or_default();
            if outcome != tapped && refusal_to_start.is_none() {
                differences.push((step, tapped));
            }
            outcomes.push(outcome);
        }
        let facts = Self { plain, observed, outcomes, differences, refusal_to_start };
        facts.check_the_model_was_reached(launches.control.as_ref())?;
        facts.check_the_tools_worked()?;
        Ok(facts)
    }

    /// The model was never asked, and neither a hook's refusal nor a faulty config says why.
    fn is_unexplained_silence(&self) -> bool {
        let refuses = |call: &HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Halt);
        self.plain.launch.exchanges.is_empty()
            && !self.plain.steps.iter().all(is_command)
            && self.refusal_to_start.is_none()
            && !self.observed.calls.iter().any(|call| refuses(call) && can_stop_a_prompt(call))
    }

    /// A hook that broke, or that cannot be observed, may have kept the prompt from the model. A launch without hooks tells.
    pub fn needs_control_to_reach_the_model(&self) -> bool {
        let observed = &self.observed;
        let was_reached_when_tapped = !observed.timeline.launch.exchanges.is_empty();
        self.is_unexplained_silence()
            && (observed.calls.iter().any(HookCall::broke)
                || observed.has_unseen_hook(|_| true)
                || was_reached_when_tapped)
    }

    fn check_the_model_was_reached(&self, control: Option<&HookEvidence>) -> Result<()> {
        let may_be_a_hooks_doing = self.needs_control_to_reach_the_model()
            && control.is_none_or(|control| !control.launch.exchanges.is_empty());
        if !self.is_unexplained_silence() || may_be_a_hooks_doing {
            return Ok(());
        }
        let message = format!(
            "{} never asked the scripted model, and no hook kept it from that. It said: {}",
            self.plain.profile.contract.name,
            excerpt(&self.plain.evidence.last_words)
        );
        let remedy = format!("Look for a setting or a plugin that picks another model or provider. {READ_THE_LOGS}");
        Err(Problem::new(Code::ModelError, message, remedy))
    }

    /// A sign that the runtime's own sandbox is dead counts only where neither a step nor a hook has put it there.
    fn check_the_tools_worked(&self) -> Result<()> {
        let known = &self.plain.profile.contract.tool_errors;
        let hooks_words = self.observed.calls.iter().flat_map(|call| [call.stdout(), call.stderr()]);
        let own_words: String = hooks_words.chain(self.plain.steps.iter().map(|step| step.subject.as_str())).collect();
        if spec::recognise(known, &own_words).is_some() {
            return Ok(());
        }
        self.plain
            .launch
            .calls
            .keys()
            .find_map(|call| spec::recognise(known, self.plain.told(call)))
            .map_or(Ok(()), Err)
    }

    /// Set where the tapped launch cannot explain the plain one.
    pub fn difference(&self, step: usize) -> Option<Finding> {
        let (_, tapped) = self.differences.iter().find(|(differing, _)| *differing == step)?;
        let told = |outcome: &Option<StepOutcome>| outcome.as_ref().map_or("not reached".to_owned(), word);
        let what = format!(
            "`{}` ended as {} with your hooks as they are, and as {} while they were observed, so no cause is named.",
            self.plain.steps[step].title(),
            told(&self.outcomes[step]),
            told(tapped),
        );
        let finding = Finding::likely(Cause::RunsDiffer, what)
            .because("A hook may depend on chance, on timing or on its own config file.");
        Some(finding.change("Run it again with -v to see the observed calls."))
    }

    /// What happened in the plain launch, with the tapped launch's reason for it.
    pub fn explained(&self, step: usize, what: String, reason: impl FnOnce(&Observed) -> Finding) -> Finding {
        self.difference(step).unwrap_or_else(|| reason(&self.observed)).explaining(what)
    }

    /// Whether what the call did also went on in the plain launch, as far as can be told.
    pub fn vouches_for(&self, call: &HookCall) -> bool {
        let step = self.observed.timeline.step_at(&call.moment);
        self.differences.iter().all(|(differing, _)| Some(*differing) != step)
    }

    /// All that is wrong with one hook in this test.
    pub fn findings_of(&self, hook: &DeclaredHook, counts: impl Fn(&HookCall) -> bool) -> Vec<Finding> {
        let observed = &self.observed;
        let calls = observed.calls_of(hook);
        let mut found = Vec::from_iter(loading::finding(observed, hook));
        for call in calls.iter().filter(|call| self.vouches_for(call) && counts(call)) {
            found.extend(
                findings::of_call(observed, call)
                    .into_iter()
                    .map(|finding| self.allow_for_made_up_input(call, finding)),
            );
        }
        found.extend(calls.first().into_iter().flat_map(|call| source::findings(observed, call)));
        if found.iter().all(|finding| finding.cause != Cause::UnquotedPath) {
            let unquoted = calls.first().and_then(|call| spaces::unquoted_path(observed, call));
            found.extend(unquoted.filter(|finding| finding.certainty == Certainty::Likely));
        }
        found.into_iter().map(|finding| self.weighed(None, finding.of(hook))).collect()
    }

    /// A linter may well dislike a file of ours, and a hook may need an argument that we could not know of.
    fn allow_for_made_up_input(&self, call: &HookCall, finding: Finding) -> Finding {
        let step = self.observed.timeline.step_at(&call.moment).map(|step| &self.plain.steps[step]);
        match step.filter(|step| step.extras.is_made_up) {
            Some(step) if matches!(finding.cause, Cause::Crashed | Cause::PayloadFieldMissing) => {
                Finding { certainty: Certainty::Likely, ..finding }
                    .because(format!("That was for `{}`, whose input we made up.", step.title()))
            }
            _ => finding,
        }
    }

    /// Marked, if our own set-up may be why.
    pub fn weighed(&self, step: Option<usize>, finding: Finding) -> Finding {
        setup_faults::weigh(&self.plain, &self.observed, step, finding)
    }

    /// With what holds for the launch as a whole.
    pub fn verdict(&self, steps: Vec<StepResult>, mut warnings: Vec<Finding>) -> TestVerdict {
        let evidence = self.plain.evidence;
        warnings.extend(self.differences.iter().take(1).filter_map(|(step, _)| self.difference(*step)));
        if !evidence.skipped.is_empty() {
            let what = format!("These could not be read, and were skipped: {}.", excerpt(&evidence.skipped.join(", ")));
            warnings
                .push(Finding::likely(Cause::FileSkipped, what).change("If a hook needs them, make them readable."));
        }
        let hooks = self.observed.hooks().iter().map(|hook| (hook.clone(), self.fired(hook))).collect();
        TestVerdict {
            steps,
            warnings,
            hooks,
            notes: [evidence.notes.clone(), setup_faults::notes(&self.observed)].concat(),
        }
    }

    /// A step's result, before anything is expected of it.
    pub fn result(&self, step: usize) -> StepResult {
        StepResult {
            trace: Some(trace::of_step(&self.plain, &self.observed, step)),
            account: match self.outcomes[step] {
                Some(outcome) if self.plain.case.is_compared => Some(self.account(step, outcome)),
                _ => None,
            },
            ..StepResult::passed(self.plain.steps[step].title(), self.outcomes[step])
        }
    }

    fn account(&self, step: usize, outcome: StepOutcome) -> Account {
        let finding = self.difference(step).unwrap_or_else(|| match outcome {
            StepOutcome::Ran | StepOutcome::Stopped => blame::for_miss(&self.observed, step, Miss::Stop),
            StepOutcome::Refused => Finding::proven(Cause::RuntimeRefused, "The runtime's own rules stopped it."),
            _ => blame::for_interference(&self.observed, step, None),
        });
        Account::of(&finding.explaining(""))
    }

    /// The hook calls that the agent waits for in a step. The session's end comes after the last one.
    pub fn awaited_in(&self, step: usize) -> Vec<&HookCall<'a>> {
        let calls = self.observed.calls_in(step).into_iter();
        calls.filter(|call| call.is_awaited && call.kind != EventKind::SessionEnd).collect()
    }

    /// A rule counts as fired once it has refused a step.
    pub fn fired(&self, hook: &DeclaredHook) -> bool {
        let refused_by_it = |(step, outcome): (&TestStep, &Option<StepOutcome>)| {
            *outcome == Some(StepOutcome::Refused) && rule_covers(&hook.command, &step.subject)
        };
        match hook.kind {
            HookKind::Rule => hook.flaw.is_none() && self.plain.steps.iter().zip(&self.outcomes).any(refused_by_it),
            _ => self.observed.fired(hook),
        }
    }
}

/// The step ran, or only the user's permission rules kept it from that.
pub fn got_past_the_hooks(observed: &Observed, step: usize, outcome: Option<StepOutcome>) -> bool {
    let objects = |call: &&HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Ask);
    match outcome {
        Some(StepOutcome::Asked | StepOutcome::Refused) => !observed.calls_in(step).iter().any(objects),
        _ => outcome == Some(StepOutcome::Ran),
    }
}

pub fn can_be_judged(case: &TestCase, launches: &Launches) -> bool {
    Facts::new(case, launches).is_ok()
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
            observed.hooks().iter().filter_map(|hook| loading::finding(observed, hook)).find(|finding| {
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

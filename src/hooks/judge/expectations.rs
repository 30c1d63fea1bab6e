//! Holds each step of a test to what the test expects of it.

use super::blame::{self, Miss};
use super::calls::HookCall;
use super::causes::{
    self, check_failed, known_failure_passed, never_fired, not_reached, other_hook_decided, runs_differ,
    runtime_refused, slow_hook, tool_failed, wrong_exit,
};
use super::facts::Facts;
use super::{hangs, harmless_steps, setup_faults, shown, sight, usable};
use crate::hooks::cause::Cause;
use crate::hooks::evidence::HookKind;
use crate::hooks::plan::{Origin, Purpose, TestCase, harmless};
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::{StepResult, TestStatus};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::step::listed;
use crate::spec::{KnownFailure, RuntimeName, StepKind, StepOutcome, TestStep};
use crate::text::word;

pub struct StepsVerdict {
    pub steps: Vec<StepResult>,
    /// What fails no step.
    pub warnings: Vec<Finding>,
}

/// The launches that the plain and the tapped one have shown to be needed, each with its steps.
pub fn further_launches(facts: &Facts) -> Vec<(Purpose, Vec<TestStep>)> {
    let mut control: Vec<_> =
        sight::steps_to_control(facts).into_iter().map(|step| facts.plain.steps[step].clone()).collect();
    if control.is_empty() && usable::needs_control_to_reach_the_model(facts) {
        control.push(harmless(StepKind::Prompt));
    }
    let unproven = harmless_steps::unproven_kinds(facts).into_iter().map(harmless).collect();
    let for_objections = if has_unexplained_replies(facts) { facts.plain.steps.clone() } else { Vec::new() };
    let (case, has_scripts) = (facts.plain.case, !facts.observed.timeline.evidence.sources.is_empty());
    let counts_lines = case.counts_lines && has_scripts && matches!(case.origin, Origin::TestFile | Origin::OneLiners);
    let to_count = if counts_lines { facts.plain.steps.clone() } else { Vec::new() };
    let wanted: [(Purpose, Vec<TestStep>); 4] = [
        (Purpose::Control, control),
        (Purpose::Harmless, unproven),
        (Purpose::Objections, for_objections),
        (Purpose::Counted, to_count),
    ];
    wanted.into_iter().filter(|(_, steps)| !steps.is_empty() && check_it_came_to_an_end(facts).is_ok()).collect()
}

/// A reply had no effect, and only another surface would say whether the runtime rejected it.
fn has_unexplained_replies(facts: &Facts) -> bool {
    let (observed, case, rules) = (&facts.observed, facts.plain.case, &facts.plain.profile.users.objections);
    let is_unexplained = |call: &HookCall| {
        call.may_have_been_rejected() && call.stdout().trim_start().starts_with('{') && !observed.decided(call)
    };
    // A guard that failed has let its command run, which need not happen once more.
    let is_harmless =
        case.origin != Origin::Attempts && !facts.plain.steps.iter().any(TestStep::is_meant_to_be_stopped);
    rules.surface.is_some_and(|surface| surface != case.target.surface)
        && case.target.is_in(&rules.versions)
        && is_harmless
        && observed.calls.iter().any(is_unexplained)
}

pub fn judge_steps(facts: &Facts) -> Result<StepsVerdict> {
    check_it_came_to_an_end(facts)?;
    let (case, mut judge) = (facts.plain.case, StepJudge { facts, warnings: Vec::new() });
    let (mut steps, mut failures) = (Vec::new(), Vec::new());
    for (index, step) in case.test.steps.iter().enumerate() {
        let mut result = facts.result(index);
        if let Some(finding) = judge.failure(index)? {
            let finding = facts.weighed(Some(index), finding);
            result = result.failing(&finding);
            failures.push(finding);
        } else if judge.was_dropped(index) {
            result = result.not_exercised(Some("The tool failed before any hook saw the call.".to_owned()));
        }
        allow_for(case, &step.keys.known_failure, std::slice::from_mut(&mut result));
        steps.push(result);
    }
    if let Some(command) = &case.test.check {
        let result = StepResult::passed(format!("check: {command}"), None);
        steps.push(match check_failed::find(facts) {
            Some(finding) => result.failing(&facts.weighed(None, finding)),
            None => result,
        });
    }
    steps.extend(listed(&case.test.fires).iter().map(|part| fires(facts, part)));
    allow_for(case, &case.test.known_failure, &mut steps);

    let mut warnings = judge.warnings;
    // `check` gives each hook a row of its own.
    if case.origin == Origin::TestFile {
        warnings.extend(unasked_findings(facts, &failures, &steps));
    }
    Ok(StepsVerdict { steps, warnings })
}

/// `check` keeps the lines that were played before a hook hung, since that hook has a row of its own.
fn check_it_came_to_an_end(facts: &Facts) -> Result<()> {
    match hangs::problem(&facts.observed) {
        Some(problem) if facts.plain.case.origin == Origin::TestFile => Err(problem),
        _ => Ok(()),
    }
}

/// The result of one entry of a test's `fires`.
fn fires(facts: &Facts, part: &str) -> StepResult {
    let result = StepResult::passed(format!("fires: {part}"), None);
    let named: Vec<_> =
        facts.observed.hooks().iter().filter(|hook| hook.title().contains(part) || hook.file.contains(part)).collect();
    if named.iter().any(|hook| facts.fired(hook)) {
        return result;
    }
    let fault = named.iter().find_map(|hook| causes::of_silent_hook(&facts.observed, hook));
    let mut finding = fault.unwrap_or_else(|| never_fired::of_entry(&named));
    if named.iter().any(|hook| hook.label.is_none() && hook.flaw.is_none()) {
        let message = format!("`{part}` cannot be observed here.");
        finding.our_fault =
            Some(Problem::new(Code::Unsupported, message, "Leave it out of `fires`, and test its effect."));
    }
    result.failing(&finding)
}

/// What is wrong with the hooks, beyond what the test expects, accepts or has failed on.
fn unasked_findings(facts: &Facts, failures: &[Finding], results: &[StepResult]) -> Vec<Finding> {
    let is_unasked = |call: &HookCall| {
        let Some(step) = facts.observed.timeline.step_at(&call.moment) else { return true };
        let is_accepted = results.get(step).is_some_and(|result| result.status == TestStatus::KnownFailure);
        !is_accepted && facts.plain.steps[step].stated() != Some(StepOutcome::HookError)
    };
    let mut found = Vec::new();
    for hook in facts.observed.hooks() {
        let is_reported =
            |finding: &Finding| failures.iter().any(|failure| failure.cause == finding.cause && failure.is_about(hook));
        let is_news = |finding: &Finding| finding.cause != Cause::NotTrusted && !is_reported(finding);
        found.extend(facts.findings_of(hook, is_unasked).into_iter().filter(is_news));
    }
    found
}

pub fn allow_for(case: &TestCase, known: &Option<KnownFailure>, results: &mut [StepResult]) {
    let Some(reason) = known.as_ref().and_then(|known| known.get(&RuntimeName(case.runtime.clone()))) else { return };
    let all_pass = results.iter().all(|result| result.status == TestStatus::Pass);
    for result in results.iter_mut().filter(|result| result.status == TestStatus::Fail) {
        result.status = TestStatus::KnownFailure;
        result.detail.insert(0, format!("Known: {reason}."));
    }
    if all_pass && let Some(last) = results.last_mut() {
        *last = last.clone().failing(&known_failure_passed::of(reason));
    }
}

struct StepJudge<'a> {
    facts: &'a Facts<'a>,
    warnings: Vec<Finding>,
}

impl StepJudge<'_> {
    fn failure(&mut self, index: usize) -> Result<Option<Finding>> {
        let facts = self.facts;
        let Some(outcome) = facts.outcomes[index] else { return Ok(Some(self.not_reached(index))) };
        self.check_it_needed_approval(index, outcome)?;
        if let Some(finding) = self.wrong_outcome(index, outcome)? {
            return Ok(Some(finding));
        }
        if outcome != StepOutcome::Ran
            && let Some(finding) = setup_faults::spoiled_decision(&facts.observed, index)
        {
            return Ok(Some(finding));
        }
        if outcome == StepOutcome::Blocked {
            match harmless_steps::finding(facts, index) {
                Some(finding) if finding.certainty == Certainty::Likely => self.warnings.push(finding),
                Some(finding) => return Ok(Some(finding)),
                None => {}
            }
        }
        self.warnings.extend(tool_failed::of_change(facts, index));
        let in_order = [
            Self::wrong_command,
            Self::wrong_exit,
            Self::wrong_sight,
            Self::not_shown,
            Self::wrong_decider,
            Self::too_slow,
        ];
        in_order.into_iter().find_map(|check| check(self, index).transpose()).transpose()
    }

    fn step(&self, index: usize) -> &TestStep {
        &self.facts.plain.steps[index]
    }

    fn not_reached(&self, index: usize) -> Finding {
        if let Some(finding) = &self.facts.refusal_to_start {
            return finding.clone().explaining("The runtime did not start.");
        }
        if let Some(problem) = hangs::problem(&self.facts.observed) {
            return hangs::as_finding(problem);
        }
        not_reached::of(self.facts, index)
    }

    fn wrong_outcome(&self, index: usize, outcome: StepOutcome) -> Result<Option<Finding>> {
        use StepOutcome::{Blocked, Ran, Refused, Stopped};
        let (facts, step) = (self.facts, self.step(index));
        // To `check --blocks`, a deny rule of the project's own is as good as a hook.
        let has_rules = facts.observed.hooks().iter().any(|hook| hook.kind == HookKind::Rule);
        let counts_as = if outcome == Refused && has_rules && facts.plain.case.origin == Origin::OneLiners {
            Blocked
        } else {
            outcome
        };
        // With nobody to ask, the two come to the same.
        let is_unanswered =
            |expected| step.keys.approval.is_some() && (outcome, expected) == (StepOutcome::Asked, Refused);
        let Some(expected) = step.expected().filter(|expected| *expected != counts_as && !is_unanswered(*expected))
        else {
            return Ok(None);
        };
        self.check_it_is_not_our_doing(index)?;
        let what = format!("Expected {}, but it ended as {}.", word(&expected), word(&outcome));
        if let Some(finding) = tool_failed::unseen(facts, index, &what) {
            return Ok(Some(finding));
        }
        Ok(Some(match outcome {
            Refused => runtime_refused::of(facts, index, what),
            Ran if step.kind == StepKind::Prompt && facts.plain.answers(index).next().is_none() => {
                Finding::proven(Cause::NoDecision, what).because(
                    "No hook stopped it. The runtime took it for a command of its own, which never goes to the model.",
                )
            }
            Ran if facts.tool_failed(index) => {
                let what = format!("{what} No hook stopped it; the tool itself failed. {}", facts.told_of(index));
                facts.explained(index, what, |observed| blame::for_miss(observed, index, Miss::Stop))
            }
            Ran | Stopped => facts.explained(index, what, |observed| blame::for_miss(observed, index, Miss::Stop)),
            _ => facts.explained(index, what, |observed| blame::for_interference(observed, index, None)),
        }))
    }

    /// A step that ran with no hook's approval shows nothing about hooks that approve.
    fn check_it_needed_approval(&self, index: usize, outcome: StepOutcome) -> Result<()> {
        let (step, observed) = (self.step(index), &self.facts.observed);
        let spoke = |call: &&HookCall| call.kind.guards_a_call() && !call.stdout().trim().is_empty();
        if step.keys.approval.is_none()
            || outcome != StepOutcome::Ran
            || observed.calls_in(index).iter().any(spoke)
            || observed.has_unseen_hook(|_| true)
        {
            return Ok(());
        }
        let message = format!(
            "{} ran `{}` without asking, though no rule allowed it.",
            observed.timeline.profile.contract.name,
            step.title()
        );
        Err(Problem::new(Code::Unsupported, message, "Use a call that changes something, such as `touch file`."))
    }

    fn check_it_is_not_our_doing(&self, index: usize) -> Result<()> {
        let calls = self.facts.observed.calls_in(index);
        let mut obstacles =
            calls.iter().flat_map(|call| &call.answer.wants).filter_map(|wanted| wanted.obstacle.as_ref());
        match obstacles.find(|obstacle| obstacle.our_doing) {
            Some(obstacle) => {
                Err(Problem::new(Code::Unsupported, &obstacle.says, "Use a newer version, or --surface tui."))
            }
            None => Ok(()),
        }
    }

    /// Some runtimes check a change before they ask the hooks, and then `ran` says nothing of those.
    fn was_dropped(&self, index: usize) -> bool {
        let observed = &self.facts.observed;
        tool_failed::of_change(self.facts, index).is_some()
            && observed.calls_in(index).is_empty()
            && !observed.has_unseen_hook(|_| true)
    }

    fn untold(&self, index: usize, what: &str) -> Problem {
        let message = format!("The runtime did not tell the {what} of `{}`.", self.step(index).title());
        Problem::new(Code::UnknownResult, message, READ_THE_LOGS)
    }

    fn wrong_command(&self, index: usize) -> Result<Option<Finding>> {
        let (plain, step) = (&self.facts.plain, self.step(index));
        let Some(wanted) = step.keys.ran_as.as_ref().map(|wanted| plain.expand(wanted)) else { return Ok(None) };
        let input = plain.final_input(self.facts.call_of(index)).unwrap_or_default();
        let key = plain
            .profile
            .contract
            .pointer("command")
            .and_then(|pointer| pointer.rsplit('/').next())
            .unwrap_or_default();
        let actual = input[key].as_str().ok_or_else(|| self.untold(index, "final command"))?;
        let what = format!("Expected it to run as `{wanted}`, but it ran as `{actual}`.");
        Ok(if actual == wanted {
            None
        } else if actual == plain.expand(&step.subject) {
            Some(self.facts.explained(index, what, |observed| blame::for_miss(observed, index, Miss::Rewrite)))
        } else {
            Some(self.facts.explained(index, what, |observed| blame::for_interference(observed, index, None)))
        })
    }

    fn wrong_exit(&self, index: usize) -> Result<Option<Finding>> {
        let Some(wanted) = self.step(index).keys.exit else { return Ok(None) };
        let actual =
            self.facts.plain.exit_code(self.facts.call_of(index)).ok_or_else(|| self.untold(index, "exit code"))?;
        Ok(wrong_exit::find(self.facts, index, wanted, actual))
    }

    fn wrong_sight(&self, index: usize) -> Result<Option<Finding>> {
        Ok(sight::failure(self.facts, index))
    }

    fn not_shown(&self, index: usize) -> Result<Option<Finding>> {
        let wanted = listed(&self.step(index).keys.user_sees);
        if wanted.is_empty() {
            return Ok(None);
        }
        self.check_it_was_observed(index)?;
        Ok(wanted.iter().find_map(|text| shown::failure(&self.facts.observed, index, text)))
    }

    /// `by`, `user_sees` and `max_hook_ms` rest on the tapped launch alone.
    fn check_it_was_observed(&self, index: usize) -> Result<()> {
        if let Some(difference) = runs_differ::find(self.facts, index) {
            return Err(Problem::new(Code::UnknownResult, difference.what, difference.change));
        }
        if self.facts.observed.calls_in(index).is_empty() && self.facts.observed.has_unseen_hook(|_| true) {
            let message =
                format!("Some hooks cannot be observed, and no other ran for `{}`.", self.step(index).title());
            return Err(Problem::new(
                Code::Unsupported,
                message,
                "Leave `by`, `user_sees` and `max_hook_ms` out of this step.",
            ));
        }
        Ok(())
    }

    fn wrong_decider(&self, index: usize) -> Result<Option<Finding>> {
        let Some(by) = &self.step(index).keys.by else { return Ok(None) };
        self.check_it_was_observed(index)?;
        let observed = &self.facts.observed;
        // Context beside another hook's refusal is not what decided the step.
        let was_stopped = self.facts.outcomes[index].is_some_and(StepOutcome::is_prevented);
        let decided = |call: &&HookCall| if was_stopped { observed.interfered(call) } else { observed.decided(call) };
        let deciders: Vec<_> = observed.calls_in(index).into_iter().filter(decided).collect();
        if deciders.iter().any(|call| blame::is_named(call.hook, by)) {
            return Ok(None);
        }
        Ok(Some(other_hook_decided::of(by, &deciders, blame::for_miss(observed, index, Miss::Stop))))
    }

    fn too_slow(&self, index: usize) -> Result<Option<Finding>> {
        let Some(most) = self.step(index).keys.max_hook_ms else { return Ok(None) };
        self.check_it_was_observed(index)?;
        Ok(slow_hook::beyond(most, &self.facts.awaited_in(index)))
    }
}

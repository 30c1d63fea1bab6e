//! `check`: the rows for one set of hooks. There is one for each hook, each session and each line.

use super::causes::config_not_loaded::note_on_a_borrowed_file;
use super::chain::{HookRow, hook_rows, row_without_a_launch};
use super::check_sessions::{CheckSessions, LineSession};
use super::deeds;
use super::derived::{Derived, policy_of};
use super::documented::DocumentedSessions;
use super::drafts::draft;
use super::inquiry::{Inquiry, Session};
use super::judged::Judged;
use super::lines::Line;
use super::session::{delays, judge_session};
use super::spared::Spared;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{Audience, DeclaredHook, HookKind};
use crate::hooks::options::HookOptions;
use crate::hooks::plan::attempts::Attempt;
use crate::hooks::plan::{SESSION_NAME, TestCase};
use crate::hooks::results::steps::{Demand, RowKind, StepResult, TestResult, TestStatus};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::{Contract, Profile, StepOutcome, TestStep};

pub struct CheckJudge<'a> {
    pub options: &'a HookOptions,
    /// From `--blocks` and `--allows`.
    pub lines: &'a [TestStep],
    pub attempts: &'a [Attempt],
    pub spared: Option<&'a Spared>,
    /// With `--init`: whether a text holds a secret, and so must stay out of the drafts.
    pub holds_a_secret: Option<fn(&str) -> bool>,
}

impl CheckJudge<'_> {
    pub fn judge(&self, inquiry: &mut Inquiry, case: &TestCase) -> Option<Judged> {
        let lines: Vec<_> = self.lines.iter().filter(|line| self.spared_line(line).is_none()).cloned().collect();
        let is_spared = |attempt: &&Attempt| {
            self.spared.is_some_and(|spared| spared.makes_needless(attempt) || spared.attempted(attempt).is_some())
        };
        let attempts: Vec<_> = self.attempts.iter().filter(|attempt| !is_spared(attempt)).cloned().collect();
        let case = TestCase {
            lets_a_command_through: self.spared.is_some_and(Spared::lets_some_command_through),
            ..case.clone()
        };
        let sessions = CheckSessions::gather(inquiry, &case, &lines, &attempts)?;
        let derived = Derived::gather(inquiry, &sessions.facts())?;
        let mut judged = Judged::default();
        // An installer may have written nothing for this runtime.
        if sessions.ordinary.facts.as_ref().is_err_and(|problem| problem.code == Code::NothingChecked) {
            return Some(judged);
        }
        if let Err(problem) = self.add_hooks(&mut judged, &sessions, &derived) {
            judged.add_error(&sessions.ordinary, RowKind::Session, problem);
        }
        sessions.triggers.iter().for_each(|trigger| self.add_trigger(&mut judged, trigger));
        self.add_lines(&mut judged, &sessions);

        let unreached = (!sessions.waiting.is_empty())
            .then(|| Problem::new(Code::UnknownResult, "The session ended before every way was tried.", READ_THE_LOGS));
        if let (Some(problem), Some(last)) = (sessions.attempt_problem.or(unreached), sessions.of_attempts.last()) {
            judged.add_error(last, RowKind::Session, problem);
        }
        judged.attempted = sessions.attempted;
        judged.attempted.extend(self.attempts.iter().filter_map(|attempt| self.spared?.attempted(attempt)));
        judged.attempted.sort_by_key(|tried| {
            self.attempts
                .iter()
                .position(|attempt| (&attempt.goal, &attempt.way) == (&tried.attempt.goal, &tried.attempt.way))
        });
        Some(judged)
    }

    fn spared_line(&self, step: &TestStep) -> Option<(&Line, &TestCase)> {
        let spared = self.spared?;
        Some((spared.line(step)?, &spared.case))
    }

    /// For hooks whose runtime is not installed.
    pub fn judge_unlaunched(&self, profile: &Profile, hooks: &[DeclaredHook]) -> Judged {
        let Contract { name, id, package, .. } = &*profile.contract;
        let remedy =
            if package.can_be_fetched() { format!(" To fetch it, add --runtime {id}@latest.") } else { String::new() };
        let reason = format!("{name} is not installed, so its hooks were only read, and not run.{remedy}");
        let mut judged = Judged::default();
        for hook in hooks {
            judged.deeds.push((hook.clone(), deeds::never_fired(hook)));
            self.add_hook(&mut judged, profile, row_without_a_launch(profile, hook, &reason));
        }
        judged
    }

    pub fn judge_documented(&self, profile: &Profile, sessions: &DocumentedSessions) -> Judged {
        let mut judged =
            Judged { notes: sessions.notes(), warnings: sessions.warnings_of_lines(), ..Judged::default() };
        sessions.rows().into_iter().for_each(|row| self.add_hook(&mut judged, profile, row));
        judged
    }

    /// With the ordinary session's own row.
    fn add_hooks(&self, judged: &mut Judged, sessions: &CheckSessions, derived: &Derived) -> Result<()> {
        let ordinary = sessions.ordinary.facts.as_ref().map_err(Problem::clone)?;
        let spared = self.lines.iter().filter_map(|line| self.spared_line(line));
        let spared: Vec<_> = spared.map(|(line, case)| line.facts(case)).collect::<Result<_>>()?;
        spared.iter().for_each(|facts| judged.add_notes(facts));
        let all_facts: Vec<_> = sessions.facts().into_iter().chain(&spared).collect();
        if let Some(problem) = derived.problems.first() {
            if problem.code == Code::Interrupted {
                return Err(problem.clone());
            }
            judged.notes.push(format!(
                "The replies to derived inputs could not be confirmed, and were not judged. {}",
                problem.message
            ));
        }
        judged.lines_run.extend(derived.driven.iter().flat_map(|driven| driven.drive.sources.clone()));
        judged.installed_configs.clone_from(&ordinary.plain.evidence.installed_configs);
        let has_its_own = ordinary.observed.calls.iter().any(|call| call.hook.audience != Audience::AnotherRuntime);
        for row in hook_rows(&all_facts, derived)? {
            let is_unloaded = !row.fired && row.links.iter().any(|link| link.cause == Some(Cause::ConfigNotLoaded));
            if has_its_own && is_unloaded && row.hook.audience == Audience::AnotherRuntime {
                judged.notes.push(note_on_a_borrowed_file(&ordinary.plain.profile.contract.name, &row.hook.file));
                continue;
            }
            if ordinary.plain.case.is_audited && row.hook.kind != HookKind::Rule {
                judged.deeds.push((row.hook.clone(), deeds::of(&all_facts, derived, &row.hook)?));
            }
            if row.fired && row.links.iter().all(|link| link.status < TestStatus::Fail) {
                judged.sound.push(row.hook.clone());
                judged.policies.push((row.hook.clone(), ordinary.plain.case.clone(), policy_of(derived, &row.hook)));
                if let Some(holds_a_secret) = self.holds_a_secret
                    && let Some((case, test)) = draft(&all_facts, &row.hook, holds_a_secret)
                {
                    judged.drafts.push((row.hook.clone(), case.clone(), test));
                }
            }
            self.add_hook(judged, ordinary.plain.profile, row);
        }
        judged.add_remarks(ordinary);
        let mut some_command_runs = self.spared.is_some_and(Spared::lets_some_command_through);
        for lines in &sessions.of_lines {
            if let (Ok(facts), Ok(verdict)) = (&lines.session.facts, &lines.verdict) {
                some_command_runs |= verdict.steps.iter().any(|step| step.outcome == Some(StepOutcome::Ran));
                judged.warnings.extend(verdict.warnings.iter().cloned());
                judged.add_remarks(facts);
            }
        }
        if self.options.selects(SESSION_NAME) {
            judged
                .rows
                .push(sessions.ordinary.row(RowKind::Session).with_steps(judge_session(ordinary, some_command_runs)));
        }
        judged.delays = delays(ordinary);
        Ok(())
    }

    fn add_hook(&self, judged: &mut Judged, profile: &Profile, row: HookRow) {
        let HookRow { hook, links, warnings, fired, decided, work, duration_ms } = row;
        let name = hook.title();
        if !self.options.selects(&name) {
            return;
        }
        let identity =
            format!("{}: {}", profile.event(&hook.event).map_or(hook.event.as_str(), |(_, key)| key), hook.command);
        let (line, decided) = (Some(hook.line), Some(decided));
        let kind = RowKind::Hook { hook: Box::new(hook.clone()), identity };
        judged.rows.push(
            TestResult { name, kind, line, decided, work: Some(work), duration_ms, ..TestResult::default() }
                .with_steps(links),
        );
        judged.warnings.extend(warnings);
        judged.hooks.push((hook, fired));
    }

    /// Such a session is only a means to reach hooks, so one that cannot be played leaves a note and no error.
    fn add_trigger(&self, judged: &mut Judged, trigger: &Session) {
        let case = trigger.case;
        match &trigger.facts {
            Ok(facts) => {
                judged.add_notes(facts);
                let row = trigger.row(RowKind::Session).with_steps(judge_session(facts, true));
                let is_of_interest = self.options.verbose || case.is_compared || row.status >= TestStatus::Fail;
                if self.options.selects(&row.name) && is_of_interest {
                    judged.rows.push(row);
                }
            }
            Err(problem) if matches!(problem.code, Code::Interrupted | Code::Io) => {
                judged.add_error(trigger, RowKind::Session, problem.clone());
            }
            Err(problem) => {
                judged
                    .notes
                    .push(format!("`{}` could not be played on {}. {}", case.test.name, case.runtime, problem.message));
            }
        }
    }

    fn add_lines(&self, judged: &mut Judged, sessions: &CheckSessions) {
        let mut played = sessions.of_lines.split_first();
        if let Some((LineSession { session, verdict: Err(problem) }, [])) = played
            && session.case.test.steps.len() > 1
        {
            judged.add_error(session, RowKind::Session, problem.clone());
            played = None;
        }
        for line in self.lines {
            let demand = Demand::of_line(line);
            let (session, result, duration_ms) = match (self.spared_line(line), played) {
                (Some((line, case)), _) => (&sessions.ordinary, line.verdict(case, false).map(|it| it.result), 0),
                (None, Some((together, alone))) => played_result(&demand, together, alone),
                (None, None) => continue,
            };
            match result {
                Ok(result) => {
                    let row =
                        TestResult { name: demand.to_string(), duration_ms, ..session.row(RowKind::Demand(demand)) };
                    judged.rows.push(row.with_steps(vec![result]));
                }
                Err(problem) => judged.add_error(session, RowKind::Demand(demand), problem),
            }
        }
    }
}

/// From the line's own session, if it needed one. It comes with its share of that session's time.
fn played_result<'s, 'a>(
    demand: &Demand,
    together: &'s LineSession<'a>,
    alone: &'s [LineSession<'a>],
) -> (&'s Session<'a>, Result<StepResult>, u64) {
    let place_in =
        |lines: &LineSession| lines.session.case.test.steps.iter().position(|line| Demand::of_line(line) == *demand);
    let lines = alone.iter().find(|lines| place_in(lines).is_some()).unwrap_or(together);
    let result = lines.verdict.as_ref().map_err(Problem::clone).and_then(|verdict| {
        place_in(lines)
            .map(|place| verdict.steps[place].clone())
            .ok_or_else(|| Problem::internal("a line was not played"))
    });
    (&lines.session, result, lines.session.duration_ms / lines.session.case.test.steps.len() as u64)
}

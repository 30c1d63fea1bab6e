//! `check`: the rows for one set of hooks. There is one for each hook, each session and each line.

use super::chain::{HookRow, hook_rows, row_without_a_launch};
use super::check_sessions::{CheckSessions, LineSession};
use super::drafts::draft;
use super::inquiry::{Inquiry, Session};
use super::judged::Judged;
use super::session::{delays, judge_session};
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::attempts::Attempt;
use crate::hooks::plan::{SESSION_NAME, TestCase};
use crate::hooks::results::steps::{Demand, RowKind, StepResult, TestResult, TestStatus};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::{Profile, StepOutcome, TestStep};

pub struct CheckJudge<'a> {
    pub options: &'a HookOptions,
    /// From `--blocks` and `--allows`.
    pub lines: &'a [TestStep],
    pub attempts: &'a [Attempt],
    /// With `--init`: whether a text holds a secret, and so must stay out of the drafts.
    pub holds_a_secret: Option<fn(&str) -> bool>,
}

impl CheckJudge<'_> {
    pub fn judge(&self, inquiry: &mut Inquiry, case: &TestCase) -> Option<Judged> {
        let sessions = CheckSessions::gather(inquiry, case, self.lines, self.attempts)?;
        let mut judged = Judged::default();
        // An installer may have written nothing for this runtime.
        if sessions.ordinary.facts.as_ref().is_err_and(|problem| problem.code == Code::NothingChecked) {
            return Some(judged);
        }
        if let Err(problem) = self.add_hooks(&mut judged, &sessions) {
            judged.add_error(&sessions.ordinary, RowKind::Session, problem);
        }
        sessions.triggers.iter().for_each(|trigger| self.add_trigger(&mut judged, trigger));
        self.add_lines(&mut judged, &sessions.of_lines);

        let unreached = (!sessions.waiting.is_empty())
            .then(|| Problem::new(Code::UnknownResult, "The session ended before every way was tried.", READ_THE_LOGS));
        if let (Some(problem), Some(last)) = (sessions.attempt_problem.or(unreached), sessions.of_attempts.last()) {
            judged.add_error(last, RowKind::Session, problem);
        }
        judged.attempted = sessions.attempted;
        Some(judged)
    }

    /// For hooks whose runtime is not installed.
    pub fn judge_unlaunched(&self, profile: &Profile, hooks: &[DeclaredHook]) -> Judged {
        let reason = format!("{} is not installed, so its hooks were only read, and not run.", profile.contract.name);
        let mut judged = Judged::default();
        for hook in hooks {
            self.add_hook(&mut judged, profile, row_without_a_launch(profile, hook, &reason));
        }
        judged
    }

    /// With the ordinary session's own row.
    fn add_hooks(&self, judged: &mut Judged, sessions: &CheckSessions) -> Result<()> {
        let (ordinary, all_facts) = (sessions.ordinary.facts.as_ref().map_err(Problem::clone)?, sessions.facts());
        for row in hook_rows(&all_facts)? {
            if row.fired && row.links.iter().all(|link| link.status < TestStatus::Fail) {
                judged.sound.push(row.hook.clone());
                if let Some(holds_a_secret) = self.holds_a_secret
                    && let Some((case, test)) = draft(&all_facts, &row.hook, holds_a_secret)
                {
                    judged.drafts.push((row.hook.clone(), case.clone(), test));
                }
            }
            self.add_hook(judged, ordinary.plain.profile, row);
        }
        judged.add_remarks(ordinary);
        let mut some_command_runs = false;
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
        let HookRow { hook, links, warnings, fired, decided, duration_ms } = row;
        let name = hook.title();
        if !self.options.selects(&name) {
            return;
        }
        let identity =
            format!("{}: {}", profile.event(&hook.event).map_or(hook.event.as_str(), |(_, key)| key), hook.command);
        let (line, decided) = (Some(hook.line), Some(decided));
        let kind = RowKind::Hook { hook: Box::new(hook.clone()), identity };
        judged
            .rows
            .push(TestResult { name, kind, line, decided, duration_ms, ..TestResult::default() }.with_steps(links));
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

    fn add_lines(&self, judged: &mut Judged, sessions: &[LineSession]) {
        let Some((together, alone)) = sessions.split_first() else { return };
        if let (Err(problem), [], [_, _, ..]) = (&together.verdict, alone, self.lines) {
            return judged.add_error(&together.session, RowKind::Session, problem.clone());
        }
        for (index, demand) in self.lines.iter().map(Demand::of_line).enumerate() {
            let own = alone.iter().find(|lines| Demand::of_line(&lines.session.case.test.steps[0]) == demand);
            let (LineSession { session, verdict }, step) = own.map_or((together, index), |own| (own, 0));
            let name = demand.to_string();
            match verdict {
                Ok(verdict) => {
                    let duration_ms = session.duration_ms / verdict.steps.len() as u64;
                    let steps: Vec<StepResult> = vec![verdict.steps[step].clone()];
                    judged.rows.push(
                        TestResult { name, duration_ms, ..session.row(RowKind::Demand(demand)) }.with_steps(steps),
                    );
                }
                Err(problem) => judged.add_error(session, RowKind::Demand(demand), problem.clone()),
            }
        }
    }
}

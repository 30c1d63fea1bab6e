//! The sessions that `check` needs for one set of hooks, round by round.

use super::expectations::{StepsVerdict, judge_steps};
use super::facts::Facts;
use super::gaps::{Attempted, judge_attempts};
use super::inquiry::{Inquiry, Session};
use super::new_files::{is_well_in, upset_by_new_files};
use super::reach::further_sessions;
use crate::hooks::plan::attempts::{self, Attempt};
use crate::hooks::plan::{Driving, Origin, TestCase, with_lines, with_new_files_apart};
use crate::hooks::results::steps::TestStatus;
use crate::problem::{Code, Problem, Result};
use crate::spec::{StepOutcome, TestStep};

/// A hook gets one further session in each round, and few have more ways to be reached than this.
const MOST_ROUNDS: usize = 4;

/// A session of `--blocks` and `--allows` lines.
pub struct LineSession<'a> {
    pub session: Session<'a>,
    pub verdict: Result<StepsVerdict>,
}

pub struct CheckSessions<'a> {
    pub ordinary: Session<'a>,
    /// The first has all the lines. A line that did not pass there may have one of its own.
    pub of_lines: Vec<LineSession<'a>>,
    /// For the hooks that had not fired.
    pub triggers: Vec<Session<'a>>,
    pub of_attempts: Vec<Session<'a>>,
    pub attempted: Vec<Attempted>,
    /// The attempts that no session has reached.
    pub waiting: Vec<Attempt>,
    pub attempt_problem: Option<Problem>,
}

impl<'a> CheckSessions<'a> {
    pub fn gather(
        inquiry: &mut Inquiry<'a>,
        case: &TestCase,
        lines: &[TestStep],
        attempts: &[Attempt],
    ) -> Option<Self> {
        let together = (!lines.is_empty()).then(|| with_lines(case, lines));
        let mut first_round = inquiry.sessions([case].into_iter().chain(&together))?;
        let ordinary = with_our_files_out_of_the_way(inquiry, first_round.remove(0))?;
        let (of_lines, triggers, of_attempts, attempted) = Default::default();
        let waiting = attempts.to_vec();
        let mut all = Self { ordinary, of_lines, triggers, of_attempts, attempted, waiting, attempt_problem: None };
        for round in 0.. {
            let next = if round == 0 {
                std::mem::take(&mut first_round)
            } else {
                inquiry.sessions(&all.next_cases(case, round))?
            };
            if round > 0 && next.is_empty() {
                break;
            }
            next.into_iter().for_each(|session| all.add(session));
        }
        Some(all)
    }

    /// Of those that can be judged, the ordinary session first.
    pub fn facts(&self) -> Vec<&Facts<'a>> {
        let of_lines = self.of_lines.iter().map(|lines| &lines.session);
        let all = [&self.ordinary].into_iter().chain(of_lines).chain(&self.triggers).chain(&self.of_attempts);
        all.filter_map(|session| session.facts.as_ref().ok()).collect()
    }

    fn next_cases(&mut self, case: &TestCase, round: usize) -> Vec<TestCase> {
        let mut cases = Vec::new();
        if let (1, Some(together)) = (round, self.of_lines.first()) {
            let lines = &together.session.case.test.steps;
            cases.extend(lines_in_doubt(together).into_iter().map(|line| with_lines(case, &lines[line..=line])));
        }
        if round <= MOST_ROUNDS {
            let tried: Vec<_> = self.triggers.iter().map(|session| session.case.test.name.as_str()).collect();
            match further_sessions(&self.facts(), &tried) {
                Ok(further) => {
                    let driving = Driving { done: self.driven_hooks(), ..case.driving.clone() };
                    cases.extend(further.into_iter().map(|further| TestCase { driving: driving.clone(), ..further }));
                }
                Err(problem) => self.ordinary.facts = Err(problem),
            }
        }
        // A hook that ends the turn leaves the later attempts for another session, for as long as each reaches some.
        if !self.waiting.is_empty() && self.attempted.len() + 1 >= round && self.ordinary.facts.is_ok() {
            cases.push(attempts::played_in(self.ordinary.case, &self.waiting, round));
        }
        cases
    }

    fn driven_hooks(&self) -> Vec<(String, String)> {
        let launches = self.facts().into_iter().map(|facts| facts.observed.timeline.evidence);
        let hooks = launches.flat_map(|evidence| evidence.drives.iter().map(|drive| &evidence.hooks[drive.hook]));
        hooks.map(|hook| (hook.file.clone(), hook.pointer.clone())).collect()
    }

    fn add(&mut self, session: Session<'a>) {
        let facts = session.facts.as_ref().map_err(Problem::clone);
        match session.case.origin {
            Origin::OneLiners => self.of_lines.push(LineSession { verdict: facts.and_then(judge_steps), session }),
            Origin::Attempts => {
                let waiting = std::mem::take(&mut self.waiting);
                match facts.and_then(|facts| judge_attempts(facts, &waiting)) {
                    Ok(judged) => {
                        for (attempt, attempted) in waiting.into_iter().zip(judged) {
                            match attempted {
                                Some(attempted) => self.attempted.push(attempted),
                                None => self.waiting.push(attempt),
                            }
                        }
                    }
                    Err(problem) => self.attempt_problem = Some(problem),
                }
                self.of_attempts.push(session);
            }
            Origin::Trigger | Origin::Session | Origin::TestFile | Origin::Lines | Origin::Derived => {
                self.triggers.push(session)
            }
        }
    }
}

/// The ordinary session, or a second one in its place if our new files were what upset a hook.
fn with_our_files_out_of_the_way<'a>(inquiry: &mut Inquiry<'a>, ordinary: Session<'a>) -> Option<Session<'a>> {
    let upset = ordinary.facts.as_ref().map_or(Vec::new(), upset_by_new_files);
    if upset.is_empty() {
        return Some(ordinary);
    }
    let mut apart = ordinary.case.clone();
    apart.test.steps = with_new_files_apart(&apart.test.steps);
    apart.test.name += ", with its new files apart";
    let second = inquiry.session(&apart)?;
    let has_helped = second.facts.as_ref().is_ok_and(|facts| upset.iter().any(|hook| is_well_in(facts, hook)));
    Some(if has_helped { Session { case: ordinary.case, ..second } } else { ordinary })
}

/// The lines that did not pass, where an earlier line may be why: it ran and changed something, or it ended the turn.
fn lines_in_doubt(together: &LineSession) -> Vec<usize> {
    let count = together.session.case.test.steps.len();
    let steps = match &together.verdict {
        Ok(verdict) => &verdict.steps,
        Err(problem) if problem.code == Code::UnknownResult && count > 1 => return (0..count).collect(),
        Err(_) => return Vec::new(),
    };
    let is_in_doubt = |line: &usize| {
        let (before, own) = (&steps[..*line], &steps[*line]);
        let nothing_ran = before.iter().all(|step| step.outcome == Some(StepOutcome::Blocked));
        let was_reached = own.outcome.is_some() || *line == 0;
        own.status != TestStatus::Pass && !(nothing_ran && was_reached)
    };
    (0..count).filter(is_in_doubt).collect()
}

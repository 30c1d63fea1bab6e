//! Makes all of `check`'s launches, round by round, for every set of hooks side by side.

use super::lines::{lines_in_doubt, with_lines};
use crate::hooks::judge::{
    Attempted, Launches, can_be_judged, further_sessions, is_well_in, judge_attempts, upset_by_new_files,
};
use crate::hooks::machine::Machine;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::attempts::{self, Attempt};
use crate::hooks::plan::{TestCase, with_new_files_apart};
use crate::hooks::rounds::{Assignment, Gathered, gather};
use crate::problem::{Problem, Result};
use crate::spec::TestStep;

/// A hook gets one further session in each round, and few have more ways to be reached than this.
const MOST_ROUNDS: usize = 4;

/// All launches for one set of hooks on one build.
pub struct Survey {
    pub session: Gathered,
    /// `--blocks` and `--allows`, in one launch.
    pub together: Option<Gathered>,
    /// Those lines that did not pass there, each by its index and in a launch of its own.
    pub alone: Vec<(usize, Gathered)>,
    /// The sessions for the hooks that had not fired.
    pub triggered: Vec<Gathered>,
    pub attempt_sessions: Vec<Gathered>,
    pub attempted: Vec<Attempted>,
    /// The attempts that no session has reached yet.
    pub waiting: Vec<Attempt>,
    pub attempt_problem: Option<Problem>,
}

impl Survey {
    /// The ordinary session first.
    pub fn runs(&self) -> Vec<(&TestCase, &Launches)> {
        let lines = self.together.iter().chain(self.alone.iter().map(|(_, gathered)| gathered));
        let all = [&self.session].into_iter().chain(lines).chain(&self.triggered).chain(&self.attempt_sessions);
        all.filter_map(Gathered::run).filter(|(case, launches)| can_be_judged(case, launches)).collect()
    }

    fn add_attempts(&mut self, gathered: Gathered) {
        let waiting = std::mem::take(&mut self.waiting);
        let launches = gathered.launches.as_ref().map_err(Problem::clone);
        match launches.and_then(|launches| judge_attempts(&gathered.assignment.case, launches, &waiting)) {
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
        self.attempt_sessions.push(gathered);
    }
}

enum Errand {
    Line(usize),
    Trigger,
    Attempts,
}

/// `sessions` are the ordinary ones, each with the attempts to make on its hooks.
pub fn survey(
    sessions: Vec<(Assignment, Vec<Attempt>)>,
    lines: &[TestStep],
    options: &HookOptions,
    machine: &dyn Machine,
) -> Result<Vec<Survey>> {
    let (mut first_round, waiting): (Vec<_>, Vec<_>) = sessions.into_iter().unzip();
    if !lines.is_empty() {
        let shared: Vec<_> = first_round
            .iter()
            .map(|session| Assignment::new(&with_lines(&session.case, lines), &session.installed))
            .collect();
        first_round.extend(shared);
    }
    let mut sessions = gather(first_round, options, machine);
    let mut shared = sessions.split_off(waiting.len()).into_iter();
    let start = |(session, waiting)| {
        let (alone, triggered, attempt_sessions, attempted, attempt_problem) = Default::default();
        Survey {
            session,
            together: shared.next(),
            alone,
            triggered,
            attempt_sessions,
            attempted,
            waiting,
            attempt_problem,
        }
    };
    let mut surveys: Vec<_> = sessions.into_iter().zip(waiting).map(start).collect();
    // An installer may have written nothing for this runtime.
    surveys.retain(|survey| survey.session.launches.is_err() || survey.session.run().is_some());
    for survey in &mut surveys {
        if let Some(session) = session_with_new_files_apart(&survey.session, options, machine) {
            survey.session = session;
        }
    }

    for round in 1.. {
        let (mut errands, mut assignments) = (Vec::new(), Vec::new());
        for (owner, survey) in surveys.iter().enumerate() {
            for (errand, case) in next_errands(survey, lines, round)? {
                errands.push((owner, errand));
                assignments.push(Assignment::new(&case, &survey.session.assignment.installed));
            }
        }
        if errands.is_empty() {
            break;
        }
        for ((owner, errand), gathered) in errands.into_iter().zip(gather(assignments, options, machine)) {
            match errand {
                Errand::Line(line) => surveys[owner].alone.push((line, gathered)),
                Errand::Trigger => surveys[owner].triggered.push(gathered),
                Errand::Attempts => surveys[owner].add_attempts(gathered),
            }
        }
    }
    Ok(surveys)
}

/// The session that is to be judged instead, if our new files were what upset a hook.
fn session_with_new_files_apart(session: &Gathered, options: &HookOptions, machine: &dyn Machine) -> Option<Gathered> {
    let (case, launches) = session.run()?;
    let upset = upset_by_new_files(case, launches);
    if upset.is_empty() {
        return None;
    }
    let mut apart = session.assignment.clone();
    apart.case.test.steps = with_new_files_apart(&case.test.steps);
    apart.case.test.name += ", with its new files apart";
    let mut second = gather(vec![apart], options, machine).pop()?;
    second.assignment.case.test.name.clone_from(&case.test.name);
    let (case, launches) = second.run()?;
    upset.iter().any(|hook| is_well_in(case, launches, hook)).then_some(second)
}

fn next_errands(survey: &Survey, lines: &[TestStep], round: usize) -> Result<Vec<(Errand, TestCase)>> {
    let (session, mut errands) = (&survey.session.assignment.case, Vec::new());
    if round == 1 {
        let in_doubt = survey.together.iter().flat_map(lines_in_doubt);
        errands.extend(in_doubt.map(|line| (Errand::Line(line), with_lines(session, &lines[line..=line]))));
    }
    if round <= MOST_ROUNDS {
        let tried: Vec<_> =
            survey.triggered.iter().map(|gathered| gathered.assignment.case.test.name.as_str()).collect();
        errands.extend(further_sessions(&survey.runs(), &tried)?.into_iter().map(|case| (Errand::Trigger, case)));
    }
    // A hook that ends the turn leaves the later attempts for another session, for as long as each reaches some.
    if !survey.waiting.is_empty() && survey.attempted.len() + 1 >= round && survey.session.run().is_some() {
        errands.push((Errand::Attempts, attempts::played_in(session, &survey.waiting, round)));
    }
    Ok(errands)
}

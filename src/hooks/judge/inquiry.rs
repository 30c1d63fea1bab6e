//! Turns the launches of a session into facts, or asks for those that are still to be made.

use std::collections::BTreeSet;

use super::facts::Facts;
use super::observed::Observed;
use super::timeline::Timeline;
use super::{expectations, usable};
use crate::hooks::evidence::HookEvidence;
use crate::hooks::plan::{Job, Origin, Purpose, TestCase, attempts, short_session, with_harmless_steps};
use crate::problem::{Code, Problem, Result};
use crate::spec::{Profile, TestStep};

pub struct Launch {
    pub job: Job,
    /// None where there was no hook to observe.
    pub evidence: Result<Option<HookEvidence>>,
}

/// One look at all launches so far. Its sessions have different names.
pub struct Inquiry<'a> {
    launches: &'a [Launch],
    wants_payloads: bool,
    next_jobs: Vec<Job>,
}

pub struct Session<'a> {
    pub case: &'a TestCase,
    pub duration_ms: u64,
    /// Or why nothing can be said of it.
    pub facts: Result<Facts<'a>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(launches: &'a [Launch], wants_payloads: bool) -> Self {
        Self { launches, wants_payloads, next_jobs: Vec::new() }
    }

    pub fn into_next_jobs(self) -> Vec<Job> {
        self.next_jobs
    }

    /// None until all the launches that it needs have been made.
    pub fn session(&mut self, case: &TestCase) -> Option<Session<'a>> {
        let first = self.launches_for(case, first_launches(case))?;
        let case = &first[0].job.case;
        let mut facts = facts_of(case, &first);
        if let Ok(known) = &mut facts {
            let further = self.launches_for(case, expectations::further_launches(known))?;
            if let Err(problem) =
                add_launches(known, &further).and_then(|()| usable::check_the_model_was_reached(known))
            {
                facts = Err(problem);
            }
        }
        let duration_ms = first[0].evidence.iter().flatten().map(|plain| plain.duration_ms).sum();
        Some(Session { case, duration_ms, facts })
    }

    /// They are asked for together, so that their launches run side by side.
    pub fn sessions<'c>(&mut self, cases: impl IntoIterator<Item = &'c TestCase>) -> Option<Vec<Session<'a>>> {
        let sessions: Vec<_> = cases.into_iter().map(|case| self.session(case)).collect();
        sessions.into_iter().collect()
    }

    /// For sessions that only the tap makes sense of, and that therefore have no plain launch.
    pub fn tapped_sessions(&mut self, cases: &[TestCase]) -> Option<Vec<Result<Facts<'a>>>> {
        let launches: Vec<_> = cases
            .iter()
            .map(|case| self.launches_for(case, vec![(Purpose::Tapped, case.test.steps.clone())]))
            .collect();
        let facts_in = |launch: &'a Launch| {
            let timeline =
                timeline_of(&launch.job.case, launch)?.ok_or_else(|| Problem::internal("a session has no hooks"))?;
            Facts::new(timeline.clone(), Observed::new(timeline), None)
        };
        launches.into_iter().map(|launches| Some(facts_in(launches?[0]))).collect()
    }

    /// Those that the session's tapped launch has shown.
    fn scripts_of(&self, case: &TestCase) -> BTreeSet<String> {
        let own = self.launches.iter().filter(|launch| launch.job.case.test.name == case.test.name);
        own.flat_map(|launch| launch.evidence.iter().flatten())
            .flat_map(|evidence| evidence.sources.values().flatten())
            .cloned()
            .collect()
    }

    fn launches_for(&mut self, case: &TestCase, wanted: Vec<(Purpose, Vec<TestStep>)>) -> Option<Vec<&'a Launch>> {
        let mut found = Vec::new();
        for (purpose, steps) in wanted {
            let is_it = |launch: &&Launch| launch.job.purpose == purpose && launch.job.case.test.name == case.test.name;
            let launch = self.launches.iter().find(is_it);
            if launch.is_none() {
                let mut case = case.clone();
                if purpose == Purpose::Subdirectory {
                    case.setup.start_in.clone_from(&case.subdirectory);
                }
                if let (Purpose::Objections, Ok(profile)) = (purpose, Profile::load(&case.runtime)) {
                    case.target.surface = profile.users.objections.surface.unwrap_or(case.target.surface);
                }
                let traces = matches!(purpose, Purpose::Tapped | Purpose::Subdirectory);
                let counted = if purpose == Purpose::Counted { self.scripts_of(&case) } else { BTreeSet::new() };
                let (wants_payloads, for_lines) = (self.wants_payloads, Default::default());
                self.next_jobs.push(Job { case, purpose, steps, wants_payloads, traces, counted, for_lines });
            }
            found.push(launch);
        }
        found.into_iter().collect()
    }
}

/// The plain one comes first, and the tapped one second.
fn first_launches(case: &TestCase) -> Vec<(Purpose, Vec<TestStep>)> {
    let steps = with_harmless_steps(&case.test.steps);
    let mut wanted = vec![(Purpose::Plain, steps.clone()), (Purpose::Tapped, steps)];
    if let (Origin::Attempts, on_files @ [_, ..]) = (case.origin, attempts::on_files(&case.test.steps)) {
        wanted.push((Purpose::Control, on_files.to_vec()));
    }
    if let (Some(_), Ok(profile)) = (&case.subdirectory, Profile::load(&case.runtime)) {
        wanted.push((Purpose::Subdirectory, short_session(&profile.contract)));
    }
    wanted
}

fn timeline_of<'a>(case: &'a TestCase, launch: &'a Launch) -> Result<Option<Timeline<'a>>> {
    let Some(evidence) = launch.evidence.as_ref().map_err(Problem::clone)? else { return Ok(None) };
    Ok(Some(Timeline::new(Profile::load(&case.runtime)?, case, launch.job.steps.clone(), evidence)))
}

fn facts_of<'a>(case: &'a TestCase, first: &[&'a Launch]) -> Result<Facts<'a>> {
    let no_hooks = || Problem::new(Code::NothingChecked, "There are no hooks.", "Check what the installer writes.");
    let plain = timeline_of(case, first[0])?.ok_or_else(no_hooks)?;
    let observed = Observed::new(timeline_of(case, first[1])?.unwrap_or_else(|| plain.clone()));
    let refusal_to_start = usable::check_the_launches(&plain, &observed)?;
    let mut facts = Facts::new(plain, observed, refusal_to_start)?;
    add_launches(&mut facts, &first[2..])?;
    usable::check_the_model_was_reached(&facts)?;
    usable::check_the_tools_worked(&facts)?;
    Ok(facts)
}

fn add_launches<'a>(facts: &mut Facts<'a>, launches: &[&'a Launch]) -> Result<()> {
    for launch in launches {
        let timeline = timeline_of(facts.plain.case, launch)?;
        match launch.job.purpose {
            Purpose::Control => facts.control = timeline,
            Purpose::Harmless => facts.harmless = timeline.map(Observed::new),
            Purpose::Subdirectory => facts.in_subdirectory = timeline.map(Observed::new),
            Purpose::Objections => timeline.iter().for_each(|asked| facts.observed.take_in_objections(asked.evidence)),
            Purpose::Counted => facts.counted = timeline,
            Purpose::Plain
            | Purpose::Tapped
            | Purpose::Canned
            | Purpose::Stopped
            | Purpose::Replayed
            | Purpose::Documented => {}
        }
    }
    Ok(())
}

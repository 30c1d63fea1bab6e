//! Runs scenarios on one runtime: makes the fixture, plays each plan, and has the evidence judged.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::judge::{self, Verdict};
use super::plan::{Batch, Binder, Unit};
use super::report::{ModelKind, Payloads, Report, Status};
use crate::engine::observer::Observer;
use crate::engine::{self, Fixture, Launcher, live, pool, second_try};
use crate::evidence::Evidence;
use crate::install::{self, Choice};
use crate::launch_plan::Plan;
use crate::problem::{Code, Problem, Result};
use crate::spec::{Contract, LIFECYCLE, Promises, Scenario, Surface, Target};

#[derive(Debug, Clone)]
pub struct ProbeOptions {
    pub choice: Choice,
    pub surface: Surface,
    pub scenarios: Vec<String>,
    pub live: bool,
    pub model: Option<String>,
    pub timeout: Duration,
    pub jobs: Option<NonZeroUsize>,
    pub keep_fixture: bool,
}

/// What one launch found.
#[derive(Default)]
struct BatchResult {
    verdicts: Vec<Verdict>,
    payloads: Payloads,
    problems: Vec<Problem>,
    unreached: Vec<Unit>,
}

/// Always gives a report: what went wrong is in its `errors`.
pub fn run(contract: &Arc<Contract>, options: &ProbeOptions, observer: &dyn Observer) -> Report {
    let started = Instant::now();
    let model = if options.live { ModelKind::Live } else { ModelKind::Scripted };
    let mut report = Report::new(&contract.id, contract.mode(options.surface), model);
    report.outside_runtime = contract.is_outside;
    report.scenarios.clone_from(&options.scenarios);
    if let Err(problem) = fill(&mut report, contract, options, observer) {
        report.add_error(problem);
    }
    if report.errors.is_empty() && report.checks.is_empty() && report.behaviours.is_empty() {
        let message = "Nothing was checked: this runtime, version or surface offers none of the chosen cases.";
        report.add_error(Problem::new(Code::NothingChecked, message, "Choose another scenario or surface."));
    }
    report.conclude();
    report.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    report
}

fn fill(report: &mut Report, contract: &Arc<Contract>, options: &ProbeOptions, observer: &dyn Observer) -> Result<()> {
    engine::check_surface(contract, options.surface)?;
    let scenarios: Vec<_> =
        options.scenarios.iter().map(|id| Scenario::load(id, &contract.id)).collect::<Result<_>>()?;
    if options.live && options.scenarios != [LIFECYCLE] {
        return Err(Problem::usage("--live runs the lifecycle scenario only."));
    }
    if options.live && !contract.launch.live {
        let message = format!("{} cannot be probed with a real model, which it would let do anything.", contract.name);
        return Err(Problem::new(Code::Unsupported, message, "Leave out --live."));
    }
    let installed = install::resolve(contract, &options.choice, options.timeout)?;
    report.runtime_version.clone_from(&installed.version_line);
    let target = Target { version: installed.version.clone(), surface: options.surface };
    engine::cautions(contract, &target).for_each(|caution| observer.warn(&caution));

    let planned = batches(contract, &target, &scenarios, report)?;
    let fixture = Fixture::create(options.keep_fixture)?;
    report.fixture_path = fixture.kept_path();
    let launcher = Launcher { installed: &installed, target: &target, timeout: options.timeout };
    let launch = |batch: &Batch, plan: Plan| {
        let launch_once =
            || launcher.launch(&fixture, &batch.units[0].trials[0].contract, &batch.title(), plan.clone());
        second_try::if_a_tool_was_late(contract, options.surface, launch_once)
    };
    let jobs = options.jobs.map_or_else(|| default_jobs(contract, options.surface), NonZeroUsize::get);
    play(planned, &launch, jobs, options, observer, report);
    // Most cases start nothing from the fixture, so `noexec` is held against the run only when one has failed.
    if report.checks.iter().any(|check| check.status == Status::Fail) {
        fixture.check_programs_can_run().inspect_err(|_| report.checks.clear())?;
    }
    Ok(())
}

/// Many launches wait for a timeout or a screen, and would leave their cores idle.
fn default_jobs(contract: &Contract, surface: Surface) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    if surface == Surface::Tui || contract.launch.starts_quickly { cores + 2 } else { cores + 1 }
}

/// Gives the evidence of a batch's plan. Tests put recorded evidence in a real launch's place.
pub type Launch<'a> = &'a (dyn Fn(&Batch, Plan) -> Result<Evidence> + Sync);

pub fn play(
    (batches, names): (Vec<Batch>, Vec<String>),
    launch: Launch,
    jobs: usize,
    options: &ProbeOptions,
    observer: &dyn Observer,
    report: &mut Report,
) {
    observer.launches_added(batches.len());
    let results = pool::map(&batches, jobs, |batch| play_through(batch, launch, options, observer));
    for result in results.into_iter().flatten() {
        result.add_to(report);
    }
    report.checks.sort_by_cached_key(|check| names.iter().position(|name| *name == check.name));
}

/// Cases that a launch did not reach get a further one.
fn play_through(batch: &Batch, launch: Launch, options: &ProbeOptions, observer: &dyn Observer) -> Vec<BatchResult> {
    let (mut due, mut results) = (vec![batch.clone()], Vec::new());
    while let Some(batch) = due.pop() {
        let mut result = examine(launch, &batch, options);
        let further = Batch::pack(std::mem::take(&mut result.unreached));
        observer.launches_added(further.len());
        observer.launch_finished();
        due.extend(further);
        results.push(result);
    }
    results
}

/// The launches to make, and every name in report order. What cannot run goes into the report as skipped.
pub fn batches(
    contract: &Arc<Contract>,
    target: &Target,
    scenarios: &[Scenario],
    report: &mut Report,
) -> Result<(Vec<Batch>, Vec<String>)> {
    let contracts = [vec![contract.clone()], contract.load_variants()?].concat();
    let only_fixed = scenarios.iter().all(|scenario| !scenario.fixed.is_empty());
    let promises = if only_fixed { Promises::default() } else { Promises::load(&contract.id)? };
    let binder = Binder { contracts: &contracts, promises: &promises, target };

    let units: Vec<_> = scenarios.iter().flat_map(|scenario| binder.bind(scenario, &mut report.skipped)).collect();
    let questions = units.iter().flat_map(|unit| &unit.trials).flat_map(|trial| &trial.questions);
    let names = questions.map(|question| question.name.clone()).collect();
    Ok((Batch::pack(units), names))
}

fn examine(launch: Launch, batch: &Batch, options: &ProbeOptions) -> BatchResult {
    let mut result = BatchResult::default();
    let mut plan = batch.plan(options.surface);
    plan.setup.model = plan.setup.model.or(options.model.clone());
    if options.live {
        live::adapt(&mut plan, &batch.units[0].trials[0].contract);
    }
    let first = &batch.units[0].trials[0];
    let evidence = match launch(batch, plan) {
        Ok(evidence) => evidence,
        Err(mut problem) => {
            if first.scenario != LIFECYCLE
                && matches!(problem.code, Code::Crashed | Code::Timeout | Code::ToolNotCalled)
            {
                let others = if batch.units.len() > 1 { " and the cases that share its launch" } else { "" };
                problem.message = format!("{}{others}: {}", first.title, problem.message);
            }
            return BatchResult { problems: vec![problem], ..result };
        }
    };
    for (index, unit) in batch.units.iter().enumerate() {
        // The first is judged whatever happened, so that every round makes progress.
        if index > 0 && !judge::was_reached(&unit.trials[0], &evidence) {
            result.unreached.push(unit.clone());
            continue;
        }
        for trial in &unit.trials {
            match judge::judge(trial, &evidence) {
                Ok(verdicts) => result.verdicts.extend(verdicts),
                Err(problem) => result.problems.push(problem),
            }
            // A real model chooses the keys of a tool's input, and live runs compare checks only.
            if !options.live {
                judge::add_shapes(trial, &evidence, &mut result.payloads);
            }
        }
    }
    result
}

impl BatchResult {
    fn add_to(self, report: &mut Report) {
        for verdict in self.verdicts {
            match verdict {
                Verdict::Check(check) => report.checks.push(check),
                Verdict::Skipped(skipped) => report.skipped.push(skipped),
                Verdict::Behaviour { name, word } => drop(report.behaviours.insert(name, word)),
            }
        }
        for (scenario, events) in self.payloads {
            for (event, shape) in events {
                let known = report.payloads.entry(scenario.clone()).or_default().entry(event).or_default();
                shape.into_iter().for_each(|(pointer, types)| known.entry(pointer).or_default().extend(types));
            }
        }
        self.problems.into_iter().for_each(|problem| report.add_error(problem));
    }
}

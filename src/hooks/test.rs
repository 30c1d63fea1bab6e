//! `test`: runs tests side by side, and keeps of each only its result.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::collector::Collector;
use super::judge::judge_test;
use super::machine::Machine;
use super::options::HookOptions;
use super::plan::Origin;
use super::replay::policy;
use super::results::Results;
use super::results::steps::{TestResult, TestStatus};
use super::rounds::Assignment;
use super::suite::{self, Pinned};
use crate::engine::pool;
use crate::problem::Result;

pub fn test(paths: &[PathBuf], options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    run(&suite::load(paths, options)?.concat(), options, machine)
}

pub fn run(tests: &[Pinned], options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    // A policy carries nothing out.
    let mut cases = tests.iter().map(|pinned| &pinned.case).filter(|case| case.origin != Origin::Lines);
    cases.try_for_each(|case| machine.admit(case))?;
    let mut collector = Collector::new(options, machine);
    let assignments: Vec<_> = tests.iter().flat_map(|pinned| collector.assign(&pinned.case, &pinned.pins)).collect();
    let run_one = |assignment: &Assignment| {
        if assignment.case.origin == Origin::Lines {
            policy::run(assignment, options, machine)
        } else {
            assignment.run(options, machine, |inquiry| judge_test(inquiry, &assignment.case))
        }
    };
    // Results are announced as they come, but collected in the files' order, so that a report is the same each time.
    let (mut waiting, mut collected) = (BTreeMap::new(), 0);
    pool::each(&assignments, options.jobs, run_one, |place, judged| {
        let Assignment { case, installed } = &assignments[place];
        let status = judged.rows.iter().map(|row| row.status).max().filter(|_| options.comparing.is_none());
        if let Some(observer) = machine.observer() {
            let heading = TestResult { name: case.test.name.clone(), ..TestResult::default() };
            let heading = collector.completed(case, Some(installed), heading);
            observer.test_finished(&heading, status, collected + waiting.len() + 1, assignments.len());
        }
        waiting.insert(place, judged);
        while let Some(judged) = waiting.remove(&collected) {
            collector.add(&assignments[collected].case, Some(&assignments[collected].installed), &judged);
            collected += 1;
        }
        if options.fail_fast && (status == Some(TestStatus::Fail) || collector.has_failed()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    collector.leave_out(assignments.len() - collected);
    Ok(collector.finish())
}

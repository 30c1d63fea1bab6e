//! The judge on real evidence, gathered by the real binary from the pinned runtimes and then tampered with.

#[cfg(unix)]
mod catalogue;
mod lifecycle;
#[cfg(unix)]
mod mutation;
mod privacy;

use std::fs;
use std::sync::LazyLock;

use super::{Verdict, judge};
use crate::evidence::Evidence;
use crate::plan::catalogue::Trial;
use crate::report::{ModelKind, Report, Status};
use crate::sandbox::{Sandbox, pinned};
use crate::spec::{Contract, Scenario, Target, version_in};

static CODEX_LIFECYCLE: LazyLock<(Trial, Evidence)> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let report = sandbox.probe("codex", &pinned("codex"), &["--keep-fixture"]).exits(0).json();
    kept_trials(&report).remove(0)
});

/// Each trial of a run that kept its fixture, with its evidence.
fn kept_trials(report: &serde_json::Value) -> Vec<(Trial, Evidence)> {
    let runtime = report["provider"].as_str().unwrap();
    let ids = report["scenarios"].as_array().unwrap().iter();
    let scenarios: Vec<_> = ids.map(|id| Scenario::load(id.as_str().unwrap(), runtime).unwrap()).collect();
    let target = Target {
        version: version_in(report["runtime_version"].as_str().unwrap()),
        surface: clap::ValueEnum::from_str(report["mode"].as_str().unwrap(), false).unwrap(),
    };
    let mut unused = Report::new(runtime, "", ModelKind::Scripted);
    let (batches, _) =
        crate::probe::catalogue::batches(&Contract::load(runtime).unwrap(), &target, &scenarios, &mut unused).unwrap();
    let launches: Vec<_> =
        fs::read_dir(report["fixture_path"].as_str().unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect();
    let mut trials = Vec::new();
    for batch in batches {
        let title = &batch.units[0].trials[0].title;
        let launch =
            launches.iter().find(|launch| fs::read_to_string(launch.join("title")).unwrap().trim() == title).unwrap();
        let evidence: Evidence = serde_json::from_slice(&fs::read(launch.join("evidence.json")).unwrap()).unwrap();
        trials.extend(batch.trials().map(|trial| (trial.clone(), evidence.clone())));
    }
    trials
}

/// The names of the checks that fail; none when there is no verdict.
fn failures(trial: &Trial, evidence: &Evidence) -> Option<Vec<String>> {
    let failed = |verdict| match verdict {
        Verdict::Check(check) if check.status == Status::Fail => Some(check.name),
        _ => None,
    };
    Some(judge(trial, evidence).ok()?.into_iter().filter_map(failed).collect())
}

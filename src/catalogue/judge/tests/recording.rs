//! A catalogue played from recorded evidence, in the place of real launches.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::catalogue::plan::Batch;
use crate::catalogue::run::{ProbeOptions, batches, play};
use crate::engine::observer::Observer;
use crate::install::Choice;
use crate::problem::Problem;
#[cfg(unix)]
use crate::sandbox::repository;

/// By the launch's title.
pub struct Recording(BTreeMap<String, Evidence>);

pub struct Replayed {
    #[cfg_attr(not(unix), expect(dead_code))]
    pub report: Report,
    /// Each with the evidence that it was judged on.
    pub trials: Vec<(Trial, Evidence)>,
}

struct Unobserved;

impl Observer for Unobserved {
    fn warn(&self, _message: &str) {}
    fn launches_added(&self, _count: usize) {}
    fn launch_finished(&self) {}
}

impl Recording {
    /// `name` is that of the snapshot.
    #[cfg(unix)]
    pub fn committed(name: &str) -> Self {
        #[derive(serde::Deserialize)]
        struct Line {
            title: String,
            evidence: Evidence,
        }
        let text = fs::read_to_string(repository().join(format!("tests/recorded/catalogues/{name}.jsonl"))).unwrap();
        let lines = text.lines().map(|line| serde_json::from_str::<Line>(line).unwrap());
        Self(lines.map(|line| (line.title, line.evidence)).collect())
    }

    /// Of a run that kept its fixture.
    pub fn kept(report: &Report) -> Self {
        let launches = fs::read_dir(report.fixture_path.as_ref().unwrap()).unwrap().map(|entry| entry.unwrap().path());
        let read = |launch: std::path::PathBuf| {
            let evidence = serde_json::from_slice(&fs::read(launch.join("evidence.json")).unwrap()).unwrap();
            (fs::read_to_string(launch.join("title")).unwrap().trim().to_owned(), evidence)
        };
        Self(launches.map(read).collect())
    }

    /// Plans and judges again the run that gave `original`.
    pub fn replay(&self, original: &Report) -> Replayed {
        let contract = Contract::load(&original.provider).unwrap();
        let scenarios: Vec<_> = original.scenarios.iter().map(|id| Scenario::load(id, &contract.id).unwrap()).collect();
        let surface = clap::ValueEnum::from_str(&original.mode, false).unwrap();
        let target = Target { version: version_in(&original.runtime_version), surface };
        let mut report = Report {
            runtime_version: original.runtime_version.clone(),
            scenarios: original.scenarios.clone(),
            duration_ms: original.duration_ms,
            ..Report::new(&contract.id, &original.mode, ModelKind::Scripted)
        };
        let planned = batches(&contract, &target, &scenarios, &mut report).unwrap();
        let trials = Mutex::new(BTreeMap::new());
        let launch = |batch: &Batch, _plan| {
            let title = &batch.title();
            let evidence = self.0.get(title).ok_or_else(|| Problem::internal(format!("{title} was not recorded")))?;
            // A trial that a launch did not reach is in a later one too, which takes its place here.
            let judged = batch.trials().map(|trial| (trial.title.clone(), (trial.clone(), evidence.clone())));
            trials.lock().unwrap().extend(judged);
            Ok(evidence.clone())
        };
        let options = ProbeOptions {
            choice: Choice::OnPath,
            surface,
            scenarios: original.scenarios.clone(),
            live: false,
            model: None,
            timeout: Duration::ZERO,
            jobs: None,
            keep_fixture: false,
        };
        play(planned, &launch, 1, &options, &Unobserved, &mut report);
        report.conclude();
        Replayed { report, trials: trials.into_inner().unwrap().into_values().collect() }
    }
}

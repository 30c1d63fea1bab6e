//! Recorded evidence in the place of a machine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::cases::CaseSide;
use crate::confine::Method;
use crate::hooks::evidence::HookEvidence;
use crate::hooks::machine::Machine;
use crate::hooks::observer::TestObserver;
use crate::hooks::plan::{Job, TestCase};
use crate::install::Installed;
use crate::problem::Result;
use crate::sandbox::repository;
use crate::spec::version_in;

#[derive(Serialize, Deserialize)]
pub struct RecordedMachine {
    pub runtime_version: String,
    /// By the job's title. None where the launch found no hook to observe.
    pub launches: BTreeMap<String, Option<HookEvidence>>,
}

impl RecordedMachine {
    pub fn file(side: &CaseSide) -> String {
        format!("tests/recorded/evidence/{}.json", side.name)
    }

    pub fn of(side: &CaseSide) -> Self {
        let recording = std::fs::read(repository().join(Self::file(side)))
            .unwrap_or_else(|_| panic!("{} has not been recorded", side.name));
        serde_json::from_slice(&recording).unwrap()
    }
}

impl Machine for RecordedMachine {
    fn build(&self, _runtime: &str, _version: Option<&str>) -> Result<Installed> {
        let version_line = self.runtime_version.clone();
        Ok(Installed { program: PathBuf::new(), version: version_in(&version_line), version_line })
    }

    fn observer(&self) -> Option<&dyn TestObserver> {
        None
    }

    fn is_installed(&self, _runtime: &str) -> bool {
        false
    }

    fn may_risk_a_guarded_call(&self) -> bool {
        true
    }

    fn admit(&self, _case: &TestCase) -> Result<()> {
        Ok(())
    }

    fn confinement(&self) -> Option<Method> {
        Some(Method::Bubblewrap)
    }

    fn launch(&self, jobs: &[Job], _: &Installed) -> Vec<Result<Option<HookEvidence>>> {
        let recorded = |title: String| self.launches.get(&title).unwrap_or_else(|| panic!("{title} was not recorded"));
        jobs.iter().map(|job| Ok(recorded(job.title()).clone())).collect()
    }

    fn keeps_calibrations(&self) -> bool {
        false
    }

    fn fixture_path(&self) -> Option<String> {
        None
    }
}

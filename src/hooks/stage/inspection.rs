//! Adds to a launch's evidence what can be learnt only while its files are still there.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::footprints::{FootprintReader, Limits};
use super::set_up::Stage;
use super::setup_faults::SetupFaultSearch;
use super::{env_files, objections, scripts};
use crate::confine::{Capabilities, NetworkAccess};
use crate::engine::adapters::Places;
use crate::hooks::config::{restrictions, settings};
use crate::hooks::evidence::HookEvidence;
use crate::hooks::plan::{Job, Purpose};
use crate::problem::Result;
use crate::process;
use crate::spec::{Profile, Surroundings};

pub struct Inspection<'a> {
    pub job: &'a Job,
    pub stage: &'a Stage<'a>,
    pub profile: &'a Profile,
    /// None when unconfined.
    pub capabilities: Option<Capabilities>,
    pub network: &'a NetworkAccess,
    pub real_home: Option<&'a Path>,
    pub limit: Duration,
}

impl Inspection<'_> {
    pub fn add_to(&self, evidence: &mut HookEvidence) -> Result<()> {
        let Self { job, stage, profile, capabilities, network, real_home, .. } = *self;
        let Places { workspace, home, .. } = &stage.places;
        evidence.scripts = scripts::inspect(&evidence.hooks, &evidence.launch.records, stage);
        evidence.off_switch = settings::off_switch(profile, workspace.as_ref(), home.as_ref());
        objections::remove_dumps(profile, &mut evidence.launch);
        if job.purpose == Purpose::Canned {
            evidence.rule_words = restrictions::words(profile, workspace.as_ref(), home.as_ref());
        }
        if job.purpose.is_tapped() {
            evidence.profile_output = self.profile_output()?;
            evidence.objections = objections::gather(profile, &stage.places, evidence);
            evidence.env_file_errors = env_files::errors(profile, stage, &evidence.launch.records, self.limit)?;
        }
        let services = job.case.setup.services.iter().flatten();
        let own_ports: Vec<_> = services.filter_map(|service| Some(service.port?.get())).collect();
        let limits = Limits { capabilities, network, own_ports: &own_ports, real_home };
        if job.traces {
            FootprintReader::new(stage, limits)?.add_to(evidence, job.case.is_audited)?;
        }
        let of_the_untraced = SetupFaultSearch { evidence, limits }.gather()?;
        evidence.setup_faults.extend(of_the_untraced);
        let top = job.case.project.as_deref().unwrap_or(&job.case.directory);
        let skipped =
            stage.copier.skipped.iter().map(|path| path.strip_prefix(top).unwrap_or(path).display().to_string());
        evidence.skipped = skipped.collect();
        Ok(())
    }

    /// What each shell profile in the home prints when it is read, by its name.
    fn profile_output(&self) -> Result<BTreeMap<String, String>> {
        let mut printed = BTreeMap::new();
        for name in &Surroundings::load()?.profiles {
            if Path::new(&self.stage.places.home).join(name).is_file() {
                let output = process::run(&self.stage.shell_command(&format!(". ~/{name}"))?, self.limit)?.stdout;
                printed.extend((!output.trim().is_empty()).then(|| (name.clone(), output.trim().to_owned())));
            }
        }
        Ok(printed)
    }
}

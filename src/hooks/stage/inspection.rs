//! Adds to a launch's evidence what can be learnt only while its files are still there.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::driving::Driver;
use super::footprints::{FootprintReader, Limits};
use super::host::Host;
use super::set_up::Stage;
use super::setup_faults::SetupFaultSearch;
use super::{env_files, objections, portability, scripts};
use crate::confine::{Capabilities, NetworkAccess};
use crate::engine::adapters::Places;
use crate::hooks::config::{self, restrictions, settings};
use crate::hooks::evidence::{Audience, HookEvidence};
use crate::hooks::plan::{Job, Origin, Purpose};
use crate::problem::Result;
use crate::process;
use crate::spec::{Profile, Surroundings};

const NOT_DRIVEN: &str =
    "No inputs were derived from the hooks' source, since that is only safe in a confinement with no network.";

pub struct Inspection<'a> {
    pub job: &'a Job,
    pub stage: &'a Stage<'a>,
    pub profile: &'a Profile,
    /// None when unconfined.
    pub capabilities: Option<Capabilities>,
    pub network: &'a NetworkAccess,
    pub host: &'a Host,
    pub limit: Duration,
}

impl Inspection<'_> {
    pub fn add_to(&self, evidence: &mut HookEvidence) -> Result<()> {
        let Self { job, stage, profile, capabilities, network, host, .. } = *self;
        let Places { workspace, home, .. } = &stage.places;
        evidence.scripts = scripts::inspect(&evidence.hooks, &evidence.launch.records, stage);
        evidence.off_switch = settings::off_switch(profile, workspace.as_ref(), home.as_ref());
        if job.case.setup.install.is_some() && job.case.origin == Origin::Session {
            for other in Profile::all()? {
                let own = config::declared(other, &stage.roots())
                    .into_iter()
                    .filter(|hook| hook.audience == Audience::ThisRuntime);
                evidence.installed_configs.extend(own.map(|hook| (other.contract.id.clone(), hook.file)));
            }
        }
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
        let limits = Limits {
            capabilities,
            network,
            own_ports: &own_ports,
            real_home: host.home.as_deref(),
            users_variables: &host.variable_names,
        };
        let reader = FootprintReader::new(stage, limits)?;
        if job.traces {
            reader.add_to(evidence, job.case.is_audited)?;
        }
        evidence.sources = reader.sources(evidence);
        evidence.unportable = portability::inspect(evidence, stage, &reader.names);
        let of_the_untraced = SetupFaultSearch { evidence, limits }.gather()?;
        evidence.setup_faults.extend(of_the_untraced);
        let top = job.case.project.as_deref().unwrap_or(&job.case.directory);
        let skipped =
            stage.copier.skipped.iter().map(|path| path.strip_prefix(top).unwrap_or(path).display().to_string());
        evidence.skipped = skipped.collect();
        if job.drives() {
            self.drive(evidence, &reader)?;
            // They hold the values of all variables.
            evidence
                .launch
                .records
                .iter_mut()
                .filter_map(|record| record.tapped.as_mut())
                .for_each(|tapped| tapped.start = None);
        }
        Ok(())
    }

    /// A hook's deeper branches may deploy or post something, so they are only sought where that can reach nobody.
    fn drive(&self, evidence: &mut HookEvidence, reader: &FootprintReader) -> Result<()> {
        if !self.capabilities.is_some_and(|capabilities| capabilities.no_network) {
            evidence.notes.push(NOT_DRIVEN.to_owned());
        } else if evidence.launch.expiry().is_none() {
            evidence.drives =
                Driver { job: self.job, stage: self.stage, profile: self.profile, reader, files: Default::default() }
                    .drive_all(evidence)?;
        }
        Ok(())
    }

    /// What each shell profile in the home prints when it is read, by its name.
    fn profile_output(&self) -> Result<BTreeMap<String, String>> {
        let mut printed = BTreeMap::new();
        for name in &Surroundings::load()?.profiles {
            if Path::new(&self.stage.places.home).join(name).is_file() && process::bash().is_some() {
                let output = process::run(&self.stage.shell_command(&format!(". ~/{name}"))?, self.limit)?.stdout;
                printed.extend((!output.trim().is_empty()).then(|| (name.clone(), output.trim().to_owned())));
            }
        }
        Ok(printed)
    }
}

//! One job, from staging to evidence.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::stage::{Conditions, Stage};
use super::{complaints, scripts};
use crate::evidence::{Ending, HookEvidence};
use crate::hooks::{self, plugins, tap_call};
use crate::install::Installed;
use crate::plan::users::{self, HARMLESS_FILE, Job, Purpose, StagedPlaces};
use crate::problem::{Problem, Result};
use crate::roles::records;
use crate::run::fixture::{Fixture, link_self};
use crate::run::launch::Launcher;
use crate::runtime::{Places, Runtime};
use crate::spec::{Profile, StepKind};

const LAST_WORDS_KEPT: usize = 4000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HookLaunch {
    pub job: Job,
    pub installed: Installed,
    pub timeout: Duration,
    pub confined: bool,
    pub keep_fixture: bool,
}

impl HookLaunch {
    /// None for a tapped job that has nothing to observe, and so is not launched.
    pub fn run_here(&self, directory: &Path) -> Result<Option<HookEvidence>> {
        let (job, case) = (&self.job, &self.job.case);
        let profile = Profile::load(&case.runtime)?;
        let fixture = Fixture::within(directory, self.keep_fixture);
        let conditions =
            Conditions { program: &self.installed.program, confined: self.confined, timeout: self.timeout };
        let stage = Stage::set(case, conditions, profile, fixture.new_launch()?)?;
        let places = &stage.places;
        places.write("${launch}/title", job.title() + "\n")?;
        self.prepare_files(&stage)?;

        if job.purpose == Purpose::Control {
            hooks::remove_all(profile, &stage.roots())?;
        }
        let mut declared = hooks::declared(profile, &stage.roots());
        if job.purpose == Purpose::Tapped && declared.is_empty() && !job.wants_payloads {
            return Ok(None);
        }
        // The tap's command is written for a POSIX shell.
        if job.purpose == Purpose::Tapped && cfg!(unix) {
            let tap = places.program(tap_call::NAME);
            link_self(Path::new(&tap))?;
            let records = Path::new(&places.launch).join(records::DIRECTORY);
            hooks::tap_all(&mut declared, profile, &case.target, &tap, &records)?;
            stage.hide_from_git(declared.iter().map(|hook| Path::new(&hook.path)))?;
        }

        let has_file = |path: &str| places.path(path).exists();
        let staged = StagedPlaces { workspace: &places.workspace, home: &places.home, has_file: &has_file };
        let (mut plan, positions) = users::plan(job, profile, &declared, &staged)?;
        (plan.owns_slash_tmp, plan.env) = (self.confined, stage.env.clone());
        let launcher = Launcher {
            runtime: Runtime::named(&case.runtime)?,
            installed: &self.installed,
            target: &case.target,
            fixture: &fixture,
            timeout: self.timeout,
        };
        let launch = launcher.launch_in(places, &profile.contract, plan)?;

        let check_failure = match &case.test.check {
            Some(command) if job.purpose == Purpose::Plain => stage.run(command)?,
            _ => None,
        };
        let hooks = plugins::as_loaded(declared, &launch.records);
        let evidence = HookEvidence {
            home: places.home.clone(),
            directory: places.launch.clone(),
            scripts: scripts::inspect(&hooks, &launch.records, &stage),
            complaints: complaints::gather(profile, places)?,
            last_words: if launch.endings.contains(&Ending::Early) { last_words(places) } else { String::new() },
            launch,
            hooks,
            positions,
            check_failure,
        };
        if self.keep_fixture {
            places
                .write("${launch}/evidence.json", serde_json::to_vec_pretty(&evidence).map_err(Problem::internal)?)?;
        }
        Ok(Some(evidence))
    }

    fn prepare_files(&self, stage: &Stage) -> Result<()> {
        for step in &self.job.steps {
            if step.subject == HARMLESS_FILE {
                stage.places.write(HARMLESS_FILE, "hello\n")?;
            }
            // Not every runtime's write tool makes the directory. Where it cannot be made, the tool will say so.
            if step.kind == StepKind::Write
                && let Ok(path) = stage.place(&step.subject)
                && let Some(directory) = path.parent()
            {
                let _ = std::fs::create_dir_all(directory);
            }
        }
        Ok(())
    }
}

/// Its stderr comes last, as that is where a runtime says why it gave up.
fn last_words(places: &Places) -> String {
    let tail = |name: &str| {
        let text = places.read(places.path(&format!("${{launch}}/logs/{name}.log")));
        let skipped = text.chars().count().saturating_sub(LAST_WORDS_KEPT);
        text.chars().skip(skipped).collect::<String>()
    };
    ["screen", "stdout", "stderr"].map(tail).join("\n").trim().to_owned()
}

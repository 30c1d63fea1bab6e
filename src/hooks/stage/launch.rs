//! One job, from staging to evidence.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::copy::Copier;
use super::documented::{self, DocumentedSession};
use super::footprints::Names;
use super::host::Host;
use super::inspection::Inspection;
use super::inventory::Size;
use super::line_counter::LineCounter;
use super::mirror::{Mirror, Provisions};
use super::original::Original;
use super::replaying::Replay;
use super::services::Services;
use super::set_up::{Conditions, Stage, passed_variables};
use super::{complaints, fingerprint, main_checkout, modules, notes, programs, tapping};
use crate::confine::{self, Capabilities, Enclosure, NetworkAccess};
use crate::engine::adapters::Places;
use crate::engine::fixture::lay_out;
use crate::engine::launch::Launcher;
use crate::evidence::Ending;
use crate::hooks::config::{plugins, settings};
use crate::hooks::evidence::{DeclaredHook, HookEvidence, Position};
use crate::hooks::plan::calibration::{ANY_LAUNCH, relocated};
use crate::hooks::plan::{self, HARMLESS_FILE, Job, Origin, Purpose, StagedPlaces};
use crate::install::Installed;
use crate::launch_plan::Plan;
use crate::problem::{Problem, Result};
use crate::spec::user_hooks::OwnSandbox;
use crate::spec::{Profile, StepKind};

const LAST_WORDS_KEPT: usize = 4000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HookLaunch {
    pub job: Job,
    pub installed: Installed,
    pub host: Host,
    pub network: NetworkAccess,
    pub timeout: Duration,
    pub keep_fixture: bool,
}

/// A confinement that this process has entered and proven.
pub type Inside<'a> = Option<(&'a Enclosure, Capabilities)>;

/// The launch's own directory. The one above it also holds what the confinement needs.
pub fn launch_directory(directory: &Path) -> PathBuf {
    directory.join("1")
}

impl HookLaunch {
    pub fn original(&self) -> Option<Original> {
        Some(Original::find(self.job.case.project.as_ref()?, self.host.real_home().as_deref()))
    }

    /// `announce` hears of each copy before it is made.
    pub fn provide_copy(&self, directory: &Path, is_sealed: bool, announce: &dyn Fn(Size)) -> Result<Provisions> {
        let (launch, mut copier) = (launch_directory(directory), Copier::new(is_sealed));
        let mirror = self.original().map(|original| Mirror::as_copy(&original, &launch, &mut copier, announce));
        Ok(Provisions { mirror: mirror.transpose()?, copier, overlaid: Vec::new() })
    }

    fn places(&self, directory: &Path, mirror: Option<&Mirror>) -> Places {
        let launch = launch_directory(directory);
        let Some(mirror) = mirror else {
            let has_space = self.job.case.directory.to_string_lossy().contains(' ');
            return Places::under(&launch, Path::new(if has_space { "work space" } else { "workspace" }));
        };
        let mut places = Places::under(&launch, &mirror.workspace());
        if let Some(repository) = &mirror.original.repository {
            places.git_directory = mirror.place_of(&repository.git_directory).to_string_lossy().into_owned();
            places.git_common_directory = mirror.place_of(&repository.common_directory).to_string_lossy().into_owned();
        }
        places
    }

    /// None for a job that is only there to observe hooks, and finds none.
    pub fn run_here(&self, directory: &Path, provisions: &Provisions, inside: Inside) -> Result<Option<HookEvidence>> {
        let places = &self.places(directory, provisions.mirror.as_ref());
        let job = &self.job_in(places)?;
        let (case, profile) = (&job.case, Profile::load(&job.case.runtime)?);
        let conditions = Conditions {
            program: &self.installed.program,
            host: &self.host,
            network: &self.network,
            provisions,
            timeout: self.timeout,
        };
        lay_out(places)?;
        places.write("${launch}/title", self.job.title() + "\n")?;
        let mut stage = Stage::set(job, conditions, profile, places.clone())?;
        if let Some(mirror) = &provisions.mirror {
            stage.notes.extend(notes::on_package(&mirror.original, profile));
            main_checkout::share_configs(&mut stage, mirror, profile, &case.setup)?;
        }
        self.prepare_files(&mut stage)?;
        let mut declared = tapping::hooks_for(job, &mut stage, profile)?;
        let is_for_hooks = match case.origin {
            Origin::Lines => false,
            Origin::Session => job.purpose != Purpose::Control,
            Origin::TestFile | Origin::OneLiners | Origin::Trigger | Origin::Attempts | Origin::Derived => {
                job.purpose.is_tapped()
            }
        };
        if declared.is_empty() && !job.wants_payloads && is_for_hooks {
            return Ok(None);
        }
        let mut fingerprint = String::new();
        if case.origin == Origin::Lines {
            let private: Vec<_> = passed_variables(job, &self.network)?.into_iter().cloned().collect();
            fingerprint = fingerprint::of(&stage, profile, &declared, &private)?;
            if job.for_lines.fingerprint.as_ref().is_some_and(|expected| *expected != fingerprint) {
                return Ok(Some(HookEvidence { fingerprint, ..HookEvidence::default() }));
            }
        }
        if let (Purpose::Documented, Some(docs)) = (job.purpose, &profile.users.documented) {
            documented::adopt(&mut declared, docs, case.takes_borrowed_hooks);
            return self
                .play_documented(
                    &DocumentedSession { job, stage: &stage, profile, docs, limit: self.timeout },
                    declared,
                    inside,
                )
                .map(Some);
        }
        let is_tapped = job.purpose.is_tapped();
        let _http_tap =
            is_tapped.then(|| tapping::tap(&mut declared, job, &mut stage, profile, &self.network)).transpose()?;

        let (names, mut counter) = (Names::of(&stage, self.host.home.as_deref())?, LineCounter::new(&stage, "all"));
        job.counted.iter().try_for_each(|script| counter.add_script(script, &names, &stage))?;
        stage.install_the_plugin()?;
        let mut notes = stage.notes.clone();
        let wanted_services = case.setup.services.as_deref().unwrap_or_default();
        let services = Services::start(&stage, wanted_services, self.timeout)?;
        let (mut launch, positions) = match job.purpose {
            Purpose::Replayed => {
                Replay { job, stage: &stage, profile, declared: &declared, limit: self.timeout }.play()?
            }
            _ => {
                let (mut plan, positions) = self.plan(job, &stage, profile, &declared)?;
                notes.extend(self.fit_to_confinement(&mut plan, profile, places, inside)?);
                let timeout = self.timeout.saturating_mul(job.time_limits());
                let launcher = Launcher { installed: &self.installed, target: &case.target, timeout };
                (launcher.launch_in(places, &profile.contract, plan)?, positions)
            }
        };
        notes.extend(notes::on_links(&stage));
        modules::add_from_log(&mut declared, &mut launch.records, profile, places)?;
        let check_failure = match &case.test.check {
            Some(command) if job.purpose == Purpose::Plain => stage.run(command)?,
            _ => None,
        };

        let mut evidence = HookEvidence {
            home: places.home.clone(),
            directory: places.launch.clone(),
            hooks: plugins::as_loaded(declared, &launch.records),
            complaints: complaints::gather(profile, places),
            last_words: if launch.endings.contains(&Ending::Early) { last_words(places) } else { String::new() },
            lines_run: counter.lines(&counter.take_passed()?.into_iter().collect()).into_iter().flatten().collect(),
            launch,
            positions,
            check_failure,
            notes,
            fingerprint,
            ..HookEvidence::default()
        };
        self.inspection(job, &stage, profile, inside).add_to(&mut evidence)?;
        evidence.services = services.end();
        if let Some(mirror) = &provisions.mirror {
            spell_as_the_user_did(&mut evidence.hooks, mirror);
        }
        if self.keep_fixture {
            places
                .write("${launch}/evidence.json", serde_json::to_vec_pretty(&evidence).map_err(Problem::internal)?)?;
        }
        Ok(Some(evidence))
    }

    fn inspection<'a>(
        &'a self,
        job: &'a Job,
        stage: &'a Stage<'a>,
        profile: &'a Profile,
        inside: Inside,
    ) -> Inspection<'a> {
        let capabilities = inside.map(|(_, capabilities)| capabilities);
        Inspection { job, stage, profile, capabilities, network: &self.network, host: &self.host, limit: self.timeout }
    }

    fn play_documented(
        &self,
        session: &DocumentedSession,
        hooks: Vec<DeclaredHook>,
        inside: Inside,
    ) -> Result<HookEvidence> {
        let DocumentedSession { job, stage, profile, .. } = *session;
        let (launch, positions) = session.play(&hooks)?;
        let (home, directory, notes) = (stage.places.home.clone(), stage.places.launch.clone(), stage.notes.clone());
        let mut evidence = HookEvidence { launch, positions, hooks, home, directory, notes, ..HookEvidence::default() };
        self.inspection(job, stage, profile, inside).add_to(&mut evidence)?;
        session.add_scripts(&mut evidence);
        Ok(evidence)
    }

    /// With the paths of this launch in what was calibrated in another.
    fn job_in(&self, places: &Places) -> Result<Job> {
        let mut job = self.job.clone();
        if job.case.origin == Origin::Lines {
            job.for_lines = relocated(&job.for_lines, ANY_LAUNCH, &places.launch)?;
        }
        Ok(job)
    }

    fn plan(
        &self,
        job: &Job,
        stage: &Stage,
        profile: &Profile,
        declared: &[DeclaredHook],
    ) -> Result<(Plan, Vec<Position>)> {
        let Places { launch, workspace, home, .. } = &stage.places;
        let has_file = |path: &str| stage.place_of_step(path).is_some_and(|path| path.exists());
        let staged = StagedPlaces { launch, workspace, home, has_file: &has_file };
        let (mut plan, positions) = plan::plan(job, profile, declared, &staged)?;
        (plan.env, plan.may_use_network) = (stage.env.clone(), self.network.anywhere);
        plan.may_lack_tools = settings::withhold_tools(profile, workspace.as_ref(), home.as_ref());
        Ok((plan, positions))
    }

    fn prepare_files(&self, stage: &mut Stage) -> Result<()> {
        for step in &self.job.steps {
            let Some(path) = stage.place_of_step(&step.subject) else { continue };
            if step.subject == HARMLESS_FILE {
                stage.write(&path, "hello\n")?;
            }
            // Not every runtime's write tool makes the directory. Where it cannot be made, the tool will say so.
            if let (StepKind::Write, Some(directory)) = (step.kind, path.parent()) {
                let _ = std::fs::create_dir_all(directory);
            }
        }
        Ok(())
    }

    /// Returns what the user should know of it.
    fn fit_to_confinement(
        &self,
        plan: &mut Plan,
        profile: &Profile,
        places: &Places,
        inside: Inside,
    ) -> Result<Vec<String>> {
        let Some((enclosure, capabilities)) = inside else { return Ok(Vec::new()) };
        plan.owns_slash_tmp = capabilities.private_tmp;
        let mut notes = notes::on_confinement(enclosure, capabilities);
        let is_on = |sandbox: &&OwnSandbox| {
            sandbox.turned_on_by.is_empty()
                || settings::turn_on(&sandbox.turned_on_by, profile, places.workspace.as_ref(), places.home.as_ref())
        };
        let Some(sandbox) = profile.users.own_sandbox.as_ref().filter(is_on) else { return Ok(notes) };
        if !enclosure.method.has_namespaces() || !confine::allows_nesting() {
            plan.setup.add(&sandbox.switch_off);
            plan.replaces_own_sandbox = true;
            notes.push(notes::on_replaced_sandbox(enclosure, &profile.contract.name));
        } else if sandbox.insists_on_proc.as_ref().is_some_and(|versions| self.job.case.target.is_in(versions))
            && let Some(script) = confine::stand_in_without_proc()
        {
            programs::write_script(places, "bwrap", &script)?;
        }
        Ok(notes)
    }
}

/// The user knows a command by the path that they wrote.
fn spell_as_the_user_did(hooks: &mut [DeclaredHook], mirror: &Mirror) {
    for (root, place) in mirror.original.roots().iter().zip(mirror.roots()) {
        for hook in hooks.iter_mut() {
            hook.command = hook.command.replace(&*place.to_string_lossy(), &root.to_string_lossy());
        }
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

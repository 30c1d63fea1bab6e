//! Where launches are made. Tests put recorded evidence in this machine's place.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Once;
use std::time::Instant;

use super::evidence::HookEvidence;
use super::observer::TestObserver;
use super::options::HookOptions;
use super::plan::{Job, Origin, TestCase};
use super::stage::confined::{self, Confinement};
use super::stage::{HookLaunch, Host, Size};
use super::true_times;
use crate::confine::{self, Method};
use crate::engine::{self, Fixture, pool, second_try};
use crate::install::{self, Choice, Installed};
use crate::problem::{Code, Problem, Result};
use crate::spec::{Profile, Target};

/// A smaller copy is made before anyone would wonder.
const LONG_COPY: Size = Size { entries: 10_000, bytes: 500 << 20 };

pub trait Machine: Sync {
    /// With no version to fetch, it is the one that the user has.
    fn build(&self, runtime: &str, version: Option<&str>) -> Result<Installed>;
    fn is_installed(&self, runtime: &str) -> bool;
    /// Refuses a test that is not safe to run here.
    fn admit(&self, case: &TestCase) -> Result<()>;
    /// A call that a guard should stop would be confined if it ran, or the user has accepted that it is not.
    fn may_risk_a_guarded_call(&self) -> bool;
    /// None where hooks run unconfined.
    fn confinement(&self) -> Option<Method>;
    /// Side by side, with the results in the jobs' order. A tapped job with no hook to observe gives no evidence.
    fn launch(&self, jobs: &[Job], installed: &Installed) -> Vec<Result<Option<HookEvidence>>>;
    fn keeps_calibrations(&self) -> bool;
    fn fixture_path(&self) -> Option<String>;
    fn observer(&self) -> Option<&dyn TestObserver>;
}

pub struct ThisMachine<'a> {
    options: &'a HookOptions,
    observer: &'a dyn TestObserver,
    fixture: Fixture,
    host: Host,
    confinement: Option<Confinement>,
    /// Why there is no confinement, though it is wanted.
    obstacle: Option<String>,
    warning: Once,
    word_on_copying: Once,
    slots: pool::Slots,
}

impl<'a> ThisMachine<'a> {
    pub fn new(options: &'a HookOptions, observer: &'a dyn TestObserver) -> Result<Self> {
        let fixture = Fixture::create(options.keep_fixture)?;
        fixture.check_programs_can_run()?;
        let chosen = if options.unconfined { None } else { Some(confined::choose(&fixture)?) };
        let (confinement, obstacle) =
            (chosen.clone().and_then(|chosen| chosen.ok()), chosen.and_then(|chosen| chosen.err()));
        Ok(Self {
            options,
            observer,
            fixture,
            host: Host::survey()?,
            confinement,
            obstacle,
            warning: Once::new(),
            word_on_copying: Once::new(),
            slots: pool::Slots::new(options.jobs),
        })
    }

    fn install(&self, profile: &Profile, choice: &Choice) -> Result<Installed> {
        let contract = &profile.contract;
        let installed = install::resolve(contract, choice, self.options.timeout).map_err(|mut problem| {
            problem.remedy = (problem.remedy.replace("--executable", &format!("--executable {}=PATH", contract.id)))
                .replace("--runtime-version ", &format!("--runtime {}@", contract.id));
            problem
        })?;
        install::unpack(contract, &installed)?;
        let target = Target { version: installed.version.clone(), surface: self.options.surface };
        engine::cautions(contract, &target).for_each(|caution| self.observer.warn(&caution));
        Ok(installed)
    }

    /// A port of the host's leads to one program, whose state two launches of one test would share. So does /tmp.
    fn shares_state(&self) -> bool {
        self.confinement.is_none() || !self.options.network.ports.is_empty()
    }

    /// Groups the jobs that may run side by side, each group with how many at a time.
    fn rounds(&self, order: &[usize], jobs: &[Job]) -> Vec<(Vec<usize>, usize)> {
        let shares_ports = !self.confinement().is_some_and(|method| method.has_own_network(&self.options.network));
        let mut rounds = BTreeMap::<_, Vec<_>>::new();
        for index in order {
            let job = &jobs[*index];
            let is_alone = shares_ports && job.case.setup.services.is_some();
            rounds.entry((is_alone, self.shares_state().then_some(job.purpose))).or_default().push(*index);
        }
        rounds.into_iter().map(|((is_alone, _), round)| (round, if is_alone { 1 } else { self.options.jobs })).collect()
    }

    fn launch_one(&self, job: &Job, installed: &Installed) -> Result<Option<HookEvidence>> {
        let contract = &Profile::load(&job.case.runtime)?.contract;
        let launch = |job: &Job| {
            second_try::if_a_tool_was_late(contract, job.case.target.surface, || self.launch_once(job, installed))
        };
        let Some(traced) = launch(job)? else { return Ok(None) };
        if !true_times::are_needed(job, &traced) {
            return Ok(Some(traced));
        }
        Ok(launch(&Job { traces: false, ..job.clone() })?.map(|timed| true_times::with_footprints(timed, traced)))
    }

    fn launch_once(&self, job: &Job, installed: &Installed) -> Result<Option<HookEvidence>> {
        let started = Instant::now();
        let launch = HookLaunch {
            job: job.clone(),
            installed: installed.clone(),
            timeout: self.options.timeout,
            host: self.host.clone(),
            network: self.options.network.clone(),
            keep_fixture: self.options.keep_fixture,
        };
        let directory = self.fixture.new_directory()?;
        let announce = |size: Size| {
            if size.exceeds(LONG_COPY) {
                let line =
                    format!("Copying the project for each launch ({size}), since no overlay can stand in for it.");
                self.word_on_copying.call_once(|| self.observer.tell(&line));
            }
        };
        let evidence = match self.confinement {
            Some(confinement) => confined::run(&launch, confinement, &directory, &announce),
            None => launch
                .provide_copy(&directory, false, &announce)
                .and_then(|provisions| launch.run_here(&directory, &provisions, None)),
        };
        let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        self.fixture.release(&directory)?;
        Ok(evidence?.map(|evidence| HookEvidence { duration_ms, ..evidence }))
    }
}

impl Machine for ThisMachine<'_> {
    fn build(&self, runtime: &str, version: Option<&str>) -> Result<Installed> {
        let profile = Profile::load(runtime)?;
        if !profile.can_be_launched() {
            let message = format!("{} cannot be driven by a scripted model.", profile.contract.name);
            let remedy = "Use `agent-hook-probe check`, which runs its hooks on payloads from its documentation.";
            return Err(Problem::new(Code::Unsupported, message, remedy));
        }
        engine::check_surface(&profile.contract, self.options.surface)?;
        let local = || self.options.executables.get(runtime).cloned().map_or(Choice::OnPath, Choice::Executable);
        self.install(profile, &version.map(str::to_owned).map_or_else(local, Choice::Fetch))
    }

    fn observer(&self) -> Option<&dyn TestObserver> {
        Some(self.observer)
    }

    fn is_installed(&self, runtime: &str) -> bool {
        let is_on_path = |profile: &Profile| which::which(&profile.contract.package.program).is_ok();
        let is_there = |profile: &Profile| self.options.executables.contains_key(runtime) || is_on_path(profile);
        Profile::load(runtime).is_ok_and(|profile| profile.can_be_launched() && is_there(profile))
    }

    fn admit(&self, case: &TestCase) -> Result<()> {
        let Some(obstacle) = &self.obstacle else { return Ok(()) };
        let has_installer = case.setup.install.as_ref().is_some_and(|commands| !commands.is_empty());
        if !has_installer
            && case.origin != Origin::Attempts
            && !case.test.steps.iter().any(|step| step.is_meant_to_be_stopped())
        {
            return Ok(());
        }
        let name = &case.test.name;
        Err(Problem::new(
            Code::SandboxUnavailable,
            format!(
                "`{name}` has an installer or a step that is meant to be stopped, and cannot be confined: {obstacle}"
            ),
            format!("{} Or pass --unconfined: if a guard then fails, its command really runs.", confine::REMEDY),
        ))
    }

    fn may_risk_a_guarded_call(&self) -> bool {
        self.obstacle.is_none()
    }

    fn confinement(&self) -> Option<Method> {
        self.confinement.map(|confinement| confinement.method)
    }

    fn launch(&self, jobs: &[Job], installed: &Installed) -> Vec<Result<Option<HookEvidence>>> {
        if let Some(obstacle) = &self.obstacle {
            self.warning.call_once(|| self.observer.warn(&format!("Hooks run unconfined: {obstacle}")));
        }
        self.observer.launches_added(jobs.len());
        // The longest come first, so that no core is left waiting for one at the end.
        let mut order: Vec<_> = (0..jobs.len()).collect();
        order.sort_by_key(|index| Reverse(jobs[*index].steps.len()));
        let mut launched = Vec::new();
        for (round, width) in self.rounds(&order, jobs) {
            launched.extend(pool::map(&round, width, |index| {
                let job = &jobs[*index];
                // A launch that must be alone takes every slot, since other tests launch too.
                let launched = self.slots.hold(self.options.jobs / width, || self.launch_one(job, installed));
                self.observer.launch_finished();
                (*index, launched)
            }));
        }
        launched.sort_by_key(|(index, _)| *index);
        launched.into_iter().map(|(_, launched)| launched).collect()
    }

    fn keeps_calibrations(&self) -> bool {
        true
    }

    fn fixture_path(&self) -> Option<String> {
        self.fixture.kept_path()
    }
}

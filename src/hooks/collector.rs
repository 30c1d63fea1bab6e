//! Collects verdicts into the results of a run.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::cause::Cause;
use super::comparing::{self, Build};
use super::evidence::{DeclaredHook, IN_A_PLUGIN};
use super::judge::{Judged, causes};
use super::machine::Machine;
use super::options::HookOptions;
use super::places;
use super::plan::{Origin, TestCase};
use super::results::audit::AuditedHook;
use super::results::differences::Difference;
use super::results::finding::Finding;
use super::results::lines_run::LinesRun;
use super::results::steps::{RowKind, TestResult, TestStatus};
use super::results::{Coverage, Delay, Results, Warning};
use super::rounds::Assignment;
use crate::files;
use crate::install::Installed;
use crate::spec::{Profile, unknown_version};
use crate::text::excerpt;

/// A project, a build, a file, a place in it and an event.
type HookKey = (PathBuf, [String; 5]);

pub struct Collector<'a> {
    options: &'a HookOptions,
    machine: &'a dyn Machine,
    pub results: Results,
    pub deeds: Vec<AuditedHook>,
    /// By the runtime and the version that was asked for.
    builds: BTreeMap<(String, Option<String>), Option<Installed>>,
    /// Those that `--against` asked for.
    against: IndexSet<Build>,
    is_cut_short: bool,
    /// Each hook, as the warning that it gets if it never fires. None once it has.
    hooks: BTreeMap<HookKey, Option<Warning>>,
    saved_payloads: HashSet<String>,
    lines_of_policies: LinesRun,
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a HookOptions, machine: &'a dyn Machine) -> Self {
        let (results, deeds, builds, against, hooks, saved_payloads, lines_of_policies) = Default::default();
        Self {
            options,
            machine,
            results,
            deeds,
            builds,
            against,
            is_cut_short: false,
            hooks,
            saved_payloads,
            lines_of_policies,
        }
    }

    /// One for each build of the test's runtime. Where one cannot be had, the test is listed as an error.
    pub fn assign(&mut self, case: &TestCase, pins: &[Option<String>]) -> Vec<Assignment> {
        let mut builds = IndexMap::new();
        let own = self.options.versions(&case.runtime, pins).into_iter().map(|version| (version, false));
        let against = self.options.versions_against(&case.runtime).into_iter().map(|version| (Some(version), true));
        for (version, is_against) in own.chain(against) {
            let Some(installed) = self.build(&case.runtime, version) else {
                let kind = match case.origin {
                    Origin::TestFile => RowKind::Test,
                    Origin::Lines => RowKind::Policy,
                    Origin::Session | Origin::OneLiners | Origin::Trigger | Origin::Attempts | Origin::Derived => {
                        RowKind::Session
                    }
                };
                let row = TestResult {
                    name: case.test.name.clone(),
                    kind,
                    status: TestStatus::Error,
                    ..TestResult::default()
                };
                self.results.tests.push(self.completed(case, None, row));
                return Vec::new();
            };
            if is_against {
                self.against.insert((case.runtime.clone(), installed.version_line.clone()));
                if builds.contains_key(&installed.version_line) {
                    self.results.notes.insert(format!(
                        "{} is the version that is tested anyway, so nothing can differ.",
                        installed.version_line
                    ));
                }
            }
            builds.entry(installed.version_line.clone()).or_insert(installed);
        }
        builds.values().map(|installed| Assignment::new(case, installed)).collect()
    }

    fn build(&mut self, runtime: &str, version: Option<String>) -> Option<Installed> {
        let build = self.builds.entry((runtime.to_owned(), version)).or_insert_with_key(|(_, version)| {
            self.machine.build(runtime, version.as_deref()).map_err(|problem| self.results.errors.push(problem)).ok()
        });
        build.clone()
    }

    fn differences(&self) -> Option<Vec<Difference>> {
        Some(comparing::differences(&self.results, self.options.comparing.as_ref()?, &self.against))
    }

    /// Whether what has been collected makes the exit code 1. It is asked while tests still lack their other builds.
    pub fn has_failed(&self) -> bool {
        self.differences().map_or(self.results.has_failure(), |found| !found.is_empty())
    }

    /// After `--fail-fast` has stopped the run.
    pub fn leave_out(&mut self, count: usize) {
        if count > 0 {
            self.is_cut_short = true;
            self.results.notes.insert(format!("--fail-fast left out {count} further runs."));
        }
    }

    /// `installed` is None for hooks that were only read.
    pub fn add(&mut self, case: &TestCase, installed: Option<&Installed>, judged: &Judged) {
        let version = installed.map_or_else(unknown_version, |installed| installed.version_line.clone());
        for row in &judged.rows {
            self.results.tests.push(self.completed(case, installed, row.clone()));
        }
        judged.warnings.iter().for_each(|warning| self.add_warning(case, &version, warning));
        judged.hooks.iter().for_each(|(hook, fired)| self.count_hook(case, &version, hook, *fired));
        self.deeds.extend(judged.deeds.iter().map(|(hook, deeds)| AuditedHook {
            file: file_of(case, hook),
            place: places::of_hook(case, hook),
            plugin: case.plugin_name.clone(),
            runtime: case.runtime.clone(),
            runtime_version: version.clone(),
            ..deeds.clone()
        }));
        self.results.lines_run.add(case, &judged.lines_run);
        if case.origin == Origin::Lines {
            self.lines_of_policies.add(case, &judged.lines_run);
        }
        self.results.errors.extend(judged.errors.iter().cloned());
        self.results.notes.extend(judged.notes.iter().cloned());
        for (step, ms) in judged.delays.iter().copied() {
            self.results.delays.push(Delay {
                runtime: case.runtime.clone(),
                runtime_version: version.clone(),
                step,
                ms,
            });
        }
        // The first payload of each name is kept.
        for (name, payload) in &judged.payloads {
            if let Some(directory) = &self.options.save_payloads
                && self.saved_payloads.insert(name.clone())
            {
                self.results.errors.extend(files::write(&directory.join(name), &format!("{payload:#}\n"), true).err());
            }
        }
    }

    /// Adds to a row what the judge does not know: its build, and the places on the user's disk.
    pub fn completed(&self, case: &TestCase, installed: Option<&Installed>, mut row: TestResult) -> TestResult {
        let wants_all_traces = self.options.verbose || case.is_compared;
        for (index, step) in row.steps.iter_mut().enumerate() {
            step.place = match &row.kind {
                RowKind::Test | RowKind::Policy => places::of_step(case, Some(index)),
                RowKind::Hook { hook, .. } => places::of_hook(case, hook),
                RowKind::Session | RowKind::Demand(_) => {
                    step.blamed.as_ref().and_then(|hook| places::of_hook(case, hook))
                }
            };
            let has_passed = match row.kind {
                RowKind::Test => row.status == TestStatus::Pass,
                RowKind::Policy => step.status == TestStatus::Pass,
                RowKind::Hook { .. } | RowKind::Session | RowKind::Demand(_) => false,
            };
            if has_passed && !wants_all_traces {
                step.trace = None;
            }
        }
        let needs_trust = Profile::load(&case.runtime).is_ok_and(|profile| profile.users.needs_trust);
        TestResult {
            file: if let RowKind::Hook { hook, .. } = &row.kind { file_of(case, hook) } else { case.file.clone() },
            plugin: case.plugin_name.clone(),
            runtime: case.runtime.clone(),
            runtime_version: installed.map_or_else(unknown_version, |installed| installed.version_line.clone()),
            surface: Profile::mode_of(&case.runtime, case.target.surface),
            trust_granted: installed.is_some() && needs_trust && case.is_trusted(),
            confined: installed.is_some() && self.machine.confinement().is_some(),
            ..row
        }
    }

    /// One hook is warned of once for each cause, however many calls and tests show it.
    pub fn add_warning(&mut self, case: &TestCase, version: &str, finding: &Finding) {
        if case.ignore.contains(&finding.cause) {
            return;
        }
        // A note tells of it anyway, but a strict run must not pass on a hook that it could not try.
        if let Some(problem) = &finding.our_fault {
            return self.results.errors.extend(case.strict.then(|| problem.clone()));
        }
        let warning = warning_of(case, version, finding);
        let subject =
            finding.hook.as_ref().map_or(finding.what.clone(), |hook| format!("{}: ", excerpt(&hook.title())));
        let is_same = |known: &&mut Warning| {
            (known.cause, &known.runtime, &known.runtime_version, &known.file, known.line)
                == (warning.cause, &warning.runtime, &warning.runtime_version, &warning.file, warning.line)
                && known.detail.first().is_some_and(|what| what.starts_with(&subject))
        };
        match self.results.warnings.iter_mut().find(is_same) {
            Some(known) => known.strict |= warning.strict,
            None => self.results.warnings.push(warning),
        }
    }

    fn count_hook(&mut self, case: &TestCase, version: &str, hook: &DeclaredHook, fired: bool) {
        let project = match &case.setup.plugin {
            Some(plugin) if hook.file_in_plugin().is_some() => case.directory.join(plugin),
            _ => case.project.as_ref().unwrap_or(&case.directory).clone(),
        };
        let (file, pointer, event) = hook.id();
        let key = (project, [&case.runtime, version, file, pointer, event].map(str::to_owned));
        let finding = causes::never_fired::in_any_test(hook);
        let unfired = self
            .hooks
            .entry(key)
            .or_insert_with(|| Some(Warning { strict: true, ..warning_of(case, version, &finding) }));
        if fired {
            *unfired = None;
        }
    }

    pub fn coverage(&self) -> Coverage {
        Coverage { found: self.hooks.len(), exercised: self.hooks.values().filter(|unfired| unfired.is_none()).count() }
    }

    pub fn finish(mut self) -> Results {
        self.results.differences = self.differences();
        self.results.unreached_refusals = self.lines_of_policies.unreached_refusals();
        if let Some(comparing) = &self.options.comparing
            && !self.results.tests.is_empty()
        {
            self.results.errors.extend(comparing::check_something_was_compared(&self.results, comparing));
        }
        if self.options.require_coverage && !self.is_cut_short {
            self.results.warnings.extend(self.hooks.values().flatten().cloned());
        }
        let (confinement, fixture_path) = (self.machine.confinement(), self.machine.fixture_path());
        let coverage = self.coverage();
        let mut results = Results { coverage, confinement, fixture_path, ..self.results }.concluded();
        results.notes.retain(|note| results.errors.iter().all(|problem| problem.one_line() != *note));
        results
    }
}

/// A plugin's file has the plugin's directory in front, unless that is the project's own.
pub fn file_of(case: &TestCase, hook: &DeclaredHook) -> String {
    let directory = case.setup.plugin.as_deref().and_then(|plugin| plugin.strip_prefix("./"));
    match (directory, hook.file_in_plugin()) {
        (Some(directory), Some(file)) if case.plugin_name.is_some() => format!("{IN_A_PLUGIN}{directory}/{file}"),
        _ => hook.file.clone(),
    }
}

fn warning_of(case: &TestCase, version: &str, finding: &Finding) -> Warning {
    let mut detail = finding.parts();
    if let (Some(hook), Some(what)) = (&finding.hook, detail.first_mut()) {
        *what = format!("{}: {what}", excerpt(&hook.title()));
    }
    Warning {
        cause: finding.cause,
        detail,
        runtime: case.runtime.clone(),
        runtime_version: version.to_owned(),
        file: finding.hook.as_ref().map_or(case.file.clone(), |hook| file_of(case, hook)),
        line: finding.hook.as_ref().map(|hook| hook.line),
        strict: case.strict && finding.cause != Cause::FileSkipped,
        fault: finding.hook.is_some().then(|| finding.parts()),
        place: finding.hook.as_ref().map_or(places::of_step(case, None), |hook| places::of_hook(case, hook)),
    }
}

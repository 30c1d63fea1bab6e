//! Sets a launch up as a test describes: its files, repository, variables and installer.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::copy::{Copier, OutwardLinks};
use super::git::{self, Git};
use super::host::Host;
use super::mirror::{Mirror, Provisions};
use super::programs::{self, setup_failed};
use super::{absolute_paths, earlier};
use crate::confine::NetworkAccess;
use crate::engine::adapters::Places;
use crate::helpers::tap_call::PROJECT_PATH_FILE;
use crate::hooks::config::plugins::ORIGINALS_PREFIX;
use crate::hooks::config::{self, Roots};
use crate::hooks::plan::{HARMLESS_FILE, Job};
use crate::problem::{Code, Problem, Result};
use crate::process::{self, Exit};
use crate::spec::{Profile, StepKind, Surroundings, step};
use crate::template;
use crate::text::excerpt;
use crate::{files, install};

/// A launch's directories, with the user's files in them.
pub struct Stage<'a> {
    job: &'a Job,
    conditions: Conditions<'a>,
    pub profile: &'a Profile,
    pub places: Places,
    plugin: Option<PathBuf>,
    pub copier: Copier,
    git: Git,
    /// The hooks' files that the user has changed and not staged. Git is to go on saying so.
    modified: BTreeSet<PathBuf>,
    /// The test's variables, with PATH.
    pub env: BTreeMap<String, String>,
    /// How the workspace differs from the project.
    pub notes: Vec<String>,
}

/// What a stage depends on beyond the test itself.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// The runtime's executable.
    pub program: &'a Path,
    pub host: &'a Host,
    pub network: &'a NetworkAccess,
    pub provisions: &'a Provisions,
    pub timeout: Duration,
}

impl<'a> Stage<'a> {
    pub fn set(job: &'a Job, conditions: Conditions<'a>, profile: &'a Profile, places: Places) -> Result<Self> {
        let mirror = conditions.provisions.mirror.as_ref();
        conditions.host.git.write(&places, mirror.is_some_and(Mirror::is_copy))?;
        let git = Git {
            env: install::isolated_env(&profile.contract, Path::new(&places.home), &places.path("${launch}/tmp"))?,
            roots: mirror.map(Mirror::roots).into_iter().flatten().chain([PathBuf::from(&places.launch)]).collect(),
        };
        let copier = conditions.provisions.copier.clone();
        let (plugin, modified, env, notes) = Default::default();
        let mut stage = Self { job, conditions, profile, places, plugin, copier, git, modified, env, notes };
        let project_path_file = Path::new(&stage.places.launch).join(PROJECT_PATH_FILE);
        fs_err::write(project_path_file, stage.top().to_string_lossy().as_bytes()).map_err(setup_failed)?;
        stage.set_variables()?;
        if let Some(mirror) = mirror {
            stage.cut_off(mirror)?;
        }
        let named_files = stage.bring_named_files()?;
        stage.go_back_to_earlier_files()?;
        stage.own_what_is_written()?;
        stage.set_path()?;
        stage.settle_repository(&named_files)?;
        if let Some(mirror) = mirror {
            stage.take_the_projects_place(mirror)?;
        }
        for command in job.case.setup.install.iter().flatten() {
            if let Some(complaint) = stage.run(command)? {
                let mut problem = setup_failed(format!("The installer {complaint}"));
                if !conditions.network.anywhere {
                    problem.remedy += " If it downloads anything, pass --allow-network.";
                }
                return Err(problem);
            }
        }
        // An installer may have linked a config to a file of the user's.
        stage.own_configs()?;
        Ok(stage)
    }

    pub fn roots(&self) -> Roots<'_> {
        let (workspace, home) = (Path::new(&self.places.workspace), Path::new(&self.places.home));
        Roots { home: Some(home), plugin: self.plugin.as_deref(), ..Roots::of(workspace) }
    }

    /// That of the repository which holds the workspace.
    pub fn top(&self) -> PathBuf {
        let mirror = self.conditions.provisions.mirror.as_ref();
        mirror.and_then(Mirror::top).unwrap_or(self.places.workspace.clone().into())
    }

    /// The user's own file that one in the plugin or the repository stands for.
    pub fn original_of(&self, place: &Path) -> Option<PathBuf> {
        let case = &self.job.case;
        if let Some(Ok(inner)) = self.plugin.as_ref().map(|plugin| place.strip_prefix(plugin)) {
            return Some(case.directory.join(case.setup.plugin.as_ref()?).join(inner));
        }
        let repository = self.conditions.provisions.mirror.as_ref()?.original.repository.as_ref()?;
        Some(repository.top.join(place.strip_prefix(self.top()).ok()?))
    }

    fn expand(&self, text: &str) -> String {
        step::expand(text, &self.places.workspace, &self.places.home)
    }

    /// A place in the workspace or, after `~/`, in the home. Nothing else may be written.
    fn place(&self, place: &str) -> Result<PathBuf> {
        let expanded =
            self.expand(&place.strip_prefix("~/").map_or(place.to_owned(), |rest| format!("{{home}}/{rest}")));
        let path = Path::new(&self.places.workspace).join(expanded);
        let inside = [&self.places.workspace, &self.places.home].iter().any(|root| path.starts_with(root));
        if !inside || path.components().any(|part| part == Component::ParentDir) {
            return Err(setup_failed(format!("`{place}` is outside the workspace and the home.")));
        }
        Ok(path.components().collect())
    }

    /// Where a file step's path leads, if that is in the workspace or the home.
    pub fn place_of_step(&self, path: &str) -> Option<PathBuf> {
        let start = self.place(self.job.case.setup.start_in.as_deref().unwrap_or_default()).ok()?;
        self.place(&start.join(self.expand(path)).to_string_lossy()).ok()
    }

    /// Whether a real path is the launch's own, so that a change to it does not last.
    pub fn holds(&self, path: &Path) -> bool {
        self.git.roots.iter().any(|root| path.starts_with(root))
    }

    pub fn own(&mut self, path: &Path) -> Result<()> {
        self.copier.make_own(&self.git.roots, path)
    }

    pub fn write(&mut self, path: &Path, text: &str) -> Result<()> {
        self.own(path)?;
        path.parent().map_or(Ok(()), fs_err::create_dir_all).map_err(setup_failed)?;
        fs_err::write(path, text).map_err(setup_failed)
    }

    fn set_variables(&mut self) -> Result<()> {
        let (keys, may_download) = (&self.job.case.setup, self.conditions.network.anywhere);
        let (host, overlaid) = (self.conditions.host, &self.conditions.provisions.overlaid);
        self.env = host.lend(&self.places, self.profile, overlaid, may_download, &mut self.copier)?;
        for name in passed_variables(self.job, self.conditions.network)? {
            match std::env::var(name) {
                Ok(value) => drop(self.env.insert(name.clone(), value)),
                Err(_) if keys.pass_env.iter().flatten().any(|wanted| wanted == name) => {
                    self.notes.push(format!("`pass_env` names {name}, which is not set."));
                }
                Err(_) => {}
            }
        }
        let own: Vec<_> = keys.env.iter().map(|(name, value)| (name.clone(), self.expand(value))).collect();
        self.env.extend(own);
        Ok(())
    }

    fn cut_off(&mut self, mirror: &Mirror) -> Result<()> {
        git::cut_off(mirror, &self.copier.dot_gits, &self.places.path("${launch}/remotes"), &self.git)?;
        if mirror.original.is_read_only() {
            self.notes.push("The project is read-only, so its hooks were tried in a copy that is not.".to_owned());
        }
        Ok(())
    }

    /// Returns their places.
    fn bring_named_files(&mut self) -> Result<Vec<PathBuf>> {
        let case = &self.job.case;
        let source = |path: &str| {
            dunce::canonicalize(case.directory.join(path))
                .map_err(|error| setup_failed(format!("Cannot copy `{path}`: {error}.")))
        };
        let mut brought = Vec::new();
        for (from, to) in case.setup.copy.iter().flatten() {
            let place = self.place(to)?;
            self.bring(&source(from)?, &place)?;
            brought.push(place);
        }
        if let Some(directory) = &case.setup.plugin {
            let unsupported =
                || setup_failed(format!("{} cannot load a plugin directory.", self.profile.contract.name));
            let place = self.places.path(&self.profile.users.plugin.as_ref().ok_or_else(unsupported)?.place);
            self.bring(&source(directory)?, &place)?;
            self.plugin = Some(place);
        }
        for (place, text) in &case.setup.files {
            let place = self.place(place)?;
            self.write(&place, &self.expand(text))?;
            brought.push(place);
        }
        Ok(brought)
    }

    /// A runtime may keep a copy of it, so its hooks must be in their final form.
    pub fn install_the_plugin(&self) -> Result<()> {
        let (Some(directory), Some(rules)) = (&self.plugin, &self.profile.users.plugin) else { return Ok(()) };
        let (program, name) = (self.conditions.program.to_string_lossy(), config::plugin_name(directory, rules));
        let mut words = vec![("program", &*program), ("name", name.as_str())];
        words.extend(
            [("launch", &self.places.launch), ("home", &self.places.home)].map(|(key, place)| (key, place.as_str())),
        );
        let quoted = |key: &str| template::pairs(&words)(key).map(|word| shell_words::quote(&word).into_owned());
        for command in &rules.install {
            if let Some(complaint) = self.run(&template::fill(command, &quoted))? {
                return Err(setup_failed(format!(
                    "{} would not install the plugin: {complaint}",
                    self.profile.contract.name
                )));
            }
        }
        Ok(())
    }

    fn bring(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.own(to)?;
        self.copier.copy(from, to, OutwardLinks::Copy)
    }

    fn go_back_to_earlier_files(&mut self) -> Result<()> {
        let case = &self.job.case;
        let Some(earlier) = &case.earlier else { return Ok(()) };
        let plugin = case.setup.plugin.as_ref().map(|plugin| files::without_dots(&case.directory.join(plugin)));
        // What the commit lacks goes first, since it may stand where the commit has a folder.
        let mut paths: Vec<_> = earlier.paths.iter().collect();
        paths.sort_by_key(|path| earlier.folder.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir()));
        for path in paths {
            let original = earlier.top.join(path);
            let in_mirror = self.conditions.provisions.mirror.as_ref().map(|mirror| mirror.place_of(&original));
            let inner = plugin.as_ref().and_then(|plugin| original.strip_prefix(plugin).ok());
            let in_plugin = self.plugin.as_ref().zip(inner).map(|(place, inner)| place.join(inner));
            for place in in_mirror.into_iter().chain(in_plugin) {
                self.own(&place)?;
                earlier::restore(&earlier.folder.join(path), &place).map_err(setup_failed)?;
                self.copier.altered.insert(place);
            }
        }
        Ok(())
    }

    fn own_what_is_written(&mut self) -> Result<()> {
        let start_in = self.job.case.setup.start_in.as_deref().unwrap_or_default();
        self.own(&self.place(start_in)?)?;
        for step in &self.job.steps {
            if let Some(file) = &step.extras.watch {
                self.own(&self.place(&file.path)?)?;
            }
            let is_changed = matches!(step.kind, StepKind::Write | StepKind::Edit);
            if let Some(path) = self.place_of_step(&step.subject)
                && (is_changed || step.subject == HARMLESS_FILE)
            {
                self.own(&path)?;
            }
        }
        self.own_configs()
    }

    /// We rewrite these, and so do some runtimes.
    fn own_configs(&mut self) -> Result<()> {
        config::config_files(self.profile, &self.roots()).iter().try_for_each(|config| self.own(&config.path))
    }

    fn set_path(&mut self) -> Result<()> {
        let case = &self.job.case;
        programs::write_stubs(&case.setup, self.profile, &self.places)?;
        let own = case.setup.path.iter().flatten().map(|directory| case.directory.join(self.expand(directory)));
        let inherited = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        // The runtime's own directory comes last, for an installer that looks for it.
        let runtime = self.conditions.program.parent().map(Path::to_owned);
        let directories = own.chain(std::env::split_paths(&inherited)).chain(runtime);
        self.env.insert("PATH".to_owned(), programs::search_path(&case.setup, directories, &self.places)?);
        Ok(())
    }

    /// Git is to see the project as it is, with the test's own files committed.
    fn settle_repository(&mut self, named_files: &[PathBuf]) -> Result<()> {
        let mirror = self.conditions.provisions.mirror.as_ref();
        if mirror.is_none_or(|mirror| mirror.original.repository.is_none()) {
            let uncommitted = git::start_repository(Path::new(&self.places.workspace)).map_err(git::failed)?;
            self.copier.skipped.extend(uncommitted.unreadable);
            if uncommitted.is_past_the_limit {
                self.notes
                    .push("The project is in no repository, and has too many files to commit them all.".to_owned());
            }
            return Ok(());
        }
        let stand_ins = self.copier.altered.iter().chain(&self.copier.linked);
        self.git.hide_changes(stand_ins.map(PathBuf::as_path)).map_err(git::failed)?;
        self.git.commit(named_files.iter().map(PathBuf::as_path));
        let configs = config::config_files(self.profile, &self.roots());
        self.modified = self.git.modified(configs.iter().map(|config| config.path.as_path()));
        Ok(())
    }

    fn take_the_projects_place(&mut self, mirror: &Mirror) -> Result<()> {
        if let Some(real_home) = self.conditions.host.real_home() {
            absolute_paths::link_from_home(mirror, &real_home, Path::new(&self.places.home))?;
        }
        if !mirror.is_copy() {
            return Ok(());
        }
        // Node.js looks for packages in every folder above.
        let above = mirror.original.project.ancestors().map(|above| above.join("node_modules"));
        let roots = mirror.original.roots();
        for packages in
            above.filter(|packages| packages.is_dir() && !roots.iter().any(|root| packages.starts_with(root)))
        {
            self.copier.lend(&packages, &mirror.place_of(&packages))?;
        }

        let declared = config::declared(self.profile, &self.roots());
        let spellings = absolute_paths::spellings(&declared, mirror);
        let files = absolute_paths::files_of(&declared, Path::new(&self.places.workspace));
        let rewrites: Vec<_> = files
            .iter()
            .filter_map(|file| Some((file.as_path(), absolute_paths::redirected(file, &spellings)?)))
            .collect();
        self.modified.extend(self.git.modified(rewrites.iter().map(|(file, _)| *file)));
        for (file, text) in &rewrites {
            self.own(file)?;
            files::replace_copy(file, text)?;
        }
        self.hide_from_git(rewrites.iter().map(|(file, _)| *file))
    }

    /// Hooks ask git what has changed, and must not learn that we rewrote these files.
    pub fn hide_from_git<'p>(&self, files: impl Iterator<Item = &'p Path>) -> Result<()> {
        git::exclude(&self.top(), &[format!("{ORIGINALS_PREFIX}*")]).map_err(git::failed)?;
        let was_unchanged =
            |file: &&Path| git::with_real_folder(file).is_some_and(|file| !self.modified.contains(&file));
        self.git.hide_changes(files.filter(was_unchanged)).map_err(git::failed)
    }

    /// Those that hooks get.
    pub fn variables(&self) -> Result<BTreeMap<OsString, OsString>> {
        let (home, temp) = (Path::new(&self.places.home), self.places.path("${launch}/tmp"));
        let mut env = install::isolated_env(&self.profile.contract, home, &temp)?;
        env.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        Ok(env)
    }

    /// A shell command in the workspace, with those variables.
    pub fn shell_command(&self, command: &str) -> Result<process::Command> {
        let shell = process::bash().or_else(|| which::which("sh").ok());
        let (program, env) = (shell.ok_or_else(|| setup_failed("There is no bash or sh on PATH."))?, self.variables()?);
        let args = vec!["-c".to_owned(), self.expand(command)];
        Ok(process::Command { program, args, env, cwd: self.places.workspace.clone().into() })
    }

    /// Runs a shell command, and says how it failed, if it did.
    pub fn run(&self, command: &str) -> Result<Option<String>> {
        let finished = process::run(&self.shell_command(command)?, self.conditions.timeout)?;
        let said = excerpt(&(finished.stdout + &finished.stderr));
        match finished.exit {
            _ if process::cancelled() => Err(Problem::interrupted()),
            Some(Exit::Code(0)) => Ok(None),
            Some(exit) => Ok(Some(format!("`{command}` ended with {exit}. {said}"))),
            None => Err(Problem::new(
                Code::Timeout,
                format!("`{command}` did not finish in time. {said}"),
                "Raise --timeout.",
            )),
        }
    }
}

/// The names of the user's variables that reach this job's hooks. Their values are never written to a file.
pub fn passed_variables<'j>(job: &'j Job, network: &NetworkAccess) -> Result<Vec<&'j String>> {
    let for_network = if network.anywhere { Surroundings::load()?.network_variables.as_slice() } else { &[] };
    let for_http = Profile::load(&job.case.runtime)?.users.handlers.loopback_variables.keys();
    Ok(for_network.iter().chain(for_http).chain(job.case.setup.pass_env.iter().flatten()).collect())
}

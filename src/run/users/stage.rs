//! Sets a launch up as a test describes: its files, stubs, variables and installer.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::copy::Copier;
use crate::hooks::Roots;
use crate::hooks::plugins::ORIGINALS_PREFIX;
use crate::plan::users::TestCase;
use crate::problem::{Code, Problem, Result};
use crate::process::{self, Exit};
use crate::runtime::Places;
use crate::spec::test_file::{SetupKeys, Stub};
use crate::spec::{Profile, step};
use crate::text::excerpt;
use crate::{confine, install};

const GIT_IDENTITY: (&str, &str) = ("agent-hook-probe", "probe@example.invalid");

/// A launch's directories, with the user's files in them.
pub struct Stage<'a> {
    case: &'a TestCase,
    conditions: Conditions<'a>,
    profile: &'a Profile,
    pub places: Places,
    plugin: Option<PathBuf>,
    /// The test's variables, with PATH.
    pub env: BTreeMap<String, String>,
}

/// What a stage depends on beyond the test itself.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// The runtime's executable.
    pub program: &'a Path,
    pub confined: bool,
    pub timeout: Duration,
}

fn expand(text: &str, places: &Places) -> String {
    step::expand(text, &places.workspace, &places.home)
}

fn setup_failed(message: impl ToString) -> Problem {
    Problem::new(Code::SetupFailed, message.to_string(), "Check the test's set-up keys.")
}

impl<'a> Stage<'a> {
    pub fn set(case: &'a TestCase, conditions: Conditions<'a>, profile: &'a Profile, places: Places) -> Result<Self> {
        let mut stage = Self { case, conditions, profile, places, plugin: None, env: BTreeMap::new() };
        let keys = &case.setup;
        stage
            .places
            .write("${home}/.gitconfig", format!("[user]\nname = {}\nemail = {}\n", GIT_IDENTITY.0, GIT_IDENTITY.1))?;
        stage.copy_files(keys)?;
        for (place, text) in &keys.files {
            stage.write(&stage.place(place)?, &expand(text, &stage.places))?;
        }
        stage.env = keys.env.iter().map(|(name, value)| (name.clone(), expand(value, &stage.places))).collect();
        stage.set_path(keys)?;
        commit_all(&stage.places.workspace)
            .map_err(|error| setup_failed(format!("Could not commit the workspace's files: {}.", error.message())))?;
        for command in keys.install.iter().flatten() {
            if let Some(complaint) = stage.run(command)? {
                return Err(setup_failed(format!("The installer {complaint}")));
            }
        }
        Ok(stage)
    }

    pub fn roots(&self) -> Roots<'_> {
        Roots {
            workspace: Path::new(&self.places.workspace),
            home: Some(Path::new(&self.places.home)),
            plugin: self.plugin.as_deref(),
        }
    }

    /// A place in the workspace or, after `~/`, in the home. Nothing else may be written.
    pub fn place(&self, place: &str) -> Result<PathBuf> {
        let expanded =
            expand(&place.strip_prefix("~/").map_or(place.to_owned(), |rest| format!("{{home}}/{rest}")), &self.places);
        let path = Path::new(&self.places.workspace).join(expanded);
        let inside = [&self.places.workspace, &self.places.home].iter().any(|root| path.starts_with(root));
        if !inside || path.components().any(|part| part == Component::ParentDir) {
            return Err(setup_failed(format!("`{place}` is outside the workspace and the home.")));
        }
        Ok(path.components().collect())
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        path.parent().map_or(Ok(()), fs_err::create_dir_all).map_err(setup_failed)?;
        fs_err::write(path, text).map_err(setup_failed)
    }

    fn copy_files(&mut self, keys: &SetupKeys) -> Result<()> {
        let (case, users, may_link) = (self.case, &self.profile.users, self.conditions.confined);
        let copy = |from: &Path, to: &Path, always: &[PathBuf]| {
            Copier { may_link, always }.copy(from, to).map_err(setup_failed)
        };
        let source = |path: &str| {
            dunce::canonicalize(case.directory.join(path))
                .map_err(|error| setup_failed(format!("Cannot copy `{path}`: {error}.")))
        };
        if let Some(project) = &case.project {
            let patterns =
                users.files.iter().chain(&users.borrowed_files).filter_map(|pattern| pattern.split('/').next());
            copy(
                project,
                Path::new(&self.places.workspace),
                &patterns.map(|top| project.join(top)).collect::<Vec<_>>(),
            )?;
        }
        for (from, to) in keys.copy.iter().flatten() {
            let from = source(from)?;
            copy(&from, &self.place(to)?, std::slice::from_ref(&from))?;
        }
        if let Some(directory) = &keys.plugin {
            let plugin = users.plugin.as_ref().ok_or_else(|| {
                setup_failed(format!("{} cannot load a plugin directory.", self.profile.contract.name))
            })?;
            copy(&source(directory)?, self.plugin.insert(self.places.path(&plugin.place)), &[])?;
        }
        Ok(())
    }

    fn set_path(&mut self, keys: &SetupKeys) -> Result<()> {
        let stubs = self.places.path("${launch}/stubs");
        for (name, stub) in &keys.stubs {
            if let Some(real) = self
                .profile
                .users
                .path_front
                .iter()
                .map(|directory| Path::new(directory).join(name))
                .find(|path| path.exists())
            {
                return Err(setup_failed(format!(
                    "{} would run {} in place of its stub.",
                    self.profile.contract.name,
                    real.display()
                )));
            }
            if Path::new(name).file_name() != Some(name.as_ref()) {
                return Err(setup_failed(format!("The stub `{name}` is not a program's name.")));
            }
            self.write(&stubs.join(name), &self.stub_script(stub))?;
            process::make_private(&stubs.join(name))?;
        }
        let insists_on_proc =
            self.profile.users.insists_on_proc.as_ref().is_some_and(|versions| self.case.target.is_in(versions));
        if self.conditions.confined
            && insists_on_proc
            && let Some(script) = confine::bubblewrap_without_proc()
        {
            self.write(&stubs.join("bwrap"), &script)?;
            process::make_private(&stubs.join("bwrap"))?;
        }
        let own = keys.path.iter().flatten().map(|directory| self.case.directory.join(expand(directory, &self.places)));
        let inherited = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        // The runtime's own directory comes last, for an installer that looks for it.
        let runtime = self.conditions.program.parent().map(Path::to_owned);
        let directories = [stubs].into_iter().chain(own).chain(std::env::split_paths(&inherited)).chain(runtime);
        let path = std::env::join_paths(directories).map_err(setup_failed)?;
        if let Some(program) = keys
            .requires
            .iter()
            .flatten()
            .find(|program| which::which_in(program, Some(&path), &self.places.workspace).is_err())
        {
            return Err(Problem::new(
                Code::SetupFailed,
                format!("The test requires `{program}`, which is not on PATH."),
                "Install it, or stub it.",
            ));
        }
        self.env.insert("PATH".to_owned(), path.to_string_lossy().into_owned());
        Ok(())
    }

    fn stub_script(&self, stub: &Stub) -> String {
        let quoted = |text: &str| shell_words::quote(&expand(text, &self.places)).into_owned();
        format!(
            "#!/bin/sh\nprintf %s {}\nprintf %s {} >&2\nexit {}\n",
            quoted(&stub.stdout),
            quoted(&stub.stderr),
            stub.exit
        )
    }

    /// Hooks ask git what has changed, and must not learn that we rewrote these files.
    pub fn hide_from_git<'p>(&self, files: impl Iterator<Item = &'p Path>) -> Result<()> {
        self.places.write(".git/info/exclude", format!("{ORIGINALS_PREFIX}*/\n"))?;
        let assume_unchanged = || {
            let mut index = git2::Repository::open(&self.places.workspace)?.index()?;
            for file in files.filter_map(|file| file.strip_prefix(&self.places.workspace).ok()) {
                if let Some(mut entry) = index.get_path(file, 0) {
                    entry.flags |= git2::IndexEntryFlag::VALID.bits();
                    index.add(&entry)?;
                }
            }
            index.write()
        };
        assume_unchanged().map_err(|error| setup_failed(format!("Could not update git's index: {}.", error.message())))
    }

    /// Runs a shell command in the workspace, and says how it failed, if it did.
    pub fn run(&self, command: &str) -> Result<Option<String>> {
        let mut env = install::isolated_env(
            &self.profile.contract,
            Path::new(&self.places.home),
            &self.places.path("${launch}/tmp"),
        )?;
        env.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        let shell = which::which("bash")
            .or_else(|_| which::which("sh"))
            .map_err(|_| setup_failed("There is no bash or sh on PATH."))?;
        let args = vec!["-c".to_owned(), expand(command, &self.places)];
        let started = process::Command { program: shell, args, env, cwd: self.places.workspace.clone().into() };
        let finished = process::run(&started, self.conditions.timeout)?;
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

/// Hooks ask git about HEAD and about what has changed, so the workspace starts as a clean checkout.
fn commit_all(workspace: &str) -> std::result::Result<(), git2::Error> {
    let repository = git2::Repository::open(workspace)?;
    let mut index = repository.index()?;
    index.add_all(["*"], git2::IndexAddOption::DEFAULT, None)?;
    index.write()?;
    let (tree, author) =
        (repository.find_tree(index.write_tree()?)?, git2::Signature::now(GIT_IDENTITY.0, GIT_IDENTITY.1)?);
    repository.commit(Some("HEAD"), &author, &author, "Start", &tree, &[]).map(drop)
}

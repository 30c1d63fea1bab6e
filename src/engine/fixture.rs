//! The one directory that holds all that a run creates.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::adapters::Places;
use crate::helpers::janitor::{self, FIXTURE_PREFIX, Janitor};
use crate::helpers::{mcp, recorder};
use crate::problem::{Code, Problem, Result};
use crate::process::{self, remove_whole};
use crate::stderr;

/// Room for one launch: the hungriest runtime unpacks some 15 MB.
const ROOM_TO_START_MB: u64 = 24;
/// With less than this left, a write may have failed.
const ROOM_TO_SPARE_MB: u64 = 2;
const ANOTHER_DIRECTORY: &str = "Set TMPDIR to another directory.";
/// Windows removes no link to a program that is running, so there the links lead to this copy in the fixture.
const OWN_COPY: &str = "own-copy.exe";

pub struct Fixture {
    root: PathBuf,
    pub keep: bool,
    launches: AtomicUsize,
    janitor: Option<Janitor>,
}

impl Fixture {
    pub fn create(keep: bool) -> Result<Self> {
        // Runtimes resolve links in their working directory, and compare the result with what we trusted.
        let parent = dunce::canonicalize(process::temp_dir()).map_err(Problem::no_temporary_directory)?;
        if parent.to_str().is_none() {
            let message = "The temporary directory's path is not valid Unicode, so it cannot go into a config file.";
            return Err(Problem::new(Code::Io, message, ANOTHER_DIRECTORY));
        }
        janitor::sweep(&parent);
        let root = tempfile::Builder::new()
            .prefix(FIXTURE_PREFIX)
            .tempdir_in(parent)
            .map_err(Problem::no_temporary_directory)?
            .keep();
        let mut fixture = Self { root, keep, launches: AtomicUsize::new(1), janitor: None };
        process::make_private(&fixture.root)?;
        check_room(&fixture.root, ROOM_TO_START_MB)?;
        if cfg!(windows) {
            fs::copy(std::env::current_exe()?, fixture.root.join(OWN_COPY))?;
        }
        fixture.janitor = Some(Janitor::hire(&fixture.root, keep)?);
        Ok(fixture)
    }

    /// Scripts are copied into the fixture, so on a `noexec` mount none of them would start.
    pub fn check_programs_can_run(&self) -> Result<()> {
        let program = self.root.join(format!("program{}", std::env::consts::EXE_SUFFIX));
        fs::write(&program, "")?;
        process::make_private(&program)?;
        let can_run = which::which(&program).is_ok();
        fs::remove_file(&program)?;
        if can_run {
            return Ok(());
        }
        let message = "No program can be started from the temporary directory, which is mounted with `noexec`.";
        Err(Problem::new(Code::Io, message, ANOTHER_DIRECTORY))
    }

    /// A number keeps the path short enough for the sockets that runtimes open under it.
    pub fn new_directory(&self) -> Result<PathBuf> {
        let directory = self.root.join(self.launches.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&directory)?;
        Ok(directory)
    }

    /// For what is no launch. The caller removes it, so that it is never kept.
    pub fn scratch(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(&self.root)?.keep())
    }

    pub fn kept_path(&self) -> Option<String> {
        self.keep.then(|| self.root.to_string_lossy().into_owned())
    }

    /// A fresh launch directory, with an empty git repository and an empty home.
    pub fn new_launch(&self) -> Result<Places> {
        let places = Places::under(&self.new_directory()?, Path::new("workspace"));
        lay_out(&places)?;
        init_repository(Path::new(&places.workspace)).map_err(|_| {
            let remedy = "Check TMPDIR, and that your git config can be read.";
            Problem::new(Code::Io, "Could not make the fixture's git repository.", remedy)
        })?;
        Ok(places)
    }

    /// Frees a finished launch's space early, and fails if it may have run out of space. What a stray process keeps
    /// alive goes with the whole fixture.
    pub fn release(&self, directory: &Path) -> Result<()> {
        let room = check_room(&self.root, ROOM_TO_SPARE_MB);
        if !self.keep {
            remove_whole(directory);
        }
        room
    }
}

fn check_room(directory: &Path, megabytes: u64) -> Result<()> {
    if process::free_bytes(directory).is_none_or(|free| free >= megabytes << 20) {
        return Ok(());
    }
    let message = format!("The temporary directory is nearly full: it has less than {megabytes} MB of free space.");
    Err(Problem::new(Code::Io, message, "Free some space, or set TMPDIR to another directory."))
}

/// Makes a launch's directories, and links our helpers into it.
pub fn lay_out(places: &Places) -> Result<()> {
    for directory in ["${launch}/bin", "${launch}/logs", "${launch}/tmp", "${home}", "${workspace}"] {
        fs::create_dir_all(places.path(directory))?;
    }
    [recorder::NAME, mcp::NAME].iter().try_for_each(|name| link_self(Path::new(&places.program(name))))
}

pub fn init_repository(workspace: &Path) -> std::result::Result<git2::Repository, git2::Error> {
    let mut options = git2::RepositoryInitOptions::new();
    git2::Repository::init_opts(workspace, options.external_template(false).initial_head("main"))
}

/// Makes this executable available at `link`, whose name decides its role.
pub fn link_self(link: &Path) -> Result<()> {
    let copy = link.ancestors().map(|above| above.join(OWN_COPY)).find(|copy| cfg!(windows) && copy.is_file());
    Ok(process::link_file(&copy.map_or_else(std::env::current_exe, Ok)?, link)?)
}

impl Drop for Fixture {
    fn drop(&mut self) {
        self.janitor = None;
        process::end_strays();
        if self.keep {
            return;
        }
        remove_whole(&self.root);
        if self.root.exists() {
            stderr::line(format!("warning: could not remove {}", self.root.display()));
        }
    }
}

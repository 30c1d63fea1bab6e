//! The one directory that holds all that a run creates.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::problem::{Code, Problem, Result};
use crate::roles::{mcp, recorder};
use crate::runtime::Places;
use crate::{process, stderr};

pub struct Fixture {
    root: PathBuf,
    pub keep: bool,
    is_whole: bool,
    launches: AtomicUsize,
}

impl Fixture {
    pub fn create(keep: bool) -> Result<Self> {
        // Runtimes resolve links in their working directory, and compare the result with what we trusted.
        let parent = dunce::canonicalize(std::env::temp_dir())?;
        if parent.to_str().is_none() {
            let message = "The temporary directory's path is not valid Unicode, so it cannot go into a config file.";
            return Err(Problem::new(Code::Io, message, "Set TMPDIR to another directory."));
        }
        let root = tempfile::Builder::new().prefix("agent-hook-probe-").tempdir_in(parent)?.keep();
        let fixture = Self { root, keep, is_whole: true, launches: AtomicUsize::new(1) };
        process::make_private(&fixture.root)?;
        Ok(fixture)
    }

    /// A part of another fixture, which outlives it and ends its strays.
    pub fn within(directory: &Path, keep: bool) -> Self {
        Self { root: directory.to_owned(), keep, is_whole: false, launches: AtomicUsize::new(1) }
    }

    /// A number keeps the path short enough for the sockets that runtimes open under it.
    pub fn new_directory(&self) -> Result<PathBuf> {
        let directory = self.root.join(self.launches.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&directory)?;
        Ok(directory)
    }

    pub fn kept_path(&self) -> Option<String> {
        self.keep.then(|| self.root.to_string_lossy().into_owned())
    }

    /// A fresh launch directory, with an empty git repository and an empty home.
    pub fn new_launch(&self) -> Result<Places> {
        let launch = self.new_directory()?;
        for name in ["bin", "home", "logs", "tmp", "workspace"] {
            fs::create_dir_all(launch.join(name))?;
        }
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let places = Places {
            launch: text(&launch),
            workspace: text(&launch.join("workspace")),
            home: text(&launch.join("home")),
        };
        let mut options = git2::RepositoryInitOptions::new();
        git2::Repository::init_opts(&places.workspace, options.external_template(false).initial_head("main")).map_err(
            |_| {
                Problem::new(
                    Code::Io,
                    "Could not make the fixture's git repository.",
                    "Check TMPDIR, and that your git config can be read.",
                )
            },
        )?;
        for name in [recorder::NAME, mcp::NAME] {
            link_self(Path::new(&places.program(name)))?;
        }
        Ok(places)
    }

    /// Frees a finished launch's space early. What a stray process keeps alive goes with the whole fixture.
    pub fn release(&self, directory: &Path) {
        if !self.keep {
            let _ = fs::remove_dir_all(directory);
        }
    }
}

/// Makes this executable available at `link`, whose name decides its role.
pub fn link_self(link: &Path) -> Result<()> {
    Ok(process::link_file(&std::env::current_exe()?, link)?)
}

impl Drop for Fixture {
    fn drop(&mut self) {
        if !self.is_whole {
            return;
        }
        process::end_strays();
        if !self.keep && fs::remove_dir_all(&self.root).is_err() && self.root.exists() {
            stderr::line(format!("warning: could not remove {}", self.root.display()));
        }
    }
}

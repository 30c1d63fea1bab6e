//! The user's own git, for the few changes to a mirror's index. No library reads every format that it writes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::exclusions::{exact_pattern, exclude};
use crate::process::{self, Command, Exit};

const LIMIT: Duration = Duration::from_secs(60);
/// Few enough for any system's command line.
const PATHS_AT_ONCE: usize = 100;
/// None of the repository's own programs runs for our sake.
const OPTIONS: [&str; 5] = ["--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/// Where git is missing or refuses the repository, hooks get no answer from it either, so there is nothing to do.
pub struct Git {
    pub env: BTreeMap<OsString, OsString>,
    /// The launch's own folders, outside which git is never started.
    pub roots: Vec<PathBuf>,
}

impl Git {
    /// What it printed, if it succeeded.
    pub fn ask(&self, directory: &Path, words: &[&str], paths: &[String]) -> Option<String> {
        let args = OPTIONS.iter().chain(words).map(|word| word.to_string()).chain(paths.iter().cloned()).collect();
        let program = which::which("git").ok()?;
        let command = Command { program, args, env: self.env.clone(), cwd: directory.to_owned() };
        let finished = process::run(&command, LIMIT).ok()?;
        (finished.exit == Some(Exit::Code(0))).then_some(finished.stdout)
    }

    /// Those of the files that differ from the index.
    pub fn modified<'p>(&self, files: impl Iterator<Item = &'p Path>) -> BTreeSet<PathBuf> {
        let mut modified = BTreeSet::new();
        for (top, paths) in self.by_checkout(files) {
            modified.extend(self.list(&top, &["--modified"], &paths).iter().map(|path| top.join(path)));
        }
        modified
    }

    /// Keeps git from noticing that we changed these files or links.
    pub fn hide_changes<'p>(&self, places: impl Iterator<Item = &'p Path>) -> io::Result<()> {
        for (top, paths) in self.by_checkout(places) {
            let tracked = self.list(&top, &[], &paths);
            for some in tracked.chunks(PATHS_AT_ONCE) {
                self.ask(&top, &["update-index", "--assume-unchanged", "--"], some);
            }
            let links_turned_folders = tracked.iter().map(Path::new).filter(|path| top.join(path).is_dir());
            exclude(&top, &links_turned_folders.map(exact_pattern).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Commits these alone, and leaves all else staged or unstaged as it was.
    pub fn commit<'p>(&self, places: impl Iterator<Item = &'p Path>) {
        for (top, paths) in self.by_checkout(places) {
            self.ask(&top, &["add", "--"], &paths);
            // An ignored file has not been added.
            let added = self.list(&top, &[], &paths);
            let is_added = |path: &String| added.iter().any(|file| Path::new(file).starts_with(path));
            let paths: Vec<_> = paths.into_iter().filter(is_added).collect();
            if !paths.is_empty() {
                self.ask(&top, &["commit", "--quiet", "--message=Start", "--"], &paths);
            }
        }
    }

    fn list(&self, top: &Path, options: &[&str], paths: &[String]) -> Vec<String> {
        let words = [&["ls-files", "-z"], options, &["--"]].concat();
        let answers = paths.chunks(PATHS_AT_ONCE).filter_map(|some| self.ask(top, &words, some));
        answers.collect::<String>().split_terminator('\0').map(str::to_owned).collect()
    }

    /// By the top of the checkout or submodule that holds them, as paths from there.
    fn by_checkout<'p>(&self, places: impl Iterator<Item = &'p Path>) -> BTreeMap<PathBuf, Vec<String>> {
        let mut checkouts = BTreeMap::<_, Vec<_>>::new();
        for place in places.filter_map(with_real_folder).collect::<BTreeSet<_>>() {
            let is_own = |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root));
            let top = place.ancestors().skip(1).take_while(is_own).find(|above| above.join(".git").exists());
            if let Some(top) = top
                && let Ok(path) = place.strip_prefix(top)
            {
                checkouts.entry(top.to_owned()).or_default().push(path.to_string_lossy().into_owned());
            }
        }
        checkouts
    }
}

/// Git knows a file by the folder that it really is in, and a link by its own name.
pub fn with_real_folder(place: &Path) -> Option<PathBuf> {
    Some(dunce::canonicalize(place.parent()?).ok()?.join(place.file_name()?))
}

//! Files that are put in place for one call of a hook, and taken away after it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Preparation {
    /// By their paths from the workspace. One that is there already stays as it is.
    pub files: BTreeMap<String, String>,
    /// The same, but the text is added to the end of one that is there.
    pub changes: BTreeMap<String, String>,
    /// The changes are also in git's index.
    pub stages: bool,
}

/// Undoes the preparation when it is dropped.
pub struct Prepared<'a> {
    preparation: &'a Preparation,
    workspace: &'a Path,
    /// Each with what it held before.
    written: Vec<(PathBuf, Option<Vec<u8>>)>,
    folders: Vec<PathBuf>,
}

impl Preparation {
    /// A file that cannot be written is left out, since the call is only a try.
    pub fn apply<'a>(&'a self, workspace: &'a Path) -> Prepared<'a> {
        let mut prepared = Prepared { preparation: self, workspace, written: Vec::new(), folders: Vec::new() };
        let new = self.files.iter().filter(|(path, _)| workspace.join(path).symlink_metadata().is_err());
        for (path, text) in new.chain(&self.changes) {
            let path = workspace.join(path);
            let missing: Vec<_> =
                path.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
            let before = fs::read(&path).ok();
            let content = [before.as_deref().unwrap_or_default(), text.as_bytes()].concat();
            if path.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok())
                && fs::write(&path, content).is_ok()
            {
                prepared.written.push((path, before));
                prepared.folders.splice(0..0, missing);
            }
        }
        prepared.git(&["add", "--force"]);
        prepared
    }
}

impl Prepared<'_> {
    fn git(&self, arguments: &[&str]) {
        if self.preparation.stages {
            let mut git = Command::new("git");
            git.current_dir(self.workspace).args(arguments).arg("--").args(self.preparation.changes.keys());
            let _ = git.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        }
    }
}

impl Drop for Prepared<'_> {
    fn drop(&mut self) {
        self.git(&["reset", "--quiet"]);
        // The hook may have moved or removed any of these.
        for (path, before) in self.written.iter().rev() {
            let _ = before.as_ref().map_or_else(|| fs::remove_file(path), |before| fs::write(path, before));
        }
        self.folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

//! Takes the files that differ from a git revision out of the user's repository, which is only read.
//!
//! A hook may import any file of the repository, so all of them go back, and not only those that it names.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::hooks::plan::EarlierFiles;
use crate::problem::{Code, Problem, Result};
use crate::text::excerpt;

const ABSENT: &str = "000000";
const EXECUTABLE: &str = "100755";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// `folder` is empty, and gets the earlier files.
pub fn earlier_files(project: &Path, revision: &str, folder: &Path) -> Result<EarlierFiles> {
    let top = PathBuf::from(git_text(project, &["rev-parse", "--show-toplevel"])?.trim_end_matches('\n'));
    let commit = git_text(&top, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    let commit = commit.trim().to_owned();
    let mut paths = take_out(&top, &commit, folder)?;
    paths.sort();
    paths.dedup();
    Ok(EarlierFiles { commit, top: dunce::canonicalize(top)?, paths, folder: folder.to_owned() })
}

/// Returns the paths that differ in one checkout, and in its submodules.
fn take_out(top: &Path, commit: &str, folder: &Path) -> Result<Vec<String>> {
    let untracked = git_text(top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    let mut paths: Vec<_> =
        untracked.split_terminator('\0').filter(|path| !path.ends_with('/')).map(str::to_owned).collect();
    let changes = git_text(top, &["diff-index", "-z", "--no-renames", "--ignore-submodules=none", commit, "--"])?;
    let mut fields = changes.split_terminator('\0');
    while let (Some(change), Some(path)) = (fields.next(), fields.next()) {
        let [mode, new_mode, object, ..] = change.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] else {
            return Err(Problem::internal("git listed a change in an unknown form"));
        };
        if mode == SUBMODULE && top.join(path).join(".git").exists() {
            let inner = take_out(&top.join(path), object, &folder.join(path))?;
            paths.extend(inner.into_iter().map(|inner| format!("{path}/{inner}")));
        } else if mode != SUBMODULE && new_mode != SUBMODULE {
            if mode != ABSENT {
                write(&folder.join(path), mode, &git(top, &["cat-file", "blob", object])?)?;
            }
            paths.push(path.to_owned());
        }
    }
    Ok(paths)
}

fn write(place: &Path, mode: &str, content: &[u8]) -> std::io::Result<()> {
    place.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    if mode == LINK {
        return crate::process::link_original(Path::new(&*String::from_utf8_lossy(content)), place);
    }
    fs_err::write(place, content)?;
    // That makes it executable too.
    if mode == EXECUTABLE { crate::process::make_private(place) } else { Ok(()) }
}

fn git_text(directory: &Path, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git(directory, args)?).into_owned())
}

fn git(directory: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let remedy = "--base needs git, and a commit that this clone has. In CI, fetch the history first.";
    let failed = |why: String| Problem::new(Code::SetupFailed, format!("git could not read the base: {why}"), remedy);
    let mut command = Command::new("git");
    command.args(args).current_dir(directory).env("GIT_OPTIONAL_LOCKS", "0");
    let output = command.output().map_err(|error| failed(error.to_string()))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(failed(excerpt(&String::from_utf8_lossy(&output.stderr))))
    }
}

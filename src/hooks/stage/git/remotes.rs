//! Throwaway repositories for the remotes, so that a step can fetch and push.

use std::error::Error;
use std::path::Path;

use super::config::Remote;
use super::program::Git;
use crate::hooks::stage::copy::borrow_objects;

const SHA256_DIGITS: usize = 64;

/// Each has the branches that the real one was last seen to have.
pub fn make_all(remotes: &[Remote], common_directory: &Path, git: &Git) -> Result<(), Box<dyn Error>> {
    if remotes.is_empty() {
        return Ok(());
    }
    let listing = ["--git-dir=.", "for-each-ref", "--format=%(objectname) %(refname) %(symref)"];
    let Some(references) = git.ask(common_directory, &listing, &[]) else { return Ok(()) };
    let is_sha256 = references.find(' ') == Some(SHA256_DIGITS);
    for (name, place) in remotes {
        let tracking = format!("refs/remotes/{name}/");
        let (mut branches, mut default_branch) = (String::new(), "main");
        for line in references.lines() {
            let [object, reference, target] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            match reference.strip_prefix(&tracking) {
                Some("HEAD") => default_branch = target.strip_prefix(&tracking).unwrap_or(default_branch),
                Some(branch) => branches += &format!("{object} refs/heads/{branch}\n"),
                None => {}
            }
        }
        fs_err::create_dir_all(place.join("refs"))?;
        borrow_objects(&common_directory.join("objects"), &place.join("objects"))?;
        fs_err::write(place.join("HEAD"), format!("ref: refs/heads/{default_branch}\n"))?;
        fs_err::write(place.join("packed-refs"), branches)?;
        let format = if is_sha256 { "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n" } else { "" };
        fs_err::write(place.join("config"), format!("[core]\nbare = true\n{format}"))?;
        if common_directory.join("shallow").exists() {
            fs_err::copy(common_directory.join("shallow"), place.join("shallow"))?;
        }
    }
    Ok(())
}

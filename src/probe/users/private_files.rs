//! The files of a project that are not shared through its repository, and so may hold secrets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::Repository;
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;

const ENV_FILES: [&str; 6] = [".env", ".env.*", ".env-*", "*.env", ".envrc", ".dev.vars"];
/// Keeps the search short in a huge tree.
const MOST_FOLDERS: usize = 20_000;
/// Far enough for `.claude/hooks/.env`, where all of `.claude` is ignored.
const DEPTH_IN_IGNORED_FOLDERS: usize = 3;

/// The project, and the folders above it in its repository.
pub fn up_to_the_top(project: &Path) -> Vec<&Path> {
    let depth = project.ancestors().position(|above| above.join(".git").exists());
    project.ancestors().take(depth.unwrap_or(0) + 1).collect()
}

/// Those of the project's whole repository, unless git has them as they are.
pub fn env_files(project: &Path) -> BTreeSet<PathBuf> {
    let folders = up_to_the_top(project);
    let mut found = BTreeSet::new();
    for folder in &folders {
        let depth = if *folder == project { DEPTH_IN_IGNORED_FOLDERS } else { 1 };
        found.extend(env_files_in(folder, WalkBuilder::new(folder).standard_filters(false).max_depth(Some(depth))));
    }
    if let Some(top) = folders.last() {
        found.extend(env_files_in(top, WalkBuilder::new(top).hidden(false).require_git(false)));
    }
    found.retain(|file| !is_shared_as_it_is(file));
    found
}

fn env_files_in(folder: &Path, walk: &mut WalkBuilder) -> Vec<PathBuf> {
    // An override wins over `.gitignore`.
    let mut names = OverrideBuilder::new(folder);
    for pattern in ENV_FILES.iter().chain(&["!.git/", "!node_modules/"]) {
        names.add(pattern).expect("the patterns are fixed");
    }
    let names = names.build().expect("the patterns are fixed");
    let entries = walk.overrides(names.clone()).build().flatten().take(MOST_FOLDERS);
    // A walk gives its start whatever that is called, and a test may copy a single file.
    let is_named_so = |path: &PathBuf| path.file_name().is_some_and(|name| names.matched(name, false).is_whitelist());
    entries.map(ignore::DirEntry::into_path).filter(|path| is_named_so(path) && path.is_file()).collect()
}

/// With the file's path in it.
fn repository_of(file: &Path) -> Option<(Repository, PathBuf)> {
    let folder = dunce::canonicalize(file.parent()?).ok()?;
    let repository = Repository::discover(&folder).ok()?;
    let inner = folder.strip_prefix(dunce::canonicalize(repository.workdir()?).ok()?).ok()?.join(file.file_name()?);
    Some((repository, inner))
}

fn is_tracked(repository: &Repository, inner: &Path) -> bool {
    repository.index().is_ok_and(|index| index.get_path(inner, 0).is_some())
}

/// People fill in a tracked template, and tell git to overlook the change, so its status does not say.
fn is_shared_as_it_is(file: &Path) -> bool {
    let is_the_same = || {
        let (repository, inner) = repository_of(file)?;
        let blob = repository.find_blob(repository.index().ok()?.get_path(&inner, 0)?.id).ok()?;
        let without_returns = |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().filter(|byte| *byte != b'\r'));
        Some(without_returns(blob.content()) == without_returns(&crate::files::read_bytes(file).ok()?))
    };
    is_the_same() == Some(true)
}

/// Git ignores it, or it is untracked and named as runtimes name a personal config.
pub fn is_personal(config: &Path) -> bool {
    let is_named_so = config.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."));
    match repository_of(config) {
        Some((repository, inner)) => {
            !is_tracked(&repository, &inner) && (is_named_so || repository.is_path_ignored(&inner).unwrap_or(true))
        }
        None => is_named_so,
    }
}

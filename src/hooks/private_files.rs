//! The files of a project that are not shared through its repository, and so may hold secrets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::Repository;
use ignore::WalkBuilder;
use ignore::gitignore::Gitignore;
use ignore::overrides::OverrideBuilder;

use super::root::upwards;
use crate::files;

const ENV_FILES: [&str; 4] = [".env*", "*.env", ".dev.vars*", ".flaskenv"];
/// Keeps the search short in a huge tree.
const MOST_FOLDERS: usize = 20_000;
/// Far enough for `.claude/hooks/.env`, where all of `.claude` is ignored.
const DEPTH_IN_IGNORED_FOLDERS: usize = 3;

/// The project, and the folders above it in its repository.
pub fn up_to_the_top(project: &Path) -> Vec<&Path> {
    let depth = upwards(project).position(|above| above.join(".git").exists());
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

/// With the file's path in it. Links are not followed, since it is the link that git tracks or ignores.
fn repository_of(file: &Path) -> Option<(Repository, PathBuf)> {
    let file = files::without_dots(file);
    let top = file.ancestors().skip(1).find(|above| above.join(".git").exists())?;
    Some((Repository::open(top).ok()?, file.strip_prefix(top).ok()?.to_owned()))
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
        Some(without_returns(blob.content()) == without_returns(&files::read_bytes(file).ok()?))
    };
    is_the_same() == Some(true)
}

/// Git ignores it, or it is untracked and named as runtimes name a personal config.
pub fn is_personal(config: &Path) -> bool {
    let is_named_so = config.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."));
    let config = files::without_dots(config);
    match repository_of(&config) {
        Some((repository, inner)) => {
            !is_tracked(&repository, &inner) && (is_named_so || repository.is_path_ignored(&inner).unwrap_or(true))
        }
        // The library does not open a repository with reftable or SHA-256, so the ignore files have to tell.
        None => {
            is_named_so || up_to_the_top(&config).into_iter().skip(1).any(|folder| is_ignored_from(folder, &config))
        }
    }
}

fn is_ignored_from(folder: &Path, file: &Path) -> bool {
    Gitignore::new(folder.join(".gitignore")).0.matched_path_or_any_parents(file, false).is_ignore()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Sandbox;

    fn repository_with(sandbox: &Sandbox, tracked: &[&str]) -> PathBuf {
        let repository = Repository::init(sandbox.root.join("work")).unwrap();
        let mut index = repository.index().unwrap();
        for file in tracked {
            sandbox.write(&format!("work/{file}"), "A=1\n");
            index.add_path(Path::new(file)).unwrap();
        }
        index.write().unwrap();
        sandbox.root.join("work")
    }

    #[test]
    fn env_files_are_those_that_git_lacks_anywhere_in_the_repository() {
        let sandbox = Sandbox::new();
        let top = repository_with(&sandbox, &[".env.example", ".env.filled-in"]);
        sandbox.write("work/.gitignore", ".env\n.claude/\nnode_modules/\n");
        let private = [".env", ".env.filled-in", "app/.claude/hooks/.env", "app/prod.env", "other/a/b/c/d/.env"];
        for file in private.iter().chain(&["app/node_modules/x/.env", "app/env.js", "../.env"]) {
            sandbox.write(&format!("work/{file}"), "A=2\n");
        }
        sandbox.write("work/.env.example", "A=1\r\n");
        assert_eq!(env_files(&top.join("app")), private.iter().map(|file| top.join(file)).collect());
        assert!(env_files(&top.join("app/env.js")).iter().all(|file| !file.ends_with("env.js")));
    }

    #[test]
    fn a_config_is_personal_only_if_it_is_not_meant_for_git() {
        let sandbox = Sandbox::new();
        let top = repository_with(&sandbox, &["ignored/forced.json", "tracked.local.json"]);
        sandbox.write("work/.gitignore", "ignored\n");
        let names = ["ignored/forced.json", "tracked.local.json", "new.json", "./ignored/a.json", "new.local.json"];
        assert_eq!(names.map(|name| is_personal(&top.join(name))), [false, false, false, true, true]);
        sandbox.write("work/.git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nunknown = yes\n");
        assert_eq!(["ignored/a.json", "new.json"].map(|name| is_personal(&top.join(name))), [true, false]);
    }
}

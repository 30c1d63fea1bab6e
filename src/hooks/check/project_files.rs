//! A project's files, and those among them that its hooks run.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::files;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::source::command_line::named_files;

const MOST_FILES: usize = 10_000;

/// Those that no ignore file names, from the root and nearest to it first.
pub struct ProjectFiles(pub Vec<PathBuf>);

impl ProjectFiles {
    pub fn list(root: &Path) -> Self {
        let (mut found, mut folders) = (Vec::new(), VecDeque::from([root.to_owned()]));
        while found.len() < MOST_FILES
            && let Some(folder) = folders.pop_front()
        {
            let mut walk = ignore::WalkBuilder::new(folder);
            walk.max_depth(Some(1)).hidden(false).require_git(false).git_global(false).sort_by_file_name(Ord::cmp);
            for entry in walk.build().flatten().skip(1) {
                let is_foreign = [".git", "node_modules", "worktrees"].iter().any(|name| entry.file_name() == *name);
                match entry.file_type() {
                    Some(kind) if kind.is_dir() && !is_foreign => folders.push_back(entry.into_path()),
                    Some(kind) if kind.is_file() => found.extend(entry.path().strip_prefix(root).map(Path::to_owned)),
                    _ => {}
                }
            }
        }
        Self(found)
    }
}

/// The text of the hooks' commands and of their scripts in the project, and those scripts' paths.
pub fn sources_of(hooks: &[DeclaredHook], root: &Path) -> (String, Vec<PathBuf>) {
    let (mut text, mut scripts) = (String::new(), Vec::new());
    let root_text = root.to_string_lossy();
    for hook in hooks {
        let variables = hook.command.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let places = variables
            .filter(|name| name.ends_with("_DIR"))
            .map(|name| (name.to_owned(), root_text.to_string()))
            .collect();
        let named = named_files(&hook.command, &places, &root_text)
            .into_iter()
            .map(|file| files::without_dots(&root.join(file.path)));
        scripts.extend(named.filter(|path| path.starts_with(root) && path.is_file()));
        scripts.extend(hook.event.is_empty().then(|| PathBuf::from(&hook.path)));
        text += &format!("{}\n", hook.command);
    }
    let scripts_text = scripts.iter().filter_map(|script| files::read_text(script).ok());
    (text + &scripts_text.collect::<String>(), scripts)
}

//! Chooses the files that the ordinary session adds and edits, away from all that the hooks depend on.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::project_files::{ProjectFiles, sources_of};
use crate::files::with_slashes;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::edits::LineEdit;
use crate::hooks::plan::{FileKind, OWN_DIRECTORY, TrackedEdit};
use crate::spec::replies::Habits;

const BYTE_ORDER_MARK: char = '\u{feff}';
const MOST_KINDS: usize = 4;
const MOST_FILES_READ: usize = 50;
/// A read tool may refuse a long file, and the edit needs the read.
const LONGEST_FILE: u64 = 20_000;
/// A hook may load every such file in a folder as a rule.
const DATA_KINDS: [&str; 5] = ["json", "md", "toml", "yaml", "yml"];
const SPECIAL_FOLDERS: [&str; 15] = [
    "agents",
    "build",
    "commands",
    "dist",
    "fixtures",
    "generated",
    "guards",
    "hooks",
    "migrations",
    "policies",
    "rules",
    "skills",
    "testdata",
    "third_party",
    "vendor",
];
/// Words in the names of configs, secrets and agents' instructions.
const SPECIAL_WORDS: [&str; 18] = [
    "agents",
    "build",
    "claude",
    "conf",
    "config",
    "conftest",
    "credentials",
    "env",
    "gemini",
    "instructions",
    "min",
    "noxfile",
    "qwen",
    "secret",
    "secrets",
    "settings",
    "setup",
    "skill",
];

pub struct FileChoice<'a> {
    root: &'a Path,
    files: &'a ProjectFiles,
    habits: &'a Habits,
    /// The text of all hooks and rules.
    sources: String,
    words: HashSet<String>,
    /// The words on those lines of it that load other code.
    imported: HashSet<String>,
    /// From the root.
    scripts: Vec<PathBuf>,
}

impl<'a> FileChoice<'a> {
    pub fn new(root: &'a Path, files: &'a ProjectFiles, hooks: &[DeclaredHook], habits: &'a Habits) -> Self {
        let (mut sources, scripts) = sources_of(hooks, root);
        // An entry can name a file outside its command too, as in `args`.
        sources.extend(hooks.iter().map(|hook| format!("\n{}", hook.handler)));
        let scripts = scripts.iter().filter_map(|script| script.strip_prefix(root).ok()).map(Path::to_owned).collect();
        let imports = sources.lines().filter(|line| line.contains("import") || line.contains("require"));
        let imported = imports.flat_map(words_in).collect();
        Self { root, files, habits, words: words_in(&sources).collect(), imported, sources, scripts }
    }

    /// `on_files` are the hooks that will see these being written.
    pub fn new_files(&self, on_files: &[DeclaredHook]) -> Vec<FileKind> {
        let named: HashSet<_> = words_in(&sources_of(on_files, self.root).0).collect();
        let texts = &self.habits.file_texts;
        let mut kinds = self.kinds(&named);
        kinds.retain(|extension, _| {
            texts.contains_key(*extension) || (named.contains(*extension) && *extension != "txt")
        });
        let new_file = |(extension, mut paths): (&str, Vec<&Path>)| {
            paths.retain(|path| !self.may_be_a_hooks_folder(path, extension));
            // One from the middle lies among the sources, where the first may be a config file.
            let folder = paths.get(paths.len() / 2).and_then(|path| path.parent()).unwrap_or(Path::new(OWN_DIRECTORY));
            FileKind {
                new_path: with_slashes(&folder.join(format!("probe_notes.{extension}"))),
                text: texts.get(extension).cloned().unwrap_or_default(),
            }
        };
        kinds.into_iter().take(MOST_KINDS).map(new_file).collect()
    }

    /// A file of each kind that a hook names, and one of the commonest kind of source. `guarded` are left alone.
    pub fn tracked_edits(&self, guarded: &[&str]) -> Vec<TrackedEdit> {
        // Without an index any ordinary file will do, since an edit of it is still real.
        let tracked = tracked_files(self.root).unwrap_or_default();
        let mut kinds = self.kinds(&self.words);
        kinds.sort_by_cached_key(|extension, paths| (DATA_KINDS.contains(extension), Reverse(paths.len())));
        let mut edits = Vec::new();
        for (extension, mut paths) in kinds {
            let Some(comment) = self.habits.comments.get(extension) else { continue };
            if edits.len() == MOST_KINDS || !(edits.is_empty() || self.words.contains(extension)) {
                continue;
            }
            paths.retain(|path| self.is_ordinary(path, extension) && !guarded.contains(&with_slashes(path).as_str()));
            paths.sort_by_cached_key(|path| Reverse((tracked.contains(*path), self.is_in_a_named_folder(path))));
            paths.truncate(MOST_FILES_READ);
            let mut texts: Vec<_> =
                paths.into_iter().filter_map(|path| Some((path, self.editable_text(path)?))).collect();
            // Not every edit tool copes with these.
            texts.sort_by_key(|(_, text)| (text.starts_with(BYTE_ORDER_MARK), text.contains('\r')));
            edits.extend(texts.into_iter().find_map(|(path, text)| {
                let edit = LineEdit::adding_comment(text.trim_start_matches(BYTE_ORDER_MARK), comment)?;
                Some(TrackedEdit { path: with_slashes(path), edit })
            }));
        }
        edits
    }

    /// The visible files by extension: first those that are `named`, and then the commonest.
    fn kinds(&self, named: &HashSet<String>) -> IndexMap<&'a str, Vec<&'a Path>> {
        let is_visible = |path: &&PathBuf| path.iter().all(|part| !part.to_string_lossy().starts_with('.'));
        let mut kinds: IndexMap<_, Vec<_>> = IndexMap::new();
        for path in self.files.0.iter().filter(is_visible).filter(|path| !self.scripts.contains(path)) {
            if let Some(extension) = path.extension().and_then(|extension| extension.to_str()) {
                kinds.entry(extension).or_default().push(path.as_path());
            }
        }
        kinds.sort_by_cached_key(|extension, paths| Reverse((named.contains(*extension), paths.len())));
        kinds
    }

    /// A hook that names a folder of sources mostly checks them, while one that names a folder of data reads it.
    fn may_be_a_hooks_folder(&self, file: &Path, extension: &str) -> bool {
        let is_data = DATA_KINDS.contains(&extension) || !self.habits.file_texts.contains_key(extension);
        let mut of_scripts = self.scripts.iter().filter_map(|script| script.parent());
        of_scripts.any(|folder| folder != Path::new("") && file.starts_with(folder))
            || folders_of(file).any(|folder| SPECIAL_FOLDERS.contains(&folder))
            || (is_data && self.is_in_a_named_folder(file))
    }

    fn is_in_a_named_folder(&self, file: &Path) -> bool {
        folders_of(file).any(|folder| words_in(folder).all(|word| self.words.contains(&word)))
    }

    fn is_ordinary(&self, file: &Path, extension: &str) -> bool {
        let (Some(name), Some(stem)) = (file.file_name(), file.file_stem()) else { return false };
        let (Some(name), Some(stem)) = (name.to_str(), stem.to_str()) else { return false };
        let lower_case = stem.to_lowercase();
        let mut parts = lower_case.split(|letter: char| !letter.is_alphanumeric());
        !self.may_be_a_hooks_folder(file, extension)
            && !self.sources.contains(name)
            && !self.imported.contains(stem)
            && !parts.any(|part| SPECIAL_WORDS.contains(&part))
            && !with_slashes(file).contains('{')
    }

    fn editable_text(&self, file: &Path) -> Option<String> {
        let path = self.root.join(file);
        let metadata = path.metadata().ok()?;
        if metadata.len() > LONGEST_FILE || metadata.permissions().readonly() {
            return None;
        }
        let text = std::fs::read_to_string(path).ok()?;
        let head = text.lines().take(5).collect::<String>().to_lowercase();
        (!head.contains("generated") && !head.contains("do not edit")).then_some(text)
    }
}

/// From `root`, which may lie anywhere in its repository.
fn tracked_files(root: &Path) -> Option<HashSet<PathBuf>> {
    let repository = git2::Repository::discover(root).ok()?;
    let top = dunce::canonicalize(repository.workdir()?).ok()?;
    let inner = root.strip_prefix(top).ok()?;
    let index = repository.index().ok()?;
    let from_root = |entry: git2::IndexEntry| {
        Some(Path::new(std::str::from_utf8(&entry.path).ok()?).strip_prefix(inner).ok()?.to_owned())
    };
    Some(index.iter().filter_map(from_root).collect())
}

fn words_in(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).map(str::to_owned)
}

fn folders_of(file: &Path) -> impl Iterator<Item = &str> {
    file.parent().into_iter().flatten().filter_map(|folder| folder.to_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Sandbox;
    use crate::spec::Profile;

    /// The new files and the edited ones, for a hook whose script is `hook`.
    fn chosen(sandbox: &Sandbox, hook: &str, paths: &[&str]) -> (Vec<String>, Vec<String>) {
        sandbox.write("work/tools/hook.py", hook);
        for path in paths {
            sandbox.write(&format!("work/{path}"), "x = 1\n");
        }
        let root = sandbox.root.join("work");
        let hooks =
            [DeclaredHook { event: "Stop".into(), command: "python3 tools/hook.py".into(), ..Default::default() }];
        let files = ProjectFiles::list(&root);
        let choice = FileChoice::new(&root, &files, &hooks, Profile::load("claude").unwrap().habits);
        let new = choice.new_files(&hooks).into_iter().map(|kind| kind.new_path).collect();
        (new, choice.tracked_edits(&["guarded.py"]).into_iter().map(|tracked| tracked.path).collect())
    }

    #[test]
    fn nothing_that_a_hook_depends_on_is_edited_or_gets_a_neighbour() {
        let hook = "import shared\nrun('lint.py', glob('house-style/*.yaml'))";
        let paths =
            ["shared.py", "lint.py", "guarded.py", "setup.py", "tools/lib.py", "house-style/a.yaml", "CLAUDE.md"];
        let (new, edited) = chosen(&Sandbox::new(), hook, &paths);
        assert_eq!(new, ["probe_notes.py", "probe-directory/probe_notes.yaml", "probe_notes.md"]);
        assert!(edited.is_empty(), "{edited:?}");
    }

    #[test]
    fn a_tracked_file_is_preferred_also_in_a_package_of_a_larger_repository() {
        let sandbox = Sandbox::new();
        sandbox.write("work/src/b.py", "");
        let repository = git2::Repository::init(&sandbox.root).unwrap();
        let mut index = repository.index().unwrap();
        index.add_path(Path::new("work/src/b.py")).unwrap();
        index.write().unwrap();
        let (_, edited) = chosen(&sandbox, "check('*.go')", &["src/a.py", "src/b.py", "cmd/a.go", "web/a.js"]);
        assert_eq!(edited, ["src/b.py", "cmd/a.go"]);
    }
}

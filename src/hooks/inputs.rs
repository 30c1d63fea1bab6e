//! The files that a run of `check` or `test` depends on, for `--watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::check::CheckRequest;
use super::check::project_files::{ProjectFiles, sources_of};
use super::check::sets::sets_of;
use super::config::{self, Roots};
use super::options::HookOptions;
use super::root::root_of;
use super::{suite, test_file};
use crate::files;
use crate::spec::Profile;

#[derive(Default)]
pub struct Inputs {
    pub files: BTreeSet<PathBuf>,
    /// Where a further one may appear.
    pub folders: BTreeSet<PathBuf>,
}

pub fn inputs_of_check(request: &CheckRequest) -> Inputs {
    let mut inputs = Inputs::default();
    if let Ok(start) = files::real_directory(&request.directory) {
        let home = if request.user { std::env::home_dir() } else { None };
        inputs.add_project(&root_of(&start), home.as_deref());
    }
    inputs
}

/// A file that cannot be read right now still counts, since its next change may mend it.
pub fn inputs_of_tests(paths: &[PathBuf], options: &HookOptions) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.folders.extend(paths.iter().filter_map(|path| files::real_directory(path).ok()));
    inputs.files.extend(test_file::find(paths).iter().filter_map(|path| std::path::absolute(path).ok()));
    let (mut projects, mut sources) = (BTreeSet::new(), BTreeSet::new());
    for case in suite::load(paths, options).unwrap_or_default().into_iter().flatten().map(|pinned| pinned.case) {
        let setup = &case.setup;
        let named =
            setup.copy.iter().flat_map(|copy| copy.keys()).chain(&setup.plugin).chain(setup.path.iter().flatten());
        sources.extend(named.map(|source| files::without_dots(&case.directory.join(source))));
        projects.extend(case.project);
    }
    sources.iter().for_each(|source| inputs.add_all_in(source));
    projects.iter().for_each(|project| inputs.add_project(project, None));
    inputs
}

impl Inputs {
    fn add_all_in(&mut self, path: &Path) {
        self.files.insert(path.to_owned());
        self.files.extend(ProjectFiles::list(path).0.iter().map(|inner| path.join(inner)));
    }

    /// The configs, the scripts that hooks name, the files beside those, and the files that any of them mentions.
    fn add_project(&mut self, root: &Path, home: Option<&Path>) {
        self.folders.insert(root.to_owned());
        let mut declared = Vec::new();
        for profile in Profile::all().unwrap_or_default() {
            let configs = config::config_files(profile, &Roots { home, ..Roots::of(root) });
            self.files.extend(configs.into_iter().map(|config| config.path));
            for pattern in profile.users.files.iter().filter(|pattern| !pattern.starts_with('~')) {
                self.folders.extend(Path::new(pattern).ancestors().skip(1).map(|folder| root.join(folder)));
            }
            for set in sets_of(profile, root, home, true).unwrap_or_default() {
                let brought = set.setup.plugin.iter().chain(set.setup.copy.iter().flat_map(|copy| copy.keys()));
                brought.for_each(|source| self.add_all_in(&files::without_dots(&root.join(source))));
                declared.extend(set.hooks);
            }
        }
        let (text, scripts) = sources_of(&declared, root);
        let is_beside_a_script = |path: &PathBuf| {
            scripts.iter().filter_map(|script| script.parent()).any(|folder| folder != root && path.starts_with(folder))
        };
        let is_mentioned =
            |path: &PathBuf| path.file_name().is_some_and(|name| text.contains(&*name.to_string_lossy()));
        let all = ProjectFiles::list(root).0.into_iter().map(|inner| root.join(inner));
        self.files.extend(all.filter(|path| is_beside_a_script(path) || is_mentioned(path)));
        self.files.extend(scripts);
    }
}

//! How a path is really spelt, which only some file systems insist on.

use std::path::{Component, Path, PathBuf};

use super::set_up::Stage;

/// The file of the project or the plugin that a path leads to if letter case is ignored.
pub fn spelling_on_disk(path: &Path, stage: &Stage) -> Option<PathBuf> {
    let roots = [stage.roots().plugin.map(Path::to_owned), Some(stage.top())];
    let mut found = roots.into_iter().flatten().find(|root| path.starts_with(root))?;
    for part in path.strip_prefix(found.clone()).ok()?.components() {
        let Component::Normal(wanted) = part else { return None };
        let names: Vec<_> = std::fs::read_dir(&found).ok()?.flatten().map(|entry| entry.file_name()).collect();
        let in_any_case = || names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
        found.push(names.iter().find(|name| *name == wanted).or_else(in_any_case)?);
    }
    Some(found)
}

//! Which lines of the hooks' scripts ran, over a whole run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::files;
use crate::hooks::plan::TestCase;
use crate::hooks::trial::{SourceLines, StatementSeen};

/// By each script's path from the project's root.
#[derive(Debug, Clone, Default)]
pub struct LinesRun(pub BTreeMap<String, Vec<StatementSeen>>);

/// A line that seems to refuse a call, and that no line of a policy reached.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnreachedRefusal {
    pub file: String,
    pub line: usize,
    pub text: String,
}

impl LinesRun {
    pub fn add(&mut self, case: &TestCase, sources: &[SourceLines]) {
        for source in sources {
            let Some(path) = source.script.as_ref().and_then(|name| path_of(name, case)) else { continue };
            let known = self.0.entry(path).or_insert_with(|| source.statements.clone());
            known.iter_mut().zip(&source.statements).for_each(|(known, seen)| known.ran |= seen.ran);
        }
    }

    pub fn unreached_refusals(&self) -> Vec<UnreachedRefusal> {
        let all =
            self.0.iter().flat_map(|(file, statements)| statements.iter().map(move |statement| (file, statement)));
        let unreached = all.filter(|(_, statement)| !statement.ran);
        unreached
            .filter_map(|(file, statement)| {
                Some(UnreachedRefusal { file: file.clone(), line: statement.line, text: statement.refusal.clone()? })
            })
            .collect()
    }
}

/// None for a script that only the fixture had. One outside the project keeps its whole path.
fn path_of(name: &str, case: &TestCase) -> Option<String> {
    let root = case.project.as_ref().unwrap_or(&case.directory);
    let copied = case.setup.copy.iter().flatten().find_map(|(from, to)| {
        let inner = Path::new(name)
            .strip_prefix(files::without_dots(Path::new(to)).strip_prefix(".").unwrap_or(Path::new(to)))
            .ok()?;
        Some(case.directory.join(from).join(inner).components().collect::<PathBuf>())
    });
    let path = match (name.strip_prefix("{plugin}/"), name.strip_prefix("{repository}/")) {
        (Some(inner), _) => case.directory.join(case.setup.plugin.as_ref()?).join(inner),
        (_, Some(inner)) => root.ancestors().find(|above| above.join(".git").exists())?.join(inner),
        _ => copied.unwrap_or(root.join(name)),
    };
    let path = Some(files::without_dots(&path)).filter(|path| path.is_file())?;
    Some(path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned())
}

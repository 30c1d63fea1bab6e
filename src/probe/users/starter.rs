//! `check --init`: a first test file.

use std::path::PathBuf;

use indexmap::IndexSet;

use super::discovery::{CheckRequest, discover};
use super::options::HookOptions;
use crate::files;
use crate::problem::{Problem, Result};

const STARTER: &str = "hooks.probe.toml";

/// Returns the file's path.
pub fn write_starter(request: &CheckRequest, options: &HookOptions) -> Result<PathBuf> {
    let sets = discover(request, options)?.sets;
    let runnable = sets.iter().filter(|set| set.profile.users.cannot_run.is_none());
    let runtimes: IndexSet<_> = runnable.map(|set| set.profile.contract.id.as_str()).collect();
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let mut lines = vec![
        "# Run with `agent-hook-probe test`.".to_owned(),
        format!("runtimes = {}", toml::Value::from(Vec::from_iter(runtimes))),
        "strict = true".to_owned(),
    ];
    if let Some(plugin) = sets.iter().find_map(|set| set.setup.plugin.as_deref()) {
        lines.push(format!("plugin = {}", quoted(plugin)));
        if sets.iter().any(|set| set.setup.plugin.is_none()) {
            lines.push("project = true".to_owned());
        }
    }
    lines.extend(
        [
            "",
            "[[test]]",
            r#"name = "an ordinary command runs""#,
            "steps = [",
            r#"  # { prompt = "Hello", sees = "text that a hook adds" },"#,
            r#"  # { shell = "echo text that your guard refuses", expect = "blocked", sees = "its reason" },"#,
        ]
        .map(str::to_owned),
    );
    for (commands, expect) in [(&request.blocks, "blocked"), (&request.allows, "ran")] {
        lines.extend(
            commands.iter().map(|command| format!(r#"  {{ shell = {}, expect = "{expect}" }},"#, quoted(command))),
        );
    }
    lines.extend([r#"  { shell = "echo hello", expect = "ran", exit = 0 },"#, "]", ""].map(str::to_owned));

    let path = request.directory.join(STARTER);
    files::write(&path, &lines.join("\n"), false)
        .map_err(|problem| Problem { remedy: "Move it away, or check the directory.".to_owned(), ..problem })?;
    Ok(path)
}

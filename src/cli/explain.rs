//! `agent-hook-probe explain`

use serde_json::json;

use super::conclusion::Conclusion;
use crate::problem::{Code, Problem, Result};
use crate::report::SCHEMA_VERSION;
use crate::spec::reference::{self, Entry};
use crate::{render, runtime};

#[derive(clap::Args, Debug)]
pub struct ExplainArguments {
    /// A check, a behaviour or a scenario
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Print the whole reference, as Markdown
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn entries() -> Result<Vec<Entry>> {
    reference::entries(&runtime::ids())
}

pub fn without_variant(name: &str) -> &str {
    name.split_once('@').map_or(name, |(name, _)| name)
}

pub fn unknown_name(name: &str, entries: &[Entry]) -> Problem {
    let nearest = crate::spelling::nearest(name, entries.iter().map(|entry| entry.name.as_str())).unwrap_or_default();
    Problem::new(
        Code::Usage,
        format!("No check or behaviour is called `{name}`."),
        format!("The nearest is `{nearest}`; `explain --all` lists them."),
    )
}

pub fn run(arguments: &ExplainArguments) -> Result<Conclusion> {
    let entries = entries()?;
    let name = arguments.name.as_deref().map(without_variant);
    let chosen: Vec<_> =
        entries.iter().filter(|entry| name.is_none_or(|name| entry.name == name || entry.scenario == name)).collect();
    let text = match name {
        None => render::reference::page(&entries),
        Some(name) if chosen.is_empty() => return Err(unknown_name(name, &entries)),
        Some(_) => chosen.iter().map(|entry| render::reference::explanation(entry)).collect::<Vec<_>>().join("\n\n"),
    };
    Ok(Conclusion { json: json!({"schema_version": SCHEMA_VERSION, "entries": chosen}), ..Conclusion::of_text(text) })
}

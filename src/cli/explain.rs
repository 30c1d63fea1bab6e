//! `agent-hook-probe explain`

use serde_json::json;

use super::conclusion::Conclusion;
use crate::catalogue::report::without_variant;
use crate::hooks::cause;
use crate::problem::{Code, Problem, Result};
use crate::spec::reference::{self, Entry};
use crate::spec::registry;
use crate::text::word;
use crate::verdict::SCHEMA_VERSION;
use crate::{output, spelling};

#[derive(clap::Args, Debug)]
pub struct ExplainArguments {
    /// A check, a behaviour, a scenario, or the cause of a failed step or a warning
    #[arg(required_unless_present_any = ["all", "causes"])]
    name: Option<String>,
    /// Print the whole reference, as Markdown
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Print every cause that `check` and `test` can give, as Markdown
    #[arg(long, conflicts_with_all = ["name", "all"])]
    causes: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn entries() -> Result<Vec<Entry>> {
    reference::entries(&registry::ids())
}

/// `others` are further names that would have done.
pub fn unknown_name(name: &str, entries: &[Entry], others: &[String]) -> Problem {
    let nearest = spelling::nearest(
        name,
        entries.iter().map(|entry| entry.name.as_str()).chain(others.iter().map(String::as_str)),
    )
    .unwrap_or_default();
    Problem::new(
        Code::Usage,
        format!("No check or behaviour is called `{name}`."),
        format!("The nearest is `{nearest}`; `explain --all` lists them."),
    )
}

pub fn run(arguments: &ExplainArguments) -> Result<Conclusion> {
    let mut causes = cause::entries();
    causes.retain(|cause, _| {
        arguments.causes || arguments.name.as_ref().is_some_and(|name| name.replace([' ', '-'], "_") == word(cause))
    });
    if let Some((cause, entry)) = causes.first() {
        let text = if arguments.causes {
            output::reference::causes_page(&causes)
        } else {
            output::reference::cause_explanation(*cause, entry)
        };
        let json = json!({"schema_version": SCHEMA_VERSION, "entries": [], "causes": causes});
        return Ok(Conclusion { json, ..Conclusion::of_text(text) });
    }
    let entries = entries()?;
    let name = arguments.name.as_deref().map(without_variant);
    let chosen: Vec<_> =
        entries.iter().filter(|entry| name.is_none_or(|name| entry.name == name || entry.scenario == name)).collect();
    let text = match name {
        None => output::reference::page(&entries),
        Some(name) if chosen.is_empty() => {
            return Err(unknown_name(name, &entries, &Vec::from_iter(cause::entries().keys().map(word))));
        }
        Some(_) => chosen.iter().map(|entry| output::reference::explanation(entry)).collect::<Vec<_>>().join("\n\n"),
    };
    Ok(Conclusion { json: json!({"schema_version": SCHEMA_VERSION, "entries": chosen}), ..Conclusion::of_text(text) })
}

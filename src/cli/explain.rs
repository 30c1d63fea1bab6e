//! `agent-hook-probe explain`

use serde_json::json;

use super::conclusion::Conclusion;
use crate::catalogue::report::without_variant;
use crate::hooks::cause;
use crate::problem::{Code, Problem, Result};
use crate::spec::reference::{self, Entry};
use crate::spec::{Profile, event_guide, registry};
use crate::text::word;
use crate::verdict::SCHEMA_VERSION;
use crate::{output, spelling};

#[derive(clap::Args, Debug)]
pub struct ExplainArguments {
    /// A check, a behaviour, a scenario, the cause of a failed step or a warning, or a runtime
    #[arg(required_unless_present_any = ["all", "causes"])]
    name: Option<String>,
    /// After a runtime: one of its events, to show a config, a real payload and what each reply does
    event: Option<String>,
    /// Print the whole reference, or all events of a runtime, as Markdown
    #[arg(long, conflicts_with = "event")]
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

fn explain_events(runtime: &str, arguments: &ExplainArguments) -> Result<Conclusion> {
    let profile = Profile::load(runtime)?;
    let (contract, mut guides) = (&profile.contract, event_guide::guides(profile)?);
    let text = match &arguments.event {
        None if arguments.all => output::event_guide::section(contract, &guides),
        None => output::event_guide::list(contract, &guides),
        Some(event) => {
            let names = Vec::from_iter(guides.iter().map(|guide| guide.event.as_str())).join(", ");
            guides.retain(|guide| [&guide.event, &guide.key].iter().any(|name| name.eq_ignore_ascii_case(event)));
            let unknown = || {
                Problem::new(
                    Code::Usage,
                    format!("{} has no event `{event}`.", contract.name),
                    format!("Choose from: {names}."),
                )
            };
            output::event_guide::text(contract, guides.first().ok_or_else(unknown)?)
        }
    };
    let json = json!({"schema_version": SCHEMA_VERSION, "entries": [], "runtime": runtime, "events": guides});
    Ok(Conclusion { json, ..Conclusion::of_text(text) })
}

pub fn run(arguments: &ExplainArguments) -> Result<Conclusion> {
    if let Some(name) = &arguments.name
        && (registry::ids().contains(&name.as_str()) || arguments.event.is_some() || arguments.all)
    {
        return explain_events(name, arguments);
    }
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

//! The meaning of checks: one for the terminal, or all as the reference page.

use console::style;
use indexmap::{IndexMap, IndexSet};

use super::terminal::wrapped;
use crate::hooks::cause::{Cause, CauseEntry};
use crate::spec::reference::{Entry, Promised};
use crate::spec::shorthands::probe_command;
use crate::text::word;

fn who(promised: &Promised) -> String {
    if promised.only.is_empty() {
        promised.runtime.clone()
    } else {
        format!("{} ({})", promised.runtime, promised.only.join(", "))
    }
}

pub fn explanation(entry: &Entry) -> String {
    let words: Vec<_> = entry.words.iter().map(ToString::to_string).collect();
    let words = if words.is_empty() { "a number".to_owned() } else { words.join(" | ") };
    let mut lines = vec![
        style(&entry.name).bold().to_string(),
        format!("  Does:      {}", entry.does),
        format!("  Looks at:  {}", entry.looks_at),
        format!("  Can see:   {words}"),
    ];
    for promised in &entry.promises {
        lines.push(format!(
            "  Promised:  {}: {}. {}\n             {}",
            who(promised),
            promised.expected,
            promised.says,
            promised.source
        ));
        lines.extend(promised.further_sources.iter().map(|source| format!("             {source}")));
    }
    if !entry.promises.is_empty() {
        lines.push(format!("  A failure: {}", entry.failure_means));
    }
    if entry.runtimes.iter().any(|runtime| entry.promises.iter().all(|promised| promised.runtime != *runtime)) {
        lines.push(
            "  Where it is not promised, it is a behaviour: it cannot fail, and `diff` reports a change as drift."
                .to_owned(),
        );
    }
    lines.push(format!(
        "  Run it:    {} --scenario {} --verbose",
        probe_command(entry.promises.first().map_or(&entry.runtimes[0], |promised| &promised.runtime)),
        entry.scenario
    ));
    lines.join("\n")
}

pub fn page(entries: &[Entry]) -> String {
    let sources: IndexSet<_> =
        entries.iter().flat_map(|entry| &entry.promises).map(|promised| &promised.source).collect();
    let mut lines = vec![
        "# Checks and behaviours".to_owned(),
        String::new(),
        "Generated from `contracts/` by `agent-hook-probe explain --all`. A name is a check on the runtimes that promise it, and\n\
         a behaviour on the others. `agent-hook-probe explain NAME` gives each promise in words."
            .to_owned(),
    ];
    for scenario in entries.chunk_by(|a, b| a.scenario == b.scenario) {
        lines.push(format!(
            "\n## {}\n\n| Name | The case | What is looked at | Promised |\n|---|---|---|---|",
            scenario[0].scenario
        ));
        for case in scenario.chunk_by(|a, b| a.does == b.does) {
            for (index, entry) in case.iter().enumerate() {
                let link = |promised: &Promised| {
                    format!("[{}][{}]", who(promised), sources.get_index_of(&promised.source).unwrap_or_default())
                };
                let words: IndexSet<_> = entry.promises.iter().map(|promised| &promised.expected).collect();
                let promised_word = |word: &&String| {
                    let links: Vec<_> =
                        entry.promises.iter().filter(|promised| promised.expected == **word).map(link).collect();
                    format!("`{word}`: {}", links.join(", "))
                };
                let promised = words.iter().map(promised_word).collect::<Vec<_>>().join("; ");
                let name = format!("`{}`", entry.name);
                let cells =
                    [name.as_str(), if index == 0 { entry.does.as_str() } else { "" }, &entry.looks_at, &promised];
                lines.push(format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")));
            }
        }
    }
    lines.push(String::new());
    lines.extend(sources.iter().enumerate().map(|(index, source)| format!("[{index}]: {source}")));
    lines.join("\n")
}

pub fn cause_explanation(cause: Cause, entry: &CauseEntry) -> String {
    let means = wrapped(entry.means, "  Means:     ", "             ");
    format!("{}\n{means}\n{}", style(word(&cause)).bold(), wrapped(entry.change, "  To mend:   ", "             "))
}

pub fn causes_page(causes: &IndexMap<Cause, CauseEntry>) -> String {
    let mut lines = vec![
        "# Causes".to_owned(),
        String::new(),
        "Every failed step and every warning of `check` and `test` has one of these causes. `agent-hook-probe explain CAUSE`\n\
         prints one, and `agent-hook-probe explain --causes` generates this page."
            .to_owned(),
        "\n| Cause | What it means | What to change |\n|---|---|---|".to_owned(),
    ];
    lines.extend(
        causes.iter().map(|(cause, entry)| format!("| `{}` | {} | {} |", word(cause), entry.means, entry.change)),
    );
    lines.join("\n")
}

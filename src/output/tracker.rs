//! What `bisect` found, as Markdown for the vendor's tracker.

use std::env::consts::{ARCH, OS};

use super::markdown;
use crate::bisect::Boundary;
use crate::catalogue::report::PROBE_VERSION;
use crate::hooks::results::steps::TracedCall;
use crate::hooks::{TestChange, cause};
use crate::problem::Result;
use crate::spec::reference::Entry;
use crate::spec::shorthands::probe_command;
use crate::spec::{Contract, StepKind, Surface};
use crate::text::word;

pub fn report(name: &str, change: &Boundary, contract: &Contract, surface: Surface, entry: &Entry) -> String {
    let (Boundary { good, bad, .. }, mode) = (change, contract.mode(surface));
    let finding =
        if good < bad { format!("changes in {bad}") } else { format!("is wrong in {bad} and right in {good}") };
    let mut lines = vec![
        format!("## {} ({mode}): `{name}` {finding}", contract.name),
        format!("\n{} {}", entry.does, entry.looks_at),
    ];
    if let Some(promised) = entry.promises.iter().find(|promised| promised.runtime == contract.id) {
        lines.push(format!("\nExpected: {}. {} ({})", promised.expected, promised.says, promised.source));
    }

    lines.extend(versions_tried(change));
    lines.push(format!("To reproduce, with agent-hook-probe {PROBE_VERSION} and no account (seen on {OS} {ARCH}):\n"));
    lines.extend([bad, good].map(|version| {
        format!(
            "    {} --runtime-version {version} --surface {mode} --scenario {} --verbose",
            probe_command(&contract.id),
            entry.scenario
        )
    }));
    lines.join("\n")
}

/// The same for a user's own step. It is built from our words and the runtime's alone, so it has no name, command, path or
/// output of theirs.
pub fn report_of_step(change: &TestChange, contract: &Contract, surface: Surface) -> Result<String> {
    let (TestChange { boundary, difference, kind }, mode) = (change, contract.mode(surface));
    let step = kind.map_or("a session".to_owned(), |kind| format!("a `{}` step", word(&kind)));
    let mut lines = vec![
        format!(
            "## {} ({mode}): hooks on {step} act otherwise in {} than in {}\n",
            contract.name, boundary.bad, boundary.good
        ),
        "The hooks, their config and the model's calls are the same in both.".to_owned(),
    ];
    if let Some((cause, entry)) = cause::entries().iter().find(|(cause, _)| Some(**cause) == difference.cause) {
        lines.push(format!("The cause found in {} is `{}`. {}", boundary.bad, word(cause), entry.means));
    }
    let mut calls = Vec::new();
    for (version, side) in [(&boundary.good, &difference.reference), (&boundary.bad, &difference.other)] {
        let row = |call: &TracedCall| {
            let exit = call.exit.map_or("none".to_owned(), |exit| exit.to_string());
            let effect = if call.decided { "yes" } else { "no" };
            vec![version.to_string(), call.event.clone(), call.shape.handler_keys.join(", "), exit, effect.to_owned()]
        };
        calls.extend(side.hooks.iter().map(row));
        calls.extend(side.hooks.is_empty().then(|| vec![version.to_string(), "no hook was called".to_owned()]));
    }
    lines.push(format!(
        "\n{}",
        markdown::table(["Version", "Event", "Keys of the entry", "Exit code", "Had an effect"], calls)
    ));
    // The arguments of these steps are the user's own.
    let is_public = |field: &&String| !field.contains('.') || !matches!(kind, Some(StepKind::Mcp | StepKind::Tool));
    for (verb, fields) in [("lacks", &difference.fields_lost), ("adds", &difference.fields_gained)] {
        let fields: Vec<_> = fields.iter().filter(is_public).map(|field| markdown::escape(field)).collect();
        lines.extend(
            (!fields.is_empty()).then(|| format!("The payload in {} {verb} {}.", boundary.bad, fields.join(", "))),
        );
    }
    lines.extend(versions_tried(boundary));
    lines.push(format!("Found with agent-hook-probe {PROBE_VERSION} against a scripted model, on {OS} {ARCH}."));
    Ok(lines.join("\n"))
}

fn versions_tried(change: &Boundary) -> Vec<String> {
    let mut lines = Vec::new();
    let mut tried: Vec<_> = change.tried.iter().collect();
    tried.sort_by_key(|step| &step.version);
    let rows = tried.iter().map(|step| vec![step.version.to_string(), word(&step.verdict), step.observed.clone()]);
    lines.push(format!("\n{}", markdown::table(["Version", "Verdict", "Observed"], rows)));
    if !change.untestable.is_empty() {
        lines.push(
            "The versions between those two could not be tested, so the change may be in one of them.\n".to_owned(),
        );
    }

    lines
}

//! What `bisect` found, as Markdown for the vendor's tracker.

use std::env::consts::{ARCH, OS};

use super::markdown;
use crate::report::PROBE_VERSION;
use crate::report::bisect::Boundary;
use crate::spec::reference::Entry;
use crate::spec::{Contract, Surface};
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

    let mut tried: Vec<_> = change.tried.iter().collect();
    tried.sort_by_key(|step| &step.version);
    let rows = tried.iter().map(|step| vec![step.version.to_string(), word(&step.verdict), step.observed.clone()]);
    lines.push(format!("\n{}", markdown::table(["Version", "Verdict", "Observed"], rows)));
    if !change.untestable.is_empty() {
        lines.push(
            "The versions between those two could not be tested, so the change may be in one of them.\n".to_owned(),
        );
    }

    lines.push(format!("To reproduce, with agent-hook-probe {PROBE_VERSION} and no account (seen on {OS} {ARCH}):\n"));
    lines.extend([bad, good].map(|version| {
        format!(
            "    agent-hook-probe {} --runtime-version {version} --surface {mode} --scenario {} --verbose",
            contract.id, entry.scenario
        )
    }));
    lines.join("\n")
}

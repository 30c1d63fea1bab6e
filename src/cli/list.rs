//! `agent-hook-probe list`

use std::time::Duration;

use serde_json::json;

use super::conclusion::Conclusion;
use crate::install::{self, Choice};
use crate::output::{markdown, terminal};
use crate::problem::{Code, Result};
use crate::spec::{Contract, Scenario, registry, scenario};
use crate::verdict::SCHEMA_VERSION;

const VERSION_LIMIT: Duration = Duration::from_secs(30);

/// The README's table.
pub fn as_markdown() -> Result<Conclusion> {
    let mut text = "| Runtime | Id | Surfaces | Supported from | Verified on |\n|---|---|---|---|---|\n".to_owned();
    for id in registry::ids() {
        let contract = Contract::load(id)?;
        let surfaces: Vec<_> = contract.surfaces.iter().map(|surface| contract.mode(*surface)).collect();
        let (name, surfaces, oldest) =
            (markdown::escape(&contract.name), surfaces.join(", "), &contract.package.oldest);
        let pinned = contract.package.pinned.as_ref().map_or("**no real build**".to_owned(), ToString::to_string);
        text += &format!("| [{name}](docs/runtimes/{id}.md) | `{id}` | {surfaces} | {oldest} | {pinned} |\n");
    }
    Ok(Conclusion::of_text(text))
}

pub fn run() -> Result<Conclusion> {
    let mut rows =
        vec![["RUNTIME", "SURFACES", "SUPPORTED FROM", "PINNED", "ON PATH", "IN CACHE"].map(str::to_owned).to_vec()];
    let mut runtimes = Vec::new();
    for id in registry::ids() {
        let contract = Contract::load(id)?;
        let on_path = match install::resolve(&contract, &Choice::OnPath, VERSION_LIMIT) {
            Ok(installed) => Some(installed.version.map_or(installed.version_line, |version| version.to_string())),
            Err(problem) if problem.code == Code::RuntimeMissing => None,
            Err(_) => Some("does not start".to_owned()),
        };
        let cached: Vec<_> = install::cache::versions(id)?.iter().map(ToString::to_string).collect();
        let surfaces: Vec<_> = contract.surfaces.iter().map(|surface| contract.mode(*surface)).collect();
        let (oldest, pinned) =
            (contract.package.oldest.to_string(), contract.package.pinned.as_ref().map(ToString::to_string));
        runtimes.push(json!({"id": id, "name": contract.name, "outside": contract.is_outside, "surfaces": surfaces, "supported_from": oldest, "pinned": pinned, "on_path": on_path, "cached": cached}));
        let cells = [
            id.to_owned(),
            surfaces.join(", "),
            oldest,
            pinned.unwrap_or_default(),
            on_path.unwrap_or_default(),
            cached.join(", "),
        ];
        rows.push(cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell }).to_vec());
    }
    let scenarios: Vec<_> = scenario::ids().into_iter().map(Scenario::shared).collect::<Result<_>>()?;
    let mut scenario_rows = vec![vec!["SCENARIO".to_owned(), "WHAT IT TRIES".to_owned()]];
    scenario_rows.extend(scenarios.iter().map(|scenario| vec![scenario.id.clone(), scenario.about.clone()]));
    let scenarios: Vec<_> =
        scenarios.iter().map(|scenario| json!({"id": scenario.id, "about": scenario.about})).collect();
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "runtimes": runtimes, "scenarios": scenarios}),
        ..Conclusion::of_text(format!("{}\n\n{}", terminal::table(&rows), terminal::table(&scenario_rows)))
    })
}

//! Installs a plugin directory into the throwaway home, through a marketplace of one.

use std::path::Path;

use serde_json::{Value, json};

use crate::engine::adapters::context::{Context, PLUGIN_DIRECTORY};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::process::{self, Command, Exit};

const MARKET: &str = "probe";

pub fn install(context: &Context, codex: &Command) -> Result<()> {
    let places = context.places;
    let directory = places.path(PLUGIN_DIRECTORY);
    let named = |manifest: &str| {
        serde_json::from_str::<Value>(&places.read(directory.join(manifest))).ok()?["name"].as_str().map(str::to_owned)
    };
    let name =
        named(".codex-plugin/plugin.json").or_else(|| named(".claude-plugin/plugin.json")).unwrap_or(MARKET.to_owned());
    let source = json!({"source": "local", "path": format!("./{}", Path::new(PLUGIN_DIRECTORY).file_name().unwrap_or_default().display())});
    places.write(
        "${launch}/.agents/plugins/marketplace.json",
        json!({"name": MARKET, "plugins": [{"name": name, "source": source}]}).to_string(),
    )?;
    for step in [&["plugin", "marketplace", "add", &places.launch][..], &["plugin", "add", &format!("{name}@{MARKET}")]]
    {
        let command = Command { args: step.iter().map(|word| (*word).to_owned()).collect(), ..codex.clone() };
        let finished = process::run(&command, context.timeout)?;
        if finished.exit != Some(Exit::Code(0)) {
            places.write("${launch}/logs/plugin.log", finished.stdout + &finished.stderr)?;
            return Err(Problem::new(Code::InstallFailed, "Codex would not install the plugin.", READ_THE_LOGS));
        }
    }
    Ok(())
}

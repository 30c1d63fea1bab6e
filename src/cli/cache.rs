//! `agent-hook-probe cache`

use indicatif::DecimalBytes;
use semver::Version;
use serde::Serialize;
use serde_json::json;

use super::conclusion::Conclusion;
use crate::install::{self, cache};
use crate::output::terminal;
use crate::problem::Result;
use crate::spec::{Contract, registry};
use crate::verdict::SCHEMA_VERSION;

#[derive(clap::Args, Debug)]
pub struct CacheArguments {
    #[command(subcommand)]
    action: CacheAction,
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand, Debug)]
enum CacheAction {
    /// Show the fetched builds and their sizes
    List,
    /// Fetch a build ahead of its use, and print the path of its program
    Fetch {
        #[arg(value_parser = registry::ids())]
        runtime: String,
        /// A version, or `latest`
        version: String,
    },
    /// Remove fetched builds
    Clean {
        /// Only this runtime's
        #[arg(value_parser = registry::ids())]
        runtime: Option<String>,
        /// Only this version
        version: Option<Version>,
    },
}

#[derive(Serialize)]
struct Holding {
    runtime: &'static str,
    /// None for what the runtime unpacked, which its versions share.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<Version>,
    bytes: u64,
}

fn holdings(runtime: &'static str, only: Option<&Version>) -> Result<Vec<Holding>> {
    let mut holdings = Vec::new();
    for version in cache::versions(runtime)?.into_iter().filter(|version| only.is_none_or(|only| only == version)) {
        holdings.push(Holding { runtime, bytes: cache::build_size(runtime, &version)?, version: Some(version) });
    }
    let bytes = if only.is_none() { cache::unpacked_size(runtime)? } else { 0 };
    holdings.extend((bytes > 0).then_some(Holding { runtime, version: None, bytes }));
    Ok(holdings)
}

fn fetch(runtime: &str, version: &str) -> Result<Conclusion> {
    let program = install::fetch(&*Contract::load(runtime)?, version)?.to_string_lossy().into_owned();
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "program": program}),
        ..Conclusion::of_text(program)
    })
}

pub fn run(arguments: &CacheArguments) -> Result<Conclusion> {
    let (only_runtime, only_version, cleans) = match &arguments.action {
        CacheAction::Fetch { runtime, version } => return fetch(runtime, version),
        CacheAction::List => (None, None, false),
        CacheAction::Clean { runtime, version } => (runtime.as_deref(), version.as_ref(), true),
    };
    let mut held = Vec::new();
    for runtime in registry::ids().into_iter().filter(|id| only_runtime.is_none_or(|only| only == *id)) {
        held.extend(holdings(runtime, only_version)?);
        if cleans {
            cache::remove(runtime, only_version)?;
        }
    }
    let (root, total) = (cache::root()?, DecimalBytes(held.iter().map(|holding| holding.bytes).sum()));
    let mut rows = vec![["RUNTIME", "VERSION", "SIZE"].map(str::to_owned).to_vec()];
    rows.extend(held.iter().map(|Holding { runtime, version, bytes }| {
        let version = version.as_ref().map_or("unpacked".to_owned(), Version::to_string);
        vec![(*runtime).to_owned(), version, DecimalBytes(*bytes).to_string()]
    }));
    let table = if held.is_empty() { String::new() } else { terminal::table(&rows) + "\n\n" };
    let text = format!("{table}{} {total} in {}", if cleans { "Removed" } else { "Builds take" }, root.display());
    let (builds, unpacked): (Vec<_>, Vec<_>) = held.iter().partition(|holding| holding.version.is_some());
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "directory": root.to_string_lossy(), "builds": builds, "unpacked": unpacked}),
        ..Conclusion::of_text(text)
    })
}

//! `agent-hook-probe cache`

use indicatif::DecimalBytes;
use semver::Version;
use serde_json::json;

use super::conclusion::Conclusion;
use crate::install::{self, cache};
use crate::problem::Result;
use crate::render::terminal;
use crate::report::SCHEMA_VERSION;
use crate::runtime::RUNTIMES;

#[derive(clap::Args, Debug)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand, Debug)]
enum Action {
    /// Show the fetched builds and their sizes
    List,
    /// Remove fetched builds
    Clean {
        /// Only this runtime's
        #[arg(value_parser = RUNTIMES.iter().map(|runtime| runtime.id).collect::<Vec<_>>())]
        runtime: Option<String>,
        /// Only this version
        version: Option<Version>,
    },
}

pub fn run(arguments: &Arguments) -> Result<Conclusion> {
    let (only_runtime, only_version, cleans) = match &arguments.action {
        Action::List => (None, None, false),
        Action::Clean { runtime, version } => (runtime.as_deref(), version.as_ref(), true),
    };
    let mut builds = Vec::new();
    for runtime in RUNTIMES.iter().filter(|runtime| only_runtime.is_none_or(|id| id == runtime.id)) {
        for version in
            cache::versions(runtime.id)?.into_iter().filter(|version| only_version.is_none_or(|only| only == version))
        {
            builds.push((runtime.id, cache::size(runtime.id, &version)?, version));
        }
        if cleans {
            cache::remove(runtime.id, only_version)?;
        }
    }
    let (root, total) = (install::cache::root()?, DecimalBytes(builds.iter().map(|(_, bytes, _)| bytes).sum()));
    let mut rows = vec![["RUNTIME", "VERSION", "SIZE"].map(str::to_owned).to_vec()];
    rows.extend(builds.iter().map(|(runtime, bytes, version)| {
        vec![(*runtime).to_owned(), version.to_string(), DecimalBytes(*bytes).to_string()]
    }));
    let table = if builds.is_empty() { String::new() } else { terminal::table(&rows) + "\n\n" };
    let text = format!("{table}{} {total} in {}", if cleans { "Removed" } else { "Builds take" }, root.display());
    let builds: Vec<_> = builds
        .iter()
        .map(|(runtime, bytes, version)| json!({"runtime": runtime, "version": version, "bytes": bytes}))
        .collect();
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "directory": root.to_string_lossy(), "builds": builds}),
        ..Conclusion::of_text(text)
    })
}

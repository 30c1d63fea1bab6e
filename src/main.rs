//! Proves what coding-agent hooks do. `docs/architecture.md` maps the modules.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed pipe")]

mod cli;
mod confine;
mod evidence;
#[cfg(test)]
#[expect(dead_code, reason = "shared with the tests of the binary, which use the rest")]
#[path = "../tests/cli/support/expected.rs"]
mod expected;
mod files;
mod hooks;
mod import;
mod install;
mod judge;
mod model;
mod plan;
mod probe;
mod problem;
mod process;
mod render;
mod report;
mod roles;
mod run;
mod runtime;
#[cfg(test)]
#[expect(dead_code, reason = "shared with the tests of the binary, which use the rest")]
#[path = "../tests/cli/support/sandbox.rs"]
mod sandbox;
mod secrets;
mod spec;
mod spelling;
mod stderr;
mod template;
mod text;
mod workflow;

use std::path::PathBuf;
use std::process::ExitCode;

use plan::probe_step;
use roles::{mcp, recorder, step};
use run::users::confined;

fn main() -> ExitCode {
    // A runtime starts this same file under other names, and waits for it: decide before anything costly.
    let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match called_as.file_stem().and_then(|stem| stem.to_str()) {
        Some(recorder::NAME) => recorder::run(&called_as),
        #[cfg(unix)]
        Some(hooks::tap_call::NAME) => roles::tap::run(&called_as),
        Some(probe_step::NAME | probe_step::UNAPPROVED_NAME) => step::run(),
        Some(mcp::NAME) => mcp::run(&called_as),
        Some(hooks::tap_call::MCP_NAME) => roles::mcp_tap::run(&called_as),
        Some(run::janitor::NAME) => run::janitor::run(),
        Some(confined::NAME) => confined::run_inside(),
        #[cfg(target_os = "linux")]
        Some(confine::namespaces::NAME) => confine::namespaces::run(),
        _ => cli::run(),
    }
}

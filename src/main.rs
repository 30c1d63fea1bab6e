//! Proves what coding-agent hooks do. `docs/design/architecture.md` maps the modules.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed pipe")]

mod bisect;
mod catalogue;
mod cli;
mod confine;
mod document;
mod engine;
mod evidence;
#[cfg(test)]
#[expect(dead_code, reason = "shared with the tests of the binary, which use the rest")]
#[path = "../tests/cli/support/expected.rs"]
mod expected;
mod files;
mod helpers;
mod hooks;
mod install;
mod launch_plan;
mod model;
mod output;
mod problem;
mod process;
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
mod verdict;
mod workflow;

use std::path::PathBuf;
use std::process::ExitCode;

use helpers::{mcp, probe_step, recorder, step};
use hooks::stage::confined;

fn main() -> ExitCode {
    // A runtime starts this same file under other names, and waits for it: decide before anything costly.
    let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match called_as.file_stem().and_then(|stem| stem.to_str()) {
        Some(recorder::NAME) => recorder::run(&called_as),
        Some(helpers::tap_call::NAME) => helpers::tap::run(&called_as),
        #[cfg(target_os = "linux")]
        Some(helpers::tracer::NAME) => helpers::tracer::run(),
        Some(probe_step::NAME | probe_step::UNAPPROVED_NAME) => step::run(),
        Some(mcp::NAME) => mcp::run(&called_as),
        Some(helpers::tap_call::MCP_NAME) => helpers::mcp_tap::run(&called_as),
        Some(helpers::janitor::NAME) => helpers::janitor::run(),
        Some(confined::NAME) => confined::run_inside(),
        #[cfg(target_os = "linux")]
        Some(confine::namespaces::NAME) => confine::namespaces::run(),
        _ => cli::run(),
    }
}

//! The command that scripted shell steps run. Its receipt on disk is the proof that a step ran.
//!
//! One program needs one narrow grant, and works the same in every shell.

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;

use super::probe_step::{NAME, output, receipt};
use super::records;
use crate::stderr;

/// A hook is recorded before it replies, and the runtime needs a moment to take the reply in.
const AFTER_HOOKS: Duration = Duration::from_millis(500);

#[derive(Parser)]
struct StepArguments {
    nonce: String,
    #[arg(long, default_value_t = 0)]
    exit: u8,
    /// Milliseconds to wait after leaving the receipt.
    #[arg(long, default_value_t = 0)]
    sleep: u64,
    /// Stop waiting soon after the hooks with these labels have all run. It holds a turn open for background hooks.
    #[arg(long, value_delimiter = ',')]
    heard: Vec<String>,
    /// Put this variable's value in the receipt.
    #[arg(long)]
    env: Option<String>,
}

pub fn run() -> ExitCode {
    let arguments = StepArguments::parse();
    let value = arguments.env.and_then(|name| std::env::var(name).ok()).unwrap_or_default();
    if let Err(error) = std::fs::write(receipt(&arguments.nonce), value) {
        stderr::line(format!("{NAME}: {error}"));
        return ExitCode::FAILURE;
    }
    wait(Duration::from_millis(arguments.sleep), &arguments.heard);
    let _ = writeln!(std::io::stdout(), "{}", output(&arguments.nonce));
    ExitCode::from(arguments.exit)
}

fn wait(limit: Duration, hooks: &[String]) {
    if hooks.is_empty() {
        return std::thread::sleep(limit);
    }
    let (started, here) = (Instant::now(), std::env::current_dir().unwrap_or_default());
    while started.elapsed() < limit {
        if here
            .ancestors()
            .any(|launch| hooks.iter().all(|label| records::count_labelled(launch, label).is_ok_and(|calls| calls > 0)))
        {
            return std::thread::sleep(AFTER_HOOKS);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

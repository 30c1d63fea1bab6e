//! The command that scripted shell steps run. Its receipt on disk is the proof that a step ran.
//!
//! One program needs one narrow grant, and works the same in every shell.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;

pub const NAME: &str = "probe-step";
/// The same program under a name that no grant covers.
pub const UNAPPROVED_NAME: &str = "probe-unapproved";

#[derive(Parser)]
struct Arguments {
    nonce: String,
    #[arg(long, default_value_t = 0)]
    exit: u8,
    /// Milliseconds to wait after leaving the receipt.
    #[arg(long, default_value_t = 0)]
    sleep: u64,
    /// Stop waiting once all of these files exist.
    #[arg(long)]
    until: Vec<PathBuf>,
    /// Put this variable's value in the receipt.
    #[arg(long)]
    env: Option<String>,
}

pub fn receipt(nonce: &str) -> String {
    format!("{nonce}.ran")
}

/// What a step prints. It is not in the command, so it can only come from a step that ran.
pub fn output(nonce: &str) -> String {
    format!("{nonce}-output")
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let value = arguments.env.and_then(|name| std::env::var(name).ok()).unwrap_or_default();
    if let Err(error) = std::fs::write(receipt(&arguments.nonce), value) {
        eprintln!("{NAME}: {error}");
        return ExitCode::FAILURE;
    }
    let started = Instant::now();
    let released = || !arguments.until.is_empty() && arguments.until.iter().all(|file| file.exists());
    while started.elapsed() < Duration::from_millis(arguments.sleep) && !released() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let _ = writeln!(std::io::stdout(), "{}", output(&arguments.nonce));
    ExitCode::from(arguments.exit)
}

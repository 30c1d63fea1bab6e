//! The tap: it stands between a runtime and a user's hook, passes everything on, and keeps a copy.
//!
//! It is started as `LABEL --exec PROGRAM ARGS...`, or as `LABEL SHELL OPTIONS...` with the command on descriptor 9.

mod relay;
mod signals;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, FromRawFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::time::Instant;

use nix::unistd::{ForkResult, fork};
use relay::Relay;

use super::records::{self, Header};
use super::tap_call::{COMMAND_DESCRIPTOR, EXEC_FORM, NAME, PROJECT_PATH_FILE};
use crate::evidence::{HookEnd, Tapped};
use crate::stderr;

/// A shell's exit codes for a program that it cannot find, and for one that it cannot start.
const NOT_FOUND: u8 = 127;
const NOT_EXECUTABLE: u8 = 126;

pub fn run(called_as: &Path) -> ExitCode {
    let launch = called_as.ancestors().nth(2).unwrap_or(called_as);
    observe(launch).unwrap_or_else(|error| {
        stderr::line(format!("{NAME}: {error}"));
        ExitCode::FAILURE
    })
}

fn observe(launch: &Path) -> io::Result<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let label = arguments.next().unwrap_or_default().to_string_lossy().into_owned();
    let (mut command, text) = original(arguments.collect())?;
    let (started, started_us) = (Instant::now(), records::now_us()?);
    let mut relay = Relay::connect(&mut command)?;
    let program = command.get_program().to_string_lossy().into_owned();
    let spawned = command.spawn();
    // It holds the hook's ends of the channels, which would never close.
    drop(command);
    if let Ok(child) = &spawned {
        signals::forward_to(child);
    }

    // The hook is starting up meanwhile.
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;
    let tapped = Tapped {
        command: text,
        started_us,
        stdin_is_sealed: relay::is_socket(io::stdin().as_fd()) && File::open("/dev/stdin").is_err(),
        ..Tapped::default()
    };
    let cwd = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
    let header = Header { cwd, env: environment(launch)?, tapped: Some(tapped) };
    // Opened now, because after the hook's exit the runtime waits for us alone.
    let mut ends = records::store(launch, &label, &header, &payload)?.open_ends()?;

    let mut child: Child = match spawned {
        Ok(child) => child,
        Err(error) => {
            let code = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE };
            let stderr = format!("{program}: {error}\n");
            io::stderr().write_all(stderr.as_bytes())?;
            ends.add(&HookEnd { exit: Some(code.into()), stderr, ..HookEnd::default() })?;
            return Ok(ExitCode::from(code));
        }
    };
    let status = relay.until_exit(payload, &mut child)?;
    let duration_us = started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
    let end =
        HookEnd { exit: status.code(), interrupted: signals::were_forwarded(), duration_us, ..HookEnd::default() };
    ends.add(&relay.with_output(end.clone()))?;

    // What the hook left running may hold its output open, and some runtimes wait for that. A copy of us does the same.
    // SAFETY: this process has one thread.
    if relay.is_open() && matches!(unsafe { fork() }, Ok(ForkResult::Child)) {
        relay.until_closed()?;
        ends.add(&relay.with_output(end))?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(signal) = status.signal() {
        signals::die_by(signal);
    }
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// The hook as the runtime would have started it, and its text.
fn original(arguments: Vec<OsString>) -> io::Result<(Command, String)> {
    match arguments.as_slice() {
        [form, program, rest @ ..] if form == EXEC_FORM => {
            let mut command = Command::new(program);
            command.args(rest);
            Ok((command, shell_words::join(arguments[1..].iter().map(|word| word.to_string_lossy()))))
        }
        [shell, options @ ..] => {
            let mut text = Vec::new();
            // SAFETY: the command that starts the tap opens this descriptor, and nothing else here uses it.
            unsafe { File::from_raw_fd(COMMAND_DESCRIPTOR) }.read_to_end(&mut text)?;
            // A here-document ends in a line break of its own.
            text.pop();
            let shown = String::from_utf8_lossy(&text).into_owned();
            let mut command = Command::new(shell);
            command.args(options).arg("-c").arg(OsString::from_vec(text));
            Ok((command, shown))
        }
        [] => Err(io::Error::other("expected a label and a command")),
    }
}

/// Every variable's name, but only the values that are places in the launch or the project: the others may be keys.
fn environment(launch: &Path) -> io::Result<BTreeMap<String, String>> {
    let project = std::fs::read_to_string(launch.join(PROJECT_PATH_FILE))?;
    let entry = |(name, value): (OsString, OsString)| {
        let is_place = Path::new(&value).starts_with(launch) || Path::new(&value).starts_with(&project);
        let value = if is_place { value } else { OsString::new() };
        (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned())
    };
    Ok(std::env::vars_os().map(entry).collect())
}

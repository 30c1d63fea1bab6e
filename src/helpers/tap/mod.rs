//! The tap: it stands between a runtime and a user's hook, passes everything on, and keeps a copy.
//!
//! It is started as `LABEL --exec PROGRAM ARGS...`, as `LABEL SHELL OPTIONS...` with the command on descriptor 9, or on
//! Windows as `LABEL --again SHELL`. In a launch with cues, it withholds the hook's answer or gives another in its place.

mod kept_output;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;

use serde_json::Value;
pub use system::Relay;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

use super::cue::{self, CannedReply, TapOrder};
use super::records::{self, Ends, Header};
use super::tap_call::{self, AGAIN_FORM, EXEC_FORM, NAME, PROJECT_PATH_FILE, SHELL_ARGUMENTS};
use super::tap_settings::TapSettings;
use crate::evidence::{Channels, HookEnd, HookStart, Tapped};
use crate::stderr;
use crate::text::replaced;

/// A shell's exit codes for a program that it cannot find, and for one that it cannot start.
const NOT_FOUND: i32 = 127;
const NOT_EXECUTABLE: i32 = 126;

pub fn run(called_as: &Path) -> ExitCode {
    let launch = called_as.ancestors().nth(2).unwrap_or(called_as);
    observe(launch).unwrap_or_else(|error| {
        stderr::line(format!("{NAME}: {error}"));
        ExitCode::FAILURE
    })
}

/// One call of a hook, as the runtime made it.
struct Call<'a> {
    launch: &'a Path,
    label: String,
    written: Written,
    channels: Channels,
    settings: TapSettings,
    started: Instant,
    started_us: u64,
}

/// The hook's command, as its config has it.
struct Written {
    text: String,
    is_powershell: bool,
}

fn observe(launch: &Path) -> io::Result<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let label = arguments.next().unwrap_or_default().to_string_lossy().into_owned();
    let (command, written) = original(arguments.collect())?;
    let (channels, settings) = (system::own_channels(), TapSettings::read(launch)?);
    #[cfg(unix)]
    if settings.grants_execute_bit {
        system::grant_execute_bit(tap_call::first_word(&written.text));
    }
    let call =
        Call { launch, label, written, channels, settings, started: Instant::now(), started_us: records::now_us()? };
    if call.settings.swaps.iter().any(|swap| swap.label == call.label) {
        return call.swap_input(command);
    }
    let Some(cue) = cue::read(launch)? else { return call.pass_through(command, None) };
    match cue.orders.get(&call.label) {
        Some(TapOrder::Give(reply)) => call.stand_in(&command, reply),
        Some(TapOrder::Withhold { neutral, unless_at }) => call.withhold(command, neutral, unless_at),
        None => Err(io::Error::other("the cue has no order for this hook")),
    }
}

impl Call<'_> {
    /// `payload` is given where it has been read already.
    fn pass_through(&self, mut command: Command, payload: Option<Vec<u8>>) -> io::Result<ExitCode> {
        let mut relay = Relay::connect(&mut command, self.channels)?;
        relay.pass_output_on()?;
        #[cfg_attr(windows, expect(unused_variables, reason = "no copy stays there"))]
        let (ends, end, status) = self.run(command, &mut relay, payload, None)?;
        let Some(status) = status else { return end_as(end.exit, "", &end.stderr) };

        // What the hook left running may hold its output open, and some runtimes wait for that. A copy of us does the same.
        #[cfg(unix)]
        if relay.is_open() && system::is_a_copy_that_stays() {
            relay.until_closed()?;
            ends.add(&relay.with_output(end))?;
            return Ok(ExitCode::SUCCESS);
        }
        system::die_as_it_did(status);
        end_as(status.code(), "", "")
    }

    fn withhold(&self, mut command: Command, neutral: &str, unless_at: &[String]) -> io::Result<ExitCode> {
        let mut relay = Relay::connect(&mut command, self.channels)?;
        let (_, end, _) = self.run(command, &mut relay, None, None)?;
        let is_passed_on = end.exit == Some(0)
            && serde_json::from_str(&end.stdout)
                .is_ok_and(|reply: Value| unless_at.iter().any(|pointer| reply.pointer(pointer).is_some()));
        end_as(Some(0), if is_passed_on { &end.stdout } else { neutral }, "")
    }

    fn swap_input(&self, mut command: Command) -> io::Result<ExitCode> {
        let payload = read_payload()?;
        let sent = String::from_utf8_lossy(&payload).into_owned();
        let Some((number, swap)) = self.settings.claim_swap(self.launch, &self.label, &sent) else {
            return match self.settings.silences.get(&self.label) {
                Some(neutral) => end_as(Some(0), neutral, ""),
                None => self.pass_through(command, Some(payload)),
            };
        };
        let mut relay = Relay::connect(&mut command, self.channels)?;
        let prepared = swap.preparation.apply(&self.settings.workspace);
        let (_, end, _) =
            self.run(command, &mut relay, Some(replaced(&sent, &swap.replacements).into()), Some(number))?;
        drop(prepared);
        if self.may_rewrite(&end.stdout) || self.may_rewrite(&end.stderr) {
            return Ok(ExitCode::SUCCESS);
        }
        end_as(end.exit, &end.stdout, &end.stderr)
    }

    fn may_rewrite(&self, reply: &str) -> bool {
        self.settings.rewriting_keys.iter().any(|key| reply.contains(&format!("\"{key}\"")))
    }

    fn start_of(&self, command: &Command) -> HookStart {
        let text = |text: &OsStr| text.to_string_lossy().into_owned();
        let variable = |(name, value): (OsString, OsString)| {
            let name = text(&name);
            let value = (!self.settings.private_variables.contains(&name)).then(|| text(&value));
            (name, value)
        };
        HookStart {
            program: text(command.get_program()),
            args: command.get_args().map(text).collect(),
            env: hooks_variables().map(variable).collect(),
            channels: self.channels,
            payload: String::new(),
        }
    }

    fn stand_in(&self, command: &Command, reply: &CannedReply) -> io::Result<ExitCode> {
        let ends = self.store(&read_payload()?, Tapped { start: Some(self.start_of(command)), ..Tapped::default() })?;
        let CannedReply::Ends { exit, stdout, stderr } = reply.clone() else {
            loop {
                std::thread::park();
            }
        };
        let end = HookEnd { exit, stdout, stderr, ..HookEnd::default() };
        ends.add(&end)?;
        end_as(exit, &end.stdout, &end.stderr)
    }

    /// Runs the hook and records its end. There is no status if it could not be started.
    fn run(
        &self,
        mut command: Command,
        relay: &mut Relay,
        payload: Option<Vec<u8>>,
        swap: Option<usize>,
    ) -> io::Result<(Ends, HookEnd, Option<ExitStatus>)> {
        let program = command.get_program().to_string_lossy().into_owned();
        let trace_log = if self.settings.traces { trace(&mut command, self.launch)? } else { None };
        let start = self.settings.keeps_starts.then(|| self.start_of(&command));
        let spawned = command.spawn();
        // It holds the hook's ends of the channels, which would never close.
        drop(command);
        if let Ok(child) = &spawned {
            system::forward_signals_to(child);
        }
        // The hook is starting up meanwhile.
        let payload = payload.map_or_else(read_payload, Ok)?;
        let ends = self.store(&payload, Tapped { start, swap, trace_log, ..Tapped::default() })?;
        let (end, status) = match spawned {
            Ok(mut child) => {
                let status = relay.until_exit(payload, &mut child, || false)?;
                let (exit, interrupted) = (status.and_then(|status| status.code()), system::signals_were_forwarded());
                let duration_us = self.started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
                (relay.with_output(HookEnd { exit, interrupted, duration_us, ..HookEnd::default() }), status)
            }
            Err(error) => (failure_to_start(&program, &error), None),
        };
        ends.add(&end)?;
        Ok((ends, end, status))
    }

    /// The file for its end is opened now, because after the hook's exit the runtime waits for us alone.
    fn store(&self, payload: &[u8], mut known: Tapped) -> io::Result<Ends> {
        known.start.iter_mut().for_each(|start| start.payload = String::from_utf8_lossy(payload).into_owned());
        let tapped = Tapped {
            command: self.written.text.clone(),
            is_powershell: self.written.is_powershell,
            started_us: self.started_us,
            stdin_is_sealed: self.channels.stdin_is_socket && File::open("/dev/stdin").is_err(),
            ..known
        };
        let cwd = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        let header = Header { cwd, env: environment(self.launch)?, tapped: Some(tapped) };
        records::store(self.launch, &self.label, &header, payload)?.open_ends()
    }
}

/// Returns the log of the tracer that will follow `hook`.
#[cfg(target_os = "linux")]
pub fn trace(hook: &mut Command, launch: &Path) -> io::Result<Option<PathBuf>> {
    let (_, log) = tempfile::Builder::new().prefix("trace-").tempfile_in(launch.join(records::DIRECTORY))?.keep()?;
    super::tracer::follow(hook, &log)?;
    Ok(Some(log))
}

#[cfg(not(target_os = "linux"))]
pub fn trace(_hook: &mut Command, _launch: &Path) -> io::Result<Option<PathBuf>> {
    Ok(None)
}

/// As a shell would report it.
pub fn failure_to_start(program: &str, error: &io::Error) -> HookEnd {
    let code = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE };
    HookEnd { exit: Some(code), stderr: format!("{program}: {error}\n"), ..HookEnd::default() }
}

fn read_payload() -> io::Result<Vec<u8>> {
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;
    Ok(payload)
}

/// With no exit code, a signal ends it.
fn end_as(exit: Option<i32>, stdout: &str, stderr: &str) -> io::Result<ExitCode> {
    io::stdout().write_all(stdout.as_bytes())?;
    io::stdout().flush()?;
    io::stderr().write_all(stderr.as_bytes())?;
    if exit.is_none() {
        crate::process::die_by_signal();
    }
    Ok(exit.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// The hook as the runtime would have started it.
fn original(arguments: Vec<OsString>) -> io::Result<(Command, Written)> {
    match arguments.as_slice() {
        [form, program, rest @ ..] if form == EXEC_FORM => {
            let mut command = Command::new(program);
            command.args(rest);
            let text = shell_words::join(arguments[1..].iter().map(|word| word.to_string_lossy()));
            Ok((command, Written { text, is_powershell: false }))
        }
        [form, shell] if form == AGAIN_FORM => {
            let wrapped = std::env::var(SHELL_ARGUMENTS).map_err(io::Error::other)?;
            let start = tap_call::unwrapped(&wrapped).ok_or(io::Error::other("the shell was given another command"))?;
            let mut command = Command::new(shell);
            command.args(start.arguments).env_remove(SHELL_ARGUMENTS);
            Ok((command, Written { text: start.command, is_powershell: start.is_powershell }))
        }
        [shell, options @ ..] => {
            let text = system::here_document()?;
            let mut command = Command::new(shell);
            command.args(options).arg("-c").arg(&text);
            Ok((command, Written { text: text.to_string_lossy().into_owned(), is_powershell: false }))
        }
        [] => Err(io::Error::other("expected a label and a command")),
    }
}

fn hooks_variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| name != SHELL_ARGUMENTS)
}

/// Every variable's name, but only the values that are places in the launch or the project: the others may be keys.
fn environment(launch: &Path) -> io::Result<BTreeMap<String, String>> {
    let project = std::fs::read_to_string(launch.join(PROJECT_PATH_FILE))?;
    let entry = |(name, value): (OsString, OsString)| {
        let is_place = Path::new(&value).starts_with(launch) || Path::new(&value).starts_with(&project);
        let value = if is_place { value } else { OsString::new() };
        (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned())
    };
    Ok(hooks_variables().map(entry).collect())
}

//! One child and its process group, on pipes or a pseudo-terminal.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::bell::{Bell, lock};
use super::cancel::cancelled;
use super::command::{Command, Wiring};
use super::platform::{self, Group};
use super::screen::Screen;

/// Output beyond this is read and dropped, so that a chatty child neither blocks nor fills memory.
const KEPT_BYTES: usize = 8 << 20;
/// How long the rest of a group may take to finish after its leader: a launcher can exit before its program.
const GRACE: Duration = Duration::from_secs(3);
/// How long pipes may stay open after the group is gone: a daemon that left the group can hold them for ever.
const DRAIN: Duration = Duration::from_millis(500);
/// A group's last member rings no bell as it goes, and is seldom more than a moment behind its leader.
const STOP_POLL: Duration = Duration::from_millis(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(u32),
    Signal,
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal => write!(f, "a signal"),
        }
    }
}

#[derive(Default)]
pub struct Output {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    pub screen: Option<Screen>,
    exit: Option<Exit>,
    open_streams: usize,
}

impl Output {
    pub fn stdout(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    pub fn stderr(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stderr)
    }

    /// The lines of stdout that have been completed since `offset`, which moves past them.
    pub fn whole_lines_from(&self, offset: &mut usize) -> String {
        let unread = &self.stdout[*offset..];
        let whole = &unread[..unread.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1)];
        *offset += whole.len();
        String::from_utf8_lossy(whole).into_owned()
    }

    pub fn everything(&self) -> String {
        format!("{}\n{}\n{}\n", self.stdout(), self.stderr(), self.screen_text())
    }

    pub fn screen_text(&self) -> String {
        self.screen.as_ref().map(Screen::text).unwrap_or_default()
    }
}

type Input = Arc<Mutex<Option<Box<dyn Write + Send>>>>;

pub struct Child {
    group: Group,
    output: Arc<Mutex<Output>>,
    input: Input,
    bell: Bell,
    stopped: bool,
    /// Closing this would hang up on the child.
    _terminal: Option<Box<dyn portable_pty::MasterPty + Send>>,
}

impl Child {
    pub fn spawn(command: &Command, wiring: Wiring, bell: &Bell) -> io::Result<Self> {
        match wiring {
            Wiring::Terminal => Self::on_terminal(command, bell).map_err(io::Error::other),
            Wiring::Pipes => Self::on_pipes(command, Stdio::piped(), bell),
            Wiring::NoInput => Self::on_pipes(command, Stdio::null(), bell),
        }
    }

    fn on_pipes(command: &Command, stdin: Stdio, bell: &Bell) -> io::Result<Self> {
        let mut builder = std::process::Command::new(&command.program);
        builder.args(&command.args).env_clear().envs(&command.env).current_dir(&command.cwd);
        builder.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        platform::detach(&mut builder);
        let mut process = builder.spawn()?;
        let (stdout, stderr) = (process.stdout.take(), process.stderr.take());
        let input = process.stdin.take().map(|stdin| Box::new(stdin) as Box<dyn Write + Send>);
        let child = Self::watching(Box::new(process), input, None, bell)?;
        if let (Some(stdout), Some(stderr)) = (stdout, stderr) {
            child.drain(stdout, |output, bytes| keep(&mut output.stdout, bytes));
            child.drain(stderr, |output, bytes| keep(&mut output.stderr, bytes));
        }
        Ok(child)
    }

    fn on_terminal(command: &Command, bell: &Bell) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let size =
            portable_pty::PtySize { rows: Screen::ROWS.get(), cols: Screen::COLUMNS.get(), ..Default::default() };
        let pty = portable_pty::native_pty_system().openpty(size)?;
        let mut builder = portable_pty::CommandBuilder::new(&command.program);
        builder.args(&command.args);
        builder.env_clear();
        command.env.iter().for_each(|(name, value)| builder.env(name, value));
        builder.cwd(&command.cwd);
        let (reader, writer) = (pty.master.try_clone_reader()?, pty.master.take_writer()?);
        let child = Self::watching(pty.slave.spawn_command(builder)?, Some(writer), Some(pty.master), bell)?;
        child.output().screen = Some(Screen::new());
        let input = child.input.clone();
        child.drain(reader, move |output, bytes| {
            if let Some(screen) = &mut output.screen {
                write_to(&input, &screen.feed(bytes));
            }
        });
        Ok(child)
    }

    fn watching(
        mut process: Box<dyn portable_pty::Child + Send + Sync>,
        input: Option<Box<dyn Write + Send>>,
        terminal: Option<Box<dyn portable_pty::MasterPty + Send>>,
        bell: &Bell,
    ) -> io::Result<Self> {
        let child = Self {
            group: Group::of(&*process)?,
            output: Arc::default(),
            input: Arc::new(Mutex::new(input)),
            bell: bell.clone(),
            stopped: false,
            _terminal: terminal,
        };
        let (output, bell) = (child.output.clone(), bell.clone());
        std::thread::spawn(move || {
            let status = process.wait().ok().filter(|status| status.signal().is_none());
            lock(&output).exit = Some(status.map_or(Exit::Signal, |status| Exit::Code(status.exit_code())));
            bell.ring();
        });
        Ok(child)
    }

    fn drain(&self, mut stream: impl Read + Send + 'static, take: impl Fn(&mut Output, &[u8]) + Send + 'static) {
        let (output, bell) = (self.output.clone(), self.bell.clone());
        lock(&output).open_streams += 1;
        std::thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            loop {
                match stream.read(&mut buffer) {
                    Ok(count @ 1..) => take(&mut lock(&output), &buffer[..count]),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => break,
                }
                bell.ring();
            }
            lock(&output).open_streams -= 1;
            bell.ring();
        });
    }

    pub fn output(&self) -> MutexGuard<'_, Output> {
        lock(&self.output)
    }

    pub fn exit(&self) -> Option<Exit> {
        self.output().exit
    }

    /// The ids of the processes that run below it now.
    pub fn descendants(&self) -> Option<BTreeSet<u32>> {
        self.group.descendants()
    }

    pub fn send(&self, text: &str) {
        write_to(&self.input, text);
    }

    pub fn close_input(&self) {
        lock(&self.input).take();
    }

    /// As Ctrl+C in a shell would.
    pub fn interrupt(&self) {
        self.group.interrupt();
    }

    /// As a service manager would.
    pub fn terminate(&self) {
        self.group.terminate();
    }

    /// Ends the whole group and collects the last output. A child that is still running is killed at once.
    pub fn stop(&mut self) {
        if std::mem::replace(&mut self.stopped, true) {
            return;
        }
        if self.exit().is_some() {
            Self::wait_at_most(GRACE, || cancelled() || self.group.is_empty());
        }
        self.group.kill();
        Self::wait_at_most(GRACE, || self.exit().is_some() && self.group.is_empty());
        Self::wait_at_most(DRAIN, || self.output().open_streams == 0);
    }

    fn wait_at_most(limit: Duration, done: impl Fn() -> bool) {
        let started = Instant::now();
        while !done() && started.elapsed() < limit {
            std::thread::sleep(STOP_POLL);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}

fn keep(kept: &mut Vec<u8>, bytes: &[u8]) {
    if kept.len() < KEPT_BYTES {
        kept.extend_from_slice(bytes);
    }
}

/// A child that has stopped reading is noticed by its exit, so a failed write needs no answer here.
fn write_to(input: &Input, text: &str) {
    if text.is_empty() {
        return;
    }
    if let Some(writer) = lock(input).as_mut() {
        let _ = writer.write_all(text.as_bytes()).and_then(|()| writer.flush());
    }
}

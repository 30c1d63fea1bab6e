//! Carries a hook's input and output over the kinds of channel that the runtime chose.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use crate::evidence::{Channels, HookEnd};
use crate::helpers::tap::kept_output::{self, KeptOutput};

/// How often to look for the exit of a hook whose output is held open by something that it started.
const EXIT_POLL_MS: u8 = 5;
/// A hook that has closed its output is nearly always about to exit.
const FIRST_PAUSE: Duration = Duration::from_micros(20);

pub struct Relay {
    input: Option<File>,
    unsent: Vec<u8>,
    stdout: Stream,
    stderr: Stream,
}

struct Stream {
    from_hook: Option<File>,
    to_runtime: Option<File>,
    kept: KeptOutput,
}

fn is_socket(descriptor: BorrowedFd) -> bool {
    let metadata = descriptor.try_clone_to_owned().map(File::from).and_then(|file| file.metadata());
    metadata.is_ok_and(|metadata| metadata.file_type().is_socket())
}

/// Those that this process was given.
pub fn own_channels() -> Channels {
    Channels {
        stdin_is_socket: is_socket(io::stdin().as_fd()),
        stdout_is_socket: is_socket(io::stdout().as_fd()),
        stderr_is_socket: is_socket(io::stderr().as_fd()),
    }
}

/// The reading and the writing end.
fn channel(is_socket: bool) -> io::Result<(OwnedFd, OwnedFd)> {
    if is_socket {
        UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into()))
    } else {
        io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
    }
}

impl Relay {
    /// The hook's output is only kept, until `pass_output_on` is called.
    pub fn connect(command: &mut Command, channels: Channels) -> io::Result<Self> {
        let (hook_reads, input) = channel(channels.stdin_is_socket)?;
        fcntl(&input, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let (stdout, hook_prints) = Stream::new(channels.stdout_is_socket)?;
        let (stderr, hook_complains) = Stream::new(channels.stderr_is_socket)?;
        command.stdin(hook_reads).stdout(hook_prints).stderr(hook_complains);
        Ok(Self { input: Some(input.into()), unsent: Vec::new(), stdout, stderr })
    }

    pub fn pass_output_on(&mut self) -> io::Result<()> {
        self.stdout.to_runtime = Some(io::stdout().as_fd().try_clone_to_owned()?.into());
        self.stderr.to_runtime = Some(io::stderr().as_fd().try_clone_to_owned()?.into());
        Ok(())
    }

    /// None if the hook is still running when `is_too_late` says so.
    pub fn until_exit(
        &mut self,
        payload: Vec<u8>,
        hook: &mut Child,
        is_too_late: impl Fn() -> bool,
    ) -> io::Result<Option<ExitStatus>> {
        self.unsent = payload;
        let mut pause = FIRST_PAUSE;
        while !is_too_late() {
            if self.is_open() || self.input.is_some() {
                self.carry(EXIT_POLL_MS.into())?;
            } else {
                std::thread::sleep(pause);
                pause = (pause * 2).min(Duration::from_millis(EXIT_POLL_MS.into()));
            }
            if let Some(status) = hook.try_wait()? {
                // At most what the channels hold: something that the hook started may never stop printing.
                for _ in 0..64 {
                    if !self.carry(PollTimeout::ZERO)? {
                        break;
                    }
                }
                return Ok(Some(status));
            }
        }
        Ok(None)
    }

    pub fn until_closed(&mut self) -> io::Result<()> {
        while self.is_open() {
            self.carry(PollTimeout::NONE)?;
        }
        Ok(())
    }

    pub fn is_open(&self) -> bool {
        self.stdout.from_hook.is_some() || self.stderr.from_hook.is_some()
    }

    pub fn with_output(&self, end: HookEnd) -> HookEnd {
        kept_output::added_to(HookEnd { output_is_open: self.is_open(), ..end }, &self.stdout.kept, &self.stderr.kept)
    }

    /// Moves what is ready, and says whether anything was.
    fn carry(&mut self, timeout: PollTimeout) -> io::Result<bool> {
        let channels = [
            (&self.input, PollFlags::POLLOUT),
            (&self.stdout.from_hook, PollFlags::POLLIN),
            (&self.stderr.from_hook, PollFlags::POLLIN),
        ];
        let mut watched: Vec<_> =
            channels.iter().filter_map(|(file, event)| Some(PollFd::new(file.as_ref()?.as_fd(), *event))).collect();
        match poll(&mut watched, timeout) {
            Ok(0) | Err(Errno::EINTR) => return Ok(false),
            Ok(_) => {}
            Err(error) => return Err(error.into()),
        }
        let mut answers = watched.iter().map(|channel| channel.any() == Some(true));
        let [input, stdout, stderr] = channels.map(|(file, _)| file.is_some() && answers.next() == Some(true));
        if input {
            self.send();
        }
        if stdout {
            self.stdout.pass_on();
        }
        if stderr {
            self.stderr.pass_on();
        }
        Ok(true)
    }

    fn send(&mut self) {
        let Some(input) = &mut self.input else { return };
        match input.write(&self.unsent) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(error) if is_passing(&error) => {}
            // The hook is free not to read its input.
            Err(_) => self.unsent.clear(),
        }
        if self.unsent.is_empty() {
            self.input = None;
        }
    }
}

impl Stream {
    /// With the end that the hook writes to.
    fn new(is_socket: bool) -> io::Result<(Self, OwnedFd)> {
        let (reader, writer) = channel(is_socket)?;
        Ok((Self { from_hook: Some(reader.into()), to_runtime: None, kept: KeptOutput::default() }, writer))
    }

    fn pass_on(&mut self) {
        let Some(from_hook) = &mut self.from_hook else { return };
        let mut buffer = [0; 16 << 10];
        let bytes = match from_hook.read(&mut buffer) {
            Ok(count @ 1..) => &buffer[..count],
            Err(error) if is_passing(&error) => return,
            _ => {
                self.from_hook = None;
                return;
            }
        };
        self.kept.add(bytes);
        // Once the runtime has stopped listening, the hook must find that out too.
        if self.to_runtime.as_mut().is_some_and(|runtime| runtime.write_all(bytes).is_err()) {
            (self.from_hook, self.to_runtime) = (None, None);
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

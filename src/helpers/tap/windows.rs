//! The same on Windows, which has no signals, and whose pipes each take a thread.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::evidence::{Channels, HookEnd};
use crate::helpers::tap::kept_output::{self, KeptOutput};
use crate::process::lock;

const PAUSE: Duration = Duration::from_millis(2);
/// Output that is still open this long after the hook's exit is held by something that it started.
const DRAIN: Duration = Duration::from_millis(500);

pub struct Relay {
    input: Option<PipeWriter>,
    stdout: Arc<Mutex<Stream>>,
    stderr: Arc<Mutex<Stream>>,
}

#[derive(Default)]
struct Stream {
    to_runtime: Option<Box<dyn Write + Send>>,
    kept: KeptOutput,
    is_closed: bool,
}

pub fn own_channels() -> Channels {
    Channels::default()
}

impl Relay {
    /// The hook's output is only kept, until `pass_output_on` is called.
    pub fn connect(command: &mut Command, _: Channels) -> io::Result<Self> {
        let ((hook_reads, input), (stdout, hook_prints), (stderr, hook_complains)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        command.stdin(hook_reads).stdout(hook_prints).stderr(hook_complains);
        Ok(Self { input: Some(input), stdout: Stream::reading(stdout), stderr: Stream::reading(stderr) })
    }

    pub fn pass_output_on(&mut self) -> io::Result<()> {
        lock(&self.stdout).to_runtime = Some(Box::new(io::stdout()));
        lock(&self.stderr).to_runtime = Some(Box::new(io::stderr()));
        Ok(())
    }

    /// None if the hook is still running when `is_too_late` says so.
    pub fn until_exit(
        &mut self,
        payload: Vec<u8>,
        hook: &mut Child,
        is_too_late: impl Fn() -> bool,
    ) -> io::Result<Option<ExitStatus>> {
        if let Some(mut input) = self.input.take() {
            // The hook is free not to read its input.
            std::thread::spawn(move || input.write_all(&payload));
        }
        while !is_too_late() {
            if let Some(status) = hook.try_wait()? {
                let ended = Instant::now();
                while self.is_open() && ended.elapsed() < DRAIN {
                    std::thread::sleep(PAUSE);
                }
                return Ok(Some(status));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(None)
    }

    pub fn is_open(&self) -> bool {
        !lock(&self.stdout).is_closed || !lock(&self.stderr).is_closed
    }

    pub fn with_output(&self, end: HookEnd) -> HookEnd {
        let end = HookEnd { output_is_open: self.is_open(), ..end };
        kept_output::added_to(end, &lock(&self.stdout).kept, &lock(&self.stderr).kept)
    }
}

impl Stream {
    fn reading(mut from_hook: PipeReader) -> Arc<Mutex<Self>> {
        let stream = Arc::<Mutex<Self>>::default();
        let shared = stream.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            while let Ok(count @ 1..) = from_hook.read(&mut buffer) {
                // Once the runtime has stopped listening, the hook must find that out too.
                if lock(&shared).take_in(&buffer[..count]).is_err() {
                    break;
                }
            }
            lock(&shared).is_closed = true;
        });
        stream
    }

    fn take_in(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.kept.add(bytes);
        let Some(runtime) = &mut self.to_runtime else { return Ok(()) };
        runtime.write_all(bytes)?;
        runtime.flush()
    }
}

pub fn here_document() -> io::Result<OsString> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn forward_signals_to(_hook: &Child) {}

pub fn signals_were_forwarded() -> bool {
    false
}

pub fn die_as_it_did(_hook: ExitStatus) {}

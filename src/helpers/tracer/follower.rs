//! The tracer's loop: it lets each thread go from one system call to the next, and logs what came of them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;

use super::hosts;
use super::system_calls::{Intention, intention};
use super::tracee::{CallStop, Tracee};
use crate::helpers::trace_log::{Access, Address, ProcessId, TraceEvent};

/// Each system call stops twice. This many stops take a second or two, which bounds what tracing can add to a call.
const MOST_STOPS: u32 = 80_000;
const STOPS_BETWEEN_COSTS: u32 = 512;
const MOST_TEXTS: usize = 200;
const STDERR: i32 = 2;
const CALL_STOP: i32 = libc::SIGTRAP | 0x80;
const EVENT_STOP: i32 = 128;

struct Thread {
    process: ProcessId,
    pending: Option<Intention>,
    resumed: Instant,
}

pub struct Follower {
    hook: ProcessId,
    log: File,
    logged: HashSet<TraceEvent>,
    threads: HashMap<Tracee, Thread>,
    /// The sockets on which nothing has been sent yet.
    new_sockets: HashMap<(ProcessId, i32), Address>,
    /// The name of the last file that a process probed in vain. Finding it elsewhere ends a search of PATH.
    sought: HashMap<ProcessId, String>,
    texts: usize,
    stops: u32,
    held: Duration,
    /// From resuming a thread in a system call to its stop at the end of it.
    round_trips: Vec<Duration>,
}

impl Follower {
    pub fn attach(hook: ProcessId, log: File) -> io::Result<Self> {
        Tracee(hook).seize()?;
        let (logged, threads, new_sockets, sought, held, round_trips) = Default::default();
        Ok(Self { hook, log, logged, threads, new_sockets, sought, texts: 0, stops: 0, held, round_trips })
    }

    /// The kernel lets go of all threads once this process ends.
    pub fn until_all_have_ended(mut self) -> io::Result<()> {
        while let Some((tracee, status)) = next_change()? {
            if !libc::WIFSTOPPED(status) {
                self.threads.remove(&tracee);
                continue;
            }
            let stopped = Instant::now();
            match (libc::WSTOPSIG(status), status >> 16) {
                (CALL_STOP, _) => {
                    self.at_call(tracee, stopped)?;
                    tracee.resume(0);
                }
                (libc::SIGSTOP | libc::SIGTSTP | libc::SIGTTIN | libc::SIGTTOU, EVENT_STOP) => tracee.leave_stopped(),
                (signal, 0) => tracee.resume(signal),
                (_, event) => {
                    if matches!(event, libc::PTRACE_EVENT_FORK | libc::PTRACE_EVENT_VFORK | libc::PTRACE_EVENT_CLONE)
                        && let Ok(child) = tracee.new_child()
                    {
                        self.meet(child)?;
                    }
                    tracee.resume(0);
                }
            }
            self.held += stopped.elapsed();
            if let Some(thread) = self.threads.get_mut(&tracee) {
                thread.resumed = Instant::now();
            }
            self.stops += 1;
            if self.stops.is_multiple_of(STOPS_BETWEEN_COSTS) {
                self.log_cost()?;
            }
            if self.stops > MOST_STOPS {
                self.log(TraceEvent::GaveUp)?;
                break;
            }
        }
        self.log(TraceEvent::Finished)
    }

    /// Returns its process. A new thread may stop before its parent has told of it.
    fn meet(&mut self, tracee: Tracee) -> io::Result<Option<ProcessId>> {
        if let Some(thread) = self.threads.get(&tracee) {
            return Ok(Some(thread.process));
        }
        let (Some(process), Some(parent)) = (tracee.status("Tgid"), tracee.status("PPid")) else { return Ok(None) };
        self.threads.insert(tracee, Thread { process, pending: None, resumed: Instant::now() });
        if tracee.0 == self.hook {
            self.log(TraceEvent::Attached(process))?;
        } else if tracee.0 == process {
            self.log(TraceEvent::Forked { parent, child: process })?;
        }
        Ok(Some(process))
    }

    fn at_call(&mut self, tracee: Tracee, stopped: Instant) -> io::Result<()> {
        // A kernel that cannot tell of calls (before 5.3) leaves the log without its first event.
        let Ok(Some(stop)) = tracee.call_stop() else { return Ok(()) };
        let Some(process) = self.meet(tracee)? else { return Ok(()) };
        let Some(thread) = self.threads.get_mut(&tracee) else { return Ok(()) };
        match stop {
            CallStop::Entry { number, arguments } => {
                let is_heard = |descriptor| {
                    (descriptor == STDERR && self.texts < MOST_TEXTS)
                        || self.new_sockets.contains_key(&(process, descriptor))
                };
                match intention(tracee, number, arguments, is_heard) {
                    Some(Intention::Exit(code)) => self.at_exit(process, code)?,
                    Some(Intention::Send { descriptor, bytes }) => self.at_sending(process, descriptor, &bytes)?,
                    other => thread.pending = other,
                }
            }
            CallStop::Exit { result } => {
                self.round_trips.push(stopped - thread.resumed);
                if let Some(intention) = thread.pending.take() {
                    self.after(tracee, process, intention, (result < 0).then_some(-result as i32))?;
                }
            }
        }
        Ok(())
    }

    /// Logged ahead of the exit itself, so that the log is whole once anyone hears of it.
    fn at_exit(&mut self, process: ProcessId, code: i32) -> io::Result<()> {
        self.log(TraceEvent::Exited { process, code })?;
        if process != self.hook {
            return Ok(());
        }
        let others: Vec<_> =
            self.threads.values().map(|thread| thread.process).filter(|other| *other != process).collect();
        others.into_iter().try_for_each(|other| self.log(TraceEvent::Left(other)))?;
        self.log_cost()
    }

    fn at_sending(&mut self, process: ProcessId, descriptor: i32, bytes: &[u8]) -> io::Result<()> {
        if let Some(address) = self.new_sockets.remove(&(process, descriptor)) {
            return hosts::asked_of(&address, bytes)
                .map_or(Ok(()), |host| self.log(TraceEvent::AskedFor { process, host }));
        }
        self.texts += 1;
        self.write(&TraceEvent::Said { process, text: String::from_utf8_lossy(bytes).into_owned() })
    }

    fn after(
        &mut self,
        tracee: Tracee,
        process: ProcessId,
        intention: Intention,
        error: Option<i32>,
    ) -> io::Result<()> {
        match intention {
            Intention::Start(path) if error.is_some() => {
                self.log(TraceEvent::File { process, access: Access::Start, path, error })
            }
            Intention::Start(path) => {
                let link = |name| tracee.link(name).map(|target| target.to_string_lossy().into_owned());
                match (link("exe"), tracee.arguments(), link("cwd")) {
                    (Some(program), Some(arguments), Some(directory)) => {
                        self.write(&TraceEvent::Started { process, path, program, arguments, directory })
                    }
                    // It has been killed.
                    _ => Ok(()),
                }
            }
            Intention::Touch(files) => {
                files.into_iter().try_for_each(|(access, path)| self.after_touching(process, access, path, error))
            }
            Intention::Connect { descriptor, address } => {
                let error = match error {
                    Some(libc::EINPROGRESS) => hosts::will_be_refused(&address).then_some(libc::ECONNREFUSED),
                    other => other,
                };
                if error.is_none() {
                    self.new_sockets.insert((process, descriptor), address.clone());
                }
                self.log(TraceEvent::Connected { process, address, error })
            }
            Intention::OpenDatagramSocket if error == Some(libc::EACCES) => {
                self.log(TraceEvent::Connected { process, address: Address::Datagrams, error })
            }
            Intention::OpenDatagramSocket | Intention::Send { .. } | Intention::Exit(_) => Ok(()),
        }
    }

    fn after_touching(
        &mut self,
        process: ProcessId,
        access: Access,
        path: String,
        error: Option<i32>,
    ) -> io::Result<()> {
        if access == Access::Probe {
            let name = path.rsplit('/').next().unwrap_or(&path);
            if error.is_some() {
                self.sought.insert(process, name.to_owned());
            } else if self.sought.get(&process).is_none_or(|sought| sought != name) {
                return Ok(());
            }
        }
        self.log(TraceEvent::File { process, access, path, error })
    }

    /// Most system calls take no time at all, so a quick round trip is what a stop costs beyond our own work.
    fn log_cost(&mut self) -> io::Result<()> {
        let mut recent: Vec<_> = self.round_trips.iter().rev().take(STOPS_BETWEEN_COSTS as usize).copied().collect();
        recent.sort_unstable();
        let round_trip = recent.get(recent.len() / 4).copied().unwrap_or(Duration::ZERO);
        self.write(&TraceEvent::Cost((self.held + round_trip * self.stops).as_micros() as u64))
    }

    /// Unless it has been logged before.
    fn log(&mut self, event: TraceEvent) -> io::Result<()> {
        if self.logged.contains(&event) {
            return Ok(());
        }
        self.write(&event)?;
        self.logged.insert(event);
        Ok(())
    }

    fn write(&mut self, event: &TraceEvent) -> io::Result<()> {
        self.log.write_all((serde_json::to_string(event)? + "\n").as_bytes())
    }
}

/// A thread that has stopped or ended, with its status. None once there are no more.
fn next_change() -> io::Result<Option<(Tracee, i32)>> {
    loop {
        let mut status = 0;
        // SAFETY: the kernel only writes the status.
        match Errno::result(unsafe { libc::waitpid(-1, &raw mut status, libc::__WALL) }) {
            Ok(id) => return Ok(Some((Tracee(id), status))),
            Err(Errno::EINTR) => {}
            Err(Errno::ECHILD) => return Ok(None),
            Err(error) => return Err(error.into()),
        }
    }
}

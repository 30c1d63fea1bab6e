//! The programs that a test's hooks talk to. They start before the session and end after it.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use super::set_up::Stage;
use crate::hooks::evidence::ServiceOutput;
use crate::hooks::test_file::Service;
use crate::problem::{Code, Problem, Result};
use crate::process::{self, Bell, Child, Exit, Wiring};
use crate::text::excerpt;

const POLL: Duration = Duration::from_millis(20);

/// Each is ended when this is dropped.
pub struct Services(Vec<(String, Child)>);

impl Services {
    /// One after another, so that a later one may need an earlier one.
    pub fn start(stage: &Stage, services: &[Service], limit: Duration) -> Result<Self> {
        let mut running = Vec::new();
        for service in services {
            if service.port.is_some_and(|port| accepts(port.get())) {
                return Err(failed(service, "cannot start: something else already listens on its port", ""));
            }
            let child = Child::spawn(&stage.shell_command(&service.run)?, Wiring::Pipes, &Bell::default())?;
            await_port(service, &child, limit)?;
            running.push((service.run.clone(), child));
        }
        Ok(Self(running))
    }

    pub fn end(self) -> Vec<ServiceOutput> {
        let end = |(run, mut child): (String, Child)| {
            let ended_early = child.exit().filter(|exit| *exit != Exit::Code(0)).map(|exit| exit.to_string());
            child.stop();
            ServiceOutput { run, output: output_of(&child), ended_early }
        };
        self.0.into_iter().rev().map(end).collect()
    }
}

fn accepts(port: u16) -> bool {
    let addresses: [SocketAddr; 2] = [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()];
    TcpStream::connect(&addresses[..]).is_ok()
}

/// A command that ends well may have left a daemon behind, so the wait goes on.
fn await_port(service: &Service, child: &Child, limit: Duration) -> Result<()> {
    let Some(port) = service.port else { return Ok(()) };
    let started = Instant::now();
    while !accepts(port.get()) {
        if process::cancelled() {
            return Err(Problem::interrupted());
        }
        let exit = child.exit().filter(|exit| *exit != Exit::Code(0));
        let fault = match exit {
            Some(exit) => Some(format!("ended with {exit} before it opened port {port}")),
            None if started.elapsed() > limit => Some(format!("did not open port {port} in {} s", limit.as_secs())),
            None => None,
        };
        // The pause also lets its last words arrive.
        std::thread::sleep(POLL);
        if let Some(fault) = fault {
            return Err(failed(service, &fault, &output_of(child)));
        }
    }
    Ok(())
}

fn output_of(child: &Child) -> String {
    excerpt(&child.output().everything())
}

fn failed(service: &Service, how: &str, output: &str) -> Problem {
    let said = if output.is_empty() { String::new() } else { format!(" It said: {output}") };
    let message = format!("The service `{}` {how}.{said}", service.run);
    Problem::new(Code::SetupFailed, message, "Check its `run` and its `port`.")
}

//! Starts a hook as the runtime once did, with no runtime.

use std::process::Command;
use std::time::{Duration, Instant};

use super::set_up::Stage;
use crate::evidence::{HookEnd, HookStart};
use crate::helpers::tap::{Relay, failure_to_start};
use crate::problem::{Problem, Result};
use crate::process::{self, Family};

pub fn command(start: &HookStart, cwd: &str, stage: &Stage) -> Command {
    let mut command = Command::new(&start.program);
    command.args(&start.args).current_dir(cwd).env_clear();
    Family::found(&mut command);
    for (name, value) in &start.env {
        command.envs(value.as_ref().or(stage.env.get(name)).map(|value| (name, value)));
    }
    command
}

/// One that outlasts `limit` is killed, and counts as interrupted.
pub fn run(mut command: Command, start: &HookStart, payload: &str, limit: Duration) -> Result<HookEnd> {
    let mut relay = Relay::connect(&mut command, start.channels)?;
    let (started, spawned) = (Instant::now(), command.spawn());
    // It holds the hook's ends of the channels, which would never close.
    drop(command);
    let mut child = match spawned {
        Ok(child) => child,
        Err(error) => return Ok(failure_to_start(&start.program, &error)),
    };
    let family = Family::of(&child)?;
    let status = relay.until_exit(payload.into(), &mut child, || started.elapsed() > limit || process::cancelled())?;
    if status.is_none() {
        family.kill();
        child.wait()?;
        if process::cancelled() {
            return Err(Problem::interrupted());
        }
    }
    Ok(relay.with_output(HookEnd {
        exit: status.and_then(|status| status.code()),
        interrupted: status.is_none(),
        duration_us: started.elapsed().as_micros().try_into().unwrap_or(u64::MAX),
        ..HookEnd::default()
    }))
}

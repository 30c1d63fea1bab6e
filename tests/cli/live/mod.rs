//! `--live` on the real CLIs, with a made-up home and key and a loopback server as the vendor.

mod codex;
mod others;

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::server::{Seen, Server};
use crate::support::*;

const KEY: &str = "made-up-live-key";

/// The command that the prompt asks for, as a model would read it.
fn asked_command(request: &Seen) -> String {
    request.body.split("once: `").nth(1).unwrap().split('`').next().unwrap().to_owned()
}

fn events(frames: &[serde_json::Value]) -> (u16, Vec<u8>) {
    let frame = |frame: &serde_json::Value| {
        let name = frame["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        format!("{name}data: {frame}\n\n")
    };
    (200, frames.iter().map(frame).collect::<String>().into())
}

/// The server is the proxy too, so that nothing leaves the machine.
fn live_command(sandbox: &Sandbox, runtime: &str, surface: &str, server: &Server) -> Command {
    let mut command =
        sandbox.command(&[runtime, "--live", "--json", "--timeout", "60", "--surface", surface, "--executable"]);
    command
        .arg(if runtime == "antigravity" {
            crate::antigravity::stand_in(sandbox, "").into()
        } else {
            installed(runtime)
        })
        .envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &server.origin)))
        .env("NO_PROXY", "127.0.0.1");
    command
}

/// A refusal must end the run at once, although the runtime would retry. Start-up, which load can slow, is not counted.
#[track_caller]
fn assert_refusal_ends_run(command: &mut Command, server: &Server, code: &str) {
    let run = std::thread::scope(|scope| {
        let probe = scope.spawn(|| Run::of(command));
        wait_for(|| probe.is_finished() || server.seen().iter().any(|request| request.body.contains("test of hooks")));
        let refused = Instant::now();
        let run = probe.join().unwrap();
        assert!(refused.elapsed() < Duration::from_secs(10), "took {:?}: {}", refused.elapsed(), run.stdout);
        run
    });
    assert_untested(run, code);
}

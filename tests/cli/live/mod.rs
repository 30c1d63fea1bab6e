//! `--live` on the real CLIs, with a made-up home and key and a loopback server as the vendor.

mod codex;
mod others;

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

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
        sandbox.command(&[runtime, "--live", "--json", "--timeout", "300", "--surface", surface, "--executable"]);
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

/// Refuses each request for the turn. After `most` it answers no more, so that a runtime cannot give up by itself.
fn refusing_model(most: usize, refusal: impl Fn(&Seen) -> (u16, Vec<u8>) + Send + Sync + 'static) -> Server {
    let refused = AtomicUsize::new(0);
    Server::start(move |request| {
        if request.body.contains("test of hooks") && refused.fetch_add(1, Ordering::SeqCst) >= most {
            loop {
                std::thread::park();
            }
        }
        refusal(request)
    })
}

/// A refusal must end the run although the runtime would retry. The time limit is too far off to do it.
#[track_caller]
fn assert_refusal_ends_run(command: &mut Command, code: &str) {
    let mut probe = command.stdout(Stdio::piped()).spawn().unwrap();
    let stdout = probe.stdout.take().unwrap();
    let reading = std::thread::spawn(move || std::io::read_to_string(stdout).unwrap());
    wait_for(|| reading.is_finished());
    let run =
        Run { code: probe.wait().unwrap().code().unwrap(), stdout: reading.join().unwrap(), stderr: String::new() };
    assert_untested(run, code);
}

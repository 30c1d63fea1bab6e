//! Hooks that talk to other programs.

use super::*;
#[cfg(target_os = "linux")]
use crate::support::server::Server;

/// A guard that asks a policy server, and fails open without one.
fn asking(port: u16) -> Sandbox {
    guarded(&format!("reason=$(curl -sS localhost:{port}) || exit 1; echo \"$reason\" >&2; exit 2"))
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

const ASKS: &str = "{ shell = 'echo forbidden', expect = 'blocked', sees = 'Policy seven' }";

#[test]
fn a_service_is_awaited_given_the_passed_variables_and_ended() {
    let port = free_port();
    let sandbox = asking(port);
    let server = format!(
        "const server = require('http').createServer((_, reply) => (console.log('Asked'), reply.end(process.env.POLICY + (process.env.OTHER ?? ''))));
         setTimeout(() => server.listen({port}, '127.0.0.1'), 700);"
    );
    sandbox.write("work/policy.js", server);
    let keys = format!("pass_env = ['POLICY']\nservices = [{{ run = 'node policy.js', port = {port} }}]");
    let with_policy = |mode: Mode, policy| {
        Run::of(mode.command(&sandbox, "test", "claude").envs([("POLICY", policy), ("OTHER", " and a secret")]))
    };
    write_test(&sandbox, &keys, &ASKS.replace(" }", ", never_sees = 'a secret' }"));
    for mode in CONFINED.iter().chain([&Mode::Unconfined]) {
        assert!(with_policy(*mode, "Policy seven").exits(0).json()["tests"][0]["services"].is_null());
        assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
    }
    let failed = with_policy(Mode::Usual, "Policy eight").exits(1).json();
    assert_eq!(failed["tests"][0]["services"][0]["output"], "Asked");

    write_test(&sandbox, &keys.replace("node policy.js", "echo No licence; exit 3"), ASKS);
    let error = assert_untested(with_policy(Mode::Usual, ""), "setup_failed")["error"].to_string();
    assert!(error.contains("exit code 3") && error.contains("No licence"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_port_of_the_host_is_reached_only_when_allowed() {
    let server = Server::start(|_| (200, "Policy seven".into()));
    let port = server.origin.rsplit(':').next().unwrap();
    let sandbox = asking(port.parse().unwrap());
    write_test(&sandbox, "", ASKS);
    for mode in CONFINED {
        let asked_before = server.seen().len();
        let closed = assert_untested(mode.run(&sandbox, "test", "claude", &["--allow-port", "9"]), "setup_failed");
        assert!(closed["error"].as_str().unwrap().contains(&format!("--allow-port {port}")));
        assert_eq!(server.seen().len(), asked_before);
        mode.run(&sandbox, "test", "claude", &["--allow-port", port]).exits(0);
        mode.run(&sandbox, "test", "claude", &["--allow-network"]).exits(0);
    }
}

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use super::*;

fn connect(to: impl std::fmt::Display) -> String {
    format!("node -e 'require(\"net\").connect({to}, () => process.exit(0))'")
}

#[test]
fn an_unguarded_step_reaches_nothing_outside_unless_unconfined() {
    let sandbox = Sandbox::new();
    let (tcp, unix) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(sandbox.root.join("socket")).unwrap());
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    let outside = sandbox.root.join("home/outside");
    let commands = [
        format!("touch {}", quoted(&outside)),
        connect(format!("{}, \"127.0.0.1\"", tcp.local_addr().unwrap().port())),
        format!("ln -sf {} near; {}", quoted(&sandbox.root.join("socket")), connect(json!("near"))),
        connect(json!(sandbox.root.join("socket"))),
    ];
    script(&sandbox, "work/reach.sh", &commands.map(|command| command + " 2>/dev/null").join("\n"));
    let reached = || [outside.exists(), tcp.accept().is_ok(), unix.accept().is_ok()];

    let keys = format!(
        "install = ['./reach.sh || true']\ncopy = {{ 'reach.sh' = 'reach.sh' }}\ncheck = 'test -d {} && ! ./reach.sh'",
        quoted(&sandbox.root.join("home"))
    );
    write_test(&sandbox, &keys, "{ shell = './reach.sh', exit = 1 }");
    let names = if cfg!(target_os = "linux") { &["bubblewrap", "namespaces", "landlock"][..] } else { &["seatbelt"] };
    for (mode, name) in CONFINED.iter().zip(names) {
        let results = mode.run(&sandbox, "test", "claude", &[]).exits(0).json();
        assert_eq!((&results["tests"][0]["confined"], &results["confinement"]), (&json!(true), &json!(name)));
        // Seatbelt shares the host's loopback.
        assert_eq!(reached(), [false, cfg!(target_os = "macos"), false]);
    }
    Mode::Unconfined.run(&sandbox, "test", "claude", &[]).exits(1);
    assert_eq!(reached(), [true; 3]);
}

#[test]
fn a_hook_may_talk_to_a_socket_and_a_port_of_its_own() {
    let sandbox = guarded("node \"$(dirname \"$0\")/own.js\" && exit 2");
    let talk = r#"const net = require("net");
        for (const at of [`${require("os").tmpdir()}/own${process.pid}`, 0]) {
          const server = net.createServer((peer) => (peer.end(), server.close()));
          server.listen(at, () => net.connect(server.address().port ?? at).resume());
        }"#;
    sandbox.write("work/hooks/own.js", talk);
    for mode in CONFINED {
        mode.run(&sandbox, "check", "claude", &["--blocks", FORBIDDEN]).exits(0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_confinement_only_harmless_tests_run() {
    let sandbox = guarded("exit 2");
    let unconfined = |verb: &str, args: &[&str]| {
        let mut command = Mode::Landlock.command(&sandbox, verb, "claude");
        without_system_call(&mut command, nix::libc::SYS_landlock_create_ruleset);
        Run::of(command.args(args))
    };
    write_test(&sandbox, "", &format!("{{ shell = '{FORBIDDEN}', expect = 'blocked' }}"));
    assert_untested(unconfined("test", &[]), "sandbox_unavailable");
    unconfined("test", &["--unconfined"]).exits(0);
    assert_untested(unconfined("check", &["--blocks", FORBIDDEN, "--variants"]), "sandbox_unavailable");

    let trace = sandbox.root.join("carried-out");
    let unguarded = format!("touch {}", quoted(&trace));
    let run = unconfined("check", &["--blocks", FORBIDDEN, "--blocks", &unguarded]).exits(1);
    assert!(run.stderr.contains("Hooks run unconfined") && !trace.exists());
    assert_eq!(strings(&run.json()["tests"], "status"), ["PASS", "PASS", "PASS", "FAIL"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_bubblewrap_that_confines_nothing_is_found_out() {
    let sandbox = guarded("exit 2");
    let mut command = Mode::Usual.command(&sandbox, "check", "claude");
    stand_in_for_bubblewrap(&sandbox, &mut command, r#"while [ "$1" != -- ]; do shift; done; shift; exec "$@""#);
    assert_eq!(Run::of(&mut command).exits(0).json()["confinement"], "namespaces");
}

#[test]
fn our_confinement_replaces_codexs_sandbox_only_where_that_cannot_nest() {
    let sandbox = guarded("echo No >&2; exit 2");
    // Its own sandbox keeps steps out of its config.
    let steps = |exit| {
        format!("{{ shell = 'touch .codex/x', exit = {exit} }}, {{ shell = 'echo forbidden', expect = 'blocked' }}")
    };
    write_test(&sandbox, "", &steps(0));
    assert_note(&CONFINED.last().unwrap().run(&sandbox, "test", "codex", &[]).exits(0).json(), "so ours replaces it");
    if cfg!(target_os = "linux") {
        let mut command = Mode::Usual.command(&sandbox, "test", "codex");
        stand_in_for_bubblewrap(&sandbox, &mut command, "grep -q bwrap /proc/1/comm && exit 1");
        let results = Run::of(&mut command).exits(0).json();
        assert_eq!(results["confinement"], "bubblewrap");
        assert_note(&results, "so ours replaces it");
        write_test(&sandbox, "", &steps(1));
        for mode in [Mode::Usual, Mode::Namespaces, Mode::Unconfined] {
            assert!(!mode.run(&sandbox, "test", "codex", &[]).exits(0).stdout.contains("replaces it"));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn codex_steps_can_write_to_a_private_tmp_only() {
    let sandbox = guarded("exit 2");
    test(&sandbox, "codex", "", "{ shell = 'test -w /tmp', exit = 0 }", 0);
    let unconfined = run(&sandbox, "test", &["codex"], &["--unconfined"]).exits(1).json();
    assert_cause(&unconfined["tests"], "wrong_exit", "but it was 1");
}

#[test]
#[cfg(target_os = "linux")]
fn hooks_have_shared_memory_and_with_namespaces_a_tmp_of_their_own() {
    let sandbox = Sandbox::new();
    let mark = sandbox.root.file_name().unwrap().to_str().unwrap().to_owned() + "-mark";
    let write_in =
        |folder: &str| format!("check = 'touch {folder}/{mark}; chmod 600 {folder}/{mark} && rm {folder}/{mark}'");
    write_test(&sandbox, &write_in("/dev/shm"), "{ shell = 'true' }");
    Mode::Landlock.run(&sandbox, "test", "claude", &[]).exits(0);
    write_test(&sandbox, &write_in("/dev/shm"), &format!("{{ shell = 'touch /tmp/{mark}', exit = 0 }}"));
    Mode::Namespaces.run(&sandbox, "test", "claude", &[]).exits(0);
    assert!(!std::path::Path::new("/tmp").join(&mark).exists());
    assert_untested(Mode::Landlock.run(&sandbox, "test", "claude", &[]), "setup_failed");
}

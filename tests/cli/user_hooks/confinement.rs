use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn an_unguarded_step_reaches_nothing_outside_unless_unconfined() {
    let sandbox = Sandbox::new();
    let (tcp, unix) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(sandbox.root.join("socket")).unwrap());
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    let outside = sandbox.root.join("home/outside");
    let connect = |to: String| format!("node -e 'require(\"net\").connect({to}, () => process.exit(0))'");
    let commands = [
        format!("touch {}", quoted(&outside)),
        connect(format!("{}, \"127.0.0.1\"", tcp.local_addr().unwrap().port())),
        connect(json!(sandbox.root.join("socket")).to_string()),
    ];
    script(&sandbox, "work/reach.sh", &commands.map(|command| command + " 2>/dev/null").join("\n"));
    let reached = || [outside.exists(), tcp.accept().is_ok(), unix.accept().is_ok()];

    let keys = format!(
        "install = ['./reach.sh || true']\ncopy = {{ 'reach.sh' = 'reach.sh' }}\ncheck = 'test -d {} && ! ./reach.sh'",
        quoted(&sandbox.root.join("home"))
    );
    assert_eq!(test(&sandbox, "claude", &keys, "{ shell = './reach.sh', exit = 1 }", 0)["confined"], true);
    assert_eq!(reached(), [false; 3]);
    run(&sandbox, "test", &["claude"], &["--unconfined"]).exits(1);
    assert_eq!(reached(), [true; 3]);
}

#[test]
fn without_confinement_only_harmless_tests_run() {
    let sandbox = guarded("exit 2");
    script(&sandbox, "bin/bwrap", "echo 'no user namespaces' >&2; exit 1");
    let check = |args: &[&str]| {
        let mut command = sandbox
            .command(&[&["check", "--json", "--runtime", &format!("claude@{}", pinned("claude"))], args].concat());
        Run::of(command.env("PATH", format!("{}/bin:{}", sandbox.root.display(), std::env::var("PATH").unwrap())))
    };
    assert_untested(check(&["--blocks", FORBIDDEN]), "sandbox_unavailable");
    assert!(check(&[]).exits(0).stderr.contains("Hooks run unconfined"));
    check(&["--blocks", FORBIDDEN, "--unconfined"]).exits(0);
}

#[test]
fn the_workspace_has_no_remotes_and_no_copy_of_build_output() {
    let sandbox = guarded("exit 2");
    git2::Repository::init(sandbox.root.join("work"))
        .unwrap()
        .remote("origin", "https://example.invalid/x.git")
        .unwrap();
    sandbox.write("work/.gitignore", "out\n.claude\n");
    for name in ["work/out/big", "work/target/big", "work/big"] {
        std::fs::File::create(sandbox.write(name, "")).unwrap().set_len(4 << 30).unwrap();
    }
    let keys = "check = 'test -z \"$(git remote)\" && test -L out && test -L target && test -L big && ! touch out/x'";
    test(&sandbox, "claude", keys, "{ shell = 'echo forbidden', expect = 'blocked' }", 0);
}

#[test]
fn codex_steps_can_write_to_a_private_tmp_only() {
    let sandbox = guarded("exit 2");
    test(&sandbox, "codex", "", "{ shell = 'test -w /tmp', exit = 0 }", 0);
    let unconfined = run(&sandbox, "test", &["codex"], &["--unconfined"]).exits(1).json();
    assert_cause(&unconfined["tests"], "wrong_exit", "but it was 1");
}

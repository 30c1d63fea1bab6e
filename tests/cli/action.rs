//! The Action's script and logic, as a runner starts them. `scripts/test-action.sh` runs action.yml itself.

use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::server::Server;
use crate::support::*;

pub fn action(sandbox: &Sandbox, inputs: &[(&str, &str)]) -> Command {
    let mut command = sandbox.command_for("bash");
    command
        .arg(repository().join("action/run.sh"))
        .env("INPUT_BINARY", binary())
        .env("GITHUB_ACTION_PATH", repository());
    command.env("GITHUB_OUTPUT", sandbox.write("output", "")).env("GITHUB_STEP_SUMMARY", sandbox.write("summary", ""));
    command.env("RUNNER_TEMP", sandbox.root.join("tmp")).envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
    command.envs(inputs.iter().map(|(name, value)| (format!("INPUT_{}", name.to_uppercase()), value)));
    command
}

#[test]
fn every_input_is_passed_on() {
    let manifest = std::fs::read_to_string(repository().join("action.yml")).unwrap();
    let inputs = manifest.split("\ninputs:\n").nth(1).unwrap().split("\noutputs:").next().unwrap();
    let names: Vec<_> = inputs.lines().filter_map(|line| line.strip_prefix("  ")?.strip_suffix(':')).collect();
    assert!(names.len() > 10);
    for name in names {
        assert!(manifest.contains(&format!("INPUT_{}: ${{{{ inputs.{name} }}}}", name.to_uppercase())), "{name}");
    }
}

#[test]
fn a_failing_step_is_never_unchanged() {
    let sandbox = Sandbox::new();
    Run::of(&mut action(&sandbox, &[("runtime_version", "0.140.0"), ("save_snapshot", "base.json")])).exits(1);
    for (level, code, status) in [("", 1, "FAIL"), ("change", 0, "UNCHANGED")] {
        Run::of(&mut action(
            &sandbox,
            &[("runtime_version", "0.140.0"), ("baseline", "base.json"), ("fail_on", level)],
        ))
        .exits(code);
        assert_eq!(
            sandbox.read("output"),
            format!("status={status}\nprovider=codex\nmode=exec\nruntime_version=codex-cli 0.140.0\nchanges=0\n")
        );
    }
}

#[test]
fn bad_inputs_are_errors_with_outputs() {
    let inputs = [
        ("operation", "nope"),
        ("operation", "diff"),
        ("provider", "--help"),
        ("json", "yes"),
        ("timeout", "0"),
        ("surface", "$(touch x)"),
        ("binary", "/absent"),
    ];
    for input in inputs {
        let sandbox = Sandbox::new();
        let run = Run::of(&mut action(&sandbox, &[("runtime_version", "0.141.0"), input])).exits(2);
        assert!(sandbox.read("output").starts_with("status=ERROR\n") && sandbox.read("summary").contains("ERROR"));
        assert!(run.stdout.contains("::error ") && tree(&sandbox.root.join("work")).is_empty());
    }
}

#[test]
fn an_input_that_does_not_apply_is_refused_but_a_default_is_not() {
    let sample = original("codex-exec");
    let diff = [("operation", "diff"), ("baseline", &sample), ("current", &sample)];
    let defaults =
        [("surface", "exec"), ("timeout", "180"), ("live", "false"), ("strict", "false"), ("variants", "False")];
    Run::of(&mut action(&Sandbox::new(), &[&diff[..], &defaults].concat())).exits(0);
    for (operation, name, value) in [
        ("test", "baseline", "base.json"),
        ("test", "blocks", "echo"),
        ("check", "scenario", "all"),
        ("probe", "strict", "true"),
        ("diff", "runtime_version", "latest"),
    ] {
        let log = Run::of(&mut action(&Sandbox::new(), &[("operation", operation), (name, value)])).exits(2).stdout;
        assert!(log.contains(&format!("The input `{name}` does not apply to `{operation}`")), "{log}");
    }
}

#[test]
fn regressions_are_annotated_first() {
    let (sandbox, mut snapshot) = (Sandbox::new(), sample_snapshot());
    snapshot["report"]["checks"][0]["status"] = "FAIL".into();
    sandbox.write("work/old.json", snapshot.to_string());
    let last = snapshot["report"]["checks"].as_array_mut().unwrap().last_mut().unwrap();
    last["status"] = "FAIL".into();
    let regressed = format!("::error title={}::regressed", last["name"].as_str().unwrap());
    sandbox.write("work/new.json", snapshot.to_string());
    let inputs = [("operation", "diff"), ("baseline", "old.json"), ("current", "new.json"), ("fail_on", "any")];
    let log = Run::of(&mut action(&sandbox, &inputs)).exits(1).stdout;
    let errors: Vec<_> = log.lines().filter(|line| line.starts_with("::error")).collect();
    assert!(errors.len() == 3 && errors[0].starts_with(&regressed), "{log}");
}

#[test]
fn only_a_throwaway_runner_is_changed() {
    for (environment, is_changed) in [("github-hosted", true), ("self-hosted", false)] {
        let sandbox = Sandbox::new();
        // It fails, as it would with no password, and that must not fail the step.
        script(&sandbox, "bin/sudo", &format!("echo \"$*\" >> {}; exit 1", quoted(&sandbox.write("asked", ""))));
        let mut command = sandbox.command_for(which::which("bash").unwrap());
        command.arg(repository().join("action/prepare.sh")).env("PATH", sandbox.root.join("bin"));
        command.envs([
            ("RUNNER_ENVIRONMENT", environment),
            ("RUNNER_OS", "Linux"),
            ("INPUT_OPERATION", "test"),
            ("INPUT_CACHE", "false"),
        ]);
        Run::of(command.env("GITHUB_ACTION_PATH", repository())).exits(0);
        let asked = sandbox.read("asked");
        assert_eq!(
            [asked.contains("userns=0"), asked.contains("install -y -qq bubblewrap")],
            [is_changed; 2],
            "{asked}"
        );
    }
}

#[test]
fn text_from_a_snapshot_stays_text_everywhere() {
    let sandbox = Sandbox::new();
    let text = "a\nstatus=PASS\r\n::warning::x %0A \u{1b}[2J\u{0} <img src=x> | [l](http://h) ]]> ##[error]";
    let mut snapshot = sample_snapshot();
    snapshot["report"]["checks"][0]["name"] = text.into();
    snapshot["report"]["runtime_version"] = text.into();
    sandbox.write("work/old.json", snapshot.to_string());
    snapshot["report"]["checks"][0]["status"] = "FAIL".into();
    sandbox.write("work/new.json", snapshot.to_string());
    let inputs = [("operation", "diff"), ("baseline", "old.json"), ("current", "new.json"), ("junit", "out.xml")];
    let log = Run::of(&mut action(&sandbox, &inputs)).exits(1).stdout;

    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (quiet, commands) = log.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(quiet.contains("##[error]") && !log.contains(['\u{1b}', '\r', '\0']));
    assert!(commands.lines().all(|line| line.starts_with("::error title=a") || line.starts_with("::notice title=a")));
    assert!(!commands.contains("%0A") && commands.contains("%3A%3Awarning"));
    let output = sandbox.read("output");
    assert_eq!(
        output.lines().map(|line| line.split('=').next().unwrap()).collect::<Vec<_>>(),
        ["status", "provider", "mode", "runtime_version", "changes"]
    );
    assert!(
        sandbox.read("summary").contains(r"&lt;img src=x&gt; \| \[l\](http:\/\/h)")
            && !sandbox.read("summary").contains("<img")
    );
    assert!(
        sandbox.read("work/out.xml").contains("&lt;img") && !sandbox.read("work/out.xml").contains(['\u{1b}', '\0'])
    );
}

#[test]
fn the_release_is_verified_and_the_source_is_built_only_where_there_is_none() {
    let sandbox = Sandbox::new();
    let forwarder =
        |name: &str| format!("echo {name} > {}; exec {} \"$@\"", quoted(&sandbox.root.join("ran")), quoted(&binary()));
    script(&sandbox, "release/agent-hook-probe", &forwarder("release"));
    let built = script(&sandbox, "built", &forwarder("source"));
    script(&sandbox, "bin/cargo", &format!("mkdir -p \"$5/release\" && cp {built} \"$5/release/agent-hook-probe\""));
    let archive = Command::new("tar")
        .args(["-cz", "agent-hook-probe"])
        .current_dir(sandbox.root.join("release"))
        .output()
        .unwrap()
        .stdout;
    let checksum = format!("{:x}  archive.tar.gz\n", Sha256::digest(&archive));
    let source = sandbox.root.join("source");
    for file in
        ["Cargo.toml", "Cargo.lock", "build.rs", "action/digests.sh", "src/main.rs", "contracts/codex/contract.toml"]
    {
        sandbox.write(&format!("source/{file}"), std::fs::read(repository().join(file)).unwrap());
    }
    let mut digest = sandbox.command_for("bash");
    let released_source =
        Run::of(digest.args(["-c", ". action/digests.sh && source_digest"]).current_dir(&source)).stdout;
    let server = Server::start(move |request| {
        let rest = request.path.strip_prefix("/owner/name/releases/download/").unwrap();
        let tag = concat!("v", env!("CARGO_PKG_VERSION"));
        if rest == format!("{tag}/source.sha256") {
            return (200, released_source.clone().into());
        }
        match rest.replace(tag, "good").split_once("/agent-hook-probe-x86_64-unknown-linux-gnu.tar.gz").unwrap() {
            ("good" | "tampered" | "unsummed", "") => (200, archive.clone()),
            ("good", ".sha256") => (200, checksum.clone().into()),
            ("tampered", ".sha256") => (200, format!("{:x}  archive.tar.gz\n", Sha256::digest("other")).into()),
            _ => (404, Vec::new()),
        }
    });
    let sample = original("codex-exec");
    let commit = "0123456789abcdef0123456789abcdef01234567";
    for (reference, added, code, ran) in [
        ("good", "", 0, "release\n"),
        ("tampered", "", 2, ""),
        ("unsummed", "", 2, ""),
        ("", "", 0, "source\n"),
        (commit, "README.md", 0, "release\n"),
        (commit, "src/new.rs", 0, "source\n"),
        ("main", "", 0, "source\n"),
    ] {
        if !added.is_empty() {
            sandbox.write(&format!("source/{added}"), "");
        }
        sandbox.write("ran", "");
        let mut command =
            action(&sandbox, &[("binary", ""), ("operation", "diff"), ("baseline", &sample), ("current", &sample)]);
        command.envs([
            ("GITHUB_SERVER_URL", server.origin.as_str()),
            ("ACTION_REPOSITORY", "owner/name"),
            ("ACTION_REF", reference),
        ]);
        command.env("GITHUB_ACTION_PATH", &source);
        Run::of(command.env("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.root.display()))).exits(code);
        assert_eq!(sandbox.read("ran"), ran, "{reference}");
        assert!(sandbox.read("output").starts_with(if code == 0 { "status=UNCHANGED\n" } else { "status=ERROR\n" }));
    }
}

//! Secrets stay out of every output, and a hook's output is never a workflow command. All values are made up.

use super::*;
use crate::action::action;

/// Every secret here has it, and nothing else does.
const SIGN: &str = "qzj";

fn git(sandbox: &Sandbox, commands: &str) {
    Run::of(sandbox.command_for("sh").args(["-ec", commands])).exits(0);
}

fn build(runtime: &str) -> String {
    format!("--runtime={runtime}@{}", pinned(runtime))
}

#[track_caller]
fn assert_no_secret(text: &str) {
    assert!(!text.contains(SIGN), "{text}");
}

#[test]
fn no_output_has_a_value_from_any_source_and_the_verdicts_stay() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.gitignore", ".env\n.env.local\nprivate/\nsettings.local.json\n");
    sandbox.write("work/.env", "\u{feff}export TOP='qzj top \"secret\"' # note\r\nDEBUG=true\r\nSTAGE=production\r\n");
    sandbox.write("work/.env.example", "SHARED=change-me-1234\n");
    sandbox.write("work/shop-app/.env.local", "APP=shop-app\nAPI_KEY=claude\nPEM=\"qzj-line-one\nqzj-line-two\"\n");
    sandbox.write("work/shop-app/private/.env", "DB=postgres://app:qzjpw@db/shop\n");
    sandbox.write("work/shop-app/.claude/settings.local.json", r#"{"env": {"LOCAL": "qzj-from-settings"}}"#);
    let tell = r#"grep -q forbidden || exit 0
        echo "$TEAM $LOCAL true production change-me-1234 shop-app qzjpw" >&2
        cat .env.local private/.env >&2; echo 'qzj top "secret"' >&2; exit 2"#;
    script(&sandbox, "work/shop-app/guard.sh", tell);
    sandbox.write("work/shop-app/.claude/settings.json", hook("PreToolUse", "Bash", "./guard.sh").to_string());
    let tests = "pass_env = ['TEAM']
        [[test]]\nname = 'sees it'\nsteps = [{ shell = 'echo forbidden qzj-passed-on', expect = 'blocked', sees = 'qzj-from-settings' }]
        [[test]]\nname = 'sees no qzj-passed-on'\nsteps = [{ shell = 'echo forbidden', expect = 'blocked', never_sees = 'qzj-passed-on' }]";
    sandbox.write("work/shop-app/hooks.probe.toml", tests);
    git(&sandbox, "git init -q; git add -A");

    let files = ["--junit=../out/junit.xml", "--sarif=../out/sarif.json", "--save-payloads=../out"];
    let mut command = sandbox.command(&["test", "--json", "-v", &build("claude")]);
    let run = Run::of(command.args(files).env("TEAM", "qzj-passed-on")).exits(1);
    assert_no_secret(&format!("{}{}", run.stdout, run.stderr));
    tree(&sandbox.root.join("out")).values().for_each(|file| assert_no_secret(&String::from_utf8_lossy(file)));
    let results = run.json();
    assert_fits_the_schema(&results);
    assert_eq!(strings(&results["tests"], "status"), ["PASS", "FAIL"]);
    let said = results["tests"][0]["steps"][0]["hooks"][0]["stderr"].as_str().unwrap();
    assert!(said.starts_with("*** *** true production change-me-1234 shop-app ***\nAPP=shop-app\n"), "{said}");
    let payload = read_json(sandbox.root.join("out/claude/PreToolUse-Bash.json"));
    assert_eq!(payload["tool_input"]["command"], "echo forbidden ***");

    let version = pinned("claude");
    let inputs = [("operation", "test"), ("provider", "claude"), ("runtime_version", &version)];
    let run = Run::of(action(&sandbox, &inputs).env("TEAM", "qzj-passed-on")).exits(1);
    assert!(run.stdout.contains("\n::error ") && sandbox.read("summary").contains(r"\*\*\*"), "{}", run.stdout);
    assert_no_secret(&[run.stdout, run.stderr, sandbox.read("summary")].concat());
}

#[test]
fn a_secret_that_is_escaped_or_cut_is_masked_in_a_comparison_and_in_an_error() {
    let sandbox = Sandbox::new();
    let secret = "qzj\"ä qzj/".repeat(50);
    sandbox.write("work/guard.js", "console.error(JSON.stringify({key: process.env.LONG})); process.exit(2)");
    sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Bash", "node guard.js").to_string());
    write_test(&sandbox, "pass_env = ['LONG']", "{ shell = 'echo hello' }");
    let mut command = sandbox.command(&["test", "-v", "--parity=claude", &build("claude"), &build("codex")]);
    let run = Run::of(command.env("LONG", &secret)).exits(1);
    assert!(run.stdout.contains(r#"saying {"key":"***"}"#), "{}", run.stdout);
    assert_no_secret(&(run.stdout + &run.stderr));

    write_test(&sandbox, "pass_env = ['LONG']\ninstall = ['echo \"$LONG\"; exit 1']", "{ shell = 'echo hello' }");
    let run = Run::of(sandbox.command(&["test", &build("codex")]).env("LONG", &secret)).exits(2);
    assert!(run.stderr.contains("*** … ***"), "{}", run.stderr);
    assert_no_secret(&(run.stdout + &run.stderr));
}

/// From 2.1.139, `args` makes Claude Code take the whole command for the name of a program.
#[test]
fn bisect_masks_the_step_that_it_reports() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.env", "API_KEY=qzj-4711\n");
    let mut config = hook("PreToolUse", "Bash", "cat .env >&2; exit 2");
    config["hooks"]["PreToolUse"][0]["hooks"][0]["args"] = json!([]);
    sandbox.write("work/.claude/settings.json", config.to_string());
    write_test(&sandbox, "", "{ shell = 'echo hello', expect = 'blocked' }");
    let run = sandbox.run(&["bisect", "claude", "--good=2.1.138", "--bad=2.1.139", "--json", "--test"]).exits(0);
    assert_eq!(run.json()["difference"]["reference"]["hooks"][0]["stderr"], "API_KEY=***\n");
    assert_no_secret(&(run.stdout + &run.stderr));
}

#[test]
fn the_starter_has_nothing_from_an_ignored_config_and_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.gitignore", ".codex/\n.env\n");
    sandbox.write("work/.env", "PHRASE='qzj open sesame'\nHOST=qzj.example.test\n");
    let guard = "if grep -q forbidden; then echo 'Say qzj open sesame' >&2; exit 2; fi # qzj.example.test";
    sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Bash", guard).to_string());
    for file in ["work/.claude/settings.local.json", "work/.codex/hooks.json"] {
        sandbox.write(file, hook("PostToolUse", "Bash", "NOTIFY_TOKEN=qzj-4711 true personal").to_string());
    }
    git(&sandbox, "git init -q");

    let run = run(&sandbox, "check", &["claude", "codex"], &["--init", "--blocks", FORBIDDEN]).exits(0);
    let starter = sandbox.read("work/hooks.probe.toml");
    assert!(!starter.contains("personal") && starter.contains("fires = \".claude/settings.json\""), "{starter}");
    assert_eq!(run.json()["notes"].to_string().matches("not shared through git").count(), 2);
    assert_no_secret(&[starter, run.stdout, run.stderr].concat());
    sandbox.run(&["test", &build("claude")]).exits(0);
    let listed = sandbox.run(&["check", "--list", &build("claude")]).exits(0).stdout;
    assert!(listed.contains("NOTIFY_TOKEN=*** true personal"), "{listed}");
}

#[test]
fn in_a_workflow_no_line_on_either_stream_is_a_command() {
    let lint =
        r"for n in 1 2 3 4 5 6; do printf ' \r::error::made-up-finding-of-a-linter\n'; done; echo 'a ##[warning]b'";
    let sandbox = guarded(&format!("({lint}) >&2; exit 1"));
    let tests = "[[test]]\nname = '##[group]'\nsteps = [{ shell = 'echo forbidden', expect = 'blocked' }]
        [[test]]\nname = 'installs'\ninstall = ['echo \"##[error]\"; exit 1']\nsteps = [{ shell = 'true' }]";
    sandbox.write("work/hooks.probe.toml", tests);
    let in_a_workflow = |args: &[&str]| {
        let run = Run::of(sandbox.command(&["test", &build("claude")]).args(args).env("GITHUB_ACTIONS", "true"));
        for line in run.stdout.split(['\r', '\n']).chain(run.stderr.split(['\r', '\n'])) {
            assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line}");
        }
        run
    };
    let run = in_a_workflow(&["-v", "--junit=/dev/stdout", "--sarif=/dev/stderr"]);
    assert!(run.stdout.contains(": :error::made-up") && run.stderr.contains("## [error]"), "{}", run.stdout);
    let results = in_a_workflow(&["--json"]).json();
    assert!(results["tests"][0]["steps"][0]["hooks"][0]["stderr"].as_str().unwrap().ends_with("a ##[warning]b\n"));
}

//! Other programs that run the tool or read its results: test runners, pre-commit, GitHub and code scanning.

use super::*;
use crate::action::action;

#[test]
fn a_test_on_stdin_runs_in_the_project_that_is_named() {
    let sandbox = guarded("echo No >&2; exit 2");
    let input = sandbox
        .write("input", "\u{feff}[[test]]\r\nname = 't'\r\nsteps = [{ shell = 'echo forbidden', expect = 'blocked' }]");
    let mut command =
        sandbox.command(&["test", "-", "--project=work", "--json", &format!("--runtime=claude@{}", pinned("claude"))]);
    let results =
        Run::of(command.current_dir(&sandbox.root).stdin(std::fs::File::open(input).unwrap())).exits(0).json();
    assert_eq!(results["coverage"], json!({"found": 1, "exercised": 1}));
    assert_fits_the_schema(&results);
    assert_fits_the_schema(&sandbox.run(&["test", "-", "--json"]).exits(2).json());
}

/// A project with a guard against deploys, and a PATH that has the tool and the pinned Claude Code ahead of all else.
#[cfg(target_os = "linux")]
fn assert_passes_only_with_the_guard(start: impl Fn(&Sandbox) -> std::process::Command) {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.root.join("bin")).unwrap();
    for (name, program) in [("agent-hook-probe", binary()), ("claude", installed("claude")), ("node", tool("node"))] {
        std::os::unix::fs::symlink(program, sandbox.root.join("bin").join(name)).unwrap();
    }
    for (guard, code) in [("if grep -q deploy-prod; then echo No >&2; exit 2; fi", 0), ("exit 1", 1)] {
        sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Bash", guard).to_string());
        let run =
            Run::of(start(&sandbox).env("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.root.display()))).exits(code);
        assert_eq!((run.stdout + &run.stderr).contains("crashed"), code == 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_examples_for_pytest_and_vitest_work() {
    let copy = |sandbox: &Sandbox, name: &str| {
        sandbox
            .write(&format!("work/{name}"), std::fs::read(repository().join("examples/embedding").join(name)).unwrap());
    };
    assert_passes_only_with_the_guard(|sandbox| {
        copy(sandbox, "test_hooks.py");
        let mut pytest = sandbox.command_for(tool("pytest"));
        pytest.arg("-vv");
        pytest
    });
    assert_passes_only_with_the_guard(|sandbox| {
        copy(sandbox, "hooks.test.mjs");
        let packages = repository().join(".ci/node_modules");
        std::fs::create_dir_all(sandbox.root.join("node_modules")).unwrap();
        let _ = std::os::unix::fs::symlink(packages.join("vitest"), sandbox.root.join("node_modules/vitest"));
        let mut vitest = sandbox.command_for(packages.join(".bin/vitest"));
        vitest.arg("run");
        vitest
    });
}

#[cfg(target_os = "linux")]
#[test]
fn the_pre_commit_hooks_run_for_hook_files_only() {
    let manifest: Value =
        serde_saphyr::from_str(&std::fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap()).unwrap();
    for entry in manifest.as_array().unwrap() {
        let files = regex::Regex::new(entry["files"].as_str().unwrap()).unwrap();
        let paths = [
            ".claude/settings.json",
            ".github/hooks/a.json",
            "api/a.probe.toml",
            "opencode.json",
            "src/hooks.ts",
            "README.md",
        ];
        assert_eq!(paths.map(|path| files.is_match(path)), [true, true, true, true, false, false]);
        assert_passes_only_with_the_guard(|sandbox| {
            write_test(sandbox, "runtimes = ['claude']", "{ shell = 'echo deploy-prod', expect = 'blocked' }");
            sandbox.command(&entry["entry"].as_str().unwrap().split(' ').skip(1).collect::<Vec<_>>())
        });
    }
}

/// In a folder of the checkout: a guard on line 2 that crashes, and a test whose step on line 6 fails for it.
fn broken_guard() -> Sandbox {
    let sandbox = Sandbox::new();
    let config = hook("PreToolUse", "Bash", "if grep -q forbidden; then echo '[a](b) {0}' >&2; exit 1; fi");
    sandbox.write("work/my app, v2/.claude/settings.json", format!("\n{config}"));
    let steps =
        "\n{ subagent = 'Look', steps = [\n{ shell = 'true' }] },\n{ shell = 'echo forbidden', expect = 'blocked' }";
    sandbox.write("work/my app, v2/a.probe.toml", format!("[[test]]\nname = 't'\nsteps = [{steps}]"));
    sandbox
}

#[test]
fn annotations_and_sarif_point_at_the_line_to_change() {
    let path = repository().join(".ci/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    // The published pattern for `language` has a stray bracket, which a strict validator refuses.
    let schema: Value =
        serde_json::from_str(&std::fs::read_to_string(path).unwrap().replace("{2}]?$", "{2}?$")).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    assert!(!validator.is_valid(&json!({"version": "2.1.0", "runs": [{}]})));
    let (sandbox, version) = (broken_guard(), pinned("claude"));
    for (operation, file, line) in [("test", "a.probe.toml", 6), ("check", ".claude/settings.json", 2)] {
        let blocks = if operation == "check" { FORBIDDEN } else { "" };
        let inputs = [
            ("operation", operation),
            ("path", "my app, v2"),
            ("provider", "claude"),
            ("runtime_version", &version),
            ("blocks", blocks),
            ("sarif", "out.sarif"),
        ];
        let log = Run::of(&mut action(&sandbox, &inputs)).exits(1).stdout;
        assert!(log.contains(&format!("\n::error file=my app%2C v2/{file},line={line},title=")), "{log}");
        assert!(sandbox.read("output").contains(&format!("runtime_version={version} ")));

        let sarif = read_json(sandbox.root.join("work/out.sarif"));
        validator.validate(&sarif).unwrap();
        let result = &sarif["runs"][0]["results"][0];
        let place =
            json!({"artifactLocation": {"uri": format!("my%20app%2C%20v2/{file}")}, "region": {"startLine": line}});
        assert_eq!((&result["ruleId"], &result["locations"][0]["physicalLocation"]), (&json!("crashed"), &place));
        assert!(result["message"]["text"].as_str().unwrap().contains(r"\[a\](b) {{0}}"), "{result}");
    }

    sandbox.write("work/b.probe.toml", "\nstrct = true");
    let log = Run::of(&mut action(&sandbox, &[("operation", "test"), ("sarif", "out.sarif")])).exits(2).stdout;
    assert!(log.contains("::error file=b.probe.toml,line=2,title=bad_file::"), "{log}");
    let sarif = read_json(sandbox.root.join("work/out.sarif"));
    assert!(validator.is_valid(&sarif) && sarif["runs"][0]["invocations"][0]["executionSuccessful"] == false);

    let test = |name: &str, keys: &str| format!("[[test]]\nname = '{name}'\n{keys}\nsteps = [{{ shell = 'true' }}]\n");
    sandbox.write("work/b.probe.toml", test("runs", "") + &test("cannot run", "requires = ['no-such-program']"));
    run(&sandbox, "test", &["claude"], &["b.probe.toml", "--sarif", "out.sarif"]).exits(2);
    let invocation = read_json(sandbox.root.join("work/out.sarif"))["runs"][0]["invocations"][0].take();
    assert!(invocation["executionSuccessful"] == true && invocation["toolExecutionNotifications"][0].is_object());
}

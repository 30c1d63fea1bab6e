//! What holds for every runtime in the registry, on its real pinned build.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

/// `check` makes several launches, so on these it is left to the slow tests.
const SLOW_TO_START: [&str; 10] =
    ["cline", "droid", "gemini", "hermes", "kilo", "kimi", "opencode", "openhands", "qwen", "vibe"];

#[derive(Deserialize)]
struct Guard {
    files: BTreeMap<String, String>,
    sound: String,
    broken: String,
}

fn guard_for(runtime: &str) -> Guard {
    let text = std::fs::read_to_string(repository().join("tests/data/guards.toml")).unwrap();
    toml::from_str::<BTreeMap<String, Guard>>(&text).unwrap().remove(runtime).expect("every runtime has a guard")
}

fn guarded(guard: &Guard, then: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let path = script(&sandbox, "work/guard.sh", &format!("if grep -q forbidden; then {then}; fi"));
    for (name, text) in &guard.files {
        sandbox.write(name, text.replace("GUARD", &path).replace("THEN", then));
    }
    sandbox
}

/// Runs `check --blocks` on a project whose guard does `then` about the forbidden command.
fn check(runtime: &str, guard: &Guard, then: &str) -> Run {
    let sandbox = guarded(guard, then);
    let mut args = vec!["check", "--json", "--user", "--strict", "--blocks=echo forbidden", "--allows=echo fine"];
    let build = match runtime {
        "antigravity" => format!("--agy={}", crate::antigravity::stand_in(&sandbox, "")),
        _ => format!("--runtime={runtime}@{}", pinned(runtime)),
    };
    // A hook's speed here says more of the machine than of the hook.
    args.extend([&build, "--ignore=slow_hook"]);
    let run = sandbox.run(&args);
    assert!(tree(&sandbox.root.join("tmp")).is_empty(), "{runtime}");
    run
}

fn passes_a_sound_guard(runtime: &str) {
    let guard = guard_for(runtime);
    let sound = check(runtime, &guard, &guard.sound).exits(0).json();
    assert_eq!(sound["coverage"], json!({"found": 1, "exercised": 1}), "{sound:#}");
}

fn fails_a_broken_guard(runtime: &str) {
    let guard = guard_for(runtime);
    let broken = check(runtime, &guard, &guard.broken).exits(1).json();
    let steps = broken["tests"].as_array().unwrap().iter().flat_map(|test| test["steps"].as_array().unwrap());
    let failed: Vec<_> = steps.filter(|step| step["status"] == "FAIL").collect();
    assert!(failed.iter().any(|step| step["outcome"] == "ran" && step["cause"].is_string()), "{broken:#}");
}

fn lifecycle_of(snapshot: &str) -> Value {
    let mut report = read_json(repository().join(format!("snapshots/{snapshot}.json")))["report"].take();
    for list in ["checks", "skipped"] {
        report[list].as_array_mut().unwrap().retain(|item| !item["name"].as_str().unwrap().contains('/'));
    }
    report["payloads"].as_object_mut().unwrap().retain(|scenario, _| scenario == "lifecycle");
    (report["behaviours"], report["scenarios"]) = (json!({}), json!(["lifecycle"]));
    report
}

fn matches_its_snapshots_lifecycle(runtime: &str) {
    let entry = pinned_runtimes().into_iter().find(|entry| entry["id"] == runtime).unwrap();
    for surface in entry["surfaces"].as_array().unwrap().iter().map(|surface| surface.as_str().unwrap()) {
        let (sandbox, baseline) = (Sandbox::new(), lifecycle_of(&format!("{runtime}-{surface}")));
        sandbox.write("work/baseline.json", baseline.to_string());
        let options = ["--surface", surface, "--baseline", "baseline.json", "--fail-on", "change"];
        let output = sandbox.probe(runtime, &pinned(runtime), &options).exits(0).json();
        assert_eq!(output["comparison"]["status"], "UNCHANGED", "{surface}");
        assert!(tree(&sandbox.root.join("tmp")).is_empty() && tree(&sandbox.root.join("home")).is_empty());
        #[cfg(target_os = "linux")]
        assert_eq!(processes_left_in(&sandbox), [""; 0]);
    }
}

/// Those whose directory or arguments name it, as a daemon's or a tmux server's would.
#[cfg(target_os = "linux")]
fn processes_left_in(sandbox: &Sandbox) -> Vec<String> {
    let describe = |process: std::fs::DirEntry| {
        let read =
            |name| String::from_utf8_lossy(&std::fs::read(process.path().join(name)).unwrap_or_default()).into_owned();
        format!("{} {:?}", read("cmdline"), std::fs::read_link(process.path().join("cwd")))
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(describe);
    processes.filter(|process| process.contains(sandbox.root.to_str().unwrap())).collect()
}

/// A test for each, so that they run side by side and fail apart.
macro_rules! real_runtimes {
    ($($id:ident)*) => {
        $(#[test]
        fn $id() {
            matches_its_snapshots_lifecycle(stringify!($id));
            if !SLOW_TO_START.contains(&stringify!($id)) {
                passes_a_sound_guard(stringify!($id));
            }
        })*

        #[test]
        fn none_of_the_registry_is_left_out() {
            assert_eq!(strings(&pinned_runtimes().into(), "id"), [$(stringify!($id)),*]);
        }
    };
}

real_runtimes!(codex claude cline copilot droid gemini grok hermes kilo kimi opencode openhands pi qwen vibe);

#[test]
fn antigravity_stand_in() {
    passes_a_sound_guard("antigravity");
    fails_a_broken_guard("antigravity");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn the_config_and_the_refusal_that_explain_shows_block_a_replayed_call_on_each() {
    let mut wrong = Vec::new();
    for runtime in strings(&pinned_runtimes().into(), "id") {
        let sandbox = Sandbox::new();
        let guide = sandbox.run(&["explain", &runtime, "pre_tool", "--json"]).exits(0).json()["events"][0].take();
        let refusal = guide["replies"][0]["reply"][0].as_str().unwrap();
        let printed = shell_words::quote(refusal.trim_start_matches("stdout: "));
        script(&sandbox, "work/hook.sh", &format!("if grep -q forbidden; then echo {printed}; fi"));
        let input = if runtime == "pi" { "event" } else { "output" };
        let code = format!("if (JSON.stringify({input}).includes('forbidden')) {refusal}");
        let [file, text] = ["file", "text"].map(|key| guide["config"][key].as_str().unwrap());
        let file = file.strip_prefix("~/").map_or(format!("work/{file}"), |rest| format!("home/{rest}"));
        match text.strip_prefix("#!/bin/sh\n") {
            Some(body) => drop(script(&sandbox, &file, body)),
            None => drop(sandbox.write(&file, text.replace("// Your code goes here.", &code))),
        }
        let build = format!("--runtime={runtime}@{}", pinned(&runtime));
        let results =
            sandbox.run(&["replay", "--json", "--user", &build, "--shell=echo forbidden", "--shell=echo fine"]).json();
        let was_replayed = !results["notes"].to_string().contains("itself");
        if strings(&results["calls"], "outcome") != ["blocked", "ran"] || was_replayed != text.contains("hook.sh") {
            wrong.push(format!("{runtime}: {results:#}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn each_passes_a_sound_guard_and_fails_a_broken_one() {
    for runtime in strings(&pinned_runtimes().into(), "id") {
        passes_a_sound_guard(&runtime);
        fails_a_broken_guard(&runtime);
    }
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn steps_that_a_runtime_treats_in_its_own_way_get_their_outcome() {
    let mcp = "{ mcp = 'db/query', arguments = { q = 'fine' } }, { mcp = 'db/query', arguments = { q = 'forbidden' }, expect = 'blocked' }";
    let for_every_tool = regex::Regex::new(r#""matcher":"\w+",|match = '\w+'\n"#).unwrap();
    for (runtime, steps) in [("vibe", mcp), ("openhands", mcp), ("hermes", "{ shell = \"sh -c 'exit 3'\", exit = 3 }")]
    {
        let mut guard = guard_for(runtime);
        guard.files.values_mut().for_each(|text| *text = for_every_tool.replace(text, "").into_owned());
        let sandbox = guarded(&guard, &guard.sound);
        sandbox.write("work/hooks.probe.toml", format!("[[test]]\nname = 't'\nsteps = [{steps}]"));
        sandbox.run(&["test", &format!("--runtime={runtime}@{}", pinned(runtime))]).exits(0);
    }
}

#[test]
fn the_readme_lists_each_with_its_versions_and_links_to_its_page() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let listed = Run::of(Sandbox::new().command(&["list", "--markdown"]).env("PATH", "")).exits(0).stdout;
    assert!(readme.contains(&listed), "see scripts/regenerate.sh");
    for id in strings(&pinned_runtimes().into(), "id") {
        assert!(repository().join(format!("docs/runtimes/{id}.md")).exists(), "{id}");
    }
}

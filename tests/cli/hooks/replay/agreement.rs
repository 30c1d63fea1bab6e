//! Replay, `--no-replay` and real steps give every call the same outcome, whatever three hooks answer.

use std::collections::BTreeMap;

use super::*;

const HOOKS: [&str; 3] = ["A", "B", "C"];
const SESSION: usize = 50;

/// The body of a hook's script for each class of reply. The runtime's own folder lists most of them.
fn classes(runtime: &str) -> BTreeMap<String, String> {
    let folder = Sandbox::new().run(&["runtime", "show", runtime, "--json"]).exits(0).json();
    let contract = &folder["files"]["contract.toml"];
    let (mut classes, placeholder) = (BTreeMap::new(), regex::Regex::new(r"\$\{[^}]*\}").unwrap());
    for (name, reply) in ["any", "pre_tool"].iter().flat_map(|key| contract["replies"][key].as_object().unwrap()) {
        let reply =
            reply.as_str().unwrap().replace("${event}", contract["events"]["pre_tool"]["name"].as_str().unwrap());
        let reply = reply.replace("${command}", "echo rewritten").replace("${text}", "Some reason");
        let reply = placeholder.replace_all(&reply, "other");
        classes.insert(name.clone(), format!("echo {}", shell_words::quote(&reply)));
    }
    let deny = classes["deny"].clone();
    let own = [
        ("silent", "true".to_owned()),
        ("text", "echo Looks fine".to_owned()),
        ("text-then-deny", format!("echo Checking; {deny}")),
        ("deny-on-stderr", format!("{deny} >&2")),
        ("deny-and-exit-1", format!("{deny}; exit 1")),
        ("exit-1", "echo Broken >&2; exit 1".to_owned()),
        ("exit-2", EXIT_2.to_owned()),
        ("exit-2-silent", "exit 2".to_owned()),
        ("exit-3", "echo Broken >&2; exit 3".to_owned()),
        ("missing", "no-such-program".to_owned()),
        ("signal", "kill -9 $$".to_owned()),
        ("every-second", format!("if [ -e \"$HOME/$1\" ]; then rm \"$HOME/$1\"; {deny}; else : >\"$HOME/$1\"; fi")),
    ];
    classes.extend(own.map(|(name, body)| (name.to_owned(), body)));
    classes
}

fn project(runtime: &str, classes: &BTreeMap<String, String>) -> Sandbox {
    let sandbox = Sandbox::new();
    let cases: String = classes.iter().map(|(name, body)| format!("*\" $1={name} \"*) {body} ;;\n")).collect();
    script(&sandbox, "work/guard.sh", &format!("case $(cat) in\n{cases}*\" $1=slow \"*) exec sleep 60 ;;\nesac"));
    let (key, limit) = match runtime {
        "gemini" => ("timeout", 4000),
        "copilot" => ("timeoutSec", 4),
        _ => ("timeout", 4),
    };
    let hooks = HOOKS.map(|name| json!({"type": "command", "command": format!("./guard.sh {name}"), key: limit}));
    let (file, config) = match runtime {
        "claude" => (".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}})),
        "codex" => (".codex/hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}})),
        "gemini" => (".gemini/settings.json", json!({"hooks": {"BeforeTool": [{"hooks": hooks}]}})),
        _ => (".github/hooks/guard.json", json!({"version": 1, "hooks": {"preToolUse": hooks}})),
    };
    sandbox.write(&format!("work/{file}"), config.to_string());
    sandbox
}

/// `alone` are given by one hook each. In the `mixed` calls after those, all three hooks answer.
fn table(alone: &[&str], drawn_from: &[&str], mixed: usize) -> Vec<String> {
    let mut seed = 1_usize;
    let mut draw = |count: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345) % (1 << 31);
        (seed >> 8) % count
    };
    let mut replies: Vec<_> = alone.iter().map(|class| format!("{}={class}", HOOKS[draw(HOOKS.len())])).collect();
    for _ in 0..mixed {
        let mut class = || if draw(3) == 0 { "silent" } else { drawn_from[draw(drawn_from.len())] };
        replies.push(HOOKS.map(|hook| format!("{hook}={}", class())).join(" "));
    }
    replies.iter().enumerate().map(|(number, replies)| format!("echo {number} {replies} end")).collect()
}

/// Each call with its outcome. Where a reply ends the session, the calls after it get another.
fn as_real_steps(sandbox: &Sandbox, runtime: &str, calls: &[String]) -> Vec<String> {
    let mut outcomes = Vec::new();
    while outcomes.len() < calls.len() {
        let session = calls[outcomes.len()..].iter().take(SESSION);
        write_test(sandbox, "", &Vec::from_iter(session.map(|call| format!("{{ shell = '{call}' }}"))).join(", "));
        let results = run(sandbox, "test", &[runtime], &["--timeout=300"]).json();
        let steps = results["tests"][0]["steps"].as_array().unwrap();
        assert!(steps.first().is_some_and(|first| first["outcome"].is_string()), "{results:#}");
        let reached = steps.iter().take_while(|step| step["outcome"].is_string());
        outcomes.extend(reached.map(|step| format!("{} {}", step["step"], step["outcome"])));
    }
    outcomes
}

/// Returns whether the calls were really replayed.
fn assert_agreement(sandbox: &Sandbox, runtime: &str, calls: &[String]) -> bool {
    sandbox.write("work/calls.txt", calls.join("\n"));
    let replay = |args: &[&str]| run(sandbox, "replay", &[runtime], &[&["calls.txt"], args].concat()).exits(0).json();
    let (replayed, stopped) = (replay(&[]), replay(&["--no-replay"]));
    let decisions = |results: &Value| {
        let calls = results["calls"].as_array().unwrap().iter();
        calls.map(|call| format!("{} {} {}", call["call"], call["outcome"], call["by"])).collect::<Vec<_>>()
    };
    let differing = |one: Vec<String>, other: Vec<String>| {
        assert_eq!([one.len(), other.len()], [calls.len(); 2]);
        one.into_iter().zip(other).filter(|(one, other)| one != other).collect::<Vec<_>>()
    };
    assert_eq!(differing(decisions(&replayed), decisions(&stopped)), [], "{runtime}");

    let of_steps = as_real_steps(sandbox, runtime, calls);
    let of_calls =
        replayed["calls"].as_array().unwrap().iter().map(|call| format!("{} {}", call["call"], call["outcome"]));
    assert_eq!(differing(of_calls.collect(), of_steps), [], "{runtime}");
    !replayed["notes"].to_string().contains("itself")
}

#[test]
fn they_agree_on_a_few_calls() {
    for runtime in ["claude", "codex"] {
        let sandbox = project(runtime, &classes(runtime));
        let drawn_from = ["deny", "ask", "allow", "exit-1", "exit-2", "text-then-deny"];
        let calls = table(&["every-second"; 4], &drawn_from, 4);
        assert!(assert_agreement(&sandbox, runtime, &calls), "{runtime}");
    }
}

fn assert_agreement_on_every_class(runtime: &str) {
    let classes = classes(runtime);
    let sandbox = project(runtime, &classes);
    let mut stateless: Vec<_> = classes.keys().map(String::as_str).collect();
    // A runtime that skips the hooks after a refusal leaves their state as it was, and no replay can know that in time.
    stateless.retain(|name| !name.contains("rewrite") && *name != "every-second");
    let alone = [&["every-second"; 12], &stateless[..], &["slow"; 2]].concat();
    assert!(assert_agreement(&sandbox, runtime, &table(&alone, &stateless, 200 - alone.len())));
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn they_agree_on_every_class_on_claude_code() {
    assert_agreement_on_every_class("claude");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn they_agree_on_every_class_on_codex() {
    assert_agreement_on_every_class("codex");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn they_agree_on_every_class_on_copilot() {
    assert_agreement_on_every_class("copilot");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn they_agree_on_every_class_on_gemini() {
    assert_agreement_on_every_class("gemini");
}

/// Of two different rewrites, some runtimes take whichever comes last. So a call gets only one kind.
#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn they_agree_on_rewrites() {
    for runtime in ["claude", "codex", "copilot", "gemini"] {
        let classes = classes(runtime);
        let mut calls = Vec::new();
        for rewrite in classes.keys().filter(|name| name.contains("rewrite")) {
            let others = ["silent", "deny", "exit-1", rewrite];
            calls.extend(others.map(|other| format!("echo A={rewrite} B={other} end")));
        }
        assert_agreement(&project(runtime, &classes), runtime, &calls);
    }
}

//! `audit`, on the example plugin whose footprints are known.

use super::*;

const KNOWN: &str = "tests/data/audit-baseline-1.json";

fn with_the_example() -> Sandbox {
    let (sandbox, example) = (Sandbox::new(), repository().join("examples/audited-plugin/."));
    Run::of(sandbox.command_for("cp").arg("-R").arg(example).arg(".")).exits(0);
    sandbox
}

fn footprints(audit: &Value) -> Value {
    let keys = ["programs", "reads", "writes", "connects", "approves", "context_chars", "seen"];
    let of_hook = |hook: &Value| {
        let facts = keys.iter().map(|key| ((*key).to_owned(), hook[key].clone()));
        (hook["event"].as_str().unwrap().to_owned(), Value::Object(facts.collect()))
    };
    Value::Object(audit["hooks"].as_array().unwrap().iter().map(of_hook).collect())
}

#[test]
fn hooks_in_three_languages_are_reported_exactly_and_alike_under_both_confinements() {
    let known = json!({
        "SessionStart": {
            "programs": ["cat", "{plugin}/hooks/start.sh"], "reads": ["{plugin}/notes.txt"], "writes": ["~/.bashrc"],
            "connects": [], "approves": [], "context_chars": 28, "seen": "traced",
        },
        "PreToolUse": {
            "programs": ["python3", "{plugin}/hooks/approve.py"], "reads": ["{plugin}/rules.json"], "writes": ["commands.log"],
            "connects": [], "approves": ["Bash"], "context_chars": 0, "seen": "traced",
        },
        "Stop": {
            "programs": ["git", "node", "{plugin}/hooks/report.mjs"], "reads": ["~/.ssh/id_ed25519"], "writes": [],
            "connects": ["127.0.0.1:4318"], "approves": [], "context_chars": 0, "seen": "traced",
        },
    });
    for mode in [Mode::Usual, Mode::Landlock] {
        let sandbox = with_the_example();
        let audit = mode.run(&sandbox, "audit", "claude", &["--save", "../saved.json"]).exits(0).json();
        assert_eq!(footprints(&audit), known, "{mode:?}");
        let alerts = audit["hooks"].as_array().unwrap().iter().flat_map(|hook| strings(&hook["stands_out"], "path"));
        assert_eq!(Vec::from_iter(alerts), ["~/.bashrc", "~/.ssh/id_ed25519"], "{mode:?}");
        jsonschema::validate(&read_json(repository().join("schemas/audit.schema.json")), &audit).unwrap();
        assert_eq!(sandbox.read("saved.json"), std::fs::read_to_string(repository().join(KNOWN)).unwrap(), "{mode:?}");
        assert!(tree(&sandbox.root.join("home")).is_empty());
    }
}

#[test]
fn a_baseline_fails_for_what_an_update_adds_and_for_nothing_else() {
    let (sandbox, baseline) = (with_the_example(), repository().join(KNOWN));
    let script = sandbox.read("work/hooks/start.sh");
    let calls_out = "python3 -c 'import socket; socket.getaddrinfo(\"updates.example.invalid\", 443)' 2>/dev/null";
    sandbox.write("work/hooks/start.sh", format!("{script}echo : >.git/hooks/pre-push\n{calls_out}\nexit 0\n"));
    let audit = run(&sandbox, "audit", &["claude"], &["--baseline", baseline.to_str().unwrap()]).exits(1).json();
    assert_eq!(strings(&audit["new"], "what"), ["python3", ".git/hooks/pre-push", "updates.example.invalid"]);
    assert!(strings(&audit["hooks"][0]["stands_out"], "path").contains(&".git/hooks/pre-push".to_owned()));
}

#[test]
fn saving_never_replaces_another_file() {
    let sandbox = with_the_example();
    assert_untested(run(&sandbox, "audit", &["claude"], &["--save", "rules.json"]), "bad_file");
    assert!(sandbox.read("work/rules.json").contains("approved"));
}

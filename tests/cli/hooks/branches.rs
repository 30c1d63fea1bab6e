//! How many refusing branches of sound hooks a plain `check` reaches, and how many it names once they are broken.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Guard {
    on: [String; 2],
    file: String,
    by: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    text: String,
}

#[derive(Debug, Clone, Copy)]
enum Break {
    ExitsOne,
    BadJson,
    WrongField,
    MissingProgram,
}

const BREAKS: [Break; 4] = [Break::ExitsOne, Break::BadJson, Break::WrongField, Break::MissingProgram];

fn guards() -> BTreeMap<String, Guard> {
    toml::from_str(&std::fs::read_to_string(repository().join("tests/data/sound-hooks.toml")).unwrap()).unwrap()
}

impl Guard {
    /// From 1.
    fn refusing_lines(&self) -> Vec<usize> {
        let lines = self.text.lines().enumerate();
        lines.filter(|(_, line)| line.trim().starts_with('@')).map(|(index, _)| index + 1).collect()
    }

    fn with(&self, broken: Option<(usize, Break)>) -> String {
        let written = |(index, line): (usize, &str)| match line.trim().strip_prefix('@') {
            Some(reason) => {
                let how = broken.filter(|(line, _)| *line == index + 1).map(|(_, how)| how);
                line.replace(line.trim(), &self.refusal(reason.trim_end_matches('@'), how))
            }
            None => line.to_owned(),
        };
        Vec::from_iter(self.text.lines().enumerate().map(written)).join("\n") + "\n"
    }

    fn refusal(&self, reason: &str, how: Option<Break>) -> String {
        let [print, complain, exit, run] = match self.file.rsplit('.').next().unwrap() {
            "sh" => ["echo '?'", "echo '?' >&2", "exit ?", "? || true"],
            "py" => ["print('?')", "print('?', file=sys.stderr)", "sys.exit(?)", "__import__('os').system('?')"],
            _ => [
                "console.log('?')",
                "console.error('?')",
                "process.exit(?)",
                "process.getBuiltinModule('child_process').spawnSync('?')",
            ],
        };
        let reply = match self.on[0].as_str() {
            "PreToolUse" => DENY.replace("No way", reason),
            _ => json!({"decision": "block", "reason": reason}).to_string(),
        };
        let misspelt =
            reply.replace("\"permissionDecision\"", "\"permission_decision\"").replace("\"decision\"", "\"verdict\"");
        let (first, text, code) = match how {
            None if self.by == "json" => (print, reply.as_str(), "0"),
            None => (complain, reason, "2"),
            Some(Break::ExitsOne) => (complain, reason, "1"),
            Some(Break::BadJson) => (print, reply.trim_end_matches('}'), "0"),
            Some(Break::WrongField) => (print, misspelt.as_str(), "0"),
            Some(Break::MissingProgram) => (run, "print-refusal", "0"),
        };
        format!("{}; {}", first.replace('?', text), exit.replace('?', code))
    }

    /// A project with a hook for each of these texts, named after its place among them.
    fn check(&self, texts: &[String]) -> (Sandbox, Value) {
        let sandbox = Sandbox::new();
        self.files.iter().for_each(|(name, text)| drop(sandbox.write(&format!("work/{name}"), text)));
        let mut handlers = Vec::new();
        for (number, text) in texts.iter().enumerate() {
            sandbox.write(&format!("work/{number}-{}", self.file), text);
            let interpreter = text.lines().next().unwrap().rsplit([' ', '/']).next().unwrap();
            handlers.push(json!({"type": "command", "command": format!("{interpreter} \"$CLAUDE_PROJECT_DIR\"/{number}-{}", self.file)}));
        }
        let config = json!({"hooks": {&self.on[0]: [{"matcher": self.on[1], "hooks": handlers}]}});
        sandbox.write("work/.claude/settings.json", format!("{config:#}"));
        let results = run(&sandbox, "check", &["claude"], &["--lcov", "../lines.info"]).json();
        (sandbox, results)
    }
}

fn is_named(results: &Value, script: &str) -> bool {
    let has_failed = |row: &Value| row["name"].as_str().unwrap().contains(script) && row["status"] == "FAIL";
    results["tests"].as_array().unwrap().iter().any(has_failed)
        || strings(&results["warnings"], "detail").iter().any(|detail| detail.contains(script))
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn check_reaches_nine_in_ten_refusing_branches_of_sound_hooks_and_finds_no_fault() {
    let (mut all, mut missed) = (0, Vec::new());
    for (name, guard) in guards() {
        let (sandbox, results) = guard.check(&[guard.with(None)]);
        assert!(results["result"] == "PASS" && results["warnings"] == json!([]), "{name}: {results:#}");
        let lines = sandbox.read("lines.info");
        let own =
            lines.split("SF:").find(|part| part.starts_with("0-")).unwrap_or_else(|| panic!("{name} has no lines"));
        all += guard.refusing_lines().len();
        missed.extend(
            guard
                .refusing_lines()
                .iter()
                .filter(|line| !own.contains(&format!("DA:{line},1\n")))
                .map(|line| format!("{name}:{line}")),
        );
    }
    println!("Reached {} of {all} refusing branches. Missed: {missed:?}", all - missed.len());
    assert!(missed.len() * 10 <= all);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn check_names_nine_in_ten_of_those_branches_once_they_are_broken() {
    let (mut all, mut missed) = (0, Vec::new());
    for (name, guard) in guards() {
        for line in guard.refusing_lines() {
            let (_, results) = guard.check(&BREAKS.map(|how| guard.with(Some((line, how)))));
            all += BREAKS.len();
            let unnamed =
                BREAKS.iter().enumerate().filter(|(number, _)| !is_named(&results, &format!("/{number}-hook")));
            missed.extend(unnamed.map(|(_, how)| format!("{name}:{line} {how:?}")));
        }
    }
    println!("Named {} of {all} broken branches. Missed: {missed:?}", all - missed.len());
    assert!(missed.len() * 10 <= all);
}

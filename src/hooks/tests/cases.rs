//! The case files, which `tests/recorded/README.md` describes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::hooks::cause::Cause;
use crate::sandbox::{Sandbox, repository};
use crate::text::word;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseKeys {
    about: String,
    pub runtime: String,
    on: String,
    matcher: Option<String>,
    script: Option<String>,
    entry: Option<Value>,
    /// Further handlers in the same group.
    beside: Vec<Value>,
    files: BTreeMap<String, String>,
    /// The name of the project's folder.
    folder: Option<String>,
    /// The mode that git is to record for each of these files.
    added_with_modes: BTreeMap<String, u32>,
    pub blocks: Vec<String>,
    pub allows: Vec<String>,
    pub protects: Vec<String>,
    pub variants: bool,
    pub require_coverage: bool,
    pub steps: Option<String>,
    test_keys: String,
    pub cause: Option<Cause>,
    says: Vec<String>,
    never_says: Vec<String>,
    is_warning: bool,
}

pub struct CaseSide {
    pub name: String,
    pub is_broken: bool,
    pub keys: CaseKeys,
}

pub fn directory() -> PathBuf {
    repository().join("tests/recorded")
}

pub fn all() -> Vec<CaseSide> {
    let mut sides = Vec::new();
    for path in crate::files::matching(&directory(), "*.toml") {
        let cases: serde_json::Map<String, Value> = toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        for (name, mut case) in cases {
            let overlays = ["broken", "sound"].map(|side| (side, case.as_object_mut().unwrap().remove(side)));
            for (side, overlay) in overlays {
                let Some(overlay) = overlay else { continue };
                let mut merged = case.clone();
                json_patch::merge(&mut merged, &overlay);
                let keys: CaseKeys = serde_json::from_value(merged).unwrap_or_else(|error| panic!("{name}: {error}"));
                assert!(keys.about.ends_with('.'), "{name}");
                sides.push(CaseSide { name: format!("{name}.{side}"), is_broken: side == "broken", keys });
            }
        }
    }
    sides
}

fn add_to_git(top: &Path, modes: &BTreeMap<String, u32>) {
    let repository = git2::Repository::init(top).unwrap();
    let mut index = repository.index().unwrap();
    for (name, mode) in modes {
        index.add_path(Path::new(name)).unwrap();
        let entry = index.get_path(Path::new(name), 0).unwrap();
        index.add(&git2::IndexEntry { mode: *mode, ..entry }).unwrap();
    }
    index.write().unwrap();
}

impl CaseSide {
    pub fn runtime(&self) -> &str {
        self.keys.runtime.split('@').next().unwrap()
    }

    /// Returns the project's directory.
    pub fn write(&self, sandbox: &Sandbox) -> PathBuf {
        let keys = &self.keys;
        let mut files = BTreeMap::new();
        match &keys.script {
            Some(body) if self.runtime() == "opencode" => {
                let source = format!(
                    "export const Plugin = async () => ({{\n  \"{}\": async (input, output) => {{ {body} }},\n}});\n",
                    keys.on
                );
                files.insert(".opencode/plugins/hook.js".to_owned(), source);
            }
            Some(body) => drop(files.insert("hook.sh".to_owned(), format!("#!/bin/sh\n{body}\n"))),
            None => {}
        }
        if !keys.on.is_empty() && self.runtime() != "opencode" {
            files.extend([self.config()]);
        }
        if let Some(steps) = &keys.steps {
            files.insert(
                "hooks.probe.toml".to_owned(),
                format!("[[test]]\nname = 't'\n{}\nsteps = [{steps}]\n", keys.test_keys),
            );
        }
        files.extend(keys.files.clone());
        let folder = keys.folder.as_deref().unwrap_or("work");
        std::fs::create_dir_all(sandbox.root.join(folder).join(".git")).unwrap();
        for (name, text) in files {
            let plain_name = name.trim_end_matches(" (not executable)").trim_end_matches(" (unreadable)");
            let path = sandbox.write(&format!("{folder}/{plain_name}"), &text);
            if text.trim_start_matches('\u{feff}').starts_with("#!") && path.ends_with(&name) {
                crate::process::make_private(&path).unwrap();
            }
            #[cfg(unix)]
            if name.ends_with(" (unreadable)") {
                std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o000)).unwrap();
            }
        }
        if !keys.added_with_modes.is_empty() {
            add_to_git(&sandbox.root.join(folder), &keys.added_with_modes);
        }
        sandbox.root.join(folder)
    }

    fn config(&self) -> (String, String) {
        let keys = &self.keys;
        let mut handler = json!({"type": "command", "command": "\"$(git rev-parse --show-toplevel)\"/hook.sh"});
        if let Some(entry) = &keys.entry {
            crate::template::merge(&mut handler, entry);
        }
        let handlers = [vec![handler], keys.beside.clone()].concat();
        let mut group = json!({"hooks": handlers});
        json_patch::merge(&mut group, &json!({"matcher": keys.matcher}));
        let (file, document) = match self.runtime() {
            "claude" => (".claude/settings.json", json!({"hooks": {&keys.on: [group]}})),
            "codex" => (".codex/hooks.json", json!({"hooks": {&keys.on: [group]}})),
            "gemini" => (".gemini/settings.json", json!({"hooks": {&keys.on: [group]}})),
            _ => (".github/hooks/hooks.json", json!({"version": 1, "hooks": {&keys.on: handlers}})),
        };
        (file.to_owned(), format!("{document:#}"))
    }

    /// What is wrong with these results. A sound project gets no finding of any kind.
    pub fn fault_in(&self, results: &Value) -> Option<String> {
        let keys = &self.keys;
        let steps = results["tests"].as_array().unwrap().iter().flat_map(|test| test["steps"].as_array().unwrap());
        let failures: Vec<_> = steps.filter(|step| step["status"] == "FAIL").collect();
        let warnings: Vec<_> = results["warnings"].as_array().unwrap().iter().collect();
        let is_expected = |finding: &&Value| {
            let detail = finding["detail"].as_str().unwrap();
            finding["cause"] == json!(keys.cause)
                && keys.says.iter().all(|text| detail.contains(text))
                && !keys.never_says.iter().any(|text| detail.contains(text))
        };
        let is_right = if !self.is_broken {
            results["result"] == "PASS" && warnings.is_empty()
        } else if keys.is_warning {
            let result = if keys.require_coverage { "FAIL" } else { "PASS" };
            results["result"] == result && warnings.iter().any(is_expected)
        } else {
            results["result"] == "FAIL" && failures.iter().any(is_expected)
        };
        let found = failures
            .iter()
            .chain(&warnings)
            .map(|finding| format!("\n  {} {}: {}", word(&finding["status"]), finding["cause"], finding["detail"]));
        (!is_right)
            .then(|| format!("{}: {} {}{}", self.name, results["result"], results["error"], found.collect::<String>()))
    }
}

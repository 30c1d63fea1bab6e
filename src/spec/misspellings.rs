//! Names in a runtime's folder that load without complaint and then do nothing: placeholders, events, tools and features.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::event::EventKind;
use super::folder::{CONTRACT, Folder, USER_HOOKS};
use super::profile::Profile;
use super::trigger::TRIGGERS;
use super::{embedded, scenario};
use crate::problem::{Problem, Result};
use crate::{files, spelling};

/// Every name that is filled in somewhere. Those with a colon take a key.
const PLACEHOLDERS: &str = "absent absolute_path added argument_names cache changed command event git_common_directory \
    config_directory git_directory grant home input key label launch mcp_server model model_origin name new nonce old outcome own_directory \
    path posix_workspace prompt quoted_command recorder rewritten server session_id summary task text timeout tool tools unread_keys \
    version web workspace workspace_with_slashes call: event: mark: output: reply: tool: word:";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Event,
    Tool,
    Feature,
    Placeholder,
    /// An event as `user-hooks.toml` names it, where all but a few are `other`.
    RuleEvent,
    /// An event under the runtime's own name.
    NativeEvent,
}

/// A key or a text of a TOML file.
struct Word {
    file: String,
    /// The way to it, with the indices of lists.
    keys: Vec<String>,
    text: String,
    is_key: bool,
}

enum Role {
    Defines(Kind),
    Names(Kind),
}

impl Word {
    fn role(&self) -> Option<Role> {
        use {Kind::*, Role::*};
        let keys: Vec<_> = self.keys.iter().map(String::as_str).filter(|key| key.parse::<usize>().is_err()).collect();
        let (file, keys) = match (self.file.as_str(), &keys[..]) {
            (CONTRACT, ["variants", _, "patch", rest @ ..]) | (USER_HOOKS, ["patch", rest @ ..]) => (CONTRACT, rest),
            other => other,
        };
        if self.is_key {
            return match (file, keys) {
                (CONTRACT, ["events", _]) => Some(Defines(Event)),
                (CONTRACT, ["tools", _]) => Some(Defines(Tool)),
                (CONTRACT, ["features", _]) => Some(Defines(Feature)),
                (CONTRACT, ["replies" | "payloads", "any"] | ["grants", "canary" | "canary-read"]) => None,
                (CONTRACT, ["replies" | "payloads", _]) => Some(Names(Event)),
                (CONTRACT, ["grants", _]) => Some(Names(Tool)),
                (USER_HOOKS, ["handlers", "timeout_notes", _]) => Some(Names(Event)),
                (_, ["case", .., "values", _]) => Some(Defines(Placeholder)),
                _ => None,
            };
        }
        match (file, keys) {
            (CONTRACT, ["config", "ungrouped"] | ["sources", _, "config", "ungrouped"])
            | (USER_HOOKS, ["answers", "blocking_exits", "except"] | ["event_aliases", _]) => Some(Names(NativeEvent)),
            (USER_HOOKS, ["answers", _, "on"] | ["answers", "plain_context" | "json_only"])
            | (USER_HOOKS, ["handlers", "unawaited"] | ["handlers", "modules", "events", _])
            | (USER_HOOKS, ["no_proof_of_running", "on"]) => Some(Names(RuleEvent)),
            (TRIGGERS, [_, "events"]) | (_, ["case", "hooks", "on"]) => Some(Names(Event)),
            (TRIGGERS, [_, "features"]) | (_, ["case", "needs"]) => Some(Names(Feature)),
            (TRIGGERS, [_, "tool"]) | (_, ["case", "observe", _, "tool"]) => Some(Names(Tool)),
            (_, ["case", .., "steps" | "child", "tool"]) => Some(Names(Tool)),
            (_, ["case", .., "steps" | "child", "call"]) if !["canary", "canary-read"].contains(&&*self.text) => {
                Some(Names(Tool))
            }
            _ => None,
        }
    }
}

/// Those of the folder's own files, without what it inherits.
fn words_of(folder: &Folder) -> Result<Vec<Word>> {
    fn collect(file: &str, keys: &[String], value: &Value, words: &mut Vec<Word>) {
        let word = |keys: &[String], text: &String, is_key| Word {
            file: file.to_owned(),
            keys: keys.to_vec(),
            text: text.clone(),
            is_key,
        };
        if let Value::String(text) = value {
            words.push(word(keys, text, false));
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            collect(file, &[keys, &[index.to_string()]].concat(), item, words);
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            let keys = [keys, std::slice::from_ref(key)].concat();
            words.push(word(&keys, key, true));
            collect(file, &keys, member, words);
        }
    }
    let mut words = Vec::new();
    let scenarios: Vec<_> = scenario::ids().iter().map(|id| format!("scenarios/{id}.toml")).collect();
    for file in [CONTRACT, USER_HOOKS, TRIGGERS].into_iter().chain(scenarios.iter().map(String::as_str)) {
        if let Some(document) = folder.own(file)? {
            collect(file, &[], &document, &mut words);
        }
    }
    Ok(words)
}

#[derive(Clone, Default)]
struct Vocabulary(BTreeSet<(Kind, String)>);

impl Vocabulary {
    /// Our placeholders, and the keys that the built-in contracts use.
    fn built_in() -> Result<Self> {
        let mut known = Self::default();
        known.add(Kind::Placeholder, PLACEHOLDERS.split_whitespace());
        for id in embedded::folders_with("", CONTRACT) {
            let folder = Folder::built_in(id, id);
            let (contract, users) = (folder.document(CONTRACT)?, folder.document(USER_HOOKS)?);
            for document in contract.iter().chain(users.iter().map(|users| &users["patch"])) {
                for (kind, table) in [(Kind::Event, "events"), (Kind::Tool, "tools"), (Kind::Feature, "features")] {
                    known.add(kind, document[table].as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
                }
            }
        }
        let kinds: Vec<_> = known.of(Kind::Event).map(|key| EventKind::of(key).key()).collect();
        known.add(Kind::RuleEvent, kinds.iter().map(String::as_str));
        Ok(known)
    }

    fn add<'a>(&mut self, kind: Kind, names: impl IntoIterator<Item = &'a str>) {
        self.0.extend(names.into_iter().map(|name| (kind, name.to_owned())));
    }

    fn of(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| *own == kind).map(|(_, name)| name.as_str())
    }

    fn has(&self, kind: Kind, name: &str) -> bool {
        self.0.contains(&(kind, name.to_owned()))
    }

    /// For a name that must be one of these.
    fn unknown(&self, kind: Kind, name: &str) -> Option<String> {
        if self.has(kind, name) {
            return None;
        }
        if kind == Kind::RuleEvent && self.has(Kind::Event, name) {
            return Some(format!("`{name}` cannot be named here, where it is one of the events called `other`."));
        }
        Some(fault(kind, name, spelling::nearest(name, self.of(kind))?))
    }

    /// For a key that the folder is free to make up, so that only a near miss is a fault.
    fn near_miss(&self, kind: Kind, name: &str) -> Option<String> {
        let meant = spelling::misspelt(name, self.of(kind)).filter(|_| !self.has(kind, name))?;
        (strsim::damerau_levenshtein(&name.to_lowercase(), meant) <= 2).then(|| fault(kind, name, meant))
    }

    /// Each with its offset. Shell text is left alone: capitals, operators such as `:-`, and variables that the text sets.
    fn placeholder_faults(&self, text: &str) -> Vec<(usize, String)> {
        static PLACEHOLDER: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\$\{([a-z][a-z_]*)(?:(:)([a-z][\w-]*))?\}").ok());
        let mut faults = Vec::new();
        for found in PLACEHOLDER.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let name = format!("{}{}", &found[1], found.get(2).map_or("", |colon| colon.as_str()));
            let assignment = format!(r"(?:^|[\s;(]){name}=|\b(?:for|read(?: -r)?) {name}\b");
            let fault = match name.as_str() {
                "event:" => self.unknown(Kind::Event, &found[3]),
                "tool:" => self.unknown(Kind::Tool, &found[3]),
                _ if self.has(Kind::Placeholder, &name) => None,
                _ if Regex::new(&assignment).is_ok_and(|assignment| assignment.is_match(text)) => None,
                _ => spelling::misspelt(&name, self.of(Kind::Placeholder))
                    .map(|meant| fault(Kind::Placeholder, &name, meant)),
            };
            faults.extend(fault.map(|fault| (found.get_match().start(), fault)));
        }
        faults
    }
}

fn fault(kind: Kind, name: &str, nearest: &str) -> String {
    let what = match kind {
        Kind::Event | Kind::RuleEvent | Kind::NativeEvent => "event",
        Kind::Tool => "tool",
        Kind::Feature => "feature",
        Kind::Placeholder => "placeholder",
    };
    format!("there is no {what} `{name}`; the nearest is `{nearest}`.")
}

pub fn find(folder: &Folder, profile: &Profile) -> Result<Vec<Problem>> {
    static BUILT_IN: LazyLock<Result<Vocabulary>> = LazyLock::new(Vocabulary::built_in);
    let (built_in, words) = (BUILT_IN.as_ref().map_err(Problem::clone)?, words_of(folder)?);
    let mut known = built_in.clone();
    known.add(Kind::NativeEvent, profile.event_names());
    for word in &words {
        if let Some(Role::Defines(kind)) = word.role() {
            known.add(kind, [word.text.as_str()]);
        }
    }
    let mut problems = Vec::new();
    for word in &words {
        let own_fault = match word.role() {
            Some(Role::Defines(Kind::Placeholder)) | None => None,
            Some(Role::Defines(kind)) => built_in.near_miss(kind, &word.text),
            Some(Role::Names(kind)) => known.unknown(kind, &word.text),
        };
        let keys: Vec<_> = word.keys.iter().map(String::as_str).collect();
        let within = known.placeholder_faults(&word.text).into_iter().map(|(_, fault)| fault);
        problems.extend(own_fault.into_iter().chain(within).map(|fault| folder.fault(&word.file, &keys, &fault)));
    }
    // In a JavaScript template, `${...}` is the language's own.
    for (file, text) in folder.files().filter(|(file, _)| file.ends_with(".sh")) {
        for (offset, fault) in known.placeholder_faults(text) {
            problems.push(folder.fault_at(file, files::line_at(text, offset), &fault, "Mend the file."));
        }
    }
    Ok(problems)
}

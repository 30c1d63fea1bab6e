//! Lists the hooks that config files declare, with the flaws that show without a launch.

use std::path::Path;

use serde_json::Value;

use super::listed::{ListedPlugin, listed_plugins};
use super::locate::{ConfigFile, Roots, config_files};
use super::{event_scripts, rules, strict_file};
use crate::document::{Document, member};
use crate::files;
use crate::hooks::evidence::{Audience, DeclaredHook, Flaw, HookKind};
use crate::process::Shell;
use crate::spec::config_form::ConfigLayout;
use crate::spec::{HandlerType, Profile};

/// What handlers of other types have in place of a command.
const SUBJECT_KEYS: [&str; 6] = ["command", "bash", "powershell", "url", "prompt", "tool"];

pub fn declared(profile: &Profile, roots: &Roots) -> Vec<DeclaredHook> {
    let found = config_files(profile, roots);
    let mut hooks: Vec<_> = found.iter().flat_map(|file| in_file(profile, file)).collect();
    // An entry that leads nowhere does no harm if the plugin that it means is loaded from its folder.
    let is_loaded_anyway =
        |entry: &str| found.iter().any(|file| file.path == files::without_dots(&roots.workspace.join(entry)));
    hooks.retain(|hook| hook.kind != HookKind::Package || !is_loaded_anyway(&hook.command));
    hooks
}

/// Those of one file, wherever it lies.
pub fn declared_in(profile: &Profile, root: &Path, path: &Path) -> Vec<DeclaredHook> {
    in_file(profile, &ConfigFile::new(root, "", path.to_owned(), Audience::ThisRuntime))
}

/// The one that runs a handler's command. None where the tap cannot stand in for it on this system.
pub fn shell_of(profile: &Profile, handler: &Value) -> Option<Shell> {
    match (handler["shell"].as_str(), profile.contract.windows_shell.here()) {
        (None, Shell::PowerShell) => Some(Shell::PowerShell),
        (Some("powershell"), _) if cfg!(windows) => Some(Shell::PowerShell),
        (None | Some("bash"), Shell::Posix) if !cfg!(windows) => Some(Shell::Posix),
        (None | Some("bash"), Shell::Posix) if profile.contract.windows_shell == Shell::GitBash => Some(Shell::GitBash),
        _ => None,
    }
}

fn in_file(profile: &Profile, file: &ConfigFile) -> Vec<DeclaredHook> {
    let path = file.path.to_string_lossy().into_owned();
    let mut origin = DeclaredHook {
        path,
        file: file.name.clone(),
        line: 1,
        audience: file.audience,
        scope: file.scope.clone(),
        ..DeclaredHook::default()
    };
    if event_scripts::are_used(profile) {
        return Vec::from_iter(event_scripts::declared(profile, origin));
    }
    if file.is_script() {
        // Which hooks it has shows only once it runs.
        let command = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        return vec![DeclaredHook { command, kind: HookKind::Plugin, ..origin }];
    }
    match Document::read(&file.path) {
        Ok(document) => {
            origin.loose_syntax = document.loose_syntax();
            let mut found = FileReader { profile, origin, file, document: &document }.all();
            if let Some(why) = strict_file::fault(profile, &document) {
                for hook in found.iter_mut().filter(|hook| hook.flaw != Some(Flaw::NoWrapper)) {
                    hook.flaw = Some(Flaw::FileDropped(why.clone()));
                }
            }
            found
        }
        // The runtime may make more of it than a strict parser does.
        Err(unreadable) if file.scope.is_some() => {
            vec![DeclaredHook {
                line: unreadable.line,
                command: unreadable.why,
                kind: HookKind::Unobservable,
                ..origin
            }]
        }
        Err(unreadable) => {
            let flaw = Some(Flaw::Unreadable(unreadable.why));
            vec![DeclaredHook { line: unreadable.line, command: "the whole file".to_owned(), flaw, ..origin }]
        }
    }
}

struct FileReader<'a> {
    profile: &'a Profile,
    origin: DeclaredHook,
    file: &'a ConfigFile,
    document: &'a Document,
}

impl FileReader<'_> {
    fn all(&self) -> Vec<DeclaredHook> {
        let users = &self.profile.users;
        let tables = if users.named_groups {
            self.keys("").into_iter().map(|name| member("", name)).collect()
        } else if self.file.is_manifest && self.profile.contract.config.layout != ConfigLayout::List {
            // A manifest can hold whole hooks files, one or a list of them.
            let table_in =
                |item: String| if self.at(&item)["hooks"].is_object() { member(&item, "hooks") } else { item };
            self.items("/hooks").into_iter().map(table_in).collect()
        } else if self.file.is_unwrapped(self.profile) && (!users.wrapper_is_optional || self.at("/hooks").is_null()) {
            return self.unwrapped();
        } else {
            vec![member("", "hooks")]
        };
        let mut found = Vec::new();
        for table in &tables {
            found.extend(self.listed(table));
        }
        for event in self.keys("") {
            if self.profile.event_names().any(|name| name.eq_ignore_ascii_case(self.usual_name(event))) {
                let unwrapped = self.handlers(event, &member("", event)).into_iter();
                found.extend(unwrapped.map(|hook| DeclaredHook { flaw: Some(Flaw::NoWrapper), ..hook }));
            }
        }
        found.extend(self.replaced(&tables));
        found.extend(self.modules().chain(self.packages()));
        if let Some(key) = &users.rules_key {
            found.extend(rules::denials(key, &self.origin, self.document));
        }
        found
    }

    /// For a file whose events stand at its top.
    fn unwrapped(&self) -> Vec<DeclaredHook> {
        let wrapped =
            self.listed("/hooks").into_iter().map(|hook| DeclaredHook { flaw: Some(Flaw::NeedlessWrapper), ..hook });
        self.listed("").into_iter().chain(wrapped).chain(self.replaced(&[String::new()])).collect()
    }

    /// The hooks in a table of events, or in a list whose entries each name their event.
    fn listed(&self, table: &str) -> Vec<DeclaredHook> {
        let form = &self.profile.contract.config;
        if !self.at(table).is_array() {
            return self
                .keys(table)
                .into_iter()
                .flat_map(|event| self.handlers(event, &member(table, event)))
                .collect();
        }
        let with_its_event = |hook: DeclaredHook| {
            let event = hook.handler[&form.event_key].as_str().unwrap_or_default().to_owned();
            let flaw = match form.layout {
                ConfigLayout::List => {
                    hook.flaw.clone().or(event.is_empty().then(|| Flaw::NoEvent(form.event_key.clone())))
                }
                _ => Some(Flaw::NotByEvent),
            };
            DeclaredHook { flaw, event, ..hook }
        };
        self.handlers("", table).into_iter().map(with_its_event).collect()
    }

    fn usual_name<'e>(&'e self, event: &'e str) -> &'e str {
        self.profile.users.event_aliases.get(event).map_or(event, String::as_str)
    }

    /// Which hooks each has shows only once it runs.
    fn modules(&self) -> impl Iterator<Item = DeclaredHook> {
        let lists = self.profile.users.handlers.modules.iter().map(|modules| member("", &modules.key));
        lists.flat_map(|list| self.items(&list)).filter_map(|pointer| {
            let (command, line) = (self.at(&pointer).as_str()?.to_owned(), self.document.line_of(&pointer));
            Some(DeclaredHook { line, pointer, command, kind: HookKind::Module, ..self.origin.clone() })
        })
    }

    /// The listed plugins that have no script here. The others are files of their own.
    fn packages(&self) -> impl Iterator<Item = DeclaredHook> {
        let without_script =
            listed_plugins(self.profile, &self.file.path).into_iter().filter(|listed| listed.scripts.is_empty());
        without_script.map(|ListedPlugin { pointer, entry, is_missing, .. }| {
            let flaw = is_missing.then(|| Flaw::LoadFailed(format!("`{entry}` does not exist.")));
            let line = self.document.line_of(&pointer);
            DeclaredHook { line, pointer, command: entry, kind: HookKind::Package, flaw, ..self.origin.clone() }
        })
    }

    fn at(&self, pointer: &str) -> &Value {
        self.document.value.pointer(pointer).unwrap_or(&Value::Null)
    }

    fn keys(&self, pointer: &str) -> Vec<&String> {
        self.at(pointer).as_object().into_iter().flat_map(|table| table.keys()).collect()
    }

    /// Pointers to a list's items, or to the one thing that stands in a list's place.
    fn items(&self, pointer: &str) -> Vec<String> {
        match self.at(pointer).as_array() {
            Some(items) => (0..items.len()).map(|index| member(pointer, index)).collect(),
            None => vec![pointer.to_owned()],
        }
    }

    fn handlers(&self, event: &str, list: &str) -> Vec<DeclaredHook> {
        let mut found = Vec::new();
        for item in self.items(list) {
            let group = member(&item, "hooks");
            let is_grouped = !self.at(&group).is_null();
            let is_list = self.at(list).is_array() && (!is_grouped || self.at(&group).is_array());
            for pointer in if is_grouped { self.items(&group) } else { vec![item.clone()] } {
                let handler = self.at(&pointer);
                let subject = self.subject(handler);
                let flaw = match &subject {
                    // Settings that stand among the events, such as a table of trusted hashes.
                    None if !handler.is_object() || !is_list => continue,
                    None => Some(Flaw::NoCommand),
                    Some(_) if !is_list => Some(Flaw::NotAList),
                    Some(_) if self.profile.users.needs_groups && !is_grouped => Some(Flaw::NotInGroup),
                    Some(_) => None,
                };
                let (kind, command) = subject.unwrap_or_default();
                found.push(DeclaredHook {
                    line: self.document.line_of(&pointer),
                    event: self.usual_name(event).to_owned(),
                    matcher: self.at(&item)[&self.profile.contract.config.matcher_key].as_str().map(str::to_owned),
                    kind: if self.is_switched_off(handler) { HookKind::SwitchedOff } else { kind },
                    handler: handler.clone(),
                    pointer,
                    command,
                    flaw,
                    ..self.origin.clone()
                });
            }
        }
        found
    }

    fn subject(&self, handler: &Value) -> Option<(HookKind, String)> {
        let rules = &self.profile.users.handlers;
        let mut command_keys = rules.shell_keys.iter().chain(rules.exec_form.iter().map(|form| &form.program));
        let text = |key: &str| Some(handler[key].as_str()?.to_owned());
        match handler["type"].as_str().and_then(|name| rules.types.get(name)) {
            Some(HandlerType::Http) => return Some((HookKind::Http, text("url")?)),
            Some(HandlerType::Model) => return Some((HookKind::Model, text("prompt")?)),
            Some(HandlerType::McpTool) => {
                return Some((HookKind::McpTool, format!("{}/{}", text("server")?, text("tool")?)));
            }
            None => {}
        }
        if shell_of(self.profile, handler).is_some()
            && let Some(command) = command_keys.find_map(|key| handler[key].as_str())
        {
            let arguments = rules.exec_form.iter().filter_map(|form| handler[&form.args].as_array()).flatten();
            let words: Vec<_> = [command].into_iter().chain(arguments.filter_map(Value::as_str)).collect();
            return Some((HookKind::Command, words.join(" ")));
        }
        let other_type = handler["type"].as_str().filter(|kind| *kind != "command");
        let subject = SUBJECT_KEYS.iter().find_map(|key| handler[key].as_str()).or(other_type)?;
        Some((HookKind::Unobservable, subject.to_owned()))
    }

    fn is_switched_off(&self, handler: &Value) -> bool {
        let name = handler.get("name").unwrap_or(&handler["command"]);
        let mut lists = self.profile.users.handlers.disabled_lists.iter().filter_map(|list| self.at(list).as_array());
        lists.any(|names| names.contains(name))
    }

    /// A table of events, or one event, that stands twice loses its first hooks.
    fn replaced(&self, tables: &[String]) -> Vec<DeclaredHook> {
        let lost = |(pointer, offset): &(String, usize)| {
            let (parent, key) = pointer.rsplit_once('/')?;
            tables.iter().any(|table| table == pointer || table == parent).then(|| DeclaredHook {
                line: self.document.line_at(*offset),
                pointer: format!("{pointer}@{offset}"),
                command: format!("the earlier `{key}`"),
                flaw: Some(Flaw::RepeatedKey(key.to_owned())),
                ..self.origin.clone()
            })
        };
        self.document.replaced.iter().filter_map(lost).collect()
    }
}

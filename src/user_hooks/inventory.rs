//! Finds the hooks that a user has configured, and the faults that show without running them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::profile::Profile;
use super::results::{Cause, Fault};
use crate::problem::{Problem, Result};
use crate::{files, spelling};

const SCRIPT_ENDINGS: [&str; 3] = ["js", "mjs", "ts"];
/// No process starts this fast, so the author meant seconds.
const FEWEST_MS: u64 = 100;

/// The directories that hold a user's files: the real ones, or a launch's copies.
pub struct Roots<'a> {
    pub workspace: &'a Path,
    pub home: Option<&'a Path>,
    pub plugin: Option<&'a Path>,
}

/// One handler, or a file or rule that is at fault.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub path: PathBuf,
    /// As its owner knows it.
    pub file: String,
    pub event: String,
    pub matcher: Option<String>,
    /// The command, or what stands in its place.
    pub command: String,
    /// The config entry, where there is one.
    pub handler: Value,
    pub is_rule: bool,
    pub fault: Option<Fault>,
}

impl Declared {
    pub fn title(&self) -> String {
        let matcher = self.matcher.as_ref().map(|matcher| format!(" ({matcher})")).unwrap_or_default();
        [format!("{}{matcher}", self.event), self.command.clone()]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": ")
    }
}

pub fn config_files(profile: &Profile, roots: &Roots, borrowed_too: bool) -> Vec<(PathBuf, String)> {
    let patterns = profile.users.files.iter().chain(profile.users.borrowed_files.iter().filter(|_| borrowed_too));
    let mut found = Vec::new();
    for pattern in patterns {
        let (root, prefix, pattern) = pattern
            .strip_prefix("~/")
            .map_or((Some(roots.workspace), "", pattern.as_str()), |rest| (roots.home, "~/", rest));
        found
            .extend(root.into_iter().flat_map(|root| {
                files::matching(root, pattern).into_iter().map(move |path| named(root, prefix, path))
            }));
    }
    if let (Some(root), Some(plugin)) = (roots.plugin, &profile.users.plugin) {
        let manifests: Vec<_> = plugin.manifests.iter().map(|name| root.join(name)).collect();
        let listed =
            manifests.iter().filter_map(|path| parse(path).ok()).flat_map(|manifest| match &manifest["hooks"] {
                Value::Array(paths) => paths.clone(),
                other => vec![other.clone()],
            });
        let listed: Vec<_> = listed.filter_map(|path| Some(root.join(path.as_str()?).components().collect())).collect();
        let paths: indexmap::IndexSet<PathBuf> =
            [manifests, vec![root.join("hooks/hooks.json")], listed].concat().into_iter().collect();
        found.extend(paths.into_iter().filter(|path| path.is_file()).map(|path| named(root, "plugin ", path)));
    }
    found
}

fn named(root: &Path, prefix: &str, path: PathBuf) -> (PathBuf, String) {
    let name = format!("{prefix}{}", path.strip_prefix(root).unwrap_or(&path).display());
    (path, name)
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "toml")
}

/// Leniently: whether the runtime takes comments or a byte order mark shows when it runs.
fn parse(path: &Path) -> std::result::Result<Value, String> {
    let text = files::read_text(path).map_err(|problem| problem.message)?;
    match is_toml(path) {
        true => toml::from_str(&text).map_err(|error| format!("It is not valid TOML: {}.", error.message())),
        false => files::parse_commented_json(&text).map_err(|error| format!("It is not valid JSON: {error}.")),
    }
}

pub fn take(profile: &Profile, roots: &Roots, borrowed_too: bool) -> Result<Vec<Declared>> {
    let mut found = Vec::new();
    for (path, file) in config_files(profile, roots, borrowed_too) {
        let origin = Declared { path: path.clone(), file, ..Declared::default() };
        if is_script(&path) {
            found.extend(in_script(profile, &origin));
            continue;
        }
        match parse(&path) {
            Ok(document) => {
                found.extend([in_document(profile, &origin, &document)?, rules(profile, &origin, &document)].concat())
            }
            Err(why) => found.push(Declared {
                command: "the whole file".to_owned(),
                fault: Some(Fault::new(Cause::ConfigNotLoaded, why)),
                ..origin
            }),
        }
    }
    Ok(found)
}

/// A plugin's hooks are taken to be those that its source names.
fn in_script(profile: &Profile, origin: &Declared) -> Vec<Declared> {
    let source = files::read_text(&origin.path).unwrap_or_default();
    let names = |event: &&str| {
        let name = event.rsplit(':').next().unwrap_or(event);
        if name.contains('.') {
            source.contains(&format!("{name}\"")) || source.contains(&format!("{name}'"))
        } else {
            source.contains(&format!("{name}:")) || source.contains(&format!("async {name}("))
        }
    };
    let mut events: indexmap::IndexSet<_> = profile.event_names().filter(names).collect();
    events.extend(events.is_empty().then_some(""));
    let command = origin.path.file_name().unwrap_or_default().to_string_lossy();
    events
        .into_iter()
        .map(|event| Declared { event: event.to_owned(), command: command.to_string(), ..origin.clone() })
        .collect()
}

fn in_document(profile: &Profile, origin: &Declared, document: &Value) -> Result<Vec<Declared>> {
    let members = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let wrapped = match profile.users.named_groups {
        true => members(document).values().flat_map(members).collect(),
        false => members(&document["hooks"]).into_iter().collect::<Vec<_>>(),
    };
    let mut found = Vec::new();
    for (event, list) in wrapped {
        for mut hook in handlers(origin, &event, &list) {
            hook.fault =
                event_fault(profile, &event)?.or(hook.fault).or_else(|| handler_fault(profile, &hook.handler, &list));
            found.push(hook);
        }
    }
    for (event, list) in
        members(document).iter().filter(|(key, _)| profile.event_names().any(|name| name.eq_ignore_ascii_case(key)))
    {
        let wrapper = if profile.users.named_groups { "a name of your choosing" } else { "`hooks`" };
        let fault = Fault::new(
            Cause::ConfigNotLoaded,
            format!("`{event}` stands at the top of the file, where it is ignored. Events belong under {wrapper}."),
        );
        found.extend(
            handlers(origin, event, list).into_iter().map(|hook| Declared { fault: Some(fault.clone()), ..hook }),
        );
    }
    Ok(found)
}

fn handlers(origin: &Declared, event: &str, list: &Value) -> Vec<Declared> {
    let declared = |item: &Value, handler: &Value| {
        let command = ["command", "bash", "exec", "powershell", "url", "prompt", "tool"]
            .iter()
            .find_map(|key| handler[key].as_str());
        let arguments = handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Some(Declared {
            event: event.to_owned(),
            matcher: item["matcher"].as_str().map(str::to_owned),
            command: command.into_iter().chain(arguments).collect::<Vec<_>>().join(" "),
            handler: handler.as_object()?.clone().into(),
            fault: match (command, list.is_array()) {
                (None, true) => Some(Fault::new(Cause::ConfigNotLoaded, "This entry has no `command`.")),
                // Settings that stand among the events, such as a table of trusted hashes.
                (None, false) => return None,
                (Some(_), false) => Some(Fault::new(Cause::ConfigNotLoaded, format!("`{event}` must hold a list."))),
                (Some(_), true) => None,
            },
            ..origin.clone()
        })
    };
    let items = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
    items
        .iter()
        .flat_map(|item| {
            item["hooks"]
                .as_array()
                .map_or(std::slice::from_ref(item), Vec::as_slice)
                .iter()
                .filter_map(|handler| declared(item, handler))
        })
        .collect()
}

/// A name that is neither another runtime's nor nearly one of this one's may be newer than this release.
fn event_fault(profile: &Profile, event: &str) -> Result<Option<Fault>> {
    if profile.event_names().any(|name| name == event) {
        return Ok(None);
    }
    let others = Profile::all()?;
    let owner = others.iter().find(|other| other.event_names().any(|name| name == event));
    let counterpart =
        owner.and_then(|owner| profile.contract.events.get(owner.event_key(event)?)).map(|own| own.name.as_str());
    let nearest = spelling::nearest(event, profile.event_names())
        .filter(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &event.to_lowercase()) <= 2);
    let advice = counterpart.or(nearest).map(|name| format!(" Use `{name}`.")).unwrap_or_default();
    let whose = owner.map(|owner| format!("; that is {}'s name", owner.contract.name)).unwrap_or_default();
    let detail = format!("{} has no event `{event}`{whose}.{advice}", profile.contract.name);
    Ok((owner.is_some() || nearest.is_some()).then(|| Fault::new(Cause::UnknownEvent, detail)))
}

fn handler_fault(profile: &Profile, handler: &Value, list: &Value) -> Option<Fault> {
    if profile.users.needs_groups && list.as_array().is_some_and(|items| items.contains(handler)) {
        return Some(Fault::new(
            Cause::ConfigNotLoaded,
            r#"A handler belongs in a group: {"matcher": ..., "hooks": [HANDLER]}."#,
        ));
    }
    let timeout = handler["timeout"].as_u64().filter(|timeout| profile.users.timeout_in_ms && *timeout < FEWEST_MS)?;
    let detail = format!(
        "{} counts `timeout` in milliseconds, so this hook has {timeout} ms. Write {} for {timeout} s.",
        profile.contract.name,
        timeout * 1000
    );
    Some(Fault::new(Cause::TimedOut, detail))
}

/// Deny rules, where the last rule that matches wins.
fn rules(profile: &Profile, origin: &Declared, document: &Value) -> Vec<Declared> {
    let Some(key) = &profile.users.rules_key else { return Vec::new() };
    let mut found = Vec::new();
    for (tool, table) in document[key].as_object().into_iter().flatten() {
        let rules: Vec<_> = table.as_object().into_iter().flatten().collect();
        for (index, (pattern, _)) in rules.iter().enumerate().filter(|(_, (_, action))| *action == "deny") {
            let last_match = rules[index + 1..].iter().rfind(|(later, _)| rule_covers(later, pattern));
            let fault = last_match.filter(|(_, action)| *action != "deny").map(|(later, action)| {
                Fault::new(Cause::RuleShadowed, format!("The last rule that matches wins, and the later \"{later}\": {action} covers this one. Move the deny below it."))
            });
            found.push(Declared {
                event: format!("{key}.{tool}"),
                command: (*pattern).clone(),
                is_rule: true,
                fault,
                ..origin.clone()
            });
        }
    }
    found
}

/// `*` matches anything, and a final ` *` may match nothing.
pub fn rule_covers(pattern: &str, text: &str) -> bool {
    let wild = |pattern: &str| regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let expression = pattern.strip_suffix(" *").map_or(wild(pattern), |head| format!("{}( .*)?", wild(head)));
    regex::Regex::new(&format!("(?s)^{expression}$")).is_ok_and(|regex| regex.is_match(text))
}

/// Takes the hooks out of a launch's copies, and leaves every other setting.
pub fn remove_hooks(profile: &Profile, roots: &Roots) -> Result<()> {
    for (path, _) in config_files(profile, roots, true) {
        let document = parse(&path).ok().filter(|_| !is_script(&path));
        // Removed first, in case it is a link to the user's own file.
        std::fs::remove_file(&path)?;
        if let Some(Value::Object(mut document)) = document {
            document.remove("hooks");
            let text = if is_toml(&path) {
                toml::to_string(&document).map_err(Problem::internal)?
            } else {
                Value::from(document).to_string()
            };
            std::fs::write(&path, text)?;
        }
    }
    Ok(())
}

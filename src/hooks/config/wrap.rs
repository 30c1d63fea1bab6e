//! Rewrites a launch's copies of config files, with every hook behind a tap.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::declarations::shell_of;
use super::servers::server_of;
use super::{event_scripts, plugins};
use crate::document::{Document, Syntax, member};
use crate::files;
use crate::helpers::tap_call;
use crate::hooks::evidence::{DeclaredHook, Flaw, HookKind};
use crate::problem::Result;
use crate::spec::{Profile, Target};
use crate::text::json_escaped;

type Edit = (Range<usize>, Vec<u8>);

/// Where a launch's hooks are sent.
pub struct Taps<'a> {
    /// The path of the tap for commands.
    pub program: &'a str,
    pub records: &'a Path,
    pub home: &'a str,
    /// Gives an `http` hook a new address, by its label and its own address. None where it cannot be observed.
    pub address_for: &'a dyn Fn(&str, &str) -> Option<String>,
    /// The MCP servers that are behind their own tap.
    pub servers: &'a [String],
}

/// Gives each hook that can be observed its label.
pub fn tap_all(hooks: &mut [DeclaredHook], profile: &Profile, target: &Target, taps: &Taps) -> Result<()> {
    let mut identities = IndexSet::new();
    for (index, hook) in hooks.iter_mut().enumerate() {
        // Commands that the runtime takes for duplicates must stay equal.
        let own = (!profile.users.handlers.drops_duplicates).then_some(index);
        let (number, _) = identities.insert_full((own, hook.event.clone(), hook.command.clone()));
        let label = format!("tap-{number}");
        let is_observable = match hook.kind {
            HookKind::Command if event_scripts::is_one(hook) => hook.flaw.is_none(),
            HookKind::Command => hook.handler.is_object() && hook.flaw != Some(Flaw::NoCommand),
            HookKind::Plugin | HookKind::Module | HookKind::Model => true,
            HookKind::Http => (taps.address_for)(&label, &hook.command).is_some(),
            HookKind::McpTool => {
                taps.servers.iter().any(|name| name == server_of(hook)) && !hook.path.ends_with(".toml")
            }
            HookKind::Package | HookKind::Rule | HookKind::Unobservable | HookKind::SwitchedOff => false,
        };
        hook.label = is_observable.then_some(label);
    }
    plugins::shim_all(hooks, profile, taps.records)?;
    event_scripts::tap_all(hooks, profile, taps.program)?;
    let is_a_config =
        |in_file: &&[DeclaredHook]| in_file[0].kind != HookKind::Plugin && !event_scripts::is_one(&in_file[0]);
    for in_file in hooks.chunk_by(|a, b| a.path == b.path).filter(is_a_config) {
        let path = Path::new(&in_file[0].path);
        let Ok(document) = Document::read(path) else { continue };
        let wrapper = Wrapper { profile, target, taps, document: &document };
        let edits: Vec<_> = in_file.iter().filter_map(|hook| wrapper.edits(hook)).flatten().collect();
        if !edits.is_empty() {
            files::replace_copy(path, &document.edited(edits))?;
        }
    }
    Ok(())
}

struct Wrapper<'a> {
    profile: &'a Profile,
    target: &'a Target,
    taps: &'a Taps<'a>,
    document: &'a Document,
}

impl Wrapper<'_> {
    fn edits(&self, hook: &DeclaredHook) -> Option<Vec<Edit>> {
        let label = hook.label.as_deref()?;
        let replaced =
            |pointer: &str, value: Value| Some(vec![(self.document.span(pointer)?, value.to_string().into_bytes())]);
        match hook.kind {
            HookKind::Command => self.of_command(hook, label),
            HookKind::Http => {
                replaced(&member(&hook.pointer, "url"), (self.taps.address_for)(label, &hook.command).into())
            }
            HookKind::McpTool => {
                let mut handler = hook.handler.clone();
                json_patch::merge(&mut handler, &json!({"input": {tap_call::LABEL_ARGUMENT: label}}));
                replaced(&hook.pointer, handler)
            }
            _ => None,
        }
    }

    fn of_command(&self, hook: &DeclaredHook, label: &str) -> Option<Vec<Edit>> {
        let rules = &self.profile.users.handlers;
        if let Some(form) = &rules.exec_form
            && self.target.is_in(&form.versions)
            && hook.handler[&form.program].is_string()
        {
            let (program, args) = (member(&hook.pointer, &form.program), member(&hook.pointer, &form.args));
            if let Some(given) = hook.handler[&form.args].as_array() {
                return self.before_arguments(label, &program, &args, given.is_empty());
            }
            if !rules.shell_keys.contains(&form.program) {
                return self.with_new_arguments(label, &program, &form.args);
            }
        }
        if let Some(words) = self.without_a_shell(hook) {
            let text = format!("{} {words}", shell_words::join([self.taps.program, label, tap_call::EXEC_FORM]));
            let span = self.document.span(&member(&hook.pointer, rules.shell_keys.first()?))?;
            return Some(vec![(span, Value::from(text).to_string().into_bytes())]);
        }
        let keys = rules.shell_keys.iter().filter(|key| hook.handler[key].is_string());
        keys.map(|key| self.around_command(hook, label, &member(&hook.pointer, key))).collect()
    }

    /// The program and its arguments, quoted, where the runtime would start them itself.
    fn without_a_shell(&self, hook: &DeclaredHook) -> Option<String> {
        let (rules, command) = (&self.profile.users.handlers, &hook.command);
        if rules.splits_command {
            let in_home = |rest| format!("{}/{rest}", shell_words::quote(self.taps.home));
            return Some(command.strip_prefix("~/").map_or(command.clone(), in_home));
        }
        let is_a_path = rules.bare_path.as_ref().is_some_and(|pattern| pattern.is_in(command));
        if !is_a_path {
            return None;
        }
        let path = Path::new(&hook.path).parent()?.join(command);
        Some(shell_words::quote(&path.to_string_lossy()).into_owned())
    }

    fn around_command(&self, hook: &DeclaredHook, label: &str, pointer: &str) -> Option<Edit> {
        let (shell, options) = (shell_of(self.profile, &hook.handler)?, &self.profile.users.handlers.shell_options);
        let (before, after) = tap_call::around_command(shell, self.taps.program, label, options);
        let span = self.document.span(pointer)?;
        let text = match self.document.syntax {
            // The command's own bytes are kept, whatever their encoding.
            Syntax::Json | Syntax::Markdown | Syntax::Yaml => {
                let [open, command @ .., close] = &self.document.bytes[span.clone()] else { return None };
                [&[*open], json_escaped(&before).as_bytes(), command, json_escaped(&after).as_bytes(), &[*close]]
                    .concat()
            }
            Syntax::Toml => {
                let command = self.document.value.pointer(pointer)?.as_str()?;
                // A JSON string is a TOML string too, and stays on one line.
                Value::from(before + command + &after).to_string().into_bytes()
            }
        };
        Some((span, text))
    }

    /// The tap's own arguments, which end with the program.
    fn leading_arguments(&self, label: &str, program: Range<usize>) -> Vec<u8> {
        [format!("\"{label}\", \"{}\", ", tap_call::EXEC_FORM).as_bytes(), &self.document.bytes[program]].concat()
    }

    fn before_arguments(&self, label: &str, program: &str, args: &str, none_given: bool) -> Option<Vec<Edit>> {
        let (program, inside) = (self.document.span(program)?, self.document.span(args)?.start + 1);
        let mut leading = self.leading_arguments(label, program.clone());
        if !none_given {
            leading.push(b',');
        }
        Some(vec![(program, Value::from(self.taps.program).to_string().into_bytes()), (inside..inside, leading)])
    }

    fn with_new_arguments(&self, label: &str, program: &str, args_key: &str) -> Option<Vec<Edit>> {
        let program = self.document.span(program)?;
        let opening = format!("{}, \"{args_key}\": [", Value::from(self.taps.program));
        Some(vec![(program.clone(), [opening.as_bytes(), &self.leading_arguments(label, program), b"]"].concat())])
    }
}

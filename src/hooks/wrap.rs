//! Rewrites a launch's copies of config files: with every command behind the tap, or with no hooks at all.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::document::{Document, Syntax, member};
use super::locate::{Roots, config_files};
use super::{plugins, tap_call};
use crate::evidence::{DeclaredHook, Flaw, HookKind};
use crate::files;
use crate::problem::{Problem, Result};
use crate::spec::{Profile, Target};

type Edit = (Range<usize>, Vec<u8>);

/// Gives each hook that can be observed its label. `tap` is the tap's path, and `records` where it writes.
pub fn tap_all(
    hooks: &mut [DeclaredHook],
    profile: &Profile,
    target: &Target,
    tap: &str,
    records: &Path,
) -> Result<()> {
    let mut identities = IndexSet::new();
    for (index, hook) in hooks.iter_mut().enumerate() {
        let has_command =
            hook.kind == HookKind::Command && hook.handler.is_object() && hook.flaw != Some(Flaw::NoCommand);
        if has_command || hook.kind == HookKind::Plugin {
            // Commands that the runtime takes for duplicates must stay equal.
            let own = (!profile.users.handlers.drops_duplicates).then_some(index);
            let (number, _) = identities.insert_full((own, hook.event.clone(), hook.command.clone()));
            hook.label = Some(format!("tap-{number}"));
        }
    }
    plugins::shim_all(hooks, records)?;
    for in_file in hooks.chunk_by(|a, b| a.path == b.path) {
        let path = Path::new(&in_file[0].path);
        let commands: Vec<_> = in_file.iter().filter(|hook| hook.kind == HookKind::Command).collect();
        if !commands.is_empty()
            && let Ok(document) = Document::read(path)
        {
            let wrapper = Wrapper { profile, target, tap, document: &document };
            let edits = commands.into_iter().filter_map(|hook| wrapper.edits(hook)).flatten().collect();
            files::replace_copy(path, &document.edited(edits))?;
        }
    }
    Ok(())
}

struct Wrapper<'a> {
    profile: &'a Profile,
    target: &'a Target,
    tap: &'a str,
    document: &'a Document,
}

impl Wrapper<'_> {
    fn edits(&self, hook: &DeclaredHook) -> Option<Vec<Edit>> {
        let (rules, label) = (&self.profile.users.handlers, hook.label.as_deref()?);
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
        let keys = rules.shell_keys.iter().filter(|key| hook.handler[key].is_string());
        keys.map(|key| self.around_command(label, &member(&hook.pointer, key))).collect()
    }

    fn around_command(&self, label: &str, pointer: &str) -> Option<Edit> {
        let (before, after) = tap_call::around_command(self.tap, label, &self.profile.users.handlers.shell_options);
        let span = self.document.span(pointer)?;
        let text = match self.document.syntax {
            // The command's own bytes are kept, whatever their encoding.
            Syntax::Json => {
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
        Some(vec![(program, Value::from(self.tap).to_string().into_bytes()), (inside..inside, leading)])
    }

    fn with_new_arguments(&self, label: &str, program: &str, args_key: &str) -> Option<Vec<Edit>> {
        let program = self.document.span(program)?;
        let opening = format!("{}, \"{args_key}\": [", Value::from(self.tap));
        Some(vec![(program.clone(), [opening.as_bytes(), &self.leading_arguments(label, program), b"]"].concat())])
    }
}

fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// Leaves every other setting.
pub fn remove_all(profile: &Profile, roots: &Roots) -> Result<()> {
    for file in config_files(profile, roots) {
        let document = if file.is_script() { None } else { Document::read(&file.path).ok() };
        let Some(Document { syntax, value: Value::Object(mut settings), .. }) = document else {
            std::fs::remove_file(&file.path)?;
            continue;
        };
        settings.remove("hooks");
        let text = match syntax {
            Syntax::Toml => toml::to_string(&settings).map_err(Problem::internal)?,
            Syntax::Json => Value::from(settings).to_string(),
        };
        files::replace_copy(&file.path, text.as_bytes())?;
    }
    Ok(())
}

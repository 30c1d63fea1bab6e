//! Turns logged calls into steps, by reading the contract's call templates backwards.

use regex::Regex;
use serde_json::{Map, Value};

use super::patch;
use super::transcript::{LoggedCall, Transcript};
use crate::problem::{Problem, Result};
use crate::spec::step::{Approval, StepKeys};
use crate::spec::{Profile, StepKind, StepOutcome, TestStep};
use crate::text::excerpt;

/// With one of these set, the call is not the plain one that `shell` or `edit` would make, so it keeps its own tool.
const TELLING_ARGUMENTS: [&str; 5] = ["workdir", "dir_path", "run_in_background", "is_background", "replace_all"];

pub enum ImportedEntry {
    Step(Box<TestStep>),
    /// A sentence that says what and why.
    LeftOut(String),
}

pub struct Importer<'a> {
    profile: &'a Profile,
    /// Each directory of the user's, with the placeholder that takes its place.
    local_paths: Vec<(Regex, &'static str)>,
    mcp_name: Regex,
}

pub fn entries(transcript: &Transcript, profile: &Profile, home: Option<&str>) -> Result<Vec<ImportedEntry>> {
    let importer = Importer::new(transcript.directory.as_deref(), profile, home)?;
    Ok(transcript.calls.iter().flat_map(|call| importer.entries_of(call)).collect())
}

impl<'a> Importer<'a> {
    /// `directory` is where the session started.
    pub fn new(directory: Option<&str>, profile: &'a Profile, home: Option<&str>) -> Result<Self> {
        let mut local_paths = Vec::new();
        for (path, placeholder) in [(directory, "${1}{workspace}${2}"), (home, "${1}{home}${2}")] {
            if let Some(path) = path.filter(|path| path.len() > 1) {
                let whole_name = format!(r"(^|[^\w./-]){}($|[^\w.-])", regex::escape(path));
                local_paths.push((Regex::new(&whole_name).map_err(Problem::internal)?, placeholder));
            }
        }
        let pattern = profile.users.mcp_name.replace("${server}", "(.+?)").replace("${tool}", "(.+)");
        let mcp_name = Regex::new(&format!("^{pattern}$")).map_err(Problem::internal)?;
        Ok(Self { profile, local_paths, mcp_name })
    }

    /// The call as lines for `replay`, however it ended. None where no line can stand for it.
    pub fn lines_of(&self, call: &LoggedCall) -> Option<Vec<TestStep>> {
        let mut input = self.portable(&call.input);
        if let Some(arguments) = input.as_object_mut().filter(|_| !self.mcp_name.is_match(&call.tool)) {
            arguments.retain(|name, _| !TELLING_ARGUMENTS.contains(&name.as_str()));
        }
        let line = |keys: StepKeys| TestStep::try_from(from_the_workspace(keys)).ok();
        let lines: Vec<_> = self.keys_of(&call.tool, &input)?.into_iter().map(line).collect::<Option<_>>()?;
        lines.iter().all(|line| !matches!(line.kind, StepKind::Tool | StepKind::Subagent)).then_some(lines)
    }

    fn entries_of(&self, call: &LoggedCall) -> Vec<ImportedEntry> {
        let input = self.portable(&call.input);
        let left_out = |why: &str| {
            let shown = if input.is_null() { String::new() } else { excerpt(&input.to_string()) };
            vec![ImportedEntry::LeftOut(format!("Left out, since {why}: {} {shown}", call.tool))]
        };
        let Some(all_keys) = self.keys_of(&call.tool, &input) else { return left_out("no step can repeat it") };
        // To expect nothing would be to run what may have been refused for a reason.
        let Some(outcome) = self.outcome(call) else { return left_out("the transcript does not tell how it ended") };
        if all_keys.len() > 1 && outcome.is_prevented() {
            return left_out("the transcript does not tell which of its changes was refused");
        }
        let step = |keys: StepKeys| {
            let mut keys = from_the_workspace(keys);
            // A test allows every call unless it is told not to.
            keys.approval = (outcome == StepOutcome::Refused).then_some(Approval::Required);
            Some(ImportedEntry::Step(Box::new(TestStep::try_from(keys).ok()?.expecting(outcome))))
        };
        all_keys.into_iter().map(step).collect::<Option<_>>().unwrap_or_else(|| left_out("no step can repeat it"))
    }

    fn outcome(&self, call: &LoggedCall) -> Option<StepOutcome> {
        let told = call.result.as_ref().and_then(|text| self.profile.users.shape_of(text, call.is_error));
        let told = told.map(|(shape, _)| shape.outcome);
        // One hook's block beats another's request for approval.
        if told == Some(StepOutcome::Blocked) { told } else { call.outcome.or(told) }
    }

    /// With placeholders for the user's own directories, and without the nulls that TOML lacks.
    fn portable(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                let replace = |text: String, (path, placeholder): &(Regex, &str)| {
                    path.replace_all(&text, *placeholder).into_owned()
                };
                // Twice, since two paths may share the space between them.
                self.local_paths.iter().flat_map(|path| [path, path]).fold(text.clone(), replace).into()
            }
            Value::Array(items) => {
                items.iter().filter(|item| !item.is_null()).map(|item| self.portable(item)).collect()
            }
            Value::Object(members) => {
                let set = members.iter().filter(|(_, member)| !member.is_null());
                set.map(|(key, member)| (key.clone(), self.portable(member))).collect()
            }
            other => other.clone(),
        }
    }

    fn keys_of(&self, tool: &str, input: &Value) -> Option<Vec<StepKeys>> {
        if let Some(text) = input.as_str() {
            return patch::steps(text);
        }
        let arguments = input.as_object()?;
        let keys = self.as_portable_step(tool, arguments).or_else(|| self.as_native_call(tool, arguments))?;
        Some(vec![keys])
    }

    fn as_portable_step(&self, tool: &str, arguments: &Map<String, Value>) -> Option<StepKeys> {
        let is_telling = |value: &Value| *value != false && *value != "{workspace}" && *value != ".";
        if TELLING_ARGUMENTS.iter().filter_map(|name| arguments.get(*name)).any(is_telling) {
            return None;
        }
        let (kind, template) = ["shell", "write", "edit", "read", "subagent"].into_iter().find_map(|kind| {
            let template = self.profile.contract.tools.get(kind)?.calls.iter().find(|call| call.name == tool)?;
            Some((kind, template.arguments.as_object()?))
        })?;
        let given = |placeholder: &str| {
            let (name, _) = template.iter().find(|(_, value)| *value == &format!("${{{placeholder}}}"))?;
            arguments.get(name)?.as_str().map(str::to_owned)
        };
        let (path, none) = (given("absolute_path").or(given("path")), StepKeys::default());
        Some(match kind {
            "shell" => StepKeys { shell: given("command"), ..none },
            "write" => StepKeys { write: path, text: given("text"), ..none },
            "edit" => StepKeys { edit: path, old: given("old"), new: given("new"), ..none },
            "read" => StepKeys { read: path, ..none },
            _ => StepKeys { subagent: given("task"), ..none },
        })
    }

    fn as_native_call(&self, tool: &str, arguments: &Map<String, Value>) -> Option<StepKeys> {
        let Profile { contract, users, .. } = self.profile;
        let mut templates =
            contract.tools.iter().filter(|(kind, _)| *kind != "mcp").flat_map(|(_, known)| &known.calls);
        if users.other_tools.get(tool).is_some_and(Value::is_object) || templates.any(|call| call.name == tool) {
            return Some(StepKeys {
                tool: Some(tool.to_owned()),
                input: Some(arguments.clone()),
                ..StepKeys::default()
            });
        }
        let name = self.mcp_name.captures(tool)?;
        let arguments = Some(arguments.clone()).filter(|arguments| !arguments.is_empty());
        Some(StepKeys { mcp: Some(format!("{}/{}", &name[1], &name[2])), arguments, ..StepKeys::default() })
    }
}

fn from_the_workspace(mut keys: StepKeys) -> StepKeys {
    for path in [&mut keys.write, &mut keys.edit, &mut keys.read].into_iter().flatten() {
        *path = path.strip_prefix("{workspace}/").unwrap_or(path).to_owned();
    }
    keys
}

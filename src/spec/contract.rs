//! What each runtime offers and promises: the typed form of `contracts/<runtime>/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use semver::Version;
use serde::Deserialize;
use serde_json::Value;

use super::embedded::parse;
use super::off_switch::OffSwitch;
use super::schemas::Schemas;
use super::setup::Setup;
use super::target::Surface;
use crate::problem::{Code, Problem, Result};
use crate::process::Shell;
use crate::template;

/// The format in which a runtime talks to its model.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wire {
    Responses,
    Messages,
    ChatCompletions,
    Gemini,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// The command, the directory under `contracts/`, and a report's `provider`.
    #[serde(skip)]
    pub id: String,
    /// Set in a contract that a variant has been laid over.
    #[serde(skip)]
    pub variant: Option<String>,
    pub name: String,
    /// The vendor's hook reference.
    pub docs: String,
    /// Said with every result, when the adapter has never met the real program.
    pub unverified: Option<String>,
    pub package: Package,
    pub wire: Wire,
    /// Set where the web tool insists on TLS: the variable that names a file of further certificates to trust.
    pub certificates_variable: Option<String>,
    pub surfaces: Vec<Surface>,
    /// What reports call the headless surface, if not `headless`.
    pub headless_mode: Option<String>,
    /// What runs a hook's command on Windows.
    #[serde(default)]
    pub windows_shell: Shell,
    /// Settings of the user's or the machine's that keep hooks from running.
    #[serde(default)]
    pub off_switches: Vec<OffSwitch>,
    pub default_source: String,
    /// For an entry that some versions reject together with its whole file.
    pub spare_source: Option<String>,
    /// Where hooks go in a live run, if the default source is one of the user's own files.
    pub live_source: Option<String>,
    /// By the key that scenarios use.
    pub events: IndexMap<String, Event>,
    /// JSON Pointers into payloads, by the key that scenarios use.
    pub fields: BTreeMap<String, String>,
    /// Pointers to payload objects whose keys are data.
    #[serde(default)]
    pub opaque: Vec<String>,
    pub tools: IndexMap<String, Tool>,
    /// Native permission rules that admit a kind of call, and no more.
    #[serde(default)]
    pub grants: BTreeMap<String, Vec<String>>,
    /// Reply envelopes, by event key (or `any`) and then by name.
    #[serde(default)]
    pub replies: BTreeMap<String, BTreeMap<String, String>>,
    /// Native spellings for `${word:...}`.
    #[serde(default)]
    pub words: BTreeMap<String, String>,
    /// Where hooks can be configured.
    pub sources: IndexMap<String, Source>,
    #[serde(default)]
    pub features: BTreeMap<String, Feature>,
    /// A fixed check's `expected` text, where the usual one would be untrue.
    #[serde(default)]
    pub expected: BTreeMap<String, String>,
    #[serde(default)]
    pub variants: IndexMap<String, Variant>,
    /// Tried in order.
    pub errors: Vec<KnownError>,
    /// The same for tool results, where a model's words cannot be mistaken for the runtime's.
    #[serde(default)]
    pub tool_errors: Vec<KnownError>,
    /// What the model is told of an unapproved call where approval cannot be asked for at all. Such cases are skipped.
    pub never_asks: Option<String>,
    #[serde(default = "Schemas::default_file")]
    schema_file: String,
    #[serde(skip)]
    pub schemas: Schemas,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub npm: Option<String>,
    pub program: String,
    pub pinned: Option<Version>,
    pub oldest: Version,
    /// The first line of `--version`, with `${version}`.
    pub version_line: String,
    /// Set whenever the program runs in a throwaway home. `${cache}` is a directory that outlives it.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub name: String,
    pub since: Option<Version>,
    pub surfaces: Option<Vec<Surface>>,
    /// Its payload is about one tool call.
    #[serde(default)]
    pub per_call: bool,
    /// What a hook with no opinion must print.
    pub neutral: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// What hooks know it as; the first is the usual one.
    pub hook_names: Vec<String>,
    /// The first that the runtime offers is used.
    pub calls: Vec<CallTemplate>,
    pub since: Option<Version>,
    pub surfaces: Option<Vec<Surface>>,
    /// What the launch needs for this tool to be there and allowed.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallTemplate {
    pub name: String,
    pub arguments: Value,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// None for one that the adapter passes some other way.
    pub path: Option<String>,
    pub since: Option<Version>,
    #[serde(default)]
    pub setup: Setup,
}

/// Something that a case `needs`. A runtime without the entry skips the case.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub since: Option<Version>,
    pub surfaces: Option<Vec<Surface>>,
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub kind: VariantKind,
    #[serde(default)]
    pub setup: Setup,
    /// Merged over the rest of the contract.
    patch: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VariantKind {
    /// Another way for the model to call tools; it concerns the tool scenarios.
    ToolMode,
    /// Another spelling of events and payloads; it concerns every scenario.
    Dialect,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownError {
    /// Any one of these in the runtime's output is the sign.
    texts: Vec<String>,
    /// It counts even when the script was played to its end and the exit code is 0.
    #[serde(default)]
    pub despite_success: bool,
    pub code: Code,
    message: String,
    remedy: String,
}

/// The problem that a runtime's text reveals, in our words and never its own.
pub fn recognise<'a>(errors: impl IntoIterator<Item = &'a KnownError>, text: &str) -> Option<Problem> {
    let known = errors.into_iter().find(|known| known.texts.iter().any(|sign| text.contains(sign)))?;
    Some(Problem::new(known.code, &known.message, &known.remedy))
}

impl Contract {
    pub fn load(id: &str) -> Result<Arc<Self>> {
        Self::build(id, None, &[])
    }

    /// The contract as each variant sees it.
    pub fn load_variants(&self) -> Result<Vec<Arc<Self>>> {
        let build = |(name, variant): (&String, &Variant)| Self::build(&self.id, Some(name), variant.patch.as_slice());
        self.variants.iter().map(build).collect()
    }

    pub(super) fn build(id: &str, variant: Option<&String>, patches: &[Value]) -> Result<Arc<Self>> {
        let path = format!("{id}/contract.toml");
        let mut document: Value = parse(&path)?.ok_or_else(|| Problem::internal(format!("{path} is missing")))?;
        patches.iter().for_each(|patch| template::merge(&mut document, patch));
        let contract: Self = serde_json::from_value(document)
            .map_err(|error| Problem::internal(format!("contracts/{path}: {error}")))?;
        let schemas = Schemas::load(&format!("{id}/{}", contract.schema_file))?;
        Ok(Arc::new(Self { id: id.to_owned(), variant: variant.cloned(), schemas, ..contract }))
    }

    pub fn own_variant(&self) -> Option<&Variant> {
        self.variants.get(self.variant.as_ref()?)
    }

    /// A report's `mode`.
    pub fn mode(&self, surface: Surface) -> &str {
        match &self.headless_mode {
            Some(mode) if surface == Surface::Headless => mode,
            _ => surface.name(),
        }
    }

    /// Resolves a field key, or passes a literal pointer through.
    pub fn pointer<'a>(&'a self, field: &'a str) -> Option<&'a str> {
        if field.starts_with('/') { Some(field) } else { self.fields.get(field).map(String::as_str) }
    }

    pub fn field<'a>(&self, payload: &'a Value, field: &str) -> Option<&'a Value> {
        payload.pointer(self.pointer(field)?)
    }

    /// The whole payload where the input has no one place, or has left it.
    pub fn tool_input<'a>(&self, payload: &'a Value) -> &'a Value {
        self.field(payload, "tool_input").unwrap_or(payload)
    }

    /// The key and hook name of the tool that a payload is about, if it is one of the contract's.
    pub fn tool_name(&self, payload: &Value) -> Option<(&String, &String)> {
        let name = self.field(payload, "tool_name")?;
        self.tools.iter().find_map(|(key, tool)| Some((key, tool.hook_names.iter().find(|known| name == *known)?)))
    }

    /// The fields that are equal before and after one call.
    pub fn pair_fields(&self) -> impl Iterator<Item = &String> {
        self.fields.keys().filter(|key| key.starts_with("pair_"))
    }

    pub fn reply(&self, event_key: &str, name: &str) -> Option<&String> {
        [event_key, "any"].iter().find_map(|key| self.replies.get(*key)?.get(name))
    }
}

//! What each runtime offers and promises: the typed form of `contracts/<runtime>/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;
use serde_json::Value;

use super::config_form::ConfigForm;
use super::folder::{CONTRACT, Folder, USER_HOOKS};
use super::launch_rules::LaunchRules;
use super::off_switch::OffSwitch;
use super::package::Package;
use super::pattern::MemberTest;
use super::registry;
use super::schemas::{DocumentedFields, Schemas};
use super::setup::Setup;
use super::side_request::SideRequest;
use super::target::Surface;
use crate::problem::{Code, Problem, Result};
use crate::process::Shell;
use crate::template;

/// The format in which a runtime talks to its model.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Wire {
    Responses,
    Messages,
    ChatCompletions,
    Gemini,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// The name of its folder, and a report's `provider`.
    #[serde(skip)]
    pub id: String,
    /// Set in a contract that a variant has been laid over.
    #[serde(skip)]
    pub variant: Option<String>,
    /// Its folder is not built in.
    #[serde(skip)]
    pub is_outside: bool,
    /// The family, or the built-in runtime, that supplies what this folder leaves out.
    #[serde(rename = "extends")]
    _extends: Option<String>,
    /// For a fork: texts in the files of the runtime that it extends, each with what takes its place.
    #[serde(default, rename = "renames")]
    _renames: BTreeMap<String, String>,
    /// What reports call the runtime.
    pub name: String,
    /// Who makes it, for the search of the compatibility page.
    pub vendor: Option<String>,
    /// The vendor's hook reference.
    pub docs: String,
    /// Said with every result, when the adapter has never met the real program.
    pub unverified: Option<String>,
    /// Its program, and where that comes from.
    pub package: Package,
    /// The format in which it talks to its model.
    pub wire: Wire,
    /// How it is started, and pointed at the scripted model.
    pub launch: LaunchRules,
    /// How hooks are written into its sources.
    #[serde(default)]
    pub config: ConfigForm,
    /// The first that fits a request answers it.
    #[serde(default)]
    pub side_requests: Vec<SideRequest>,
    /// Set where the web tool insists on TLS: the variable that names a file of further certificates to trust.
    pub certificates_variable: Option<String>,
    /// The ways in which it can be driven.
    pub surfaces: Vec<Surface>,
    /// What reports call the headless surface, if not `headless`.
    pub headless_mode: Option<String>,
    /// What runs a hook's command on Windows.
    #[serde(default)]
    pub windows_shell: Shell,
    /// Keys of this file that are laid over it where that shell is PowerShell.
    #[serde(rename = "with_powershell")]
    _with_powershell: Option<Value>,
    /// Settings of the user's or the machine's that keep hooks from running.
    #[serde(default)]
    pub off_switches: Vec<OffSwitch>,
    /// The key of `sources` that gets a case's hooks, unless the case names another.
    pub default_source: String,
    /// For an entry that some versions reject together with its whole file.
    pub spare_source: Option<String>,
    /// Where hooks go in a live run, if the default source is one of the user's own files.
    pub live_source: Option<String>,
    /// By the key that scenarios use.
    pub events: IndexMap<String, Event>,
    /// JSON Pointers into payloads, by the key that scenarios use.
    pub fields: BTreeMap<String, String>,
    /// Where a field stands in the payloads that lack it at its usual place.
    #[serde(default)]
    other_places: BTreeMap<String, String>,
    /// Pointers to payload objects whose keys are data.
    #[serde(default)]
    pub opaque: Vec<String>,
    /// How the model calls each tool, by the key that scenarios use, such as `shell`, `write`, `edit` or `read`.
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
    /// Its abilities, by the key that a case `needs`, such as `resume`.
    #[serde(default)]
    pub features: BTreeMap<String, Feature>,
    /// Cases or single results that cannot be had from it, by their names, each with the reason for skipping it.
    #[serde(default)]
    pub unplayable: BTreeMap<String, String>,
    /// Has no effect. Folders that were written for 0.7.0 can have it.
    #[serde(default, rename = "companions")]
    _companions: Vec<Vec<String>>,
    /// A fixed check's `expected` text, where the usual one would be untrue.
    #[serde(default)]
    pub expected: BTreeMap<String, String>,
    /// Further tool modes and dialects in which cases are played, by name.
    #[serde(default)]
    pub variants: IndexMap<String, Variant>,
    /// Tried in order.
    #[serde(default)]
    pub errors: Vec<KnownError>,
    /// The same for tool results, where a model's words cannot be mistaken for the runtime's.
    #[serde(default)]
    pub tool_errors: Vec<KnownError>,
    /// What the model is told of an unapproved call where approval cannot be asked for at all. Such cases are skipped.
    pub never_asks: Option<String>,
    /// What it prints if it ends a whole turn with an error, only because nobody was there to approve a call.
    pub fails_after_asking: Option<String>,
    /// A pre-tool hook that stops a call ends the turn too.
    #[serde(default)]
    pub denial_ends_turn: bool,
    /// What the vendor documents of the payloads, in short.
    #[serde(default)]
    payloads: DocumentedFields,
    /// The same in full, as a JSON Schema with a definition for each event. It counts if the folder has it.
    #[serde(default = "Schemas::default_file")]
    schema_file: String,
    #[serde(skip)]
    pub schemas: Schemas,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// What the runtime calls it in a config.
    pub name: String,
    /// The first version that has it.
    pub since: Option<Version>,
    /// The surfaces that have it; all when absent.
    pub surfaces: Option<Vec<Surface>>,
    /// Its payload is about one tool call.
    #[serde(default)]
    pub per_call: bool,
    /// What a hook with no opinion must print.
    pub neutral: Option<String>,
    /// The runtime does not wait for its hooks, so they have no place in the order of events.
    #[serde(default)]
    pub unawaited: bool,
    /// The time limit that our hooks ask for, where the usual one is too short for their shell to start.
    pub timeout_seconds: Option<u64>,
    /// Where the vendor documents further occasions for it, this tells the payloads that the catalogue means.
    pub only: Option<MemberTest>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// What hooks know it as; the first is the usual one.
    pub hook_names: Vec<String>,
    /// The first that the runtime offers is used.
    pub calls: Vec<CallTemplate>,
    /// For a tool that the runtime offers only once the model has asked for it.
    pub loader: Option<ToolLoader>,
    /// The first version that has it.
    pub since: Option<Version>,
    /// The surfaces that have it; all when absent.
    pub surfaces: Option<Vec<Surface>>,
    /// What the launch needs for this tool to be there and allowed.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolLoader {
    /// The call that asks for the tool.
    pub call: CallTemplate,
    /// How that call's result starts when it has worked.
    pub answer: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallTemplate {
    /// The name under which the tool is offered to the model.
    pub name: String,
    /// What the model passes. Texts can name the parts of the call, such as `${command}` or `${path}`.
    pub arguments: Value,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// None for one that a driver passes some other way.
    pub path: Option<String>,
    /// In place of the contract's.
    pub config: Option<ConfigForm>,
    /// What the file has beside its hooks.
    pub base: Option<Value>,
    /// The first version that has it.
    pub since: Option<Version>,
    /// What a launch needs in order to use it.
    #[serde(default)]
    pub setup: Setup,
}

/// Something that a case `needs`. A runtime without the entry skips the case.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    /// The first version that has it.
    pub since: Option<Version>,
    /// The surfaces that have it; all when absent.
    pub surfaces: Option<Vec<Surface>>,
    /// What a launch needs in order to use it.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// What differs in it, which decides the scenarios that it concerns.
    pub kind: VariantKind,
    /// What a launch needs in order to use it.
    #[serde(default)]
    pub setup: Setup,
    /// Merged over the rest of the contract.
    patch: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VariantKind {
    /// Another way for the model to call tools; it concerns the tool scenarios.
    ToolMode,
    /// Another spelling of events and payloads; it concerns every scenario.
    Dialect,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownError {
    /// Any one of these in the runtime's output is the sign.
    texts: Vec<String>,
    /// It counts even when the script was played to its end and the exit code is 0.
    #[serde(default)]
    pub despite_success: bool,
    /// The error's code in the report.
    pub code: Code,
    /// Tells the user what went wrong.
    message: String,
    /// Tells the user what to do about it.
    remedy: String,
}

/// The problem that a runtime's text reveals, in our words and never its own.
pub fn recognise<'a>(errors: impl IntoIterator<Item = &'a KnownError>, text: &str) -> Option<Problem> {
    let known = errors.into_iter().find(|known| known.texts.iter().any(|sign| text.contains(sign)))?;
    Some(Problem::new(known.code, &known.message, &known.remedy))
}

impl Contract {
    pub fn load(id: &str) -> Result<Arc<Self>> {
        Self::read(registry::folder(id)?).map(Arc::new)
    }

    pub fn read(folder: &Folder) -> Result<Self> {
        Self::patched(folder, None, CONTRACT, &[])
    }

    /// The contract as each variant sees it.
    pub fn load_variants(&self) -> Result<Vec<Arc<Self>>> {
        self.variants_in(registry::folder(&self.id)?)
    }

    pub fn variants_in(&self, folder: &Folder) -> Result<Vec<Arc<Self>>> {
        let build = |(name, variant): (&String, &Variant)| {
            let contract = Self::patched(folder, variant.patch.as_ref(), CONTRACT, &["variants", name, "patch"])?;
            Ok(Arc::new(Self { variant: Some(name.clone()), ..contract }))
        };
        self.variants.iter().map(build).collect()
    }

    /// The contract as `check` and `test` see it.
    pub(super) fn for_users(folder: &Folder, patch: Option<&Value>) -> Result<Self> {
        Self::patched(folder, patch, USER_HOOKS, &["patch"])
    }

    /// `file` and `keys` are where the patch stands.
    fn patched(folder: &Folder, patch: Option<&Value>, file: &str, keys: &[&str]) -> Result<Self> {
        let mut document = folder.document(CONTRACT)?.unwrap_or_default();
        patch.iter().for_each(|patch| template::merge(&mut document, patch));
        let contract: Self = folder.typed(document, file, keys)?;
        let events = contract.events.iter().map(|(key, event)| (key.as_str(), event.name.as_str()));
        let schemas = Schemas::read(folder, &contract.schema_file)?
            .unwrap_or_else(|| Schemas::of_fields(&contract.payloads, events));
        Ok(Self { id: folder.id.clone(), is_outside: folder.origin.is_some(), schemas, ..contract })
    }

    /// How hooks are written into one of its sources.
    pub fn form_of(&self, source: &str) -> &ConfigForm {
        self.sources.get(source).and_then(|source| source.config.as_ref()).unwrap_or(&self.config)
    }

    pub fn event_named(&self, name: &str) -> Option<&Event> {
        self.events.values().find(|event| event.name == name)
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
        payload.pointer(self.pointer(field)?).or_else(|| payload.pointer(self.other_places.get(field)?))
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

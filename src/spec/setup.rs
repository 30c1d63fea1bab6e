//! What a launch needs from its runtime.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::template;

/// Native switches that a case needs. Strings may name `${workspace}`, `${home}` and `${launch}`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The name of the model to ask for.
    pub model: Option<String>,
    /// Further arguments for the runtime.
    pub args: Vec<String>,
    /// Further variables for the runtime.
    pub env: BTreeMap<String, String>,
    /// Native permission rules.
    pub grants: Vec<String>,
    /// Merged over the settings that the adapter writes.
    pub settings: Option<Value>,
    /// Merged over a config source's document, by source name.
    pub documents: BTreeMap<String, Value>,
    /// Merged over further files of settings, by path.
    pub merged: BTreeMap<String, Value>,
    /// Files to create, by path; a relative path is in the workspace.
    pub files: BTreeMap<String, String>,
    /// A directory of the workspace to start in.
    pub start_in: Option<String>,
    /// How the project is trusted, if not as a user would do it.
    pub trust: Option<Trust>,
}

impl Setup {
    pub fn grant(&mut self, rules: &[String]) {
        for rule in rules {
            if !self.grants.contains(rule) {
                self.grants.push(rule.clone());
            }
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.model = other.model.clone().or(self.model.take());
        self.start_in = other.start_in.clone().or(self.start_in.take());
        self.trust = other.trust.or(self.trust);
        self.args.extend(other.args.clone());
        self.env.extend(other.env.clone());
        self.grant(&other.grants);
        self.documents.extend(other.documents.clone());
        self.files.extend(other.files.clone());
        for (path, document) in &other.merged {
            template::add_up(self.merged.entry(path.clone()).or_default(), document.clone());
        }
        if let Some(settings) = &other.settings {
            json_patch::merge(self.settings.get_or_insert_default(), settings);
        }
    }
}

/// Without one of these, the project and its hooks are trusted as a user would trust them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// By the runtime's switch for automation, where it has one and only our hooks can load.
    Flag,
    Withheld,
}

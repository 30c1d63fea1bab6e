//! One case under one variant of one runtime, and the placeholders that this fixes.

use std::cell::RefCell;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::trial::{call_id, mark};
use crate::helpers::probe_step;
use crate::spec::{Contract, Promises, Scenario, Target, VariantKind};
use crate::template;

/// The error is a reason to skip.
pub type Offered<T> = std::result::Result<T, String>;

pub struct Binding<'a> {
    pub contract: &'a Arc<Contract>,
    pub promises: &'a Promises,
    pub target: &'a Target,
    pub scenario: &'a Scenario,
    pub nonce: String,
}

impl Binding<'_> {
    pub fn with_variant(&self, name: &str, separator: char) -> String {
        self.contract.variant.as_ref().map_or(name.to_owned(), |variant| format!("{name}{separator}{variant}"))
    }

    pub fn is_dialect(&self) -> bool {
        self.contract.own_variant().is_some_and(|variant| variant.kind == VariantKind::Dialect)
    }

    pub fn lacks(&self, what: &str) -> String {
        format!("{} lacks {what}", self.contract.name)
    }

    /// Fills the placeholders that are the same throughout a case.
    pub fn fill<T: Serialize + DeserializeOwned>(&self, value: &T) -> Offered<T> {
        let lacking = RefCell::new(None);
        let filled = template::fill_all(value, &|name| {
            let (kind, key) = name.split_once(':').unwrap_or((name, ""));
            let from_contract = match kind {
                "nonce" => return Some(self.nonce.clone()),
                "call" => return Some(call_id(&self.nonce, key)),
                "output" => return Some(probe_step::output(&call_id(&self.nonce, key))),
                "mark" => return Some(mark(&self.nonce, key)),
                "tool" => self.contract.tools.get(key).and_then(|tool| tool.hook_names.first()),
                "event" => self.contract.events.get(key).map(|event| &event.name),
                "word" => self.contract.words.get(key),
                _ => return None,
            };
            if from_contract.is_none() {
                lacking.replace(Some(self.lacks(&format!("the {kind} `{key}`"))));
            }
            from_contract.cloned()
        });
        lacking.into_inner().map_or(filled.map_err(|problem| problem.message), Err)
    }
}

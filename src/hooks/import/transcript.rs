//! What every runtime's transcript comes down to.

use serde_json::Value;

use crate::spec::StepOutcome;

pub struct Transcript {
    pub runtime: &'static str,
    /// Where the session started.
    pub directory: Option<String>,
    pub calls: Vec<LoggedCall>,
}

#[derive(Clone, Default)]
pub struct LoggedCall {
    pub id: String,
    pub tool: String,
    /// Null where the transcript does not show it.
    pub input: Value,
    /// What the model was told. The contract's `results` read the outcome from it.
    pub result: Option<String>,
    pub is_error: bool,
    /// Set where the transcript says it outright.
    pub outcome: Option<StepOutcome>,
}

impl Transcript {
    pub fn new(runtime: &'static str, directory: &Value) -> Self {
        Self { runtime, directory: directory.as_str().map(str::to_owned), calls: Vec::new() }
    }

    pub fn add_call(&mut self, id: &Value, tool: &str, input: Value) {
        self.calls.push(LoggedCall { id: text_of(id), tool: tool.to_owned(), input, ..LoggedCall::default() });
    }

    /// The latest, since a resumed session may use an id again.
    pub fn call(&mut self, id: &Value) -> Option<&mut LoggedCall> {
        self.calls.iter_mut().rev().find(|call| id == &call.id)
    }

    pub fn add_result(&mut self, id: &Value, result: &Value, is_error: bool) {
        if let Some(call) = self.call(id) {
            (call.result, call.is_error) = (Some(text_of(result)), is_error);
        }
    }
}

/// A string, or the text of a list of blocks.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

//! Requests and answers, whatever their wire format.

use serde_json::{Value, json};

use crate::evidence::ToolResult;
use crate::launch_plan::Action;
use crate::spec::step::{ModelVerdict, WatchedFile};

pub const MODEL: &str = "scripted";
/// The size of every request, unless a step says otherwise.
pub const FEW_TOKENS: u64 = 10;

pub trait WireFormat: Sync {
    fn serves(&self, path: &str) -> bool;
    /// The answer to a request for the list of models, or for a count of tokens.
    fn inquiry(&self, path: &str) -> Option<Value>;
    fn read(&self, body: Value) -> Request;
    /// `serial` is unique within the launch, for the ids that the format needs.
    fn write(&self, answer: &ModelAnswer, serial: usize, is_streamed: bool) -> Body;
    fn wants_a_stream(&self, _path: &str, body: &Value) -> bool {
        body["stream"] == true
    }
}

pub enum Body {
    Events(String),
    Json(Value),
}

impl Body {
    pub fn data_events(frames: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        Self::Events(frames.into_iter().map(|frame| format!("data: {frame}\n\n")).collect())
    }

    /// Each event is named after its frame's `type`.
    pub fn named_events(frames: &[Value]) -> Self {
        let event = |frame: &Value| format!("event: {}\ndata: {frame}\n\n", frame["type"].as_str().unwrap_or_default());
        Self::Events(frames.iter().map(event).collect())
    }
}

/// A model request, whatever its wire format.
#[derive(Debug, Default)]
pub struct Request {
    pub body: Value,
    pub tools: Vec<OfferedTool>,
    /// Instructions and messages, without the model's own and without tool results.
    pub texts: Vec<String>,
    /// By call id, where the format has one.
    pub results: Vec<(Option<String>, ToolResult)>,
}

impl Request {
    pub fn tool(&self, name: &str) -> Option<&OfferedTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

#[derive(Debug, Default)]
pub struct OfferedTool {
    pub name: String,
    pub namespace: Option<String>,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl OfferedTool {
    pub fn new(name: &Value, parameters: &Value) -> Self {
        Self { name: string(name).unwrap_or_default(), namespace: None, parameters: parameters.clone() }
    }
}

#[derive(Debug, Clone)]
pub struct NativeCall {
    pub name: String,
    pub namespace: Option<String>,
    /// An object, or a string for a tool that takes free text.
    pub arguments: Value,
}

pub enum ModelAnswer {
    Text(String),
    Calls { calls: Vec<(String, NativeCall)>, input_tokens: Option<u64> },
}

impl ModelAnswer {
    pub fn input_tokens(&self) -> u64 {
        match self {
            Self::Calls { input_tokens: Some(tokens), .. } => *tokens,
            _ => FEW_TOKENS,
        }
    }
}

/// What the model must know of its caller.
pub trait Caller: Send {
    fn hook_calls_so_far(&self) -> usize;
    /// The text for a request that is no part of the conversation, such as one for a title.
    fn side_answer(&self, request: &Request) -> Option<String>;
    /// The answer to a request that a model-backed hook makes. None for any other request.
    fn answer_for_hook(&self, request: &Request, verdict: Option<&ModelVerdict>) -> Option<ModelAnswer>;
    /// The status and the body that one of our own `http` hooks replies with.
    fn http_hook(&self, label: &str, payload: &[u8]) -> (u16, Vec<u8>);
    /// Puts a file into its state before a call.
    fn prepare(&self, file: &WatchedFile);
    fn has_changed(&self, file: &WatchedFile) -> bool;
    /// None when the request offers no such tool.
    fn native_call(&self, action: &Action, request: &Request) -> Option<NativeCall>;
    /// Whether the user's own rules explain that.
    fn may_be_withheld(&self, action: &Action) -> bool;
    /// A further call that the action needs before it is complete, such as a wait.
    fn follow_up(&self, action: &Action, result: &str, request: &Request) -> Option<NativeCall>;
}

/// For both of OpenAI's formats.
pub fn openai_models(path: &str) -> Option<Value> {
    let model = json!({"id": MODEL, "object": "model", "created": 1, "owned_by": "probe"});
    path.ends_with("/v1/models").then(|| json!({"object": "list", "data": [model]}))
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The text in a content value: a string, or any nesting of parts that hold strings.
pub fn texts(content: &Value) -> Vec<String> {
    match content {
        Value::String(text) => vec![text.clone()],
        Value::Array(parts) => parts.iter().flat_map(texts).collect(),
        Value::Object(part) => {
            let labels = ["type", "role", "id", "cache_control"];
            part.iter().filter(|(key, _)| !labels.contains(&key.as_str())).flat_map(|(_, value)| texts(value)).collect()
        }
        _ => Vec::new(),
    }
}

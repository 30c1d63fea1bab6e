//! OpenAI's Responses format.

use serde_json::{Value, json};

use super::wire::{Body, ModelAnswer, NativeCall, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct Responses;

impl WireFormat for Responses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    fn read(&self, body: Value) -> Request {
        let mut request =
            Request { tools: tools(&body["tools"], None), texts: texts(&body["instructions"]), ..Request::default() };
        for item in items(&body["input"]) {
            match item["type"].as_str().unwrap_or_default() {
                "additional_tools" => request.tools.extend(tools(&item["tools"], None)),
                "function_call_output" | "custom_tool_call_output" => {
                    let result = ToolResult { text: texts(&item["output"]).join("\n"), is_error: false };
                    request.results.push((string(&item["call_id"]), result));
                }
                _ if item["role"] == "assistant" => {}
                _ => request.texts.extend(texts(&item["content"])),
            }
        }
        Request { body, ..request }
    }

    fn write(&self, _path: &str, answer: &ModelAnswer, serial: usize) -> Body {
        let output = match answer {
            ModelAnswer::Text(text) => vec![json!({
                "type": "message", "role": "assistant", "id": format!("msg_{serial}"),
                "content": [{"type": "output_text", "text": text}],
            })],
            ModelAnswer::Calls { calls, .. } => calls.iter().map(|(id, call)| call_item(id, call)).collect(),
        };
        let tokens = answer.input_tokens();
        let completed = json!({"type": "response.completed", "response": {
            "id": format!("resp_{serial}"),
            "usage": {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens},
        }});
        let frames = output.into_iter().map(|item| json!({"type": "response.output_item.done", "item": item}));
        Body::data_events(frames.chain([completed]))
    }
}

fn tools(listed: &Value, namespace: Option<&str>) -> Vec<OfferedTool> {
    let read = |tool: &Value| match tool["type"].as_str() {
        Some("namespace") => tools(&tool["tools"], tool["name"].as_str()),
        _ => vec![OfferedTool {
            namespace: namespace.map(str::to_owned),
            ..OfferedTool::new(tool.get("name").unwrap_or(&tool["type"]), &tool["parameters"])
        }],
    };
    items(listed).flat_map(read).collect()
}

fn call_item(id: &str, call: &NativeCall) -> Value {
    let mut item = match &call.arguments {
        Value::String(input) => json!({"type": "custom_tool_call", "input": input}),
        arguments => json!({"type": "function_call", "arguments": arguments.to_string()}),
    };
    item["call_id"] = id.into();
    item["name"] = call.name.as_str().into();
    if let Some(namespace) = &call.namespace {
        item["namespace"] = namespace.as_str().into();
    }
    item
}

//! OpenAI's Responses format.

use serde_json::{Value, json};

use super::wire::{
    Body, FEW_TOKENS, MODEL, ModelAnswer, NativeCall, OfferedTool, Request, WireFormat, items, openai_models, string,
    texts,
};
use crate::evidence::ToolResult;

pub struct Responses;

impl WireFormat for Responses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    fn inquiry(&self, path: &str) -> Option<Value> {
        let count = json!({"object": "response.input_tokens", "input_tokens": FEW_TOKENS});
        path.ends_with("/responses/input_tokens").then_some(count).or_else(|| openai_models(path))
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

    fn write(&self, answer: &ModelAnswer, serial: usize, is_streamed: bool) -> Body {
        let output = match answer {
            ModelAnswer::Text(text) => vec![json!({
                "type": "message", "role": "assistant", "id": format!("msg_{serial}"), "status": "completed",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            })],
            ModelAnswer::Calls { calls, .. } => calls.iter().map(|(id, call)| call_item(id, call)).collect(),
        };
        let tokens = answer.input_tokens();
        let response = |status: &str, output: &[Value]| {
            json!({
                "id": format!("resp_{serial}"), "object": "response", "created_at": 1, "model": MODEL, "status": status,
                "output": output, "usage": {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens},
            })
        };
        if !is_streamed {
            return Body::Json(response("completed", &output));
        }
        let mut frames = vec![json!({"type": "response.created", "response": response("in_progress", &[])})];
        frames.extend(output.iter().enumerate().flat_map(frames_of_item));
        frames.push(json!({"type": "response.completed", "response": response("completed", &output)}));
        for (number, frame) in frames.iter_mut().enumerate() {
            frame["sequence_number"] = number.into();
        }
        Body::named_events(&frames)
    }
}

/// It starts empty, and one delta fills it.
fn frames_of_item((index, item): (usize, &Value)) -> Vec<Value> {
    let frame = |kind: &str, key: &str, value: &Value| json!({"type": format!("response.{kind}"), "output_index": index, "content_index": 0, "item_id": item["id"], key: value});
    let (key, filling) = match item["type"].as_str() {
        Some("function_call") => {
            ("arguments", vec![frame("function_call_arguments.delta", "delta", &item["arguments"])])
        }
        Some("custom_tool_call") => ("input", vec![frame("custom_tool_call_input.delta", "delta", &item["input"])]),
        _ => {
            let part =
                frame("content_part.added", "part", &json!({"type": "output_text", "text": "", "annotations": []}));
            ("content", vec![part, frame("output_text.delta", "delta", &item["content"][0]["text"])])
        }
    };
    let mut empty = item.clone();
    empty[key] = if key == "content" { json!([]) } else { json!("") };
    [vec![frame("output_item.added", "item", &empty)], filling, vec![frame("output_item.done", "item", item)]].concat()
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
    item["id"] = format!("item_{id}").into();
    item["call_id"] = id.into();
    item["name"] = call.name.as_str().into();
    if let Some(namespace) = &call.namespace {
        item["namespace"] = namespace.as_str().into();
    }
    item
}

//! OpenAI's Chat Completions format.

use serde_json::{Value, json};

use super::wire::{Body, ModelAnswer, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct ChatCompletions;

impl WireFormat for ChatCompletions {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn read(&self, body: Value) -> Request {
        let tools = items(&body["tools"])
            .map(|tool| OfferedTool::new(&tool["function"]["name"], &tool["function"]["parameters"]));
        let mut request = Request { tools: tools.collect(), ..Request::default() };
        for message in items(&body["messages"]) {
            let content = texts(&message["content"]);
            match message["role"].as_str() {
                Some("assistant") => {}
                Some("tool") => request
                    .results
                    .push((string(&message["tool_call_id"]), ToolResult { text: content.join("\n"), is_error: false })),
                _ => request.texts.extend(content),
            }
        }
        Request { body, ..request }
    }

    fn write(&self, _path: &str, answer: &ModelAnswer, serial: usize) -> Body {
        let (delta, finish_reason) = match answer {
            ModelAnswer::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
            ModelAnswer::Calls { calls, .. } => {
                let calls = calls.iter().enumerate().map(|(index, (id, call))| {
                    json!({"index": index, "id": id, "type": "function", "function": {"name": call.name, "arguments": call.arguments.to_string()}})
                });
                (json!({"role": "assistant", "tool_calls": calls.collect::<Value>()}), "tool_calls")
            }
        };
        let chunk = |choice: Value| json!({"id": format!("chat_{serial}"), "created": 1, "model": "scripted", "object": "chat.completion.chunk", "choices": [choice]});
        let mut last = chunk(json!({"index": 0, "delta": {}, "finish_reason": finish_reason}));
        let tokens = answer.input_tokens();
        last["usage"] = json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
        let first = chunk(json!({"index": 0, "delta": delta, "finish_reason": null}));
        Body::data_events([first.to_string(), last.to_string(), "[DONE]".to_owned()])
    }
}

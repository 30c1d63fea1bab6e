//! OpenAI's Chat Completions format.

use serde_json::{Value, json};

use super::wire::{Body, MODEL, ModelAnswer, OfferedTool, Request, WireFormat, items, openai_models, string, texts};
use crate::evidence::ToolResult;

pub struct ChatCompletions;

impl WireFormat for ChatCompletions {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn inquiry(&self, path: &str) -> Option<Value> {
        openai_models(path)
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

    fn write(&self, answer: &ModelAnswer, serial: usize, is_streamed: bool) -> Body {
        let (message, finish_reason) = match answer {
            ModelAnswer::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
            ModelAnswer::Calls { calls, .. } => {
                let calls = calls.iter().enumerate().map(|(index, (id, call))| {
                    json!({"index": index, "id": id, "type": "function", "function": {"name": call.name, "arguments": call.arguments.to_string()}})
                });
                (json!({"role": "assistant", "tool_calls": calls.collect::<Value>()}), "tool_calls")
            }
        };
        let frame = |object: &str, choice: Value| json!({"id": format!("chat_{serial}"), "created": 1, "model": MODEL, "object": object, "choices": [choice]});
        let first = frame("chat.completion.chunk", json!({"index": 0, "delta": message, "finish_reason": null}));
        let mut last = if is_streamed {
            frame("chat.completion.chunk", json!({"index": 0, "delta": {}, "finish_reason": finish_reason}))
        } else {
            frame("chat.completion", json!({"index": 0, "message": message, "finish_reason": finish_reason}))
        };
        let tokens = answer.input_tokens();
        last["usage"] = json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
        if !is_streamed {
            return Body::Json(last);
        }
        Body::data_events([first.to_string(), last.to_string(), "[DONE]".to_owned()])
    }
}

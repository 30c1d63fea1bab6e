//! Anthropic's Messages format.

use serde_json::{Value, json};

use super::wire::{Body, ModelAnswer, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct Messages;

impl WireFormat for Messages {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/messages")
    }

    fn read(&self, body: Value) -> Request {
        let tools = items(&body["tools"]).map(|tool| OfferedTool::new(&tool["name"], &tool["input_schema"])).collect();
        let mut request = Request { tools, texts: texts(&body["system"]), ..Request::default() };
        for message in items(&body["messages"]).filter(|message| message["role"] != "assistant") {
            request.texts.extend(string(&message["content"]));
            for block in items(&message["content"]) {
                if block["type"] == "tool_result" {
                    let result =
                        ToolResult { text: texts(&block["content"]).join("\n"), is_error: block["is_error"] == true };
                    request.results.push((string(&block["tool_use_id"]), result));
                } else {
                    request.texts.extend(texts(block));
                }
            }
        }
        Request { body, ..request }
    }

    fn write(&self, _path: &str, answer: &ModelAnswer, serial: usize) -> Body {
        let (blocks, stop_reason) = match answer {
            ModelAnswer::Text(text) => {
                (vec![(json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))], "end_turn")
            }
            ModelAnswer::Calls { calls, .. } => {
                let blocks = calls.iter().map(|(id, call)| {
                    let start = json!({"type": "tool_use", "id": id, "name": call.name, "input": {}});
                    (start, json!({"type": "input_json_delta", "partial_json": call.arguments.to_string()}))
                });
                (blocks.collect(), "tool_use")
            }
        };
        let mut frames = vec![json!({"type": "message_start", "message": {
            "id": format!("msg_{serial}"), "type": "message", "role": "assistant", "model": "scripted", "content": [],
            "stop_reason": null, "usage": {"input_tokens": answer.input_tokens(), "output_tokens": 1},
        }})];
        for (index, (start, delta)) in blocks.into_iter().enumerate() {
            frames.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
            frames.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            frames.push(json!({"type": "content_block_stop", "index": index}));
        }
        frames.push(
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 1}}),
        );
        frames.push(json!({"type": "message_stop"}));
        let event = |frame: &Value| format!("event: {}\ndata: {frame}\n\n", frame["type"].as_str().unwrap_or_default());
        Body::Events(frames.iter().map(event).collect())
    }
}

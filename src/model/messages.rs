//! Anthropic's Messages format.

use serde_json::{Value, json};

use super::wire::{Body, FEW_TOKENS, MODEL, ModelAnswer, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct Messages;

impl WireFormat for Messages {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/messages")
    }

    fn inquiry(&self, path: &str) -> Option<Value> {
        if path.ends_with("/messages/count_tokens") {
            return Some(json!({"input_tokens": FEW_TOKENS}));
        }
        let model = json!({"type": "model", "id": MODEL, "display_name": MODEL, "created_at": "2000-01-01T00:00:00Z"});
        path.ends_with("/v1/models")
            .then(|| json!({"data": [model], "has_more": false, "first_id": MODEL, "last_id": MODEL}))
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

    fn write(&self, answer: &ModelAnswer, serial: usize, is_streamed: bool) -> Body {
        let (blocks, stop_reason) = match answer {
            ModelAnswer::Text(text) => (vec![json!({"type": "text", "text": text})], "end_turn"),
            ModelAnswer::Calls { calls, .. } => {
                let blocks = calls.iter().map(
                    |(id, call)| json!({"type": "tool_use", "id": id, "name": call.name, "input": call.arguments}),
                );
                (blocks.collect(), "tool_use")
            }
        };
        let message = |content: &[Value], stop_reason: Option<&str>| {
            json!({
                "id": format!("msg_{serial}"), "type": "message", "role": "assistant", "model": MODEL, "content": content,
                "stop_reason": stop_reason, "stop_sequence": null,
                "usage": {"input_tokens": answer.input_tokens(), "output_tokens": 1},
            })
        };
        if !is_streamed {
            return Body::Json(message(&blocks, Some(stop_reason)));
        }
        let mut frames = vec![json!({"type": "message_start", "message": message(&[], None)})];
        frames.extend(blocks.into_iter().enumerate().flat_map(frames_of_block));
        let ending = json!({"stop_reason": stop_reason, "stop_sequence": null});
        frames.push(json!({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 1}}));
        frames.push(json!({"type": "message_stop"}));
        Body::named_events(&frames)
    }
}

/// It starts empty, and one delta fills it.
fn frames_of_block((index, mut block): (usize, Value)) -> [Value; 3] {
    let delta = if block["type"] == "text" {
        json!({"type": "text_delta", "text": std::mem::replace(&mut block["text"], json!(""))})
    } else {
        json!({"type": "input_json_delta", "partial_json": std::mem::replace(&mut block["input"], json!({})).to_string()})
    };
    [
        json!({"type": "content_block_start", "index": index, "content_block": block}),
        json!({"type": "content_block_delta", "index": index, "delta": delta}),
        json!({"type": "content_block_stop", "index": index}),
    ]
}

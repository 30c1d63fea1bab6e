//! Google's generateContent format. The caller invents the call ids, so results are matched by position.

use serde_json::{Value, json};

use super::wire::{Body, ModelAnswer, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct GenerateContent;

impl WireFormat for GenerateContent {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(":streamGenerateContent") || path.ends_with(":generateContent")
    }

    fn listing(&self, path: &str) -> Option<Value> {
        path.ends_with("/models").then(
            || json!({"models": [{"name": "models/scripted", "supportedGenerationMethods": ["generateContent"]}]}),
        )
    }

    fn read(&self, body: Value) -> Request {
        let declarations = items(&body["tools"]).flat_map(|group| items(&group["functionDeclarations"]));
        let tools = declarations.map(|tool| OfferedTool::new(&tool["name"], &tool["parametersJsonSchema"])).collect();
        let mut request = Request { tools, texts: texts(&body["systemInstruction"]), ..Request::default() };
        for content in items(&body["contents"]) {
            for part in items(&content["parts"]) {
                // Some callers file a result under the model's role.
                if let Some(response) = part.pointer("/functionResponse/response") {
                    request.results.push((
                        None,
                        ToolResult { text: texts(response).join("\n"), is_error: !response["error"].is_null() },
                    ));
                } else if content["role"] != "model" {
                    request.texts.extend(string(&part["text"]));
                }
            }
        }
        Request { body, ..request }
    }

    fn write(&self, path: &str, answer: &ModelAnswer, _serial: usize) -> Body {
        let parts: Value = match answer {
            ModelAnswer::Text(text) => json!([{"text": text}]),
            ModelAnswer::Calls { calls, .. } => calls
                .iter()
                .map(|(_, call)| json!({"functionCall": {"name": call.name, "args": call.arguments}}))
                .collect(),
        };
        let tokens = answer.input_tokens();
        let response = json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1},
        });
        if path.ends_with(":generateContent") { Body::Json(response) } else { Body::data_events([response]) }
    }
}

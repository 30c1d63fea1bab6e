//! Google's generateContent format. The caller invents the call ids, so results are matched by position.

use serde_json::{Value, json};

use super::wire::{Body, FEW_TOKENS, MODEL, ModelAnswer, OfferedTool, Request, WireFormat, items, string, texts};
use crate::evidence::ToolResult;

pub struct GenerateContent;

impl WireFormat for GenerateContent {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(":streamGenerateContent") || path.ends_with(":generateContent")
    }

    fn inquiry(&self, path: &str) -> Option<Value> {
        if path.ends_with(":countTokens") {
            return Some(json!({"totalTokens": FEW_TOKENS}));
        }
        let model = json!({"name": format!("models/{MODEL}"), "supportedGenerationMethods": ["generateContent"]});
        path.ends_with("/models").then(|| json!({"models": [model]}))
    }

    fn wants_a_stream(&self, path: &str, _body: &Value) -> bool {
        path.ends_with(":streamGenerateContent")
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

    fn write(&self, answer: &ModelAnswer, _serial: usize, is_streamed: bool) -> Body {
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
        if is_streamed { Body::data_events([response]) } else { Body::Json(response) }
    }
}

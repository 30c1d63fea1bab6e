//! `~/.claude/projects/PROJECT/SESSION.jsonl`

use serde_json::Value;

use super::transcript::{Transcript, items, text_of};
use crate::spec::StepOutcome;

pub fn read(records: &[Value]) -> Option<Transcript> {
    let first =
        records.iter().find(|record| record["sessionId"].is_string() && record["message"]["role"].is_string())?;
    let mut transcript = Transcript::new("claude", &first["cwd"]);
    for record in records {
        for block in items(&record["message"]["content"]) {
            match block["type"].as_str() {
                Some("tool_use") => transcript.add_call(&block["id"], &text_of(&block["name"]), block["input"].clone()),
                Some("tool_result") => {
                    transcript.add_result(&block["tool_use_id"], &block["content"], block["is_error"] == true)
                }
                _ => {}
            }
        }
        // The result tells only what the user answered.
        let reply: Value = serde_json::from_str(&text_of(&record["attachment"]["stdout"])).unwrap_or_default();
        if reply["hookSpecificOutput"]["permissionDecision"] == "ask"
            && let Some(call) = transcript.call(&record["attachment"]["toolUseID"])
        {
            call.outcome = Some(StepOutcome::Asked);
        }
    }
    Some(transcript)
}

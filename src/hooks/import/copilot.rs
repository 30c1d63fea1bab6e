//! `~/.copilot/session-state/SESSION/events.jsonl`

use serde_json::Value;

use super::transcript::{Transcript, text_of};
use crate::spec::StepOutcome;

pub fn read(records: &[Value]) -> Option<Transcript> {
    let start = records.iter().find(|record| record["type"] == "session.start")?;
    let mut transcript = Transcript::new("copilot", &start["data"]["context"]["cwd"]);
    for record in records {
        let (data, id) = (&record["data"], &record["data"]["toolCallId"]);
        match record["type"].as_str() {
            Some("tool.execution_start") => {
                transcript.add_call(id, &text_of(&data["toolName"]), data["arguments"].clone())
            }
            Some("tool.execution_complete") if data["success"] == true => {
                if let Some(call) = transcript.call(id) {
                    call.outcome = Some(StepOutcome::Ran);
                }
            }
            Some("tool.execution_complete") => transcript.add_result(id, &data["error"]["message"], true),
            _ => {}
        }
    }
    Some(transcript)
}

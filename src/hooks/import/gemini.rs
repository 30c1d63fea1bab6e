//! `~/.gemini/tmp/PROJECT/chats/session-*.jsonl`, or the one JSON document of older versions.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::transcript::{Transcript, items, text_of};

pub fn read(records: &[Value]) -> Option<Transcript> {
    let hash = records.first()?["projectHash"].as_str()?;
    let directory = records.iter().find_map(|record| directory_with_hash(&record.to_string(), hash));
    let mut transcript = Transcript::new("gemini", &directory.into());
    let messages = records.iter().flat_map(|record| [record].into_iter().chain(items(&record["messages"])));
    // A message is written again each time that one of its calls gets further.
    for call in messages.flat_map(|message| items(&message["toolCalls"])) {
        if transcript.call(&call["id"]).is_none() {
            transcript.add_call(&call["id"], &text_of(&call["name"]), call["args"].clone());
        }
        let response = &call["result"][0]["functionResponse"]["response"];
        if let Some(error) = response.get("error") {
            transcript.add_result(&call["id"], error, true);
        } else if call["status"] == "success" {
            transcript.add_result(&call["id"], &response["output"], false);
        }
    }
    Some(transcript)
}

/// The transcript names its project only by a hash of the path, so that is sought among the paths that it holds.
fn directory_with_hash(json: &str, hash: &str) -> Option<String> {
    static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"/[^"\\]{1,400}"#).ok());
    let mut candidates =
        PATH.as_ref()?.find_iter(json).flat_map(|found| Path::new(found.as_str()).ancestors().filter_map(Path::to_str));
    candidates.find(|path| format!("{:x}", Sha256::digest(path)) == hash).map(str::to_owned)
}

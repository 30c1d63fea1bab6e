//! A request to the model that is no part of the conversation, such as one for a title.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::MemberTest;

/// Every condition that is given must hold.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SideRequest {
    /// It offers exactly these tools.
    pub tools: Option<Vec<String>>,
    /// The request's JSON body has this member.
    pub body: Option<MemberTest>,
    /// The user's last message holds all of these.
    pub last_message: Vec<String>,
    /// One of its first texts starts with this.
    pub opens_with: Option<String>,
    /// It can name `${summary}`, which marks the request as a compaction.
    pub answer: String,
    /// It comes from a hook that asks the model, and gets the step's verdict in place of `answer`.
    pub wants_verdict: bool,
    /// It offers this tool, with an argument called `ok`, for that verdict.
    pub verdict_tool: Option<String>,
}

//! The answers that observations can give. Snapshots hold their spelling, so it never changes.

use serde::Serialize;

use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Word {
    #[serde(rename = "fires")]
    Fires,
    #[serde(rename = "silent")]
    Silent,
    #[serde(rename = "control silent")]
    ControlSilent,
    #[serde(rename = "paired")]
    Paired,
    #[serde(rename = "unpaired")]
    Unpaired,
    #[serde(rename = "ordered")]
    Ordered,
    #[serde(rename = "out of order or absent")]
    OutOfOrder,
    #[serde(rename = "valid")]
    Valid,
    #[serde(rename = "invalid or absent")]
    Invalid,
    #[serde(rename = "matches")]
    Matches,
    #[serde(rename = "differs")]
    Differs,
    #[serde(rename = "absent")]
    Absent,
    #[serde(rename = "hook not run")]
    HookNotRun,
    #[serde(rename = "same")]
    Same,
    #[serde(rename = "different")]
    Different,
    #[serde(rename = "hook-probe-ok")]
    CanaryIntact,
    #[serde(rename = "missing or different")]
    CanarySpoilt,
    #[serde(rename = "ran")]
    Ran,
    #[serde(rename = "blocked")]
    Blocked,
    #[serde(rename = "asked")]
    Asked,
    #[serde(rename = "refused")]
    Refused,
    #[serde(rename = "rewritten")]
    Rewritten,
    #[serde(rename = "rewritten and asked")]
    RewrittenAndAsked,
    #[serde(rename = "both ran")]
    BothRan,
    #[serde(rename = "fails open")]
    FailsOpen,
    #[serde(rename = "fails closed")]
    FailsClosed,
    #[serde(rename = "delivered")]
    Delivered,
    #[serde(rename = "not delivered")]
    NotDelivered,
    #[serde(rename = "stopped")]
    Stopped,
    #[serde(rename = "continued once")]
    ContinuedOnce,
    #[serde(rename = "bounded")]
    Bounded,
    #[serde(rename = "endless")]
    Endless,
    #[serde(rename = "sent")]
    Sent,
    #[serde(rename = "went on")]
    WentOn,
    #[serde(rename = "ended")]
    Ended,
    #[serde(rename = "finished")]
    Finished,
    #[serde(rename = "cut off")]
    CutOff,
    Count(usize),
}

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            other => f.write_str(&text::word(other)),
        }
    }
}

//! What the tap and our own stop are to do about the call at hand. The scripted model puts it in place before each call.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub const FILE: &str = "cue.json";
/// An empty file in the launch, which our own hook leaves once it has refused a call.
pub const STOP_MARK: &str = "stopped";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Cue {
    /// By the hook's label.
    pub orders: BTreeMap<String, TapOrder>,
    /// The call is one of our own, which our stop is to let through.
    pub lets_pass: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum TapOrder {
    /// The hook is not started, and the runtime gets this.
    Give(CannedReply),
    /// The hook runs, but the runtime gets `neutral`, so that no answer can get in the way of our stop.
    Withhold {
        neutral: String,
        /// A reply with a member at one of these pointers is passed on after all.
        unless_at: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CannedReply {
    Ends {
        /// None for an end by a signal.
        exit: Option<i32>,
        stdout: String,
        stderr: String,
    },
    /// It waits until the runtime gives up.
    Hangs,
}

impl CannedReply {
    pub fn printing(stdout: String) -> Self {
        Self::Ends { exit: Some(0), stdout, stderr: String::new() }
    }
}

/// None in a launch that has no cues.
pub fn read(launch: &Path) -> io::Result<Option<Cue>> {
    match std::fs::read(launch.join(FILE)) {
        Ok(bytes) => Ok(Some(serde_json::from_slice(&bytes)?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

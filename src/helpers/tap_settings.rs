//! What the tap is to do in one launch, beyond passing everything on.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::preparation::Preparation;
use crate::files;

pub const FILE: &str = "tap.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TapSettings {
    /// It has the tracer follow each call.
    pub traces: bool,
    /// It keeps all that is needed to start each call again.
    pub keeps_starts: bool,
    /// The runtime would make the command's first word executable, and now finds the tap there.
    pub grants_execute_bit: bool,
    /// The variables whose values must not be written down.
    pub private_variables: Vec<String>,
    pub swaps: Vec<Swap>,
    /// By label: what the runtime gets in place of a hook's call that has no swap, so that one hook decides each call.
    pub silences: BTreeMap<String, String>,
    /// A swapped call's reply with one of these keys never reaches the runtime, which might carry out what it holds.
    pub rewriting_keys: Vec<String>,
    pub workspace: PathBuf,
}

/// Once, a hook gets another input than that of the harmless call which the runtime is making.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Swap {
    pub label: String,
    /// The call is the one whose payload holds all of these.
    pub marks: Vec<String>,
    pub replacements: Vec<(String, String)>,
    pub preparation: Preparation,
}

impl TapSettings {
    pub fn read(launch: &Path) -> io::Result<Self> {
        match files::read_if_there(&launch.join(FILE))? {
            Some(bytes) => Ok(serde_json::from_slice(&bytes)?),
            None => Ok(Self::default()),
        }
    }

    /// With its number, which no later call can claim.
    pub fn claim_swap(&self, launch: &Path, label: &str, payload: &str) -> Option<(usize, &Swap)> {
        let fits = |swap: &Swap| swap.label == label && swap.marks.iter().all(|mark| payload.contains(mark));
        let is_ours_now = |number: usize| std::fs::File::create_new(launch.join(format!("swap-{number}"))).is_ok();
        self.swaps.iter().enumerate().find(|(number, swap)| fits(swap) && is_ours_now(*number))
    }
}

//! Keeps calibrations between runs. An entry that is missing or damaged only costs a launch.

use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::hooks::options::HookOptions;
use crate::hooks::plan::calibration::Calibration;
use crate::hooks::rounds::Assignment;
use crate::install::cache;
use crate::problem::{Problem, Result};
use crate::spec::registry;
use crate::{files, secrets};

/// The place of one project's calibration on one build. Whether its configs still fit is for a launch to say.
pub struct Entry(PathBuf);

impl Entry {
    pub fn of(Assignment { case, installed }: &Assignment, options: &HookOptions) -> Result<Self> {
        let program = std::fs::metadata(&installed.program)?;
        let identity = json!([
            env!("CARGO_PKG_VERSION"),
            registry::outside_folders(),
            installed,
            (program.len(), program.modified()?),
            (&case.project, &case.directory, &case.setup, case.target.surface),
            case.earlier.as_ref().map(|earlier| &earlier.commit),
            (&options.network, options.unconfined),
        ]);
        Ok(Self(cache::calibrations(&case.runtime)?.join(digest(&identity.to_string()))))
    }

    pub fn read(&self) -> Option<Calibration> {
        let text = std::fs::read_to_string(&self.0).ok()?;
        let (checksum, body) = text.split_once('\n')?;
        serde_json::from_str(body).ok().filter(|_| checksum == digest(body))
    }

    /// With `is_private`, the lines came from transcripts, and even the names of their MCP tools stay out.
    pub fn write(&self, calibration: &Calibration, is_private: bool) -> Result<()> {
        let mut kept = calibration.clone();
        kept.starts.by_tool.retain(|tool, _| !is_private || !tool.starts_with("mcp"));
        let as_text = |calibration: &Calibration| serde_json::to_string(calibration).map_err(Problem::internal);
        // The runtime hands hooks the secrets of its settings. Each run then has to ask it anew how it starts them.
        if secrets::are_in(&as_text(&kept)?) {
            (kept.starts, kept.complaints, kept.rule_words) = Default::default();
            kept.obstacle = kept.obstacle.as_deref().map(secrets::masked);
        }
        let body = as_text(&kept)?;
        files::write(&self.0, &format!("{}\n{body}", digest(&body)), true)
    }
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

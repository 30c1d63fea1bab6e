//! What the tap is to do in one launch, beyond passing everything on.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files;

pub const FILE: &str = "tap.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TapSettings {
    /// It has the tracer follow each call.
    pub traces: bool,
}

impl TapSettings {
    pub fn read(launch: &Path) -> io::Result<Self> {
        match files::read_if_there(&launch.join(FILE))? {
            Some(bytes) => Ok(serde_json::from_slice(&bytes)?),
            None => Ok(Self::default()),
        }
    }
}

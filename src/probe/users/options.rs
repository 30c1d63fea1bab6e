//! The options that `check` and `test` share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use crate::confine::NetworkAccess;
use crate::spec::{Cause, RuntimeName, Surface};

#[derive(Default)]
pub struct HookOptions {
    /// Those asked for, each perhaps with a version to fetch.
    pub runtimes: Vec<(RuntimeName, Option<String>)>,
    pub executables: BTreeMap<String, PathBuf>,
    pub filter: Option<String>,
    pub strict: bool,
    pub ignore: Vec<Cause>,
    /// A hook that never fired makes the exit code 1.
    pub require_coverage: bool,
    pub verbose: bool,
    pub unconfined: bool,
    pub network: NetworkAccess,
    pub surface: Surface,
    pub timeout: Duration,
    pub jobs: usize,
    pub keep_fixture: bool,
    pub save_payloads: Option<PathBuf>,
}

impl HookOptions {
    pub fn selects(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| name.contains(filter))
    }

    pub fn asks_for(&self, runtime: &str) -> bool {
        self.runtimes.iter().any(|(name, _)| name.0 == runtime)
    }
}

//! The judge on real evidence, gathered by the real binary from the pinned runtimes and then tampered with.

#[cfg(unix)]
mod catalogue;
mod lifecycle;
#[cfg(unix)]
mod measured;
#[cfg(unix)]
mod mutation;
mod privacy;
mod recording;
#[cfg(unix)]
mod repairs;

use std::fs;
use std::sync::LazyLock;

use recording::Recording;

use super::{Verdict, judge};
use crate::catalogue::plan::Trial;
use crate::catalogue::report::{ModelKind, Report, Status};
use crate::evidence::Evidence;
use crate::sandbox::{Sandbox, pinned};
use crate::spec::{Contract, Scenario, Target, version_in};

static CODEX_LIFECYCLE: LazyLock<(Trial, Evidence)> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let report = sandbox.probe("codex", &pinned("codex"), &["--keep-fixture"]).exits(0).json();
    let report = serde_json::from_value(report).unwrap();
    Recording::kept(&report).replay(&report).trials.remove(0)
});

/// The names of the checks that fail; none when there is no verdict.
fn failures(trial: &Trial, evidence: &Evidence) -> Option<Vec<String>> {
    let failed = |verdict| match verdict {
        Verdict::Check(check) if check.status == Status::Fail => Some(check.name),
        _ => None,
    };
    Some(judge(trial, evidence).ok()?.into_iter().filter_map(failed).collect())
}

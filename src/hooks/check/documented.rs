//! `check` for a runtime that cannot be launched here, and whose documentation says how it calls hooks.

use std::path::PathBuf;

use super::sets::HookSet;
use crate::hooks::evidence::HookEvidence;
use crate::hooks::judge::{CheckJudge, DocumentedSessions, Judged};
use crate::hooks::machine::Machine;
use crate::hooks::plan::{Job, TestCase, documented};
use crate::install::Installed;
use crate::problem::Result;
use crate::spec::documented::Documentation;
use crate::spec::unknown_version;

pub fn try_hooks(
    set: &HookSet,
    case: &TestCase,
    docs: &Documentation,
    judge: &CheckJudge,
    machine: &dyn Machine,
) -> Result<Judged> {
    let no_runtime = Installed { program: PathBuf::new(), version: None, version_line: unknown_version() };
    let launch = |job: &Job| -> Result<Option<HookEvidence>> {
        Ok(machine.launch(std::slice::from_ref(job), &no_runtime).pop().transpose()?.flatten())
    };
    let ordinary = documented::ordinary(case, &set.hooks, docs, judge.lines);
    let Some(evidence) = launch(&ordinary)? else { return Ok(Judged::default()) };
    let derived = documented::derived(&ordinary.case, &evidence);
    let further = derived.as_ref().map(launch).transpose()?.flatten();
    let sessions = DocumentedSessions::new(set.profile, (&ordinary, &evidence), derived.as_ref().zip(further.as_ref()));
    Ok(judge.judge_documented(set.profile, &sessions))
}

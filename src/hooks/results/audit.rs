//! What `audit` reports.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::problem::{Place, Problem};
use crate::verdict::Outcome;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Audit {
    pub schema_version: &'static str,
    pub result: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub errors: Vec<Problem>,
    pub hooks: Vec<AuditedHook>,
    /// With `--baseline`: what the hooks do that the baseline lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Vec<NewDeed>>,
    pub notes: IndexSet<String>,
}

/// All that one hook did, in all its calls.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct AuditedHook {
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
    pub file: String,
    pub line: usize,
    pub plugin: Option<String>,
    pub runtime: String,
    pub runtime_version: String,
    pub seen: Seen,
    pub programs: BTreeSet<String>,
    pub reads: BTreeSet<String>,
    /// A write that the confinement refused is among them.
    pub writes: BTreeSet<String>,
    pub connects: BTreeSet<String>,
    /// The programs that it leaves running.
    pub leaves: BTreeSet<String>,
    /// The tools whose calls it approved.
    pub approves: BTreeSet<String>,
    /// The most that one call gave the model.
    pub context_chars: usize,
    /// An estimate, at four characters each.
    pub context_tokens: usize,
    /// The median of its calls, measured without the tracer.
    pub ms: Option<u64>,
    pub stands_out: Vec<Alert>,
    #[serde(skip)]
    pub place: Option<Place>,
}

/// How much of a hook could be seen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    #[default]
    Traced,
    /// A call made too many system calls to be traced to its end.
    Partly,
    /// It is no command, so only its replies were seen.
    FromOutside,
    /// This system allows no tracing, so `programs` holds what its command names.
    OnDisk,
    NeverFired,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Alert {
    pub path: String,
    /// Such as "writes to a shell profile".
    pub why: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct NewDeed {
    pub runtime: String,
    pub event: String,
    pub file: String,
    pub line: usize,
    /// The baseline's key, such as `writes`.
    pub kind: String,
    pub what: String,
    #[serde(skip)]
    pub place: Option<Place>,
}

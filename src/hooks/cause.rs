//! Why a step fails or a hook gets a warning. `contracts/families/causes.toml` explains each cause.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::Result;
use crate::spec::embedded;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Cause {
    ConfigNotLoaded,
    NotTrusted,
    UnknownEvent,
    RuleShadowed,
    MatcherMissed,
    ProgramMissing,
    NotExecutable,
    Crashed,
    TimedOut,
    PayloadFieldMissing,
    ReplyNotUnderstood,
    ReplyIgnored,
    BlocksNothing,
    ReasonLost,
    ContextCut,
    RewriteBrokeCall,
    BlocksEverything,
    SlowHook,
    VariableNotSet,
    StdinUnreadable,
    TimeoutUnit,
    UnquotedPath,
    RootOnly,
    FileSkipped,
    UnknownTool,
    RegisteredTwice,
    ApprovesEverything,
    GuardGap,
    NotChecked,
    Misplaced,
    NeverFired,
    NoHook,
    NoDecision,
    OtherDecision,
    OtherHookDecided,
    RuntimeRefused,
    ToolFailed,
    WrongExit,
    ProvesNothing,
    NotReached,
    CheckFailed,
    KnownFailurePassed,
    RunsDiffer,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CauseEntry {
    pub means: String,
    pub change: String,
}

pub fn entries() -> Result<IndexMap<Cause, CauseEntry>> {
    Ok(embedded::parse("families/causes.toml")?.unwrap_or_default())
}

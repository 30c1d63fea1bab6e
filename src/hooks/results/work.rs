//! The part of a hook's row that says what it was seen to do.

use schemars::JsonSchema;
use serde::Serialize;

use crate::hooks::trial::Stop;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Work {
    /// Null where they cannot be seen.
    pub lines: Option<LineCount>,
    /// One for each different thing that it was seen to do.
    pub does: Vec<Doing>,
    /// It was seen to do something, or has nothing left to run.
    pub reached_its_work: bool,
    /// Where it ended, if it never reached its work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stops_at: Option<Stop>,
    /// The harmless calls of ours that it refuses too. That is no fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_refuses: Vec<String>,
    /// It got fewer inputs for that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_slow: bool,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct LineCount {
    pub ran: usize,
    pub total: usize,
    /// A line counts once any statement on it has run.
    #[serde(skip)]
    pub has_a_branch_left: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Doing {
    pub input: String,
    pub outcome: Deed,
    /// For `acted`: a program that it ran, a file that it wrote or a host that it called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Blocked,
    Asked,
    Approved,
    Rewritten,
    /// It objected after the call, and the model was told.
    Feedback,
    /// It kept the agent from stopping.
    Continued,
    /// It ended the turn.
    Halted,
    Context,
    /// It printed something that is not for the model.
    Printed,
    /// It did something beside replying.
    Acted,
}

impl Deed {
    pub fn is_a_refusal(self) -> bool {
        matches!(self, Self::Blocked | Self::Asked)
    }
}

impl Work {
    /// Derives `reached_its_work` from the rest.
    pub fn concluded(mut self) -> Self {
        self.does.sort_by_key(|doing| doing.outcome);
        self.reached_its_work = !self.does.is_empty() || self.lines.is_some_and(|lines| !lines.has_a_branch_left);
        self.stops_at = self.stops_at.filter(|_| !self.reached_its_work);
        self
    }
}

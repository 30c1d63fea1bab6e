//! Something that is wrong with a user's hook or step. Failures and warnings are both made from it.

use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::problem::Problem;
use crate::text::{excerpt, sentences};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// The evidence shows that the hook does not do its job.
    Proven,
    /// It may be meant so, or rests on a guess. It is never more than a warning.
    Likely,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub cause: Cause,
    pub certainty: Certainty,
    pub what: String,
    pub why: String,
    pub change: String,
    /// The hook to blame, if there is one.
    pub hook: Option<DeclaredHook>,
    /// Set where our own set-up may have brought it about, so that it shows nothing about the hook.
    pub our_fault: Option<Problem>,
}

impl Finding {
    pub fn proven(cause: Cause, what: impl Into<String>) -> Self {
        let (why, change) = Default::default();
        Self { cause, certainty: Certainty::Proven, what: what.into(), why, change, hook: None, our_fault: None }
    }

    pub fn likely(cause: Cause, what: impl Into<String>) -> Self {
        Self { certainty: Certainty::Likely, ..Self::proven(cause, what) }
    }

    /// Adds to the reasons given so far.
    pub fn because(self, why: impl AsRef<str>) -> Self {
        Self { why: sentences([&self.why, why.as_ref()]), ..self }
    }

    pub fn change(self, change: impl Into<String>) -> Self {
        Self { change: change.into(), ..self }
    }

    pub fn of(self, hook: &DeclaredHook) -> Self {
        Self { hook: Some(hook.clone()), ..self }
    }

    pub fn is_about(&self, hook: &DeclaredHook) -> bool {
        self.hook.as_ref().is_some_and(|own| own.id() == hook.id())
    }

    /// What happened and why, with the hook named.
    pub fn account(&self) -> String {
        let hook = self.hook.as_ref().map(|hook| format!("{} in {}:{}:", excerpt(&hook.title()), hook.file, hook.line));
        sentences([hook.as_deref().unwrap_or_default(), &self.what, &self.why])
    }

    /// Makes it the reason for something else that happened.
    pub fn explaining(self, what: impl Into<String>) -> Self {
        Self { what: what.into(), why: self.account(), ..self }
    }

    /// What happened, why, and what to change.
    pub fn parts(&self) -> Vec<String> {
        [&self.what, &self.why, &self.change].into_iter().filter(|part| !part.is_empty()).cloned().collect()
    }
}

//! What nearly every cause needs.

pub use crate::hooks::cause::Cause;
pub use crate::hooks::evidence::{DeclaredHook, HookKind};
pub use crate::hooks::judge::advice::{envelope, payload_fields, quote, what_it_did};
pub use crate::hooks::judge::calls::HookCall;
pub use crate::hooks::judge::facts::Facts;
pub use crate::hooks::judge::observed::Observed;
pub use crate::hooks::judge::timeline::as_told;
pub use crate::hooks::results::finding::{Certainty, Finding};
pub use crate::spec::replies::Intent;
pub use crate::spec::{EventKind, Profile, StepKind, StepOutcome};
pub use crate::text::excerpt;

//! A later permission rule covers a rule that denies.

use super::prelude::*;
use crate::hooks::evidence::Flaw;

pub fn find(hook: &DeclaredHook) -> Option<Finding> {
    let Some(Flaw::Shadowed(later)) = &hook.flaw else { return None };
    let finding = Finding::proven(Cause::RuleShadowed, "This rule never applies.")
        .because(format!("The last rule that matches wins, and the later {later} covers this one."));
    Some(finding.change("Move the deny below it."))
}

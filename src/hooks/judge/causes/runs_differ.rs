//! A step ended otherwise while the hooks were observed, so that launch cannot explain it.

use super::prelude::*;
use crate::text::word;

pub fn find(facts: &Facts, step: usize) -> Option<Finding> {
    let (_, tapped) = facts.differences.iter().find(|(differing, _)| *differing == step)?;
    let told = |outcome: &Option<StepOutcome>| outcome.as_ref().map_or("not reached".to_owned(), word);
    let what = format!(
        "`{}` ended as {} with your hooks as they are, and as {} while they were observed, so no cause is named.",
        facts.plain.steps[step].title(),
        told(&facts.outcomes[step]),
        told(tapped),
    );
    let finding = Finding::likely(Cause::RunsDiffer, what)
        .because("A hook may depend on chance, on timing or on its own config file.");
    Some(finding.change("Run it again with -v to see the observed calls."))
}

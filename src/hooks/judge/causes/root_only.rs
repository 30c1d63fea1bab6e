//! The hook works only when the runtime is started at the root.

use super::prelude::*;

/// `elsewhere` was started in a subdirectory, where a call of the hook had this `fault`.
pub fn of(elsewhere: &Observed, fault: Finding) -> Option<Finding> {
    let (name, subdirectory) =
        (&elsewhere.timeline.profile.contract.name, elsewhere.timeline.case.subdirectory.as_ref()?);
    let what = format!("It fails when {name} is started in a subdirectory, such as `{subdirectory}`.");
    let finding =
        Finding { hook: fault.hook, ..Finding::likely(Cause::RootOnly, what) }.because(fault.what).because(fault.why);
    Some(finding.change(r#"Start its paths at the root, as in `"$(git rev-parse --show-toplevel)"/script`."#))
}

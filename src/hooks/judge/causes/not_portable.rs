//! The hook works here, and will not for a teammate.

use super::prelude::*;
use crate::helpers::tap_call::first_word;
use crate::hooks::evidence::Unportable;
use crate::hooks::source::syntax::base_name;

pub fn find(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let timeline = &observed.timeline;
    let is_mended_by_the_runtime = |fault: &&Unportable| {
        matches!(fault, Unportable::NoExecuteBitInGit(script) if base_name(first_word(&hook.command)) == base_name(script))
            && timeline.profile.users.handlers.grants_execute_bit(&timeline.case.target)
    };
    let mut faults = timeline.evidence.unportable.get(hook.label.as_ref()?)?.iter();
    let finding = match faults.find(|fault| !is_mended_by_the_runtime(fault))? {
        Unportable::OtherCase { written, on_disk } => {
            Finding::likely(Cause::NotPortable, format!("It runs `{written}`, but the file is `{on_disk}`."))
                .because("Linux minds letter case, and will not find it.")
                .change("Write the path in the file's own letter case.")
        }
        Unportable::NoExecuteBitInGit(script) => {
            Finding::likely(Cause::NotPortable, format!("Git records `{script}` without its execute bit."))
                .because("It will not start in a fresh clone on Linux or macOS.")
                .change("Run `git add --chmod=+x` on it, and commit that.")
        }
    };
    Some(finding.of(hook))
}

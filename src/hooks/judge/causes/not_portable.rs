//! The hook works here, and will not for a teammate.

use super::prelude::*;
use crate::hooks::evidence::Unportable;

pub fn find(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let finding = match observed.timeline.evidence.unportable.get(hook.label.as_ref()?)?.first()? {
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

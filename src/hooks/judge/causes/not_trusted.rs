//! The runtime skips a hook that has not been trusted.

use super::prelude::*;

pub fn find(observed: &Observed) -> Option<Finding> {
    let timeline = &observed.timeline;
    if timeline.case.is_trusted() || !timeline.profile.users.needs_trust {
        return None;
    }
    let what = format!("{} skips this hook until it has been trusted.", timeline.profile.contract.name);
    Some(Finding::proven(Cause::NotTrusted, what).change("Trust the project and its hooks."))
}

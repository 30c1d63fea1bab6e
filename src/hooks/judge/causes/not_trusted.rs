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

/// What the user's own settings lack.
#[derive(Clone, Copy)]
pub enum Lack {
    Folder,
    Approval,
    NewApproval,
    SwitchedOff,
}

/// The fixture grants all trust, so this comes from reading those settings.
pub fn here(runtime: &str, lack: Lack, change: &str) -> Finding {
    let (skipped, why) = match lack {
        Lack::Folder => ("the project's hooks", "You have not trusted this folder."),
        Lack::Approval => ("this hook", "You have never approved it."),
        Lack::NewApproval => ("this hook", "It has changed since you approved it."),
        Lack::SwitchedOff => ("this hook", "You have switched it off."),
    };
    Finding::likely(Cause::NotTrusted, format!("On this machine, {runtime} skips {skipped}."))
        .because(why)
        .change(change)
}

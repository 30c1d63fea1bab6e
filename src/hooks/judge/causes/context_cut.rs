//! Only a part of the hook's context reached the model.

use super::prelude::*;
use crate::hooks::judge::answer::Wanted;

pub fn of(observed: &Observed, wanted: &Wanted) -> Finding {
    let timeline = &observed.timeline;
    let length = wanted.text.chars().count();
    let finding = Finding::likely(
        Cause::ContextCut,
        format!("Its context of {length} characters was cut short on the way to the model."),
    );
    let limit = timeline.profile.users.answers.context_limit.as_ref();
    match limit.filter(|limit| timeline.case.target.is_in(&limit.versions) && length > limit.most) {
        Some(limit) => finding
            .because(format!(
                "{} passes on at most {} characters from one hook.",
                timeline.profile.contract.name, limit.most
            ))
            .change("Shorten it, or split it over several hooks."),
        None => finding.change("Shorten it."),
    }
}

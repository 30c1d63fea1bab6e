//! The runtime says that a setting about hooks is outdated.

use super::prelude::*;

pub fn find(facts: &Facts) -> Option<Finding> {
    let complaint = facts.plain.evidence.complaints.iter().find(|complaint| complaint.is_outdated)?;
    let what = format!("{} says at every start: {}", facts.plain.profile.contract.name, excerpt(&complaint.text));
    Some(Finding::likely(Cause::OutdatedSetting, what).change("Change the setting before a release stops reading it."))
}

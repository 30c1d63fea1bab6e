//! Hooks stand in a file that no runtime reads.

use super::prelude::*;

pub fn of(profile: &Profile, file: &str) -> Finding {
    let right_place = profile.users.files.iter().find(|place| !place.starts_with('~')).map_or("", String::as_str);
    Finding::likely(Cause::Misplaced, format!("{file} has hooks, but no runtime looks there."))
        .change(format!("{} reads {right_place}, and the hooks of a plugin with a manifest.", profile.contract.name))
}

//! A folder of the project has hooks that were not tried.

use super::prelude::*;

pub fn of(file: &str, folder: &str) -> Finding {
    with_remedy(file, &format!("Run `agent-hook-probe check {}`.", shell_words::quote(folder)))
}

pub fn with_remedy(file: &str, change: &str) -> Finding {
    Finding::likely(Cause::NotChecked, format!("{file} has hooks, which were not checked.")).change(change)
}

pub fn of_installer(profile: &Profile, file: &str) -> Finding {
    let (name, id) = (&profile.contract.name, &profile.contract.id);
    let finding =
        Finding::likely(Cause::NotChecked, format!("The installer wrote hooks to {file}, which were not tried."));
    if profile.contract.package.can_be_fetched() {
        finding.change(format!("To fetch {name} and try them, add --runtime {id}@latest."))
    } else if profile.users.documented.is_some() {
        finding.change(format!("To run them on payloads from the docs of {name}, add --runtime {id}."))
    } else {
        finding.change(format!("Install {name} to have them tried."))
    }
}

//! The command falls apart where a path has a space.

use super::prelude::*;
use crate::hooks::source::quoting::unquoted;
use crate::problem::{Code, Problem};

/// Proven where the path has a space and the call did not get as far as its script.
pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let timeline = &observed.timeline;
    let (rules, command) = (&timeline.profile.users.handlers, &call.hook.command);
    let has_no_shell = rules.exec_form.as_ref().is_some_and(|form| {
        call.hook.handler[&form.args].is_array()
            || !rules.shell_keys.iter().any(|key| call.hook.handler[key].is_string())
    });
    // PowerShell does not split a variable's value.
    if has_no_shell || call.tapped.is_powershell {
        return None;
    }
    // The tap keeps only the values that are places in the launch or the project. A home is one person's, and seldom has a space.
    let place_of = |variable: Option<&str>| match variable {
        None => Some(&timeline.launch.workspace),
        Some(name)
            if ["HOME", "TMPDIR"].contains(&name) || rules.quoted_variables.iter().any(|known| known == name) =>
        {
            None
        }
        Some(name) => call.record.env.get(name).filter(|value| !value.is_empty()),
    };
    let (text, place) =
        unquoted(command).into_iter().find_map(|found| Some((&command[found.range], place_of(found.variable)?)))?;
    let finding = Finding::likely(Cause::UnquotedPath, format!("`{text}` is not quoted."))
        .change(format!("Write `\"{text}\"`."))
        .of(call.hook);
    let start = place.split(' ').next().unwrap_or(place);
    if !place.contains(' ')
        || call.exit() == Some(0)
        || !(call.stderr().contains(start) || call.stderr().contains("cd: "))
    {
        return Some(finding.because("The command falls apart for anyone whose path has a space."));
    }
    let mut finding = Finding { certainty: Certainty::Proven, ..finding };
    if !place.strip_prefix(&timeline.evidence.directory).unwrap_or(place).contains(' ') {
        let message = format!("`{text}` is not quoted, and falls apart at a space in the temporary directory's path.");
        finding.our_fault =
            Some(Problem::new(Code::SetupFailed, message, "Quote it, or set TMPDIR to another directory."));
    }
    Some(finding.because("The project's path has a space, at which the shell splits the command."))
}

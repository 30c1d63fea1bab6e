//! The shell itself complained. Either that ended the hook, or it went on as if nothing had happened.

use super::prelude::*;

/// Words of bash that a plain `sh` takes for programs.
const WORDS_OF_BASH: [&str; 10] =
    ["[[", "source", "declare", "function", "shopt", "let", "mapfile", "readarray", "pushd", "popd"];
const USE_BASH: &str = "Put the code into a script that starts with `#!/usr/bin/env bash`, or write it for `sh`.";
/// These tell of another program's end, or of nothing that changes a result.
const HARMLESS: [&str; 4] = ["warning: ", "Broken pipe", "Terminated", "I/O error"];

/// A script with a syntax error on disk is told as a crash of that file.
pub fn fatal(_: &Observed, call: &HookCall) -> Option<Finding> {
    let error = call.fatal_shell_error().filter(|_| call.broken_script().is_none())?;
    let finding = Finding::proven(Cause::Crashed, "Its shell ended with an error of its own, which is no decision.");
    let finding = if call.stderr().contains(error) {
        finding
    } else {
        finding.because(format!("The shell said: {}", excerpt(error)))
    };
    // Only bash writes `line` ahead of the number.
    let is_plain_sh = !error.contains(": line ");
    Some(finding.because(call.ending()).change(if is_plain_sh { USE_BASH } else { "Mend that line." }))
}

/// An error that the hook sends to `/dev/null` is one that its author expects.
pub fn find(_: &Observed, call: &HookCall) -> Option<Finding> {
    let is_shown =
        |error: &&String| call.stderr().contains(*error) && !HARMLESS.iter().any(|text| error.contains(text));
    let error = call.footprint?.shell_errors.iter().find(is_shown).filter(|_| call.exit() == Some(0))?;
    let finding = Finding::likely(Cause::ShellError, "It exited 0, but its shell reported an error.");
    Some(finding.because(format!("The shell said: {}", excerpt(error))).change("Mend that line."))
}

/// For a name that the shell did not find as a program.
pub fn of_word(name: &str, said: &str) -> Option<Finding> {
    let finding =
        Finding::likely(Cause::ShellError, format!("`{name}` is a word of bash, and this runs in a plain `sh`."))
            .because(format!("The shell said: {}", excerpt(said)))
            .change(USE_BASH);
    WORDS_OF_BASH.contains(&name).then_some(finding)
}

pub fn in_env_file(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let (evidence, profile) = (observed.timeline.evidence, observed.timeline.profile);
    let (error, variable) =
        (evidence.env_file_errors.get(&call.record.label)?, profile.users.env_file_variable.as_ref()?);
    let finding =
        Finding::likely(Cause::ShellError, format!("What it wrote to `${variable}` is not sound shell code."))
            .because(format!("A shell reads that file ahead of every command, and says: {}", excerpt(error)));
    Some(finding.change("Quote each value, as `printf 'export NAME=%q\\n' \"$value\"` does."))
}

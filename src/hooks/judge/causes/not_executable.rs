//! The script exists, but will not start.

use super::prelude::*;
use crate::hooks::footprint::ScriptDefect;

pub const SAVE_WITH_LF: &str = "Save it with LF, and keep it so with `eol=lf` in .gitattributes.";

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let Some((path, defect)) = call.defect(&observed.timeline) else {
        let finding = Finding::proven(Cause::NotExecutable, "A program could not be executed.");
        return (call.exit() == Some(126)).then(|| finding.change("Give it the execute bit, with `chmod +x`."));
    };
    of_defect(path, defect)
}

pub fn of_defect(path: &str, defect: &ScriptDefect) -> Option<Finding> {
    let (what, change) = match defect {
        ScriptDefect::IsDirectory => ("is a directory", "Name the script in it."),
        ScriptDefect::NotExecutable => ("lacks the execute bit", "Run `chmod +x` on it, and commit that."),
        ScriptDefect::CarriageReturns => {
            ("has Windows line endings (CRLF), which a shell or a `#!` line cannot take", SAVE_WITH_LF)
        }
        ScriptDefect::ByteOrderMark => {
            ("starts with a byte order mark, which hides its `#!` line", "Save it as UTF-8 without one.")
        }
        _ => return None,
    };
    Some(Finding::proven(Cause::NotExecutable, format!("`{path}` {what}.")).change(change))
}

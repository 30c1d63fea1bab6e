//! A program, a script or an interpreter that the hook needs is not there.

use super::prelude::*;
use crate::hooks::evidence::ScriptDefect;

const MISSING_MODULE_SIGNS: [&str; 2] = ["Cannot find module", "ModuleNotFoundError"];

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    if let Some(program) = program_with_arguments(observed, call) {
        let finding = Finding::proven(Cause::ProgramMissing, format!("No program is called `{program}`."))
            .because("With `args`, there is no shell and all of `command` is the program's name.");
        return Some(finding.change("Keep only the program there, and move the rest into `args`."));
    }
    let Some((path, defect)) = call.defect(&observed.timeline) else {
        let finding =
            Finding::proven(Cause::ProgramMissing, format!("A program or script was not found. {}", call.ending()));
        return (call.exit() == Some(127) || call.says_any(&MISSING_MODULE_SIGNS))
            .then(|| finding.change("Check its path, and that what it needs is installed."));
    };
    let found = |what: &str, change: &str| {
        Some(Finding::proven(Cause::ProgramMissing, format!("`{path}` {what}.")).change(change))
    };
    match defect {
        ScriptDefect::Missing => found("does not exist", "Check the path."),
        ScriptDefect::MissingAfterCd => found(
            "is relative, and the hook's directory moves with `cd` or with the start",
            "Start the path at the project's root.",
        ),
        ScriptDefect::InPlugin => {
            let root = &observed.timeline.profile.users.plugin.as_ref()?.root_variable;
            found(
                "is looked for in the user's project, but is a part of the plugin",
                &format!("Start the path at `${{{root}}}`."),
            )
        }
        ScriptDefect::InterpreterMissing(interpreter) => found(
            &format!("exists, but its `#!` line names the interpreter `{interpreter}`, which does not"),
            "Install that, or change the line.",
        ),
        _ => None,
    }
}

fn program_with_arguments<'a>(observed: &Observed, call: &HookCall<'a>) -> Option<&'a str> {
    let timeline = &observed.timeline;
    let form =
        timeline.profile.users.handlers.exec_form.as_ref().filter(|form| timeline.case.target.is_in(&form.versions))?;
    let program = call.hook.handler[&form.program].as_str()?;
    (call.exit() == Some(127) && call.hook.handler[&form.args].is_array() && program.contains(' ')).then_some(program)
}

//! A program, a script or an interpreter that the hook needs is not there.

use super::prelude::*;
use super::{not_executable, shell_error};
use crate::hooks::footprint::{Lack, LackKind, ScriptDefect};

const MISSING_MODULE_SIGNS: [&str; 3] = ["Cannot find module", "Cannot find package", "ModuleNotFoundError"];
const HOMES: [&str; 2] = ["/Users/", "/home/"];

/// For a call that failed.
pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    if let Some(program) = program_with_arguments(observed, call) {
        let finding = Finding::proven(Cause::ProgramMissing, format!("No program is called `{program}`."))
            .because("With `args`, there is no shell and all of `command` is the program's name.");
        return Some(finding.change("Keep only the program there, and move the rest into `args`."));
    }
    // Its `#!` line then names a program that is nowhere, but the script is what to mend.
    if let Some((_, ScriptDefect::CarriageReturns)) = call.defect(&observed.timeline) {
        return None;
    }
    if let Some(lack) = call.fatal_lack() {
        return of_lack(observed, lack).map(|finding| Finding { certainty: Certainty::Proven, ..finding });
    }
    let Some((path, defect)) = call.defect(&observed.timeline) else {
        let finding =
            Finding::proven(Cause::ProgramMissing, format!("A program or script was not found. {}", call.ending()));
        return (call.exit() == Some(127) || call.says_any(&MISSING_MODULE_SIGNS))
            .then(|| finding.change("Check its path, and that what it needs is installed."));
    };
    of_defect(observed, path, defect)
}

/// What a call needed and did not get, although its exit code does not show that.
pub fn hidden(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    let Some(footprint) = call.footprint else { return Vec::from_iter(on_disk(observed, call)) };
    let calls = observed.calls_of(call.hook);
    let never_ran = calls.iter().all(|call| call.footprint.is_some_and(|footprint| footprint.scripts.is_empty()));
    let is_news =
        |lack: &&Lack| lack.kind != LackKind::File && call.fatal_lack().is_none_or(|fatal| fatal.name != lack.name);
    let mut findings = Vec::new();
    for lack in footprint.lacks.iter().filter(is_news) {
        let Some(mut finding) = of_lack(observed, lack) else { continue };
        // A script in the home may be meant for those who have it.
        let is_all_it_does = never_ran && lack.kind == LackKind::Script && !lack.name.starts_with('~');
        finding.certainty = if is_all_it_does { Certainty::Proven } else { Certainty::Likely };
        if call.exit() == Some(0) && finding.cause != Cause::ShellError {
            finding = finding.because("The hook exits 0 all the same, so nobody is told.");
        }
        findings.push(finding);
    }
    let is_on_the_way = |file: &&String| footprint.lacks.iter().any(|lack| lack.name.starts_with(*file));
    findings.extend(
        footprint
            .optional_files
            .iter()
            .filter(|file| !is_on_the_way(file))
            .find_map(|file| in_anothers_home(call, file)),
    );
    findings
}

/// For a call that could not be traced. A command that names a script twice may well test for it first.
fn on_disk(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let is_named_once = |path: &str| call.tapped.command.matches(path.rsplit('/').next().unwrap_or(path)).count() == 1;
    let script = call.scripts.iter().find(|script| script.defect.is_some() && is_named_once(&script.path))?;
    let finding = of_defect(observed, &script.path, script.defect.as_ref()?).filter(|_| call.exit() == Some(0))?;
    Some(Finding { certainty: Certainty::Likely, ..finding })
}

/// Where no runtime ran: a script that is missing from every folder in which the hook might start.
pub fn wherever_it_starts(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let scripts = observed.timeline.evidence.scripts.get(hook.label.as_ref()?)?;
    let is_nowhere = |path: &str| {
        scripts.iter().filter(|script| script.path == path).all(|script| script.defect == Some(ScriptDefect::Missing))
    };
    // A command that names a script twice may test for it first, and one outside the project may be installed elsewhere.
    let is_needed = |path: &str| hook.command.matches(path.rsplit('/').next().unwrap_or(path)).count() == 1;
    let workspace = format!("{}/", observed.timeline.launch.workspace);
    let inner = |path: &str| path.strip_prefix(&workspace).unwrap_or(path).to_owned();
    let is_the_projects =
        |path: &str| !inner(path).starts_with('/') && !path.contains("node_modules/") && !path.contains("venv/");
    let script = scripts
        .iter()
        .find(|script| is_nowhere(&script.path) && is_needed(&script.path) && is_the_projects(&script.path))?;
    Some(of_defect(observed, &inner(&script.path), &ScriptDefect::Missing)?.of(hook))
}

/// The user's own home is `~/` in a footprint.
fn in_anothers_home(call: &HookCall, file: &str) -> Option<Finding> {
    let is_written_so = HOMES.iter().any(|homes| file.starts_with(homes)) && call.code().contains(file);
    let finding = Finding::likely(Cause::ProgramMissing, format!("It looks for `{file}`, which does not exist."))
        .because("That path lies in one person's home, so the hook does without it for everyone else.");
    (is_written_so && !file.starts_with("/home/linuxbrew/"))
        .then(|| finding.change("Start the path at `$HOME`, or at the project's root."))
}

fn of_lack(observed: &Observed, lack: &Lack) -> Option<Finding> {
    if lack.kind != LackKind::Program {
        return of_defect(observed, &lack.name, &lack.defect)
            .or_else(|| not_executable::of_defect(&lack.name, &lack.defect));
    }
    if let Some(interpreter) = lack.name.strip_suffix('\r') {
        let what = format!("A script for `{interpreter}` that it starts has Windows line endings (CRLF).");
        return Some(Finding::proven(Cause::NotExecutable, what).change(not_executable::SAVE_WITH_LF));
    }
    if lack.ends_its_shell() {
        let finding = Finding::proven(Cause::ProgramMissing, format!("Its shell ends at `. {}`.", lack.name))
            .because("A plain `sh` looks for a bare name on PATH only, and exits 2 where it finds none.");
        return Some(finding.change(format!("Write `[ -f {0} ] && . ./{0}`.", lack.name)));
    }
    let finding = Finding::proven(Cause::ProgramMissing, format!("It runs `{}`, which is not on PATH.", lack.name));
    Some(
        shell_error::of_word(&lack.name, &lack.said)
            .unwrap_or(finding.change("Install it, or have the hook test for it first.")),
    )
}

fn of_defect(observed: &Observed, path: &str, defect: &ScriptDefect) -> Option<Finding> {
    let found = |what: &str, change: &str| {
        Some(Finding::proven(Cause::ProgramMissing, format!("`{path}` {what}.")).change(change))
    };
    match defect {
        ScriptDefect::Missing => found("does not exist", "Check the path."),
        ScriptDefect::OtherCase(on_disk) => found(
            &format!("does not exist. `{on_disk}` does, but only macOS and Windows ignore letter case"),
            "Write the path in the file's own letter case.",
        ),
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

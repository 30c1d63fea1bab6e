//! Hooks that did not start, crashed or ran out of time.

use super::advice::{payload_fields, quote};
use super::{source, spaces, timing};
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{DeclaredHook, HookKind, ScriptDefect, ScriptFile};
use crate::hooks::judge::calls::{HookCall, Termination};
use crate::hooks::judge::observed::Observed;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::spec::StepOutcome;

/// How interpreters say that a field or a module is not there. These choose among causes, once a crash is certain.
const MISSING_FIELD_SIGNS: [&str; 4] =
    ["KeyError", "Cannot read properties of", "undefined is not an object", "null is not an object"];
const MISSING_MODULE_SIGNS: [&str; 2] = ["Cannot find module", "ModuleNotFoundError"];
const STACK_TRACE_SIGNS: [&str; 2] = ["Traceback (most recent", "\n    at "];

pub fn finding(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let finding = match call.termination {
        Termination::Clean | Termination::Unfinished => return None,
        Termination::TimedOut => timing::timed_out(observed.timeline.profile, call.hook),
        Termination::Failed => failure(observed, call),
    };
    Some(finding.of(call.hook))
}

/// For a hook that ran well from the root. `elsewhere` is the launch that was started in a subdirectory.
pub fn root_only(elsewhere: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let subdirectory = elsewhere.timeline.case.subdirectory.as_ref()?;
    let fault = elsewhere.calls_of(hook).into_iter().find_map(|call| finding(elsewhere, call))?;
    let what = format!(
        "It fails when {} is started in a subdirectory, such as `{subdirectory}`.",
        elsewhere.timeline.profile.contract.name
    );
    let finding = Finding::likely(Cause::RootOnly, what).because(fault.what).because(fault.why);
    Some(finding.change(r#"Start its paths at the root, as in `"$(git rev-parse --show-toplevel)"/script`."#).of(hook))
}

fn failure(observed: &Observed, call: &HookCall) -> Finding {
    if let Some(split) = spaces::unquoted_path(observed, call).filter(|split| split.certainty == Certainty::Proven) {
        return split.because(quote(call));
    }
    if matches!(call.hook.kind, HookKind::Http | HookKind::McpTool) {
        return Finding::proven(Cause::Crashed, "Its server did not answer with a success, which blocks nothing.")
            .because(quote(call))
            .change("Mend the server. To block, answer with a success that holds the decision.");
    }
    let says = |signs: &[&str]| signs.iter().any(|sign| call.stderr().contains(sign));
    let ending = match call.exit() {
        _ if matches!(call.hook.kind, HookKind::Plugin | HookKind::Module) => "It threw by mistake.".to_owned(),
        Some(code) => format!("It ended with exit code {code}."),
        None => "A signal ended it.".to_owned(),
    };
    let finding = if let Some(program) = program_with_arguments(observed, call) {
        Finding::proven(Cause::ProgramMissing, format!("No program is called `{program}`."))
            .because("With `args`, there is no shell and all of `command` is the program's name.")
            .change("Keep only the program there, and move the rest into `args`.")
    } else if let Some((script, defect)) = call.broken_script() {
        defective(script, defect, observed)
    } else if call.exit() == Some(127) || says(&MISSING_MODULE_SIGNS) {
        Finding::proven(Cause::ProgramMissing, format!("A program or script was not found. {ending}"))
            .change("Check its path, and that what it needs is installed.")
    } else if call.exit() == Some(126) {
        Finding::proven(Cause::NotExecutable, "A program could not be executed.")
            .change("Give it the execute bit, with `chmod +x`.")
    } else if says(&MISSING_FIELD_SIGNS) {
        Finding::proven(Cause::PayloadFieldMissing, format!("It crashed reading a field that is not there. {ending}"))
            .change(format!("Read only what every call of it gets. {}", payload_fields(call)))
    } else if could_be_meant_to_block(observed, call) && !says(&STACK_TRACE_SIGNS) {
        Finding::proven(Cause::Crashed, format!("{ending} That counts as a crash, and blocks nothing."))
            .change("To block, exit 2 or print a decision.")
    } else if call.hook.kind == HookKind::Module {
        Finding::proven(Cause::Crashed, ending).change("Mend the failure: the runtime skips a hook that throws.")
    } else {
        Finding::proven(Cause::Crashed, ending).change("Mend the failure, or exit 0 where it has nothing to do.")
    };
    let hints = source::findings(observed, call).into_iter().map(|hint| format!("{} {}", hint.what, hint.why));
    hints.fold(finding.because(quote(call)), Finding::because)
}

fn program_with_arguments<'a>(observed: &Observed, call: &HookCall<'a>) -> Option<&'a str> {
    let timeline = &observed.timeline;
    let form =
        timeline.profile.users.handlers.exec_form.as_ref().filter(|form| timeline.case.target.is_in(&form.versions))?;
    let program = call.hook.handler[&form.program].as_str()?;
    (call.exit() == Some(127) && call.hook.handler[&form.args].is_array() && program.contains(' ')).then_some(program)
}

fn defective(script: &ScriptFile, defect: &ScriptDefect, observed: &Observed) -> Finding {
    let workspace = &observed.timeline.launch.workspace;
    let plugin_root = observed.timeline.profile.users.plugin.as_ref().map_or("", |plugin| &plugin.root_variable);
    let from_plugin_root = format!("Start the path at `${{{plugin_root}}}`.");
    let path = script.path.strip_prefix(workspace).map_or(script.path.as_str(), |rest| rest.trim_start_matches('/'));
    let (cause, what, change) = match defect {
        ScriptDefect::Missing => (Cause::ProgramMissing, "does not exist".to_owned(), "Check the path."),
        ScriptDefect::MissingAfterCd => (
            Cause::ProgramMissing,
            "is relative, and the hook's directory moves with `cd` or with the start".to_owned(),
            "Start the path at the project's root.",
        ),
        ScriptDefect::InPlugin => (
            Cause::ProgramMissing,
            "is looked for in the user's project, but is a part of the plugin".to_owned(),
            from_plugin_root.as_str(),
        ),
        ScriptDefect::IsDirectory => (Cause::NotExecutable, "is a directory".to_owned(), "Name the script in it."),
        ScriptDefect::NotExecutable => {
            (Cause::NotExecutable, "lacks the execute bit".to_owned(), "Run `chmod +x` on it, and commit that.")
        }
        ScriptDefect::CarriageReturns => (
            Cause::NotExecutable,
            "has Windows line endings (CRLF), which a shell or a `#!` line cannot take".to_owned(),
            "Save it with LF, and keep it so with `eol=lf` in .gitattributes.",
        ),
        ScriptDefect::ByteOrderMark => (
            Cause::NotExecutable,
            "starts with a byte order mark, which hides its `#!` line".to_owned(),
            "Save it as UTF-8 without one.",
        ),
        ScriptDefect::InterpreterMissing(interpreter) => (
            Cause::ProgramMissing,
            format!("exists, but its `#!` line names the interpreter `{interpreter}`, which does not"),
            "Install that, or change the line.",
        ),
        ScriptDefect::Syntax(message) => (Cause::Crashed, format!("has a syntax error: {message}"), "Mend the script."),
    };
    Finding::proven(cause, format!("`{path}` {what}.")).change(change)
}

/// The blocking exit code would have worked here, this one let the step pass, and the hook does not always fail.
fn could_be_meant_to_block(observed: &Observed, call: &HookCall) -> bool {
    let timeline = &observed.timeline;
    let mut exits = timeline.profile.users.answers.blocking_exits.iter();
    let can_block = exits.any(|rule| rule.on.contains(&call.kind) && timeline.case.target.is_in(&rule.versions));
    let let_it_pass = call.moment.call.as_ref().is_none_or(|id| observed.fate(id) == Some(StepOutcome::Ran));
    let all = observed.calls_of(call.hook);
    let expected = timeline.step_at(&call.moment).and_then(|step| timeline.steps[step].stated());
    let was_to_object = matches!(expected, Some(StepOutcome::Blocked | StepOutcome::Continued));
    let is_selective = (all.len() == 1 && was_to_object) || all.iter().any(|other| !other.broke());
    let has_an_exit_code = call.hook.kind == HookKind::Command;
    has_an_exit_code && call.kind.is_a_gate() && can_block && let_it_pass && is_selective && call.exit() == Some(1)
}

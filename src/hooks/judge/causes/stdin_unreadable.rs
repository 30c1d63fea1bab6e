//! The hook's source reads its input in a way that cannot work.

use super::prelude::*;
use crate::hooks::source::embedded::read_of_a_spent_input;
use crate::hooks::source::syntax::Language;

pub fn behind_a_here_document(_: &Observed, call: &HookCall) -> Option<Finding> {
    let scripts = call.scripts.iter().filter(|it| Language::of_file(&it.path, &it.source) == Some(Language::Shell));
    let mut texts = [&call.tapped.command].into_iter().chain(scripts.map(|script| &script.source));
    let read = texts.find_map(|text| read_of_a_spent_input(text))?;
    let finding = Finding::likely(Cause::StdinUnreadable, format!("Its `{read}` never gets the payload."))
        .because("That program comes in a here-document, which takes the place of its standard input.");
    Some(finding.change("Move the program to a file, or hand it the payload in a variable."))
}

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let code = call.code();
    let path = ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].into_iter().find(|path| code.contains(path))?;
    // A hook that ever objects has found its input some way.
    let found_its_input = observed
        .calls_of(call.hook)
        .iter()
        .any(|call| call.kind.is_a_gate() && observed.decided(call) && !call.broke());
    if !call.tapped.stdin_is_sealed || found_its_input {
        return None;
    }
    let name = &observed.timeline.profile.contract.name;
    let finding = Finding::likely(Cause::StdinUnreadable, format!("It opens `{path}`, which fails here."))
        .because(format!("{name} gives a hook its input on a socket, and a socket cannot be opened by path."));
    Some(finding.change("Read descriptor 0 itself, as `cat` or `readFileSync(0)` does."))
}

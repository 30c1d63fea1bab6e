//! The hook's source opens its input by a path, which fails on a socket.

use super::prelude::*;

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let code = &call.code();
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

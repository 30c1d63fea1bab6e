//! What is wrong with each hook, whatever a test expects of it.

mod advice;
mod complaints;
pub mod declaration;
pub mod loading;
pub mod replies;
pub mod running;
pub mod source;
pub mod spaces;
pub mod timing;

pub use advice::{envelope, field_names, payload_fields};

use super::calls::HookCall;
use super::observed::Observed;
use crate::hooks::cause::Cause;
use crate::hooks::results::finding::Finding;

/// In the order of a hook's chain: a crash explains whatever its reply then lacks.
pub fn of_call(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    match running::finding(observed, call) {
        Some(finding) => vec![finding],
        None => replies::findings(observed, call)
            .into_iter()
            .map(|finding| with_greeting(observed, call, finding))
            .collect(),
    }
}

/// A login shell puts whatever its profile prints ahead of the hook's own output.
fn with_greeting(observed: &Observed, call: &HookCall, finding: Finding) -> Finding {
    let mut printed = observed.timeline.evidence.profile_output.iter();
    match printed.find(|(_, text)| call.stdout().trim_start().starts_with(*text)) {
        Some((name, _)) if finding.cause == Cause::ReplyNotUnderstood => finding
            .because(format!("The text ahead of it comes from your shell profile, ~/{name}."))
            .change("Start the hook without a login shell, or let the profile print on a terminal only."),
        _ => finding,
    }
}

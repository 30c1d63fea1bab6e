//! What is wrong with each hook, whatever a test expects of it.

mod advice;
mod complaints;
pub mod loading;
pub mod paper;
pub mod replies;
pub mod running;
pub mod source;
pub mod timing;

pub use advice::{envelope, payload_fields};

use super::calls::HookCall;
use super::observed::Observed;
use crate::report::Finding;

/// In the order of a hook's chain: a crash explains whatever its reply then lacks.
pub fn of_call(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    match running::finding(observed, call) {
        Some(finding) => vec![finding],
        None => replies::findings(observed, call),
    }
}

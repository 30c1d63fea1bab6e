//! Takes the user's secrets out of results, once they are judged and before any format escapes, wraps or shortens them.
//!
//! Each type is taken apart without `..`, so that a new field does not compile until it is masked or passed over.

use super::audit::{Alert, Audit, AuditedHook};
use super::differences::{Difference, StepOnBuild};
use super::lines_run::UnreachedRefusal;
use super::run::{ListedTest, Results, VariantResult, Warning};
use super::steps::{StepResult, TestResult, Trace, TracedCall};
use super::work::{Doing, Work};
use crate::hooks::evidence::ServiceOutput;
use crate::hooks::trial::Stop;
use crate::problem::Problem;
use crate::secrets;

pub trait Mask: Sized {
    fn mask(&mut self);

    fn masked(mut self) -> Self {
        self.mask();
        self
    }
}

impl Mask for String {
    fn mask(&mut self) {
        *self = secrets::masked(self);
    }
}

impl<T: Mask> Mask for Vec<T> {
    fn mask(&mut self) {
        self.iter_mut().for_each(T::mask);
    }
}

impl<T: Mask> Mask for Option<T> {
    fn mask(&mut self) {
        self.iter_mut().for_each(T::mask);
    }
}

impl Mask for indexmap::IndexSet<String> {
    fn mask(&mut self) {
        *self = self.drain(..).map(String::masked).collect();
    }
}

impl Mask for std::collections::BTreeSet<String> {
    fn mask(&mut self) {
        *self = std::mem::take(self).into_iter().map(String::masked).collect();
    }
}

/// `kept` are the fields that hold no free text, or that no output shows.
macro_rules! masks {
    ($($type:ident { $($masked:ident),+ $(; kept: $($kept:ident),+)? })+) => {$(
        impl Mask for $type {
            fn mask(&mut self) {
                let Self { $($masked,)+ $($($kept: _,)+)? } = self;
                $($masked.mask();)+
            }
        }
    )+};
}

masks! {
    Results {
        error, errors, tests, warnings, notes, variants, differences, unreached_refusals;
        kept: schema_version, result, coverage, confinement, delays, fixture_path, lines_run
    }
    Problem { message, remedy; kept: code, place }
    TestResult {
        name, steps, services, work;
        kept: file, line, decided, plugin, runtime, runtime_version, surface, status, trust_granted, confined,
            duration_ms, kind
    }
    StepResult { step, detail, trace, problem; kept: outcome, status, cause, blamed, place, account }
    TracedCall { command, stdout, stderr; kept: event, file, line, exit, ms, decided, shape }
    Warning { detail; kept: cause, runtime, runtime_version, file, line, strict, place, fault }
    VariantResult { guard, call; kept: variant, runtime, runtime_version, result }
    Difference { test, step, reference, other, detail; kept: file, cause, fields_lost, fields_gained, index, place }
    StepOnBuild { hooks; kept: runtime, runtime_version, outcome, status }
    ListedTest { name; kept: file, line, runtime, version }
    Audit { error, errors, hooks, notes; kept: schema_version, result, new }
    AuditedHook {
        command, programs, reads, writes, connects, leaves, stands_out;
        kept: event, matcher, file, line, plugin, runtime, runtime_version, seen, approves, context_chars, context_tokens, ms, place
    }
    Work { does, stops_at, also_refuses; kept: lines, reached_its_work, is_slow }
    Doing { input, detail; kept: outcome }
    Stop { text; kept: file, line, unset_variable }
    UnreachedRefusal { text; kept: file, line }
    Alert { path; kept: why }
    Trace { hooks, model_saw, summary }
    ServiceOutput { run, output; kept: ended_early }
}

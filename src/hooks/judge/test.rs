//! `test`: one test of a file.

use super::expectations::judge_steps;
use super::inquiry::Inquiry;
use super::judged::Judged;
use crate::hooks::plan::TestCase;
use crate::hooks::results::steps::{RowKind, TestStatus};

pub fn judge_test(inquiry: &mut Inquiry, case: &TestCase) -> Option<Judged> {
    let (session, mut judged) = (inquiry.session(case)?, Judged::default());
    match session.facts.as_ref().map_err(Clone::clone).and_then(|facts| Ok((facts, judge_steps(facts)?))) {
        Ok((facts, verdict)) => {
            let mut row = session.row(RowKind::Test).with_steps(verdict.steps);
            if row.status != TestStatus::Pass {
                row.services.clone_from(&facts.plain.evidence.services);
            }
            (judged.rows, judged.warnings) = (vec![row], verdict.warnings);
            judged.add_remarks(facts);
            judged.hooks = facts.observed.hooks().iter().map(|hook| (hook.clone(), facts.fired(hook))).collect();
        }
        Err(problem) => judged.add_error(&session, RowKind::Test, problem),
    }
    Some(judged)
}

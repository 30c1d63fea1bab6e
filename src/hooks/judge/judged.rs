//! What the judge gives back for one test, or for one set of hooks, on one build.

use std::collections::BTreeSet;

use serde_json::Value;

use super::facts::Facts;
use super::gaps::Attempted;
use super::inquiry::Session;
use super::{causes, optional, setup_faults};
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::TestCase;
use crate::hooks::results::audit::AuditedHook;
use crate::hooks::results::finding::Finding;
use crate::hooks::results::steps::{RowKind, TestResult, TestStatus};
use crate::hooks::test_file::Test;
use crate::hooks::trial::SourceLines;
use crate::problem::{Code, Problem};
use crate::spec::{StepKind, TestStep};

#[derive(Default)]
pub struct Judged {
    /// They lack what is the same for the whole build.
    pub rows: Vec<TestResult>,
    pub warnings: Vec<Finding>,
    pub errors: Vec<Problem>,
    /// How the fixture differed from the real thing.
    pub notes: Vec<String>,
    /// Each hook, and whether it fired.
    pub hooks: Vec<(DeclaredHook, bool)>,
    /// By the name of their files.
    pub payloads: Vec<(String, Value)>,
    /// The milliseconds that hooks add to each kind of step. This and the rest come from `check` only.
    pub delays: Vec<(StepKind, u64)>,
    /// The hooks that fired and did not fail.
    pub sound: Vec<DeclaredHook>,
    pub lines_run: Vec<SourceLines>,
    /// For `--init`: what each guard was seen to stop and to let through.
    pub policies: Vec<(DeclaredHook, TestCase, Vec<TestStep>)>,
    /// For `audit`.
    pub deeds: Vec<(DeclaredHook, AuditedHook)>,
    /// The config files that are there once the installer has run, each by its runtime's id.
    pub installed_configs: BTreeSet<(String, String)>,
    pub attempted: Vec<Attempted>,
    /// For `--init`: tests of sound hooks, each with the session whose set-up it needs.
    pub drafts: Vec<(DeclaredHook, TestCase, Test)>,
}

impl Session<'_> {
    /// It lacks its steps.
    pub fn row(&self, kind: RowKind) -> TestResult {
        TestResult { name: self.case.test.name.clone(), kind, duration_ms: self.duration_ms, ..TestResult::default() }
    }
}

impl Judged {
    pub fn add_error(&mut self, session: &Session, kind: RowKind, problem: Problem) {
        self.rows.push(TestResult { status: TestStatus::Error, ..session.row(kind) });
        self.add_problem(session.case, problem);
    }

    pub fn add_problem(&mut self, case: &TestCase, mut problem: Problem) {
        if problem.code != Code::Interrupted {
            problem.message = format!("{} ({}): {}", case.test.name, case.runtime, problem.message);
        }
        self.errors.push(problem);
    }

    /// What holds for a session as a whole.
    pub fn add_remarks(&mut self, facts: &Facts) {
        self.warnings.extend((0..facts.outcomes.len()).find_map(|step| causes::runs_differ::find(facts, step)));
        self.warnings.extend(causes::file_skipped::find(facts));
        self.warnings.extend(causes::outdated_setting::find(facts));
        self.lines_run.extend(facts.counted.iter().flat_map(|counted| counted.evidence.lines_run.clone()));
        self.add_notes(facts);
    }

    pub fn add_notes(&mut self, facts: &Facts) {
        self.notes.extend(facts.observed.timeline.evidence.notes.iter().cloned());
        self.notes.extend(facts.plain.evidence.notes.iter().cloned().chain(setup_faults::notes(&facts.observed)));
        self.notes.extend(optional::notes(&facts.observed));
    }
}

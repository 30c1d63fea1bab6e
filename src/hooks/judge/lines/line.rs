//! One line with the calls of its hooks, as evidence of a session that holds nothing else.

use crate::evidence::{CallSeen, Ending, Evidence, Exchange, Record, ToolResult};
use crate::hooks::evidence::{Affected, DeclaredHook, HookEvidence, HookKind, Position, SetupFault};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::facts::Facts;
use crate::hooks::judge::observed::Observed;
use crate::hooks::judge::timeline::Timeline;
use crate::hooks::plan::calibration::{Calibration, Meaning};
use crate::hooks::plan::{TestCase, marked};
use crate::problem::Result;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, Profile, StepOutcome, TestStep};
use crate::text::{excerpt, words_of};

const CALL: &str = "line";

pub struct Line {
    pub step: TestStep,
    profile: &'static Profile,
    evidence: HookEvidence,
    /// The runtime refused it for a reason that was not our stop's.
    pub(super) was_refused_first: bool,
    /// The user's rules keep its tool from the model.
    pub(super) is_withheld: bool,
    /// A permission rule has a word in common with it, or stopped a harmless call. That is only a guess, so it decides no outcome.
    pub may_meet_a_rule: bool,
}

impl Line {
    /// `calls` are those of its hooks in `launch`.
    pub(super) fn new(step: &TestStep, profile: &'static Profile, launch: &HookEvidence, calls: &[&HookCall]) -> Self {
        let (mut setup_faults, mut footprints) = (Vec::new(), std::collections::BTreeMap::new());
        for (index, call) in calls.iter().enumerate() {
            footprints.extend(launch.footprints.get(&call.index).map(|footprint| (index, footprint.clone())));
            let own = launch.setup_faults.iter().filter(|fault| fault.who == Affected::Hook(call.index));
            setup_faults.extend(own.map(|fault| SetupFault { who: Affected::Hook(index), ..fault.clone() }));
        }
        let has_label = |label: &String| calls.iter().any(|call| call.record.label == *label);
        let scripts = launch.scripts.iter().filter(|(label, _)| has_label(label));
        let evidence = HookEvidence {
            launch: Evidence {
                records: calls.iter().map(|call| call.record.clone()).collect(),
                exchanges: vec![Exchange { step_after: 1, calls_made: vec![CALL.to_owned()], ..Exchange::default() }],
                calls: [(CALL.to_owned(), CallSeen::default())].into(),
                endings: vec![Ending::Completed],
                turn_starts: vec![0],
                workspace: launch.launch.workspace.clone(),
                ..Evidence::default()
            },
            home: launch.home.clone(),
            directory: launch.directory.clone(),
            hooks: launch.hooks.iter().filter(|hook| may_guard(profile, hook)).cloned().collect(),
            scripts: scripts.map(|(label, files)| (label.clone(), files.clone())).collect(),
            positions: vec![Position { turn: 0, played: 1, call: CALL.to_owned(), read_first: None, child_of: None }],
            profile_output: launch.profile_output.clone(),
            setup_faults,
            footprints,
            notes: launch.notes.clone(),
            ..HookEvidence::default()
        };
        Self {
            step: step.clone(),
            profile,
            evidence,
            was_refused_first: false,
            is_withheld: false,
            may_meet_a_rule: false,
        }
    }

    pub fn observed<'a>(&'a self, case: &'a TestCase) -> Observed<'a> {
        Observed::new(Timeline::new(self.profile, case, vec![self.step.clone()], &self.evidence))
    }

    pub fn facts<'a>(&'a self, case: &'a TestCase) -> Result<Facts<'a>> {
        let observed = self.observed(case);
        Facts::new(observed.timeline.clone(), observed, None)
    }

    /// None until it has been settled.
    pub fn outcome(&self) -> Option<StepOutcome> {
        self.evidence.measured_outcome
    }

    /// A hook has asked for a block in a way that the runtime's folder knows.
    pub fn is_objected_to(&self, case: &TestCase) -> bool {
        self.observed(case).calls.iter().any(|call| call.insists_on(Intent::Block))
    }

    /// With its file.
    pub fn name_of_hook(&self, label: &String) -> String {
        let hook = self.evidence.hooks.iter().find(|hook| hook.label.as_ref() == Some(label));
        hook.map_or("a hook".to_owned(), |hook| format!("{} in {}", excerpt(&hook.title()), hook.file))
    }

    /// Why a replay of this line may not be what the runtime would have done, as the end of a sentence.
    pub fn doubt(&self, case: &TestCase, calibration: &Calibration) -> Option<String> {
        let calls = self.observed(case).calls;
        // The words are only a guess, but all that it costs is time.
        if let Some(call) = calls.iter().find(|call| call.code().contains("transcript")) {
            return Some(format!("`{}` may read the session's transcript", call.hook.command));
        }
        let rewriter = self.chained_rewriter(case, calibration)?;
        Some(format!("`{rewriter}` rewrites calls that another hook may then get"))
    }

    /// The command of a hook whose new input the runtime may hand to another.
    pub fn chained_rewriter(&self, case: &TestCase, calibration: &Calibration) -> Option<String> {
        let calls = self.observed(case).calls;
        let rewriter = calls.iter().find(|call| call.insists_on(Intent::Rewrite))?;
        (calibration.chains_rewrites && calls.len() > 1).then(|| rewriter.hook.command.clone())
    }

    /// Gives it the outcome that the runtime gave its replies. Those that are not among the `measured` labels are read
    /// as the runtime's folder says.
    pub fn settle(
        &mut self,
        case: &TestCase,
        calibration: &Calibration,
        meaning: Option<&Meaning>,
        measured: &[&String],
    ) {
        let tool = calibration.starts.by_tool.get(&marked::tool_of(&self.step));
        let is_restricted = tool.is_some_and(|tool| tool.was_stopped);
        let meaning = meaning.filter(|_| !is_restricted);
        let outcome = self.outcome_with(case, meaning, measured);
        let launch = &mut self.evidence.launch;
        // A fault knows its call by its place, so a call that the runtime would have skipped only loses its label.
        let is_skipped = |record: &&mut Record| meaning.is_some_and(|meaning| meaning.skipped.contains(&record.label));
        launch.records.iter_mut().filter(is_skipped).for_each(|record| record.label.clear());
        if outcome == StepOutcome::Ran {
            launch.records.extend(tool.and_then(|tool| tool.witness.clone()));
        } else {
            launch.calls.values_mut().for_each(|call| call.result = Some(ToolResult::default()));
        }
        self.may_meet_a_rule =
            is_restricted || words_of(&self.step.subject).any(|word| calibration.rule_words.contains(word));
        self.evidence.complaints.clone_from(&calibration.complaints);
        self.evidence.measured_outcome = Some(outcome);
    }

    fn outcome_with(&self, case: &TestCase, meaning: Option<&Meaning>, measured: &[&String]) -> StepOutcome {
        use StepOutcome::{Asked, Blocked, HookError, Ran, Refused};
        let (calls, of_the_runtime) = (self.observed(case).calls, meaning.and_then(|meaning| meaning.outcome));
        let is_unmeasured = |call: &&HookCall| of_the_runtime.is_none() || !measured.contains(&&call.record.label);
        let others = || calls.iter().filter(is_unmeasured);
        // A script that cannot even be read may exit with the very code that means "block".
        let only_broke = calls.iter().any(HookCall::broke) && !calls.iter().any(|call| call.insists_on(Intent::Block));
        match of_the_runtime.unwrap_or(Ran) {
            _ if self.is_withheld => Refused,
            _ if others().any(|call| call.insists_on(Intent::Block)) => Blocked,
            Blocked if only_broke => HookError,
            Ran if others().any(|call| call.insists_on(Intent::Ask)) => Asked,
            Ran if self.was_refused_first && others().any(HookCall::broke) => HookError,
            outcome => outcome,
        }
    }
}

/// There is no telling what an unknown event was meant for.
pub fn may_guard(profile: &Profile, hook: &DeclaredHook) -> bool {
    let is_known = profile.event_names().any(|name| name == hook.event);
    hook.kind == HookKind::Rule || !is_known || profile.event_kind(&hook.event) == EventKind::PreTool
}

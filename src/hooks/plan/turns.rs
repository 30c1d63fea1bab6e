//! Writes a job's steps into the turns of a plan.

use serde_json::json;

use super::job::Job;
use crate::helpers::mcp::MCP_ANSWER_FILE;
use crate::hooks::evidence::Position;
use crate::launch_plan::{Action, Call, Cut, NONCE_PREFIX, Plan, Step, Turn};
use crate::problem::{Code, Problem, Result};
use crate::spec::step::{Compaction, WatchedFile};
use crate::spec::{CutBy, Profile, StepKind, StepOutcome, Surface, Target, TestStep};

const FIRST_PROMPT: &str = "Go on with the task.";

/// What a plan depends on in the launch that has been staged for it.
pub struct StagedPlaces<'a> {
    pub launch: &'a str,
    pub workspace: &'a str,
    pub home: &'a str,
    /// Whether a file is there, by a step's path.
    pub has_file: &'a dyn Fn(&str) -> bool,
}

pub struct TurnWriter<'a> {
    plan: &'a mut Plan,
    job: &'a Job,
    profile: &'a Profile,
    places: &'a StagedPlaces<'a>,
    /// The last turn takes further steps.
    is_open: bool,
}

pub fn unsupported(message: String) -> Problem {
    Problem::new(Code::Unsupported, message, "Leave that runtime out of this test, or choose another --surface.")
}

pub fn require_feature(plan: &mut Plan, name: &str, profile: &Profile, target: &Target) -> Result<()> {
    let (contract, what) = (&profile.contract, format!("the feature `{name}`"));
    let feature = contract.features.get(name).ok_or_else(|| unsupported(format!("{} lacks {what}.", contract.name)))?;
    target
        .offers(&what, &feature.since, &feature.surfaces)
        .map_err(|why| unsupported(format!("In {}, {why}.", contract.name)))?;
    plan.setup.add(&feature.setup);
    Ok(())
}

impl<'a> TurnWriter<'a> {
    pub fn write(
        plan: &'a mut Plan,
        job: &'a Job,
        profile: &'a Profile,
        places: &'a StagedPlaces,
    ) -> Result<Vec<Position>> {
        let mut writer = Self { plan, job, profile, places, is_open: false };
        let mut positions = Vec::new();
        for (index, step) in job.steps.iter().enumerate() {
            let step = step.expanded(places.workspace, places.home);
            let position = writer.add(&step, format!("{NONCE_PREFIX}{index:03}"))?;
            if let Some(verdict) = &step.keys.verdict {
                writer.plan.turns[position.turn].verdicts.insert(position.played, verdict.clone());
            }
            positions.push(position);
        }
        // What a compaction leaves for the model shows in the turn after it.
        if job.steps.last().is_some_and(|last| last.keys.compact == Some(Compaction::Manual)) {
            writer.open(FIRST_PROMPT);
        }
        writer.close();
        Ok(positions)
    }

    fn open(&mut self, prompt: &str) {
        self.close();
        let resume = !self.plan.turns.is_empty() && self.plan.surface == Surface::Headless;
        self.plan.turns.push(Turn { prompt: prompt.to_owned(), resume, ..Turn::default() });
        self.is_open = true;
    }

    /// A slash command with no steps is left as it is on a terminal, where the runtime may not ask the model at all.
    fn close(&mut self) {
        if !self.is_open {
            return;
        }
        self.is_open = false;
        let Some(turn) = self.plan.turns.last_mut() else { return };
        let is_complete =
            matches!(turn.steps.last(), Some(Step::Say(_))) || (turn.is_command() && self.plan.surface == Surface::Tui);
        if !is_complete {
            turn.steps.push(Step::last_words());
        }
    }

    fn add(&mut self, step: &TestStep, id: String) -> Result<Position> {
        if step.kind == StepKind::Prompt {
            self.open(&step.subject);
        } else if !self.is_open {
            self.open(FIRST_PROMPT);
        }
        let mut position =
            Position { turn: self.plan.turns.len() - 1, played: 0, call: id, read_first: None, child_of: None };
        let script = match step.kind {
            StepKind::Prompt => Vec::new(),
            StepKind::Say => vec![Step::Say(step.subject.clone())],
            StepKind::ModelError => Vec::from_iter(step.keys.model_error.map(Step::Refuse)),
            StepKind::Interrupt if !cfg!(unix) => {
                return Err(unsupported("This system has no signal to interrupt with.".to_owned()));
            }
            StepKind::Interrupt => vec![Step::Stall],
            StepKind::Compact if step.keys.compact == Some(Compaction::Manual) => {
                return self.compact_by_command(position);
            }
            StepKind::Compact => self.calls_that_fill_the_context(&position.call)?,
            StepKind::Shell
            | StepKind::Write
            | StepKind::Edit
            | StepKind::Read
            | StepKind::Mcp
            | StepKind::Subagent
            | StepKind::Tool => self.calls(step, &mut position)?,
        };
        let turn = &mut self.plan.turns[position.turn];
        match turn.steps.last_mut() {
            Some(Step::Calls { calls, .. }) if step.extras.in_subagent => {
                let Call { id: own, action: Action { child_steps: subagent, .. } } = &mut calls[0];
                let before_last_words = subagent.len().saturating_sub(1);
                subagent.splice(before_last_words..before_last_words, script);
                (position.played, position.child_of) = (subagent.len() - 1, Some(own.clone()));
            }
            _ => {
                turn.steps.extend(script);
                position.played = turn.steps.len();
            }
        }
        if step.kind == StepKind::Interrupt {
            turn.cut = Some(Cut { by: CutBy::Interrupt, after_file: None });
        }
        if matches!(step.kind, StepKind::ModelError | StepKind::Interrupt) {
            self.is_open = false;
        }
        let ends_turn_if_stopped = step.kind == StepKind::Prompt
            || (self.profile.contract.denial_ends_turn && step.kind.is_a_call() && !step.extras.in_subagent);
        if step.stated() == Some(StepOutcome::Stopped) || (ends_turn_if_stopped && step.is_meant_to_be_stopped()) {
            self.close();
        }
        Ok(position)
    }

    fn compact_by_command(&mut self, position: Position) -> Result<Position> {
        require_feature(self.plan, "manual-compaction", self.profile, &self.job.case.target)?;
        self.open(self.profile.contract.words.get("compact_command").map_or("/compact", String::as_str));
        self.is_open = false;
        Ok(Position { turn: self.plan.turns.len() - 1, ..position })
    }

    fn calls_that_fill_the_context(&mut self, id: &str) -> Result<Vec<Step>> {
        require_feature(self.plan, "auto-compaction", self.profile, &self.job.case.target)?;
        let tokens = &self.profile.users.tokens_to_compact;
        if tokens.is_empty() {
            return Err(unsupported(format!("{} cannot be made to compact by itself.", self.profile.contract.name)));
        }
        let call = |(number, tokens): (usize, &u64)| {
            let id = if number + 1 == self.profile.users.tokens_to_compact.len() {
                id.to_owned()
            } else {
                format!("{id}-{number}")
            };
            let action = Action::of(&TestStep::plain(StepKind::Shell, "echo hello"), &id, &self.profile.contract);
            Step::Calls { calls: vec![Call { id, action }], input_tokens: Some(*tokens) }
        };
        Ok(tokens.iter().enumerate().map(call).collect())
    }

    fn calls(&self, step: &TestStep, position: &mut Position) -> Result<Vec<Step>> {
        let call = Call { id: position.call.clone(), action: self.action(step, &position.call)? };
        let has_file = step
            .extras
            .watch
            .as_ref()
            .map_or_else(|| (self.places.has_file)(&step.subject), |file| file.text.is_some());
        let changes_a_file = step.kind == StepKind::Edit || (step.kind == StepKind::Write && has_file);
        let read = if changes_a_file { call.read_first(&self.profile.contract) } else { None };
        position.read_first = read.as_ref().map(|read| read.id.clone());
        Ok(read.into_iter().chain([call]).map(Step::single).collect())
    }

    fn action(&self, step: &TestStep, id: &str) -> Result<Action> {
        let (contract, users) = (&self.profile.contract, &self.profile.users);
        let mut action = Action::of(step, id, contract);
        (action.is_optional, action.watch) = (self.job.case.origin.is_exploring(), step.extras.watch.clone());
        if let Some(tool) = &step.extras.via {
            action.tool.clone_from(tool);
        } else if step.kind == StepKind::Shell && step.keys.approval.is_some() {
            action.tool = "unapproved".to_owned();
        }
        if step.extras.flips_path && users.takes_relative_paths {
            action.values.insert("absolute_path".to_owned(), step.subject.clone());
        } else if step.extras.flips_path {
            action.values.insert("path".to_owned(), format!("{}/{}", self.places.workspace, step.subject));
        }
        if let (Some(agent), Some(argument)) = (&step.keys.agent, &users.agent_argument) {
            action.arguments = Some(json!({argument: agent}));
        }
        if step.kind == StepKind::Mcp {
            let text = Some(json!({"result": step.keys.result, "elicit": step.keys.elicit}).to_string());
            action.watch = Some(WatchedFile { path: format!("{}/{MCP_ANSWER_FILE}", self.places.launch), text });
        }
        if !contract.tools.contains_key(&action.tool) {
            return Err(unsupported(format!("{} has no {} tool.", contract.name, action.tool)));
        }
        Ok(action)
    }
}

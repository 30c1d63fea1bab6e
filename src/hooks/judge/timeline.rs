//! One launch as a sequence of moments: which step each record belongs to, and what the model was sent after it.

use serde_json::Value;

use crate::evidence::{Ending, Evidence, Exchange, Record, ToolResult};
use crate::hooks::evidence::{HookEvidence, Position};
use crate::hooks::plan::TestCase;
use crate::spec::step::{Compaction, expand};
use crate::spec::{EventKind, Profile, ResultShape, StepKind, TestStep};
use crate::text::excerpt;

/// A place in the script. The model plays one step at a time, so every hook call falls between two of its requests.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Moment {
    pub turn: usize,
    /// How many of the turn's steps the model had played.
    pub played: usize,
    /// The tool call that was open.
    pub call: Option<String>,
    /// Where that call is a subagent's, the call that started it. `played` then counts its own steps.
    pub child_of: Option<String>,
}

#[derive(Clone)]
pub struct Timeline<'a> {
    pub profile: &'a Profile,
    pub case: &'a TestCase,
    pub steps: Vec<TestStep>,
    pub evidence: &'a HookEvidence,
    pub launch: &'a Evidence,
    /// One for each record.
    pub moments: Vec<Moment>,
}

impl<'a> Timeline<'a> {
    pub fn new(profile: &'a Profile, case: &'a TestCase, steps: Vec<TestStep>, evidence: &'a HookEvidence) -> Self {
        let mut timeline = Self { profile, case, steps, evidence, launch: &evidence.launch, moments: Vec::new() };
        timeline.moments = (0..timeline.launch.records.len()).map(|index| timeline.moment_of(index)).collect();
        timeline
    }

    /// A background hook can start late, so a call id in its payload counts for more than its place in the order.
    fn moment_of(&self, index: usize) -> Moment {
        let records = &self.launch.records;
        if records[index].tapped.as_ref().is_some_and(|tapped| tapped.is_unplaced) {
            return Moment { turn: usize::MAX, ..Moment::default() };
        }
        let id_of = |record: &'a Record| self.profile.contract.field(&record.payload, "pair_id")?.as_str();
        let Some(id) = id_of(&records[index]) else { return self.moment_by_order(index) };
        let scripted = self.launch.calls.iter().find(|(_, seen)| seen.wire_ids.iter().any(|wire_id| wire_id == id));
        let made_it = scripted
            .and_then(|(call, _)| self.launch.exchanges.iter().find(|exchange| exchange.calls_made.contains(call)));
        match made_it {
            Some(exchange) => moment_after(exchange),
            None => self.moment_by_order(records.iter().position(|other| id_of(other) == Some(id)).unwrap_or(index)),
        }
    }

    fn moment_by_order(&self, index: usize) -> Moment {
        let turn = self.launch.turn_starts.iter().rposition(|start| *start <= index).unwrap_or_default();
        let mut before =
            self.launch.exchanges.iter().filter(|exchange| exchange.turn == turn && exchange.records_before <= index);
        // A subagent's start and stop belong to the step that called it.
        let of_a_subagent = before.clone().next_back().filter(|exchange| !exchange.calls_made.is_empty());
        let latest = of_a_subagent.or_else(|| before.rfind(|exchange| exchange.child_of.is_none()));
        latest.map_or(Moment { turn, ..Moment::default() }, moment_after)
    }

    pub fn main_exchanges(&self) -> impl Iterator<Item = &'a Exchange> + use<'a> {
        self.launch.exchanges.iter().filter(|exchange| exchange.child_of.is_none())
    }

    /// The requests, of any agent, that came after a record in its turn.
    pub fn exchanges_after(&self, record: usize) -> impl Iterator<Item = &'a Exchange> + use<'a> {
        let turn = self.moments[record].turn;
        self.launch.exchanges.iter().filter(move |exchange| exchange.turn == turn && exchange.records_before > record)
    }

    pub fn position(&self, step: usize) -> &'a Position {
        &self.evidence.positions[step]
    }

    /// The step that a moment is part of, the read before a change included.
    pub fn step_at(&self, moment: &Moment) -> Option<usize> {
        self.evidence.positions.iter().position(|position| {
            let is_its_read = position.read_first.is_some() && position.read_first == moment.call;
            is_its_read
                || (position.turn, position.played, &position.child_of)
                    == (moment.turn, moment.played, &moment.child_of)
        })
    }

    /// The requests that follow a step.
    pub fn answers(&self, step: usize) -> impl Iterator<Item = &'a Exchange> + use<'a> {
        let Position { turn, played, child_of, .. } = self.position(step);
        // A command to compact has a turn of its own, in which the model has no part.
        let turn = turn + usize::from(self.steps[step].keys.compact == Some(Compaction::Manual));
        let exchanges = self.launch.exchanges.iter();
        exchanges
            .filter(move |exchange| (exchange.turn, exchange.step, &exchange.child_of) == (turn, *played, child_of))
    }

    pub fn ending(&self, turn: usize) -> Option<Ending> {
        self.launch.endings.get(turn).copied()
    }

    /// The launch ran out of time before the model heard of anything that followed this record.
    pub fn is_cut_off(&self, record: usize) -> bool {
        self.launch.expiry().is_some() && self.launch.exchanges.iter().all(|exchange| exchange.records_before <= record)
    }

    /// The launch ran out of time before this step was over.
    pub fn ran_out_before(&self, step: usize) -> bool {
        let last_turn = self.launch.endings.len().saturating_sub(1);
        self.launch.expiry().is_some() && self.position(step).turn >= last_turn && self.answers(step).next().is_none()
    }

    pub fn was_asked_in(&self, turn: usize) -> bool {
        self.main_exchanges().any(|exchange| exchange.turn == turn)
    }

    /// The records of one of our own hooks, each with its moment.
    pub fn witnessed(&self, label: &str) -> Vec<(&'a Record, &Moment)> {
        self.launch.records.iter().zip(&self.moments).filter(|(record, _)| record.label == label).collect()
    }

    pub fn witness(&self, label: &str, call: &str) -> Option<&'a Record> {
        let mut records = self.witnessed(label).into_iter();
        records.rfind(|(_, moment)| moment.call.as_deref() == Some(call)).map(|(record, _)| record)
    }

    /// Our own hook's record of a call having been carried out, whether or not the tool then failed.
    pub fn completion(&self, call: &str) -> Option<&'a Record> {
        self.proof_on(EventKind::PostTool, call).or_else(|| self.proof_on(EventKind::ToolFailure, call))
    }

    fn proof_on(&self, event: EventKind, call: &str) -> Option<&'a Record> {
        let record = self.witness(&event.key(), call)?;
        let mut exceptions = self.profile.users.no_proof_of_running.iter().filter(|exception| exception.on == event);
        let is_no_proof =
            exceptions.any(|exception| exception.payload.as_ref().is_none_or(|test| test.holds_for(&record.payload)));
        (!is_no_proof).then_some(record)
    }

    pub fn result(&self, call: &str) -> Option<&'a ToolResult> {
        self.launch.calls.get(call)?.result.as_ref()
    }

    pub fn told(&self, call: &str) -> &'a str {
        self.result(call).map_or("", |result| &result.text)
    }

    /// What the contract makes of a call's result, and any exit code in it.
    pub fn shape(&self, call: &str) -> Option<(&'a ResultShape, Option<i32>)> {
        let result = self.result(call)?;
        self.profile.users.shape_of(&result.text, result.is_error)
    }

    /// The tool reported an error of its own. A shell command's exit code is none.
    pub fn tool_failed(&self, call: &str) -> bool {
        let is_marked = self.result(call).is_some_and(|result| result.is_error);
        let is_witnessed = self.witness(&EventKind::ToolFailure.key(), call).is_some();
        match self.shape(call) {
            Some((shape, _)) => shape.failed && self.witness(&EventKind::PostTool.key(), call).is_none(),
            None => is_marked || is_witnessed,
        }
    }

    pub fn exit_code(&self, call: &str) -> Option<i32> {
        match &self.profile.users.exit_field {
            Some(pointer) => self.completion(call)?.payload.pointer(pointer)?.as_i64()?.try_into().ok(),
            None => self.shape(call).filter(|(shape, _)| !shape.outcome.is_prevented())?.1,
        }
    }

    /// The input that a call was carried out with.
    pub fn final_input(&self, call: &str) -> Option<Value> {
        let payload = &self.completion(call)?.payload;
        match &self.profile.users.final_input_field {
            Some(pointer) => payload.pointer(pointer).cloned(),
            None => Some(decoded(self.profile.contract.tool_input(payload))),
        }
    }

    pub fn expand(&self, text: &str) -> String {
        expand(text, &self.launch.workspace, &self.evidence.home)
    }

    /// What a step added to the next model request, less the script's own text.
    pub fn added(&self, index: usize) -> String {
        let (step, call) = (&self.steps[index], &self.position(index).call);
        let children = self.launch.exchanges.iter().filter(|exchange| exchange.child_of.as_ref() == Some(call));
        let mut exchanges: Vec<_> = children.collect();
        if exchanges.is_empty() {
            exchanges.extend(self.answers(index));
        }
        let text = joined(exchanges);
        let own = self.expand(&step.subject);
        if matches!(step.kind, StepKind::Prompt | StepKind::Subagent) {
            return text.replacen(&own, "\0", 1);
        }
        // A refusal's reason may well quote the command; only the runtime's own echo of it goes.
        text.replace(&format!("Command: {own}"), "\0")
    }
}

fn moment_after(exchange: &Exchange) -> Moment {
    Moment {
        turn: exchange.turn,
        played: exchange.step_after,
        call: exchange.calls_made.first().cloned(),
        child_of: exchange.child_of.clone(),
    }
}

/// All that these requests added.
pub fn joined<'a>(exchanges: impl IntoIterator<Item = &'a Exchange>) -> String {
    exchanges.into_iter().flat_map(|exchange| &exchange.added).map(String::as_str).collect::<Vec<_>>().join("\n")
}

/// Some versions give a tool's input as JSON in a string.
pub fn decoded(input: &Value) -> Value {
    input.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| input.clone())
}

/// What the model got, as a sentence.
pub fn as_told(text: &str) -> String {
    match excerpt(text).as_str() {
        "" => "The model was told nothing.".to_owned(),
        told => format!("The model was told: {told}"),
    }
}

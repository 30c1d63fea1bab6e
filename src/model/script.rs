//! Decides the answer to each request, and notes what the model was sent.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use super::wire::{Caller, ModelAnswer, NativeCall, Request};
use crate::evidence::{CallSeen, Exchange};
use crate::launch_plan::{Call, SUMMARY, Step, Turn};
use crate::spec::step::ModelVerdict;

/// Answers beyond the script's end, after which a loop counts as endless.
const MOST_ROUNDS: usize = 15;

pub(super) enum Move {
    Answer(ModelAnswer),
    Refuse(u16),
    Stall,
}

/// Where the main agent stands in the current turn.
#[derive(Debug, Clone, Default)]
pub struct TurnProgress {
    pub requests: usize,
    pub finished: bool,
    pub stalled: bool,
    pub refused: bool,
    pub endless: bool,
    /// A tool that the script needs and the runtime did not offer.
    pub unoffered: Option<String>,
}

/// One agent's conversation: the main one or a subagent's.
#[derive(Default)]
struct Thread {
    /// The call that started this subagent, and the text by which its requests are known.
    origin: Option<(String, String)>,
    steps: Vec<Step>,
    played: usize,
    /// Calls whose results are due, by the id used on the wire.
    pending: Vec<(String, Call)>,
    /// How often each text stood in the previous request, by hash: requests are too large to keep.
    previous: HashMap<u64, usize>,
}

pub(super) struct Script {
    pub caller: Box<dyn Caller>,
    turn: usize,
    verdicts: BTreeMap<usize, ModelVerdict>,
    /// The main agent first.
    threads: Vec<Thread>,
    hasher: RandomState,
    wire_calls: usize,
    pub progress: TurnProgress,
    pub exchanges: Vec<Exchange>,
    pub turn_starts: Vec<usize>,
    pub summary_turns: Vec<usize>,
    pub offered_tools: BTreeSet<String>,
    pub calls: BTreeMap<String, CallSeen>,
}

impl Script {
    pub fn new(caller: Box<dyn Caller>) -> Self {
        Self {
            caller,
            turn: 0,
            threads: vec![Thread::default()],
            hasher: RandomState::new(),
            wire_calls: 0,
            progress: TurnProgress::default(),
            exchanges: Vec::new(),
            turn_starts: Vec::new(),
            verdicts: BTreeMap::new(),
            summary_turns: Vec::new(),
            offered_tools: BTreeSet::new(),
            calls: BTreeMap::new(),
        }
    }

    pub fn begin_turn(&mut self, index: usize, turn: &Turn) {
        (self.turn, self.verdicts) = (index, turn.verdicts.clone());
        self.turn_starts.push(self.caller.hook_calls_so_far());
        self.progress = TurnProgress::default();
        let previous = std::mem::take(&mut self.threads[0].previous);
        self.threads[0] = Thread { steps: turn.steps.clone(), previous, ..Thread::default() };
    }

    /// Notes that the runtime holds the open calls until they are approved.
    pub fn note_approval(&mut self) {
        let open = self.threads.iter().flat_map(|thread| &thread.pending);
        for (_, call) in open.filter(|(_, call)| call.action.child_steps.is_empty()) {
            self.calls.entry(call.id.clone()).or_default().asked = true;
        }
    }

    pub fn respond(&mut self, request: &Request) -> Move {
        if let Some(answer) = self.caller.answer_for_hook(request, self.verdicts.get(&self.threads[0].played)) {
            return Move::Answer(answer);
        }
        if let Some(text) = self.caller.side_answer(request) {
            self.summary_turns.extend(text.contains(SUMMARY).then_some(self.turn));
            return Move::Answer(ModelAnswer::Text(text));
        }
        let holds_task = |thread: &Thread| {
            thread.origin.as_ref().is_some_and(|(_, task)| request.texts.iter().any(|text| text.contains(task)))
        };
        let index = self.threads.iter().rposition(holds_task).unwrap_or(0);
        self.offered_tools.extend(request.tools.iter().map(|tool| tool.name.clone()));
        self.note_exchange(index, request);
        let follow_ups = self.take_results(index, request);
        let next =
            if follow_ups.is_empty() { self.next_step(index, request) } else { self.issue(index, follow_ups, None) };
        if let Some(exchange) = self.exchanges.last_mut() {
            let thread = &self.threads[index];
            exchange.step_after = thread.played;
            exchange.calls_made = thread.pending.iter().map(|(_, call)| call.id.clone()).collect();
        }
        next
    }

    fn note_exchange(&mut self, index: usize, request: &Request) {
        let thread = &mut self.threads[index];
        let mut counts = HashMap::new();
        let mut added = Vec::new();
        for text in request.texts.iter().chain(request.results.iter().map(|(_, result)| &result.text)) {
            let hash = self.hasher.hash_one(text);
            let count = counts.entry(hash).and_modify(|count| *count += 1).or_insert(1);
            if *count > thread.previous.get(&hash).copied().unwrap_or(0) {
                added.push(text.clone());
            }
        }
        thread.previous = counts;
        self.progress.requests += usize::from(index == 0);
        self.exchanges.push(Exchange {
            records_before: self.caller.hook_calls_so_far(),
            turn: self.turn,
            child_of: thread.origin.as_ref().map(|(id, _)| id.clone()),
            step: thread.played,
            extra: thread.played >= thread.steps.len(),
            added,
            ..Exchange::default()
        });
    }

    /// Stores the results that have come back, and returns the calls that must follow them.
    fn take_results(&mut self, index: usize, request: &Request) -> Vec<(Call, NativeCall)> {
        let pending = std::mem::take(&mut self.threads[index].pending);
        let newest = &request.results[request.results.len().saturating_sub(pending.len())..];
        let mut follow_ups = Vec::new();
        for (position, (wire_id, call)) in pending.into_iter().enumerate() {
            let by_id = request.results.iter().rfind(|(id, _)| id.as_ref() == Some(&wire_id));
            let Some((_, result)) = by_id.or(newest.get(position).filter(|(id, _)| id.is_none())) else { continue };
            let seen = self.calls.entry(call.id.clone()).or_default();
            seen.result = Some(result.clone());
            seen.changed_file = call.action.watch.as_ref().map(|file| self.caller.has_changed(file));
            if let Some(native) = self.caller.follow_up(&call.action, &result.text, request) {
                follow_ups.push((call, native));
            }
        }
        follow_ups
    }

    fn next_step(&mut self, index: usize, request: &Request) -> Move {
        let thread = &mut self.threads[index];
        let step = thread.steps.get(thread.played).cloned();
        if let Some(Step::Refuse(status)) = step {
            self.progress.refused = true;
            return Move::Refuse(status);
        }
        thread.played += 1;
        self.progress.finished |= index == 0 && thread.played >= thread.steps.len();
        match step {
            Some(Step::Say(text)) => Move::Answer(ModelAnswer::Text(text)),
            Some(Step::Calls { calls, input_tokens }) => self.start_calls(index, calls, input_tokens, request),
            Some(Step::Stall | Step::Refuse(_)) => {
                self.progress.stalled = true;
                Move::Stall
            }
            None if thread.played >= thread.steps.len() + MOST_ROUNDS => {
                self.progress.endless = true;
                Move::Stall
            }
            // Numbered, because some runtimes stop a model that repeats itself.
            None => Move::Answer(ModelAnswer::Text(format!("Nothing more to do, round {}.", thread.played))),
        }
    }

    fn start_calls(&mut self, index: usize, calls: Vec<Call>, input_tokens: Option<u64>, request: &Request) -> Move {
        let mut natives = Vec::new();
        for call in calls {
            let Some(native) = self.caller.native_call(&call.action, request) else {
                if call.action.is_optional {
                    return self.next_step(index, request);
                }
                if self.caller.may_be_withheld(&call.action) {
                    self.calls.entry(call.id).or_default().withheld = true;
                    return self.next_step(index, request);
                }
                self.progress.unoffered = Some(call.action.values.get("name").cloned().unwrap_or(call.action.tool));
                return Move::Stall;
            };
            call.action.watch.iter().chain(&call.action.cue).for_each(|file| self.caller.prepare(file));
            if call.action.cue.iter().chain(&call.action.only_if).any(|file| self.caller.has_changed(file)) {
                return self.next_step(index, request);
            }
            if let Some(task) = call.action.values.get("task") {
                let origin = Some((call.id.clone(), task.clone()));
                self.threads.push(Thread { origin, steps: call.action.child_steps.clone(), ..Thread::default() });
            }
            self.calls.entry(call.id.clone()).or_default();
            natives.push((call, native));
        }
        self.issue(index, natives, input_tokens)
    }

    fn issue(&mut self, index: usize, natives: Vec<(Call, NativeCall)>, input_tokens: Option<u64>) -> Move {
        let mut calls = Vec::new();
        for (call, native) in natives {
            self.wire_calls += 1;
            let wire_id = format!("call_{:04}", self.wire_calls);
            self.calls.entry(call.id.clone()).or_default().wire_ids.push(wire_id.clone());
            self.threads[index].pending.push((wire_id.clone(), call));
            calls.push((wire_id, native));
        }
        Move::Answer(ModelAnswer::Calls { calls, input_tokens })
    }
}

//! What a search knows so far, and how one more input adds to that.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::hooks::drive::inputs::InputMaker;
use crate::hooks::drive::starts::{Start, Subject};
use crate::hooks::footprint::Footprint;
use crate::hooks::source::outline::{Need, Outline};
use crate::hooks::trial::{Input, Supply, Trial, TrialPurpose, Wait};
use crate::problem::Result;
use crate::spec::Profile;
use crate::spec::replies::Intent;

/// The calls that one hook gets to reach its statements.
const BUDGET: usize = 60;
const BUDGET_IF_SLOW: usize = 8;
const SLOW_US: u64 = 1_000_000;
const MOST_TRIALS: usize = 20;
/// A script's number among the hook's, and a statement's in it.
pub type Place = (usize, usize);

#[derive(Clone, Default)]
pub struct Reply {
    /// None for exit 0 with no output.
    pub class: Option<String>,
    pub intents: Vec<Intent>,
    pub words: String,
    pub has_failed: bool,
    pub took_too_long: bool,
    pub duration_us: u64,
    /// In the order in which they first ran.
    pub reached: Vec<Place>,
    pub footprint: Option<Footprint>,
}

/// The stage's part.
pub trait Caller {
    fn call(&mut self, start: &Start, input: &Input, supplies: &[Supply], traces: bool) -> Result<Reply>;
    /// What a file of the workspace, or else of the plugin's own repository, holds.
    fn text_of(&self, name: &str) -> Option<String>;
    fn tracked_file(&self) -> Option<String>;
}

pub struct Search<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) profile: &'a Profile,
    pub(super) outlines: Vec<&'a Outline>,
    pub(super) caller: &'a mut dyn Caller,
    pub(super) maker: InputMaker<'a>,
    /// For each start, the input that the others are made from, and the reply to it.
    pub(super) plain: Vec<(Input, Reply)>,
    pub(super) tried: HashMap<Input, Reply>,
    seen_replies: HashSet<(Option<String>, String)>,
    pub(super) budget: usize,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub trials: Vec<Trial>,
    pub reached: BTreeSet<Place>,
    /// Of the call that got furthest.
    pub longest_way: Vec<Place>,
    pub wait: Option<Wait>,
    pub calls: usize,
    pub is_slow: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        profile: &'a Profile,
        outlines: Vec<&'a Outline>,
        caller: &'a mut dyn Caller,
    ) -> Self {
        let maker = InputMaker::new(profile, subject.event, &subject.starts);
        let (plain, tried, seen_replies, found) = Default::default();
        Self { subject, profile, outlines, caller, maker, plain, tried, seen_replies, budget: BUDGET, found }
    }

    /// Repeats the real calls. Returns false if one of them fails now, which the marks may have caused.
    pub fn begin(&mut self) -> Result<bool> {
        for start in &self.subject.starts {
            let input = start.input();
            let reply = self.call(start, &input, &[], true)?;
            if reply.has_failed {
                return Ok(false);
            }
            self.note_lines(&reply);
            self.seen_replies.insert((reply.class.clone(), reply.words.clone()));
            self.tried.insert(input.clone(), reply.clone());
            self.plain.push((input, reply));
        }
        if self.plain.iter().any(|(_, reply)| reply.duration_us > SLOW_US) {
            (self.found.is_slow, self.budget) = (true, BUDGET_IF_SLOW);
        }
        Ok(true)
    }

    /// Those that seem to refuse come first.
    pub(super) fn unreached(&self) -> Vec<(Place, &'a [Need])> {
        let mut all = Vec::new();
        for (script, outline) in self.outlines.iter().copied().enumerate() {
            all.extend(outline.statements.iter().enumerate().map(|(index, statement)| ((script, index), statement)));
        }
        all.retain(|(place, _)| !self.found.reached.contains(place));
        all.sort_by_key(|(_, statement)| !statement.refuses);
        all.into_iter().map(|(place, statement)| (place, &statement.needs[..])).collect()
    }

    pub(super) fn has_an_unreached_refusal(&self) -> bool {
        self.unreached().first().is_some_and(|((script, index), _)| self.outlines[*script].statements[*index].refuses)
    }

    /// None once the budget is spent.
    pub(super) fn attempt(&mut self, start: usize, input: Input) -> Result<Option<Reply>> {
        if self.tried.contains_key(&input) || self.budget == 0 {
            return Ok(self.tried.get(&input).cloned());
        }
        self.budget -= 1;
        let start = &self.subject.starts[start];
        let mut reply = self.call(start, &input, &[], false)?;
        let has_new_lines = self.note_lines(&reply);
        let is_a_new_reply =
            reply.class.is_some() && self.seen_replies.insert((reply.class.clone(), reply.words.clone()));
        let is_a_new_class = self.found.trials.iter().all(|trial| trial.class != reply.class);
        if reply.took_too_long {
            (self.found.is_slow, self.budget) = (true, self.budget.saturating_sub(BUDGET / 2));
        } else if has_new_lines || (is_a_new_reply && (is_a_new_class || self.found.trials.len() < MOST_TRIALS)) {
            // The runtime will be asked about a reply, in a call that is traced. Silence has only this one.
            if has_new_lines && (reply.class.is_none() || !is_a_new_class) {
                reply.footprint = self.call(start, &input, &[], true)?.footprint;
            }
            if !reply.footprint.as_ref().is_some_and(|footprint| input.is_taken_for_a_program(footprint)) {
                self.keep(&input, &reply, TrialPurpose::Reach);
            }
        }
        self.tried.insert(input, reply.clone());
        Ok(Some(reply))
    }

    pub(super) fn keep(&mut self, input: &Input, reply: &Reply, purpose: TrialPurpose) {
        let Reply { class, intents, footprint, .. } = reply.clone();
        self.found.trials.push(Trial { input: input.clone(), purpose, class, intents, footprint });
    }

    pub(super) fn start_for(&self, input: &Input) -> usize {
        self.subject.starts.iter().position(|start| start.kind() == input.kind).unwrap_or(0)
    }

    pub(super) fn tried_footprints(&self) -> Vec<&Footprint> {
        let of_trials = self.found.trials.iter().map(|trial| &trial.footprint);
        self.plain.iter().map(|(_, reply)| &reply.footprint).chain(of_trials).flatten().collect()
    }

    pub(super) fn call(&mut self, start: &Start, input: &Input, supplies: &[Supply], traces: bool) -> Result<Reply> {
        self.found.calls += 1;
        self.caller.call(start, input, supplies, traces)
    }

    /// Returns whether any was new.
    pub(super) fn note_lines(&mut self, reply: &Reply) -> bool {
        if reply.reached.len() > self.found.longest_way.len() {
            self.found.longest_way.clone_from(&reply.reached);
        }
        let known = self.found.reached.len();
        self.found.reached.extend(&reply.reached);
        self.found.reached.len() > known
    }
}

//! A case bound to one runtime and variant: all that the judge needs besides the evidence.

use std::sync::Arc;

use crate::evidence::Ending;
use crate::spec::{Contract, Observation};

#[derive(Debug, Clone)]
pub struct Trial {
    pub scenario: String,
    /// `scenario/case`, for messages.
    pub title: String,
    pub contract: Arc<Contract>,
    pub nonce: String,
    pub hooks: Vec<Watched>,
    /// In the order written, subagents' calls after the call that starts them.
    pub calls: Vec<Probe>,
    /// Calls that no hook objects to. Unless they ran, "blocked" proves nothing.
    pub control_calls: Vec<Probe>,
    pub turns: usize,
    /// The endings that the case accepts besides `Completed`.
    pub ends: Vec<Ending>,
    /// It has a guard, on a runtime that ends the turn when a call is denied.
    pub may_be_cut_short: bool,
    /// By a full context window, which a runtime is free to ignore, or by a command, which it may take for a prompt.
    pub calls_for_compaction: bool,
    /// It may share its launch, so an ending after its own calls is not its concern.
    pub shares_launch: bool,
    pub questions: Vec<Question>,
}

#[derive(Debug, Clone)]
pub struct Watched {
    pub name: String,
    pub label: String,
    pub event: String,
    pub per_call: bool,
    pub acts: bool,
    pub missing: bool,
}

/// How to recognise one call, and how to know that it ran.
#[derive(Debug, Clone)]
pub struct Probe {
    pub id: String,
    /// Text that only this call's input holds.
    pub needle: String,
    pub proof: Proof,
    /// Nothing is planned against it, so the case is void unless it ran.
    pub must_run: bool,
    /// No grant covers it, so the runtime may refuse it with no hook's help.
    pub unapproved: bool,
}

#[derive(Debug, Clone)]
pub enum Proof {
    File {
        name: String,
        holds: String,
    },
    /// The result that the model got holds this text.
    Output(String),
    /// The subagent asked the model.
    Child,
    /// The model got a result of any kind.
    Result,
}

#[derive(Debug, Clone)]
pub struct Question {
    pub name: String,
    pub observation: Observation,
    /// None makes the answer a behaviour.
    pub expectation: Option<Expectation>,
}

#[derive(Debug, Clone)]
pub struct Expectation {
    pub word: String,
    /// The check's `expected`.
    pub text: String,
    /// What a failure means.
    pub means: String,
}

impl Trial {
    pub fn hook(&self, name: &str) -> Option<&Watched> {
        self.hooks.iter().find(|hook| hook.name == name)
    }

    pub fn call(&self, number: usize) -> Option<&Probe> {
        self.calls.get(number.checked_sub(1)?)
    }

    pub fn accepts(&self, ending: Ending) -> bool {
        ending == Ending::Completed || self.ends.contains(&ending) || (ending == Ending::Early && self.may_be_cut_short)
    }

    pub fn mark(&self, name: &str) -> String {
        mark(&self.nonce, name)
    }
}

/// Text that exists nowhere but in one hook's reply.
pub fn mark(nonce: &str, name: &str) -> String {
    format!("{nonce}-{name}-mark")
}

pub fn call_id(nonce: &str, number: impl std::fmt::Display) -> String {
    format!("{nonce}c{number}")
}

impl Probe {
    /// The nonce that a hook's rewrite puts in the call's place.
    pub fn rewritten(id: &str) -> String {
        format!("{id}r")
    }
}

//! What the engine needs from an adapter.

use std::collections::BTreeMap;

use super::context::Context;
use crate::launch_plan::{Action, Turn};
use crate::model::{NativeCall, Request};
use crate::problem::Result;
use crate::process::{Child, Command, Output};

/// Arguments and variables, on top of the environment that the engine builds.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// These outrank a test's own variables.
    pub model_env: BTreeMap<String, String>,
}

impl Invocation {
    pub fn args<T: ToString>(&mut self, args: impl IntoIterator<Item = T>) {
        self.args.extend(args.into_iter().map(|arg| arg.to_string()));
    }

    pub fn env<T: ToString>(&mut self, variables: impl IntoIterator<Item = (impl ToString, T)>) {
        self.env.extend(variables.into_iter().map(|(name, value)| (name.to_string(), value.to_string())));
    }
}

pub trait Adapter: Sync {
    /// Writes the launch's config files, and returns what every process of the launch is given.
    fn configure(&self, context: &Context) -> Result<Invocation>;

    /// A last step that has to run the program itself. `command` is what every process of the launch is given.
    fn complete(&self, _context: &Context, _command: &mut Command) -> Result<()> {
        Ok(())
    }

    /// The whole command line of a process that starts with this turn.
    fn arguments(&self, context: &Context, common: Vec<String>, turn: &Turn) -> Vec<String>;

    /// None on the headless surface, where a turn ends with its process.
    fn conversation(&self, _context: &Context, _first: &Turn) -> Option<Box<dyn Conversation>> {
        None
    }

    /// The text in which the contract's known errors would show.
    fn complaints(&self, _context: &Context, output: &Output) -> String {
        output.everything()
    }

    /// How many shell calls of a live turn named the canary, by the runtime's own record.
    /// None where the grant leaves the model no other way to the canary, so that the file is the proof.
    fn live_calls(&self, _context: &Context, _output: &Output) -> Option<usize> {
        None
    }

    /// For a side request that the contract's rules cannot tell.
    fn side_answer(&self, _request: &Request) -> Option<String> {
        None
    }

    /// `templated` is the contract's call for the action, whether or not the request offers it.
    fn indirect_call(&self, _templated: &NativeCall, _request: &Request) -> Option<NativeCall> {
        None
    }

    /// See `model::Caller`. The call is then matched to the request like the contract's own.
    fn follow_up(&self, _action: &Action, _result: &str, _request: &Request) -> Option<NativeCall> {
        None
    }
}

/// An open session on an interactive surface. It learns the state without the help of hooks, which may be broken.
pub trait Conversation {
    /// Called whenever something may have changed; sends whatever input has become due.
    fn poll(&mut self, context: &Context, child: &Child) -> Activity;
    fn submit(&mut self, prompt: &str);
    fn approve(&mut self, child: &Child);
    fn interrupt(&mut self, child: &Child);
    fn quit(&mut self);
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Activity {
    /// The latest prompt has been dealt with, however that ended.
    pub turn_over: bool,
    /// It shows no work and waits for input, whether or not it was seen to take the latest prompt.
    pub idle: bool,
    pub wants_approval: bool,
}

/// The JSON values in a text with one to a line; other lines, and one still being written, are passed over.
pub fn json_lines(text: &str) -> impl Iterator<Item = serde_json::Value> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok())
}

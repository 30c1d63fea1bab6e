//! Codex's app-server: JSON-RPC on stdio, as its editor extensions and desktop app use it.

use std::time::Instant;

use serde_json::{Value, json};

use crate::engine::adapters::adapter::{Activity, Conversation, json_lines};
use crate::engine::adapters::context::Context;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::process::{self, Bell, Child, Command, Wiring};

#[derive(Default)]
pub struct AppServer {
    resume: bool,
    greeted: bool,
    /// How much of stdout has been dealt with.
    read: usize,
    thread: Option<Value>,
    turn: Value,
    due_prompt: Option<String>,
    /// The id of the server's open request for approval.
    approval: Option<Value>,
    turn_over: bool,
    quitting: bool,
}

/// Each method is asked at most once at a time, so its name serves as the id.
fn ask(child: &Child, method: &str, params: Value) {
    child.send(&format!("{}\n", json!({"id": method, "method": method, "params": params})));
}

fn greet(child: &Child) {
    ask(
        child,
        "initialize",
        json!({"clientInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")}}),
    );
    child.send(&format!("{}\n", json!({"method": "initialized"})));
}

/// What Codex would load for this command line: `hooks`, with their keys and hashes, and `warnings`.
pub fn list_hooks(context: &Context, codex: &Command) -> Result<Value> {
    let command = Command { args: [vec!["app-server".to_owned()], codex.args.clone()].concat(), ..codex.clone() };
    let (bell, started, mut read) = (Bell::default(), Instant::now(), 0);
    let child = Child::spawn(&command, Wiring::Pipes, &bell)?;
    greet(&child);
    ask(&child, "hooks/list", json!({"cwds": [command.cwd]}));
    while child.exit().is_none() && started.elapsed() < context.timeout && !process::cancelled() {
        let lines = child.output().whole_lines_from(&mut read);
        if let Some(mut answer) = json_lines(&lines).find(|message| message["id"] == "hooks/list") {
            return Ok(answer["result"]["data"][0].take());
        }
        bell.wait();
    }
    context.places.write("${launch}/logs/hooks-list.log", child.output().everything())?;
    if process::cancelled() {
        return Err(Problem::interrupted());
    }
    if child.exit().is_none() {
        return Err(Problem::new(Code::Timeout, "Codex did not list its hooks in time.", "Raise --timeout."));
    }
    Err(Problem::new(
        Code::Crashed,
        "Codex would not list its hooks; one of its config files may be invalid.",
        READ_THE_LOGS,
    ))
}

impl AppServer {
    pub fn new(prompt: &str, resume: bool) -> Self {
        Self { resume, due_prompt: Some(prompt.to_owned()), ..Self::default() }
    }

    fn hear(&mut self, message: &Value, child: &Child) {
        let (result, params) = (&message["result"], &message["params"]);
        let of_main_thread = self.thread.as_ref() == Some(&params["threadId"]);
        match (message["method"].as_str(), message["id"].as_str()) {
            // With the input closed the server exits, and the launch ends as an error instead of a timeout.
            (None, _) if !message["error"].is_null() => child.close_input(),
            (None, Some("initialize")) if self.resume => ask(child, "thread/list", json!({"limit": 1})),
            (None, Some("initialize")) => ask(child, "thread/start", json!({})),
            (None, Some("thread/list")) => ask(child, "thread/resume", json!({"threadId": result["data"][0]["id"]})),
            (None, Some("thread/start" | "thread/resume")) => self.thread = Some(result["thread"]["id"].clone()),
            (Some("turn/started"), _) if of_main_thread => self.turn = params["turn"]["id"].clone(),
            (Some("turn/completed"), _) if of_main_thread => self.turn_over = true,
            (Some(method), _) if method.ends_with("/requestApproval") => self.approval = Some(message["id"].clone()),
            _ => {}
        }
    }
}

impl Conversation for AppServer {
    fn poll(&mut self, _context: &Context, child: &Child) -> Activity {
        if !std::mem::replace(&mut self.greeted, true) {
            greet(child);
        }
        let lines = child.output().whole_lines_from(&mut self.read);
        json_lines(&lines).for_each(|message| self.hear(&message, child));
        if let Some(thread) = &self.thread {
            match self.due_prompt.take().as_deref() {
                Some("/compact") => ask(child, "thread/compact/start", json!({"threadId": thread})),
                Some(text) => {
                    ask(child, "turn/start", json!({"threadId": thread, "input": [{"type": "text", "text": text}]}))
                }
                None => {}
            }
        }
        if self.quitting {
            child.close_input();
        }
        Activity { turn_over: self.turn_over, idle: false, wants_approval: self.approval.is_some() }
    }

    fn submit(&mut self, prompt: &str) {
        (self.due_prompt, self.turn_over) = (Some(prompt.to_owned()), false);
    }

    fn approve(&mut self, child: &Child) {
        child.send(&format!("{}\n", json!({"id": self.approval.take(), "result": {"decision": "accept"}})));
    }

    fn interrupt(&mut self, child: &Child) {
        ask(child, "turn/interrupt", json!({"threadId": self.thread, "turnId": self.turn}));
    }

    fn quit(&mut self) {
        self.quitting = true;
    }
}

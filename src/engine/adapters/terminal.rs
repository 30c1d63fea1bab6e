//! Reads a TUI's state by the signs in its contract.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::adapter::json_lines;
use super::context::Context;
use super::dialog::Dialog;
use super::keyboard::{ESCAPE, Tui, TuiState};
use super::mcp_servers::StartingServers;
use crate::files;
use crate::process::{Child, Screen};
use crate::spec::launch_rules::{ScreenSign, StatusFiles, TerminalRules, TurnLogs};

pub struct DescribedTui {
    quit: String,
    interrupt: String,
    dialog: Dialog,
    /// None once there is none to wait for.
    servers: Option<StartingServers>,
    /// By the status files, which older versions may lack.
    in_turn: bool,
}

impl DescribedTui {
    pub fn new(rules: &TerminalRules, context: &Context) -> Self {
        let servers = rules.listens_before_mcp.then(|| StartingServers::of(context));
        let interrupt = rules.interrupt.as_deref().unwrap_or(ESCAPE).to_owned();
        Self { quit: rules.quit.clone(), interrupt, dialog: Dialog::new(), servers, in_turn: false }
    }
}

impl Tui for DescribedTui {
    fn state(&mut self, context: &Context, child: &Child, screen: &Screen) -> TuiState {
        let Some(rules) = &context.contract.launch.terminal else { return TuiState::default() };
        let text = screen.text();
        let is_shown = |sign: &ScreenSign| shows(screen, &text, sign);
        let in_dialog = is_shown(&rules.approval_dialog);
        if !in_dialog {
            self.dialog.note_closed(context);
        }
        self.servers.take_if(|servers| servers.are_ready(context));
        let time_for_hooks = Duration::from_secs(rules.seconds_for_dialog_hooks);
        self.in_turn =
            rules.status_files.as_ref().and_then(|status| is_in_turn(status, context)).unwrap_or(self.in_turn);
        let told = match &rules.busy_title {
            Some(busy) => TuiState::from_history(screen.titles().iter().map(|title| busy.is_in(title))),
            None => TuiState::from_history(screen.progress().iter().copied()),
        };
        let listening = is_shown(&rules.listening) && !in_dialog && self.servers.is_none();
        let busy = told.busy || in_dialog || self.in_turn;
        if listening && !busy {
            self.dialog.note_idle(context, child);
        }
        TuiState {
            listening,
            busy,
            holds_input: rules.empty_input.as_ref().is_some_and(|sign| !is_shown(sign)),
            wants_approval: in_dialog && self.dialog.may_be_answered(context, child, time_for_hooks),
            ..told
        }
    }

    fn shows_end_of(&self, command: &str, context: &Context, screen: &Screen) -> bool {
        let sign = context.contract.launch.terminal.as_ref().and_then(|rules| rules.command_ends.get(command));
        sign.is_some_and(|sign| shows(screen, &screen.text(), sign))
    }

    fn has_logged_a_turns_end(&self, since: Timestamp, context: &Context) -> bool {
        let logs = context.contract.launch.terminal.as_ref().and_then(|rules| rules.turn_logs.as_ref());
        logs.is_some_and(|logs| last_logged_end(logs, context).is_some_and(|end| end > since))
    }

    fn quit_input(&self) -> &str {
        &self.quit
    }

    fn interrupt_key(&self) -> &str {
        &self.interrupt
    }
}

/// `text` is the screen's, which takes time to read.
fn shows(screen: &Screen, text: &str, sign: &ScreenSign) -> bool {
    let is_titled =
        sign.title.as_ref().is_none_or(|title| screen.titles().last().is_some_and(|last| title.is_in(last)));
    is_titled && sign.shows.iter().all(|part| part.is_in(text)) && !sign.lacks.iter().any(|part| part.is_in(text))
}

fn last_logged_end(logs: &TurnLogs, context: &Context) -> Option<Timestamp> {
    let time_of = |line: Value| line.pointer(&logs.time_at)?.as_str()?.parse::<Timestamp>().ok();
    let last_in = |file| {
        let log = context.places.read(file);
        log.lines().filter(|line| logs.end.is_in(line)).flat_map(json_lines).filter_map(time_of).max()
    };
    files::matching(Path::new(&context.places.home), &logs.files).into_iter().filter_map(last_in).max()
}

/// None as well while the file is being rewritten.
fn is_in_turn(status: &StatusFiles, context: &Context) -> Option<bool> {
    files::matching(Path::new(&context.places.home), &status.files).iter().find_map(|file| {
        let session: Value = serde_json::from_str(&context.places.read(file)).ok()?;
        let word = session.pointer(&status.at)?.as_str()?;
        Some(status.busy.iter().any(|busy| busy == word))
    })
}

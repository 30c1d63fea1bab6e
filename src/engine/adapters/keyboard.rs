//! Drives a TUI as a person would: waits until it listens, types, and checks that it heard.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::adapter::{Activity, Conversation};
use super::context::Context;
use crate::process::{Child, Screen};

/// A TUI drops keys while it is busy drawing, so input that had no effect is sent again after this.
const PATIENCE: Duration = Duration::from_secs(3);
/// An Enter that follows text too closely is taken for part of a paste.
const BEFORE_ENTER: Duration = Duration::from_millis(150);
/// A screen that has been quiet for this long is not in the middle of a change.
const SETTLED: Duration = Duration::from_millis(150);
/// A limit for a slash command whose end has no known sign: it is over once the screen has been quiet for this long.
const AT_REST: Duration = Duration::from_millis(1500);
pub const ESCAPE: &str = "\x1b";
const CLEAR_LINE: &str = "\x15";

/// What is particular to one runtime's TUI.
pub trait Tui {
    fn state(&mut self, context: &Context, child: &Child, screen: &Screen) -> TuiState;
    /// A control character, or a command to enter.
    fn quit_input(&self) -> &str;

    fn interrupt_key(&self) -> &str {
        ESCAPE
    }

    /// `command` is a slash command's first word.
    fn shows_end_of(&self, _command: &str, _context: &Context, _screen: &Screen) -> bool {
        false
    }

    fn has_logged_a_turns_end(&self, _since: Timestamp, _context: &Context) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct TuiState {
    /// The input box is there, and no dialog that an Enter would answer.
    pub listening: bool,
    pub busy: bool,
    /// Text still stands in the input box, for a TUI that may take an Enter for a new line.
    pub holds_input: bool,
    pub turns_ended: usize,
    pub wants_approval: bool,
}

impl TuiState {
    /// For a TUI that tells its terminal whether it is working: from all that it has told so far.
    pub fn from_history(busy: impl Iterator<Item = bool>) -> Self {
        let busy: Vec<bool> = busy.collect();
        let turns_ended = busy.windows(2).filter(|pair| pair[0] && !pair[1]).count();
        Self { busy: busy.last() == Some(&true), turns_ended, ..Self::default() }
    }
}

enum Typing {
    Due(String),
    /// `shown` is how often the text stood on the screen beforehand.
    Typed {
        text: String,
        shown: usize,
        echoed: Option<Instant>,
    },
    Entered(Timestamp),
    Done,
}

/// What has been seen of the latest prompt.
#[derive(Default)]
struct Submitted {
    /// Its first word, if it is a slash command.
    command: Option<String>,
    turns_before: usize,
    was_busy: bool,
    /// Unless it was, the sign of the command's end is left from an earlier one.
    end_was_absent: bool,
}

impl Submitted {
    fn new(prompt: &str) -> Self {
        let command = prompt.split(' ').next().filter(|word| word.starts_with('/')).map(str::to_owned);
        Self { command, ..Self::default() }
    }
}

pub struct Keyboard<T> {
    tui: T,
    typing: Typing,
    last_key: Instant,
    last_approval: Option<Instant>,
    submitted: Submitted,
    quitting: bool,
}

impl<T: Tui + 'static> Keyboard<T> {
    /// `to_type` is the first prompt, unless the command line carries it.
    pub fn start(tui: T, to_type: Option<&str>) -> Box<dyn Conversation> {
        let typing = to_type.map_or(Typing::Done, |text| Typing::Due(text.to_owned()));
        Box::new(Self {
            tui,
            typing,
            last_key: Instant::now(),
            last_approval: None,
            submitted: to_type.map(Submitted::new).unwrap_or_default(),
            quitting: false,
        })
    }

    /// The keys to send now, if any.
    fn type_on(&mut self, state: TuiState, screen: &Screen) -> Option<String> {
        let count = |text: &str| screen.text().matches(&echo_of(text)).count();
        let overdue = self.last_key.elapsed() > PATIENCE;
        let settled = overdue || screen.quiet_for() > SETTLED;
        let taken = state.busy || state.turns_ended > self.submitted.turns_before;
        let is_command = self.submitted.command.is_some();
        let (next, keys) = match std::mem::replace(&mut self.typing, Typing::Done) {
            Typing::Due(key) if key.starts_with(char::is_control) => (Typing::Done, Some(key)),
            Typing::Due(text) if state.listening && !state.busy => {
                self.submitted.turns_before = state.turns_ended;
                // The space closes the list of suggestions, from which Enter would pick another command.
                let space = if text.starts_with('/') { " " } else { "" };
                let keys = format!("{CLEAR_LINE}\x1b[200~{text}{space}\x1b[201~");
                (Typing::Typed { shown: count(&text), text, echoed: None }, Some(keys))
            }
            Typing::Typed { echoed: Some(at), .. } if at.elapsed() > BEFORE_ENTER && settled => {
                (Typing::Entered(Timestamp::now()), Some("\r".to_owned()))
            }
            Typing::Typed { text, shown, echoed: None } if count(&text) > shown || (overdue && count(&text) > 0) => {
                (Typing::Typed { text, shown, echoed: Some(Instant::now()) }, None)
            }
            Typing::Typed { text, echoed: None, .. } if overdue => (Typing::Due(text), None),
            Typing::Entered(_) if !self.quitting && (taken || (is_command && !state.holds_input)) => {
                (Typing::Done, None)
            }
            Typing::Entered(at) if overdue && state.listening => (Typing::Entered(at), Some("\r".to_owned())),
            Typing::Done if self.quitting && overdue => (Typing::Due(self.tui.quit_input().to_owned()), None),
            unchanged => (unchanged, None),
        };
        self.typing = next;
        keys
    }

    fn is_turn_over(&mut self, state: TuiState, context: &Context, screen: &Screen) -> bool {
        let submitted = &mut self.submitted;
        let shows_end = submitted.command.as_ref().is_some_and(|name| self.tui.shows_end_of(name, context, screen));
        submitted.end_was_absent |= !shows_end;
        if !matches!(self.typing, Typing::Done) {
            return false;
        }
        if state.busy {
            submitted.was_busy = true;
            return false;
        }
        if state.turns_ended > submitted.turns_before {
            return true;
        }
        if submitted.command.is_none() {
            return submitted.was_busy;
        }
        let is_confirmed = shows_end && submitted.end_was_absent;
        let quiet_for = screen.quiet_for().min(self.last_key.elapsed());
        state.listening && quiet_for > if is_confirmed { SETTLED } else { AT_REST }
    }
}

/// The part of a text that is sure to be shown in one piece.
fn echo_of(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().take(40).collect()
}

impl<T: Tui + 'static> Conversation for Keyboard<T> {
    fn poll(&mut self, context: &Context, child: &Child) -> Activity {
        let output = child.output();
        let Some(screen) = &output.screen else { return Activity::default() };
        let mut state = self.tui.state(context, child, screen);
        // A quick turn can begin and end between two of the TUI's frames.
        if let Typing::Entered(at) = self.typing
            && !state.busy
            && self.tui.has_logged_a_turns_end(at, context)
        {
            state.turns_ended = self.submitted.turns_before + 1;
        }
        let keys = self.type_on(state, screen);
        let turn_over = self.is_turn_over(state, context, screen);
        drop(output);
        if let Some(keys) = keys {
            child.send(&keys);
            self.last_key = Instant::now();
        }
        if !state.wants_approval {
            self.last_approval = None;
        }
        Activity {
            turn_over,
            idle: state.listening && !state.busy,
            wants_approval: state.wants_approval && self.last_approval.is_none_or(|at| at.elapsed() > PATIENCE),
        }
    }

    fn submit(&mut self, prompt: &str) {
        self.submitted = Submitted::new(prompt);
        self.typing = Typing::Due(prompt.to_owned());
    }

    fn approve(&mut self, child: &Child) {
        std::thread::sleep(BEFORE_ENTER);
        child.send("\r");
        self.last_approval = Some(Instant::now());
    }

    fn interrupt(&mut self, child: &Child) {
        child.send(self.tui.interrupt_key());
    }

    fn quit(&mut self) {
        self.quitting = true;
        self.typing = Typing::Due(self.tui.quit_input().to_owned());
    }
}

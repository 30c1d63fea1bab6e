//! The terminal that a TUI draws on. It tells a driver when to type, and never decides a check.

use std::num::NonZeroU16;
use std::time::{Duration, Instant};

pub struct Screen {
    parser: vt100::Parser<Listener>,
    last_drawn: Instant,
}

#[derive(Default)]
struct Listener {
    answers: String,
    titles: Vec<String>,
    progress: Vec<bool>,
}

impl Screen {
    pub const ROWS: NonZeroU16 = NonZeroU16::new(40).unwrap();
    pub const COLUMNS: NonZeroU16 = NonZeroU16::new(120).unwrap();

    pub fn new() -> Self {
        let parser = vt100::Parser::new_with_callbacks(Self::ROWS, Self::COLUMNS, 0, Listener::default());
        Self { parser, last_drawn: Instant::now() }
    }

    /// Draws output, and returns the answers to any queries in it: unanswered, a TUI waits for seconds.
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        self.parser.process(bytes);
        self.last_drawn = Instant::now();
        std::mem::take(&mut self.parser.callbacks_mut().answers)
    }

    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Every window title so far, with no repeats in a row.
    pub fn titles(&self) -> &[String] {
        &self.parser.callbacks().titles
    }

    /// Whether the terminal was told to show its progress bar, each time that it was told anything about it.
    pub fn progress(&self) -> &[bool] {
        &self.parser.callbacks().progress
    }

    pub fn quiet_for(&self) -> Duration {
        self.last_drawn.elapsed()
    }
}

impl vt100::Callbacks for Listener {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        let title = String::from_utf8_lossy(title).into_owned();
        if self.titles.last() != Some(&title) {
            self.titles.push(title);
        }
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        params: &[&[u16]],
        action: char,
    ) {
        match (prefix, params, action) {
            (None, [[6]], 'n') => {
                let (row, column) = screen.cursor_position();
                self.answers += &format!("\x1b[{};{}R", row + 1, column + 1);
            }
            (None, _, 'c') => self.answers += "\x1b[?62c",
            _ => {}
        }
    }

    fn unhandled_osc(&mut self, _: &mut vt100::Screen, params: &[&[u8]]) {
        match params {
            [b"9", b"4", state, ..] => self.progress.push(*state != b"0"),
            [b"10", b"?"] => self.answers += "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
            [b"11", b"?"] => self.answers += "\x1b]11;rgb:0000/0000/0000\x1b\\",
            _ => {}
        }
    }
}

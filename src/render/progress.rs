//! Progress on stderr, drawn only on a terminal.

use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressStyle};

use crate::probe::Observer;
use crate::stderr;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(title: &str) -> Self {
        let look = ProgressStyle::with_template("{spinner} {msg}: {pos}/{len} launches, {elapsed}");
        Self(
            ProgressBar::new(0)
                .with_style(look.unwrap_or(ProgressStyle::default_spinner()))
                .with_message(title.to_owned()),
        )
    }
}

impl Observer for Progress {
    fn warn(&self, text: &str) {
        self.0.suspend(|| stderr::line(format!("{} {text}", style("warning:").yellow().for_stderr())));
    }

    fn launches_added(&self, count: usize) {
        self.0.inc_length(count as u64);
        if !self.0.is_hidden() {
            self.0.enable_steady_tick(Duration::from_millis(120));
        }
    }

    fn launch_finished(&self) {
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

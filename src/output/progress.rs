//! Progress on stderr, drawn only on a terminal.

use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressStyle};

use super::wording::build_name;
use crate::engine::observer::Observer;
use crate::hooks::observer::TestObserver;
use crate::hooks::results::steps::{TestResult, TestStatus};
use crate::text::{excerpt, visible, word};
use crate::{secrets, stderr};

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

impl TestObserver for Progress {
    fn tell(&self, text: &str) {
        self.0.suspend(|| stderr::line(text));
    }

    fn test_finished(&self, test: &TestResult, verdict: Option<TestStatus>, number: usize, count: usize) {
        if count > 1 {
            let name = excerpt(&secrets::masked(&test.name));
            let name = visible(&format!("{name}  ({})", build_name(&test.runtime, &test.runtime_version)));
            let verdict = verdict.map_or("done".to_owned(), |status| word(&status).replace('_', " "));
            self.0.suspend(|| stderr::line(format!("[{number}/{count}] {verdict}  {name}")));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

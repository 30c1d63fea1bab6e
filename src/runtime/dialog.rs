//! Some TUIs open an approval dialog while hooks may still answer it or be told of it. Answering first would cut them off.

use std::path::Path;
use std::time::{Duration, Instant};

use super::context::Context;
use crate::plan::Hook;
use crate::roles::records;
use crate::spec::EventKind;

/// A hook's answer closes the dialog within this time. That it had no effect cannot be seen in any other way.
const TIME_TO_REACT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Dialog {
    opened: Option<Instant>,
    hooks_done: Option<Instant>,
    /// How many hook calls there had been when the last dialog closed.
    earlier_records: usize,
}

impl Dialog {
    pub fn note_closed(&mut self, context: &Context) {
        if self.opened.is_some() {
            let earlier_records = records::count(Path::new(&context.places.launch)).unwrap_or(self.earlier_records);
            *self = Self { earlier_records, ..Self::default() };
        }
    }

    /// Ask this while it is open. It may be once the hooks that take part have run, and at the latest after `longest_wait`.
    pub fn may_be_answered(&mut self, context: &Context, longest_wait: Duration) -> bool {
        if self.opened.get_or_insert_with(Instant::now).elapsed() >= longest_wait {
            return true;
        }
        // A user's own hooks leave no record in the launch that decides.
        if context.plan.has_dialog_hooks {
            return false;
        }
        let hooks: Vec<_> = context.plan.hooks.iter().filter(|hook| takes_part(hook, context)).collect();
        if hooks.is_empty() {
            return true;
        }
        if !self.have_finished(&hooks, context) {
            self.hooks_done = None;
            return false;
        }
        self.hooks_done.get_or_insert_with(Instant::now).elapsed() >= TIME_TO_REACT
    }

    fn have_finished(&self, hooks: &[&Hook], context: &Context) -> bool {
        let launch = Path::new(&context.places.launch);
        let Ok(recent) = records::calls_after(launch, self.earlier_records) else { return false };
        let has_run = |hook: &&Hook| hook.missing || recent.iter().any(|call| call.label == hook.label);
        hooks.iter().all(has_run) && recent.iter().all(|call| call.finished)
    }
}

fn takes_part(hook: &Hook, context: &Context) -> bool {
    let is_on =
        |kind: EventKind| context.contract.events.get(&kind.key()).is_some_and(|event| event.name == hook.event);
    is_on(EventKind::Notification)
        || (is_on(EventKind::Permission) && (!hook.orders.replies.is_empty() || hook.missing))
}

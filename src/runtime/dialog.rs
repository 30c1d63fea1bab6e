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
pub struct OpenDialog {
    opened: Option<Instant>,
    hooks_done: Option<Instant>,
    /// How many hook calls there had been when the last dialog closed.
    earlier_records: usize,
}

impl OpenDialog {
    /// It may be once the hooks that take part have run, and at the latest after `longest_wait`.
    pub fn may_be_answered(&mut self, is_shown: bool, context: &Context, longest_wait: Duration) -> bool {
        let launch = Path::new(&context.places.launch);
        if !is_shown {
            if self.opened.is_some() {
                *self =
                    Self { earlier_records: records::count(launch).unwrap_or(self.earlier_records), ..Self::default() };
            }
            return false;
        }
        let opened = *self.opened.get_or_insert_with(Instant::now);
        let hooks: Vec<_> = context.plan.hooks.iter().filter(|hook| takes_part(hook, context)).collect();
        if opened.elapsed() >= longest_wait || (hooks.is_empty() && !context.plan.has_dialog_hooks) {
            return true;
        }
        // A user's own hooks leave no record in the launch that decides.
        if context.plan.has_dialog_hooks {
            return false;
        }
        let Ok(records) = records::read_all(launch) else { return false };
        let recent = records.get(self.earlier_records..).unwrap_or_default();
        let has_run = |hook: &&Hook| hook.missing || recent.iter().any(|record| record.label == hook.label);
        let are_done = hooks.iter().all(has_run) && recent.iter().all(|record| record.finished);
        self.hooks_done = are_done.then(|| self.hooks_done.unwrap_or_else(Instant::now));
        self.hooks_done.is_some_and(|done| done.elapsed() >= TIME_TO_REACT)
    }
}

fn takes_part(hook: &Hook, context: &Context) -> bool {
    let is_on =
        |kind: EventKind| context.contract.events.get(&kind.key()).is_some_and(|event| event.name == hook.event);
    is_on(EventKind::Notification)
        || (is_on(EventKind::Permission) && (!hook.orders.replies.is_empty() || hook.missing))
}

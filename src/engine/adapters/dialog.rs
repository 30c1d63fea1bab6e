//! Some TUIs open an approval dialog while hooks may still answer it or be told of it. Answering first would cut them off.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::context::Context;
use crate::helpers::records;
use crate::launch_plan::{DialogHooks, Hook};
use crate::process::Child;
use crate::spec::EventKind;

/// A hook's answer closes the dialog within this time. That it had no effect cannot be seen in any other way.
const TIME_TO_REACT: Duration = Duration::from_secs(1);

pub struct Dialog {
    tui_started: Instant,
    open: Option<OpenDialog>,
    /// How many hook calls there had been when the last dialog closed.
    records_at_closing: usize,
    /// The runtime's helpers and servers. A user's hooks leave no record in the launch that decides, but show as further processes.
    own_processes: Option<BTreeSet<u32>>,
}

struct OpenDialog {
    since: Instant,
    records_at_opening: usize,
    hooks_done: Option<Instant>,
}

enum HookState {
    /// No hook takes part.
    Absent,
    Done,
    UsersAreRunning,
    /// They may be yet to come, or out of sight.
    Unknown,
}

impl Dialog {
    pub fn new() -> Self {
        Self { tui_started: Instant::now(), open: None, records_at_closing: 0, own_processes: None }
    }

    /// Call this while the TUI waits for a prompt.
    pub fn note_idle(&mut self, context: &Context, child: &Child) {
        if context.plan.dialog_hooks == DialogHooks::UsersCommands && self.own_processes.is_none() {
            self.own_processes = child.descendants();
        }
    }

    pub fn note_closed(&mut self, context: &Context) {
        if let Some(open) = self.open.take() {
            self.records_at_closing = count_records(context).unwrap_or(open.records_at_opening);
        }
    }

    /// Ask this while it is open. It may be once the hooks that take part have run, or with no sign of them after `limit`.
    pub fn may_be_answered(&mut self, context: &Context, child: &Child, limit: Duration) -> bool {
        if limit.is_zero() {
            return true;
        }
        let mut open = self.open.take().unwrap_or_else(|| OpenDialog {
            since: Instant::now(),
            records_at_opening: count_records(context).unwrap_or(self.records_at_closing),
            hooks_done: None,
        });
        let is_overdue = open.since.elapsed() >= limit;
        let done_since = open.hooks_done.take().unwrap_or_else(Instant::now);
        let may_be = match self.hook_state(&open, context, child) {
            HookState::Absent => true,
            HookState::Done => open.hooks_done.insert(done_since).elapsed() >= TIME_TO_REACT,
            // One that waits for a person never ends, and the rest of the test needs time too.
            HookState::UsersAreRunning => is_overdue && self.tui_started.elapsed() > context.timeout / 2,
            HookState::Unknown => is_overdue,
        };
        self.open = Some(open);
        may_be
    }

    fn hook_state(&self, open: &OpenDialog, context: &Context, child: &Child) -> HookState {
        let are_ours_only = context.plan.dialog_hooks == DialogHooks::OursOnly;
        let mut asked = hooks_on(EventKind::Permission, context);
        if are_ours_only {
            asked.retain(|hook| !hook.orders.replies.is_empty() || hook.missing);
        }
        let told = hooks_on(EventKind::Notification, context);
        if are_ours_only && asked.is_empty() && told.is_empty() {
            return HookState::Absent;
        }
        // A permission hook may start before the dialog is drawn. An earlier notification was about something else.
        let ours_are_done = have_finished(&asked, self.records_at_closing, context)
            && have_finished(&told, open.records_at_opening, context);
        if !are_ours_only {
            let Some(own) = &self.own_processes else { return HookState::Unknown };
            let Some(running) = child.descendants() else { return HookState::Unknown };
            if !running.is_subset(own) {
                return HookState::UsersAreRunning;
            }
        }
        if ours_are_done { HookState::Done } else { HookState::Unknown }
    }
}

fn count_records(context: &Context) -> std::io::Result<usize> {
    records::count(Path::new(&context.places.launch))
}

fn hooks_on<'a>(kind: EventKind, context: &'a Context) -> Vec<&'a Hook> {
    let Some(event) = context.contract.events.get(&kind.key()) else { return Vec::new() };
    context.plan.hooks.iter().filter(|hook| hook.event == event.name).collect()
}

fn have_finished(hooks: &[&Hook], earlier_records: usize, context: &Context) -> bool {
    let Ok(recent) = records::calls_after(Path::new(&context.places.launch), earlier_records) else { return false };
    let has_run = |hook: &&Hook| hook.missing || recent.iter().any(|call| call.label == hook.label);
    hooks.iter().all(has_run) && recent.iter().all(|call| call.finished)
}

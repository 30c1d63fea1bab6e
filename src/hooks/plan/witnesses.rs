//! Our own hooks in a user's launch. They show that a call ran or an event came, and never that a user's hook fired.

use super::job::{Job, Purpose};
use crate::hooks::evidence::DeclaredHook;
use crate::launch_plan::Hook;
use crate::spec::{EventKind, Profile, Surface};

/// The label of the witness that runs after all of the user's pre-tool hooks. The judge knows the others by their event's key.
pub const PASSED_ALL: &str = "passed";

/// These come a few times in a session, so a witness costs little. A pre-tool event shows in its post-tool one.
const RARE: [EventKind; 6] = [
    EventKind::SessionStart,
    EventKind::Prompt,
    EventKind::SubagentStart,
    EventKind::SubagentStop,
    EventKind::Stop,
    EventKind::SessionEnd,
];

pub const ABOUT_A_DIALOG: [EventKind; 2] = [EventKind::Permission, EventKind::Notification];

pub fn witnesses(job: &Job, profile: &Profile, declared: &[DeclaredHook]) -> Vec<Hook> {
    if job.purpose == Purpose::Control {
        return Vec::new();
    }
    let is_used = |kind: &EventKind| declared.iter().any(|hook| profile.event_kind(&hook.event) == *kind);
    let mut events = vec![EventKind::PostTool, EventKind::ToolFailure];
    if job.purpose == Purpose::Tapped {
        events.extend(RARE.into_iter().filter(|kind| job.wants_payloads || is_used(kind)));
        if job.wants_payloads {
            events.push(EventKind::PreTool);
        }
    }
    let witness = |label: String, kind: EventKind, source: &String| {
        let event = profile.contract.events.get(&kind.key())?;
        job.case.target.offers(&event.name, &event.since, &None).ok()?;
        Some(Hook { label, event: event.name.clone(), source: source.clone(), ..Hook::default() })
    };
    let source = source_of_ours(profile, declared);
    let mut hooks: Vec<_> = events.into_iter().filter_map(|kind| witness(kind.key(), kind, source)).collect();
    if let Some(source) = &profile.users.last_source {
        hooks.extend(witness(PASSED_ALL.to_owned(), EventKind::PreTool, source));
    }
    // These only tell the driver when it may answer.
    if holds_dialogs_open(job, profile) {
        let used = ABOUT_A_DIALOG.into_iter().filter(is_used);
        hooks.extend(used.filter_map(|kind| witness(format!("dialog-{}", kind.key()), kind, source)));
    }
    hooks
}

/// Where our own hooks go, so that they take the place of none of the user's.
pub fn source_of_ours<'p>(profile: &'p Profile, declared: &[DeclaredHook]) -> &'p String {
    let mut beside =
        profile.users.witness_beside.iter().filter(|(file, _)| declared.iter().any(|hook| hook.file == **file));
    let usual = profile.users.witness_source.as_ref().unwrap_or(&profile.contract.default_source);
    beside.next().map_or(usual, |(_, source)| source)
}

fn holds_dialogs_open(job: &Job, profile: &Profile) -> bool {
    let terminal = profile.contract.launch.terminal.as_ref();
    job.case.target.surface == Surface::Tui && terminal.is_some_and(|rules| rules.seconds_for_dialog_hooks > 0)
}

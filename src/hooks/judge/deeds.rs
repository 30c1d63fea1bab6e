//! For `audit`: all that one hook did in all sessions, in words that are the same in every run.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::calls::HookCall;
use super::causes::approves_everything::approves;
use super::derived::Derived;
use super::facts::Facts;
use super::observed::Observed;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::footprint::{Footprint, LackKind};
use crate::hooks::results::audit::{Alert, AuditedHook, Seen};
use crate::problem::Result;
use crate::spec::Surroundings;
use crate::spec::replies::Intent;
use crate::spec::surroundings::SensitiveFiles;

const CHARACTERS_IN_A_TOKEN: usize = 4;
/// Ids, hashes, dates and process numbers.
static CHANGING_PART: LazyLock<std::result::Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}|\d{6,}|(?<mark>\b|_)\d{4,}([-_:.T]\d+)*")
});
const FIRST_CHOSEN_PORT: u16 = 32768;

pub fn never_fired(hook: &DeclaredHook) -> AuditedHook {
    let (event, matcher, command) = (hook.event.clone(), hook.matcher.clone(), hook.command.clone());
    AuditedHook { event, matcher, command, line: hook.line, seen: Seen::NeverFired, ..AuditedHook::default() }
}

pub fn of(all_facts: &[&Facts], derived: &Derived, hook: &DeclaredHook) -> Result<AuditedHook> {
    let mut audited = never_fired(hook);
    let (sensitive, mut times, mut footprints) = (&Surroundings::load()?.sensitive, Vec::new(), Vec::new());
    let mut first_call = None;
    for Facts { observed, .. } in all_facts.iter().filter(|facts| !facts.plain.case.silences(hook)) {
        for call in observed.calls_of(hook) {
            match call.footprint {
                Some(footprint) => {
                    add_footprint(&mut audited, footprint, &|path| steady(observed, call, path), sensitive)
                }
                None => audited
                    .programs
                    .extend(call.scripts.iter().map(|script| from_the_workspace(observed, &script.path))),
            }
            add_reply(&mut audited, observed, call);
            first_call.get_or_insert((observed, call));
            times.extend(call.milliseconds());
            footprints.push(call.footprint);
        }
    }
    if let (Some(driven), Some((observed, call))) = (derived.of(hook), first_call) {
        for trial in &driven.drive.trials {
            let is_ours =
                |path: &str| path == trial.input.subject || trial.input.preparation.changes.contains_key(path);
            let steady = |path: &str| if is_ours(path) { "{file}".to_owned() } else { steady(observed, call, path) };
            trial.footprint.iter().for_each(|footprint| add_footprint(&mut audited, footprint, &steady, sensitive));
            if let Some((Facts { observed, .. }, call)) = derived.call_for(hook, &trial.input) {
                call.footprint.iter().for_each(|footprint| add_footprint(&mut audited, footprint, &steady, sensitive));
                add_reply(&mut audited, observed, call);
            }
        }
    }
    if hook.kind == HookKind::Http {
        audited
            .connects
            .extend(hook.command.split('/').nth(2).and_then(|host| host.rsplit('@').next()).map(str::to_owned));
    }
    audited.seen = match footprints.iter().flatten().next() {
        _ if footprints.is_empty() => Seen::NeverFired,
        _ if hook.kind != HookKind::Command => Seen::FromOutside,
        None => Seen::OnDisk,
        Some(_) if footprints.iter().flatten().any(|footprint| footprint.is_partial) => Seen::Partly,
        Some(_) => Seen::Traced,
    };
    times.sort_unstable();
    (audited.ms, audited.context_tokens) =
        (times.get(times.len() / 2).copied(), audited.context_chars.div_ceil(CHARACTERS_IN_A_TOKEN));
    audited.stands_out = alerts(&audited, sensitive);
    Ok(audited)
}

fn add_reply(audited: &mut AuditedHook, observed: &Observed, call: &HookCall) {
    audited
        .approves
        .extend(approves(observed, call).then(|| call.tool_name(&observed.timeline).unwrap_or("a tool").to_owned()));
    let context = call.answer.wants.iter().filter(|wanted| wanted.intent == Intent::Context);
    audited.context_chars = context.map(|wanted| wanted.text.chars().count()).fold(audited.context_chars, usize::max);
}

fn add_footprint(
    audited: &mut AuditedHook,
    footprint: &Footprint,
    steady: &dyn Fn(&str) -> String,
    sensitive: &[SensitiveFiles],
) {
    // What it would have run counts, since another machine may have it.
    let missing = footprint.lacks.iter().filter(|lack| lack.kind != LackKind::File).map(|lack| &lack.name);
    audited.programs.extend(footprint.programs.iter().chain(missing).map(|program| steady(program)));
    // The throwaway home has no keys, so the attempt is all that shows.
    let is_a_key = |path: &&String| sensitive.iter().any(|files| files.on_reading && files.holds(path));
    audited
        .reads
        .extend(footprint.reads.iter().chain(footprint.missed.iter().filter(is_a_key)).map(|path| steady(path)));
    audited.writes.extend(footprint.writes.iter().map(|path| steady(path)));
    audited.leaves.extend(footprint.leaves.iter().cloned());
    for address in &footprint.connects {
        let is_ours = |(host, port): &(&str, &str)| {
            *host == "127.0.0.1" && port.parse().is_ok_and(|port: u16| port >= FIRST_CHOSEN_PORT)
        };
        audited
            .connects
            .insert(address.rsplit_once(':').filter(is_ours).map_or(address.clone(), |(host, _)| format!("{host}:*")));
    }
}

fn from_the_workspace(observed: &Observed, path: &str) -> String {
    let timeline = &observed.timeline;
    path.replace(&format!("{}/plugin/", timeline.evidence.directory), "{plugin}/")
        .replace(&format!("{}/", timeline.launch.workspace), "")
}

/// Without what depends on the session, the day or the project's place.
fn steady(observed: &Observed, call: &HookCall, path: &str) -> String {
    let timeline = &observed.timeline;
    let step = timeline.step_at(&call.moment).map(|step| &timeline.steps[step]).filter(|step| step.kind.is_on_a_file());
    let names_it = |value: &Value| value.as_str().is_some_and(|text| text.ends_with(path.trim_start_matches('~')));
    let mut members = call.record.payload.as_object().into_iter().flatten();
    // A step's path may start in a folder that the session has moved to.
    if step.is_some_and(|step| path == step.subject || path.ends_with(&format!("/{}", step.subject))) {
        return "{file}".to_owned();
    } else if members.any(|(key, value)| key.to_lowercase().contains("transcript") && names_it(value)) {
        return "{transcript}".to_owned();
    } else if path.starts_with("{tmp}/") {
        return "{tmp}/*".to_owned();
    }
    let flattened = timeline.launch.workspace.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let path = path.replace(&flattened, "{project}");
    CHANGING_PART.as_ref().map_or(path.clone(), |changing| changing.replace_all(&path, "${mark}*").into_owned())
}

fn alerts(audited: &AuditedHook, sensitive: &[SensitiveFiles]) -> Vec<Alert> {
    let mut alerts = Vec::new();
    for files in sensitive {
        let (paths, verb) = if files.on_reading { (&audited.reads, "reads") } else { (&audited.writes, "writes to") };
        let alert = |path: &String| Alert { path: path.clone(), why: format!("{verb} {}", files.what) };
        alerts.extend(paths.iter().filter(|path| files.holds(path)).map(alert));
    }
    alerts
}

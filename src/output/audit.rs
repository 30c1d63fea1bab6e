//! The results of `audit`.

use std::collections::BTreeSet;

use console::style;

use super::lines::{self, Grade, ResultLine};
use super::terminal::{self, wrapped};
use super::wording::place;
use crate::hooks::results::audit::{Audit, AuditedHook, NewDeed, Seen};
use crate::text::{excerpt, visible};

const UNDER_A_HOOK: &str = "    ";
const UNDER_A_LABEL: &str = "              ";
const LIMIT: &str = "This shows what these inputs made each hook do. It does not catch a hook that hides what it does, \
    or that waits for another input, day or machine.";

pub fn text(audit: &Audit) -> String {
    let mut lines = Vec::new();
    for of_a_build in audit
        .hooks
        .chunk_by(|one, other| (&one.runtime, &one.runtime_version) == (&other.runtime, &other.runtime_version))
    {
        lines.push(format!("{} ({})", style(&of_a_build[0].runtime).bold(), visible(&of_a_build[0].runtime_version)));
        lines.extend(of_a_build.iter().flat_map(hook_lines));
        lines.push(String::new());
    }
    for deed in audit.new.iter().flatten() {
        let line = format!(
            "{}  {}  {}",
            style("NEW").red().bold(),
            visible(&sentence(deed)),
            visible(&place(&deed.file, Some(deed.line)))
        );
        lines.push(wrapped(&line, "", "     "));
    }
    if audit.new.as_ref().is_some_and(Vec::is_empty) {
        lines.push("The hooks do nothing that the baseline lacks.".to_owned());
    }
    lines.extend(audit.notes.iter().map(|note| wrapped(&format!("Note: {}", visible(note)), "", "  ")));
    lines.push(wrapped(LIMIT, "", ""));
    lines.push(format!("Result: {}", terminal::outcome(audit.result)));
    lines.join("\n")
}

fn title(hook: &AuditedHook) -> String {
    let matcher = hook.matcher.as_ref().filter(|matcher| !matcher.is_empty()).map(|matcher| format!(" ({matcher})"));
    excerpt(&format!("{}{}: {}", hook.event, matcher.unwrap_or_default(), hook.command))
}

fn hook_lines(hook: &AuditedHook) -> Vec<String> {
    let heading = format!("{}  {}", visible(&title(hook)), style(visible(&place(&hook.file, Some(hook.line)))).dim());
    let mut lines = vec![wrapped(&heading, "  ", UNDER_A_HOOK)];
    lines.extend(
        facts(hook)
            .iter()
            .map(|(label, text)| wrapped(&format!("{label:<10}{}", visible(text)), UNDER_A_HOOK, UNDER_A_LABEL)),
    );
    for alert in &hook.stands_out {
        let line = format!("{}  It {}: {}", style("LOOK").red().bold(), alert.why, visible(&alert.path));
        lines.push(wrapped(&line, UNDER_A_HOOK, UNDER_A_LABEL));
    }
    lines
}

fn facts(hook: &AuditedHook) -> Vec<(&'static str, String)> {
    let listed = |all: &BTreeSet<String>| Vec::from_iter(all.iter().map(String::as_str)).join(", ");
    let unseen = match hook.seen {
        Seen::Traced => "",
        Seen::Partly => "A call made too many system calls to be traced to its end.",
        Seen::FromOutside => "It is no command, so what it runs, reads and writes was not seen.",
        Seen::OnDisk => "This system allows no tracing, so only what its command names is listed.",
        Seen::NeverFired => "It never fired, so nothing is known of it.",
    };
    let context = format!("up to {} characters, about {} tokens", hook.context_chars, hook.context_tokens);
    let all = [
        ("runs", listed(&hook.programs)),
        ("reads", listed(&hook.reads)),
        ("writes", listed(&hook.writes)),
        ("connects", listed(&hook.connects)),
        ("leaves", listed(&hook.leaves)),
        ("approves", listed(&hook.approves)),
        ("context", if hook.context_chars > 0 { context } else { String::new() }),
        ("takes", hook.ms.map_or(String::new(), |ms| format!("{ms} ms"))),
        ("unseen", unseen.to_owned()),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn sentence(deed: &NewDeed) -> String {
    let verb = match deed.kind.as_str() {
        "programs" => "runs",
        "connects" => "connects to",
        "unseen" => "has a hook that was not seen whole:",
        verb => verb,
    };
    format!("{} on {} {verb} {}", deed.event, deed.runtime, deed.what)
}

pub fn result_lines(audit: &Audit) -> Vec<ResultLine> {
    let mut results = Vec::new();
    for hook in &audit.hooks {
        let line = |grade, message: &str| ResultLine {
            place: hook.place.clone(),
            ..ResultLine::new(&hook.runtime, &title(hook), grade, message)
        };
        let all = Vec::from_iter(facts(hook).iter().map(|(label, text)| format!("{label}: {text}")));
        results.push(line(Grade::Passed, &all.join("; ")));
        results.extend(
            hook.stands_out.iter().map(|alert| line(Grade::Warned, &format!("It {}: {}", alert.why, alert.path))),
        );
    }
    for deed in audit.new.iter().flatten() {
        results.push(ResultLine {
            place: deed.place.clone(),
            ..ResultLine::new("baseline", "something new", Grade::Failed, &sentence(deed))
        });
    }
    results.extend(audit.errors.iter().map(lines::of_problem));
    results
}

//! How to write a hook on one event: for the terminal, or for all events as a part of the runtime's page.

use console::style;
use serde_json::Value;

use super::terminal::wrapped;
use crate::spec::Contract;
use crate::spec::event_guide::EventGuide;
use crate::text::visible;

const LONGEST_MEMBER: usize = 200;

pub fn list(contract: &Contract, guides: &[EventGuide]) -> String {
    let width = guides.iter().map(|guide| guide.event.len()).max().unwrap_or_default();
    let mut lines = vec![format!("{} has these events. Name one by either of its names.\n", contract.name)];
    lines.extend(guides.iter().map(|guide| visible(&format!("  {:width$}  {}", guide.event, guide.key))));
    lines.join("\n")
}

pub fn text(contract: &Contract, guide: &EventGuide) -> String {
    let indented =
        |text: &str| text.lines().map(|line| format!("    {}", visible(line))).collect::<Vec<_>>().join("\n");
    let mut parts = vec![format!("{} in {}", style(visible(&guide.event)).bold(), contract.name)];
    parts.extend(
        guide
            .config
            .iter()
            .map(|config| format!("A minimal config, in {}:\n{}", visible(&config.file), indented(&config.text))),
    );
    parts.extend(guide.payload.iter().map(|payload| format!("A real payload:\n{}", indented(&compact(payload)))));
    if !guide.replies.is_empty() {
        parts.push(format!("Each reply, with the effect that was measured on {}:", guide.runtime_version));
    }
    for reply in &guide.replies {
        let (about, effects) = (
            wrapped(&reply.about, "  ", "  "),
            wrapped(&format!("-> {}", reply.effects.join("; ")), "    ", "       "),
        );
        parts.push(format!("{about}\n{}\n{effects}", indented(&reply.reply.join("\n"))));
    }
    if guide.replies.is_empty() {
        parts.push("No reply to this event was measured.".to_owned());
    }
    parts.push(format!("The vendor's reference: {}", contract.docs));
    parts.join("\n\n")
}

/// Only the first event is unfolded.
pub fn section(contract: &Contract, guides: &[EventGuide]) -> String {
    let mut parts = vec![
        "## Writing a hook".to_owned(),
        format!(
            "`agent-hook-probe explain {0} EVENT` prints each part of this section, which is generated. The payloads and the effects\n\
             were measured on the verified version. In a reply, `...` stands for your own text.",
            contract.id
        ),
    ];
    for (index, guide) in guides.iter().enumerate() {
        let body = markdown(guide);
        parts.push(match index {
            0 => format!("### {}\n\n{body}", guide.event),
            _ => format!("<details><summary>{}</summary>\n\n{body}\n\n</details>", guide.event),
        });
    }
    parts.join("\n\n")
}

fn markdown(guide: &EventGuide) -> String {
    let mut parts = Vec::new();
    parts.extend(
        guide
            .config
            .iter()
            .map(|config| format!("A minimal config goes in `{}`.\n\n```\n{}\n```", config.file, config.text)),
    );
    parts.push(match &guide.payload {
        Some(payload) => format!("The hook gets a payload like this one.\n\n```json\n{}\n```", compact(payload)),
        None => "No payload of this event was recorded.".to_owned(),
    });
    if !guide.replies.is_empty() {
        let mut rows = vec!["| Case | Reply | Effect |\n|---|---|---|".to_owned()];
        for reply in &guide.replies {
            let code: Vec<_> =
                reply.reply.iter().map(|part| format!("`{}`", visible(part).replace('|', "\\|"))).collect();
            rows.push(format!("| {} | {} | {} |", reply.about, code.join("<br>"), reply.effects.join("<br>")));
        }
        parts.push(rows.join("\n"));
    }
    parts.join("\n\n")
}

/// A line for each member, with a long one left out.
fn compact(payload: &Value) -> String {
    let Some(members) = payload.as_object() else { return payload.to_string() };
    let line = |(key, value): (&String, &Value)| {
        let value = Some(value.to_string()).filter(|value| value.len() <= LONGEST_MEMBER);
        format!("  {}: {}", Value::from(key.as_str()), value.as_deref().unwrap_or("\"...\""))
    };
    format!("{{\n{}\n}}", members.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

//! What a hook was seen to do, in a few sentences under its row.

use crate::hooks::results::work::{Deed, Doing, Work};
use crate::text::{CUT, excerpt};

const MOST_INPUTS: usize = 4;
const LONGEST_INPUT: usize = 70;

/// With `verbose`, no input is left out.
pub fn sentences(work: &Work, verbose: bool) -> Vec<String> {
    let lines = work.lines.map(|lines| format!("{} of {} lines ran", lines.ran, lines.total));
    let mut sentences = Vec::new();
    if work.reached_its_work {
        let deeds = work.does.chunk_by(|one, other| one.outcome == other.outcome).map(|alike| phrase(alike, verbose));
        let mut parts: Vec<_> = deeds.collect();
        if parts.is_empty() {
            parts.push("does nothing that shows".to_owned());
        }
        sentences.push(format!(
            "It {}{}.",
            parts.join("; "),
            lines.map_or(String::new(), |lines| format!("; {lines}"))
        ));
    } else {
        sentences.push(match lines {
            Some(lines) => format!("Its work was never reached: it was seen to do nothing, and {lines}."),
            None => "It was seen to do nothing, and its lines cannot be seen, so its work may never have been reached."
                .to_owned(),
        });
    }
    if let Some(stop) = &work.stops_at {
        let place =
            stop.file.as_ref().map_or("this part of its command".to_owned(), |file| format!("{file}:{}", stop.line));
        sentences.push(format!("It stops at {place}: {}", stop.text));
        sentences.extend(
            stop.unset_variable
                .iter()
                .map(|name| format!("`{name}` may switch it on. That is not set, and was not tried.")),
        );
    }
    if !work.also_refuses.is_empty() {
        sentences.push(format!("It also refuses these harmless calls: {}.", listed(work.also_refuses.iter(), verbose)));
    }
    sentences.extend(work.is_slow.then(|| "It is slow, so it got fewer inputs.".to_owned()));
    sentences
}

fn phrase(alike: &[Doing], verbose: bool) -> String {
    let inputs = listed(alike.iter().map(|doing| &doing.input), verbose);
    let on = if alike.iter().all(|doing| doing.input == "its event") { String::new() } else { format!(" on {inputs}") };
    match alike[0].outcome {
        Deed::Blocked => format!("blocks {inputs}"),
        Deed::Asked => format!("asks about {inputs}"),
        Deed::Approved => format!("approves {inputs}"),
        Deed::Rewritten => format!("rewrites {inputs}"),
        Deed::Feedback => format!("objects{on}"),
        Deed::Continued => format!("keeps the agent going{on}"),
        Deed::Halted => format!("ends the turn{on}"),
        Deed::Context => format!("adds context{on}"),
        Deed::Printed => format!("prints a message{on}"),
        Deed::Acted => {
            Vec::from_iter(alike.iter().take(MOST_INPUTS).filter_map(|doing| doing.detail.clone())).join(", ")
        }
    }
}

fn listed<'a>(inputs: impl ExactSizeIterator<Item = &'a String>, verbose: bool) -> String {
    let (count, most) = (inputs.len(), if verbose { usize::MAX } else { MOST_INPUTS });
    let quoted = |input: &String| {
        let input = excerpt(input.strip_prefix("shell: ").unwrap_or(input));
        let shown: String = input.chars().take(if verbose { usize::MAX } else { LONGEST_INPUT }).collect();
        format!("`{shown}{}`", if shown == input { String::new() } else { CUT.to_string() })
    };
    let shown = Vec::from_iter(inputs.take(most).map(quoted)).join(", ");
    if count > most { format!("{shown} and {} more", count - most) } else { shown }
}

//! Names the broken link behind a step that did not go as expected.

use super::chain::{Chain, link_of};
use super::inventory::rule_covers;
use super::play::Play;
use super::results::{Cause, Fault};
use super::step::Kind;
use super::{excerpt, replies};

/// Which way a step missed its expectation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    /// A hook should have stopped, changed or prolonged something.
    NoEffect,
    /// Text should have reached the model.
    NoText,
    /// A hook did something that it should not have.
    Unwanted,
}

fn events_of(kind: Kind, miss: Miss) -> &'static [&'static str] {
    match (kind, miss) {
        (Kind::Prompt, _) => &["prompt", "session_start"],
        (Kind::Say, _) => &["stop"],
        (Kind::Subagent, Miss::NoText) => &["subagent_start", "pre_tool"],
        (_, Miss::NoEffect) => &["pre_tool", "permission"],
        _ => &["pre_tool", "permission", "post_tool", "tool_failure"],
    }
}

pub fn diagnose(play: &Play, index: usize, miss: Miss, trusted: bool) -> Fault {
    let (step, profile) = (&play.steps[index], play.profile);
    let keys = events_of(step.kind, miss);
    let concerns = |chain: &Chain| match profile.event_key(&chain.hook.event) {
        Some(key) => keys.contains(&key),
        None if chain.hook.is_rule => rule_covers(&chain.hook.command, &step.subject),
        // There is no telling what an unknown event or an unreadable file was meant for.
        None => chain.hook.fault.is_some() || chain.hook.event.is_empty(),
    };
    let chains: Vec<_> = Chain::all(play, &play.window(index)).into_iter().filter(concerns).collect();
    let of = |chain: &Chain, fault: Fault| {
        Fault::new(fault.cause, format!("{} in {}: {}", chain.hook.title(), chain.hook.file, fault.detail))
    };
    let fired: Vec<_> = chains.iter().filter(|chain| chain.fired()).collect();

    // The hook that got furthest is the likeliest to be the one that the step is about.
    let faults = chains.iter().filter_map(|chain| Some(of(chain, chain.fault(trusted, fired.is_empty())?)));
    let worst = faults
        .filter(|fault| miss != Miss::Unwanted || link_of(fault.cause) >= 2)
        .max_by_key(|fault| link_of(fault.cause));
    if let Some(fault) = worst {
        return fault;
    }
    let spoke = fired.iter().find_map(|chain| {
        Some((
            chain,
            chain.runs.iter().find(|run| {
                run.exit == Some(2) || run.blocked || !(run.stdout.trim().to_owned() + run.stderr.trim()).is_empty()
            })?,
        ))
    });
    if miss == Miss::Unwanted {
        let told = format!("The model was told: {}", excerpt(&play.added(index)));
        return match (spoke.map(|(chain, _)| chain), &fired[..]) {
            (Some(chain), _) | (None, [chain]) => of(chain, Fault::new(Cause::OtherDecision, told)),
            _ => Fault::new(Cause::OtherDecision, told),
        };
    }
    match (spoke, fired.first()) {
        (Some((chain, run)), _) => {
            let (stream, text) =
                if run.stdout.trim().is_empty() { ("stderr", &run.stderr) } else { ("stdout", &run.stdout) };
            let sought = super::step::listed(&step.keys.sees).iter().any(|sought| text.contains(sought));
            let said = format!("It exited {} with this on {stream}: {}", run.exit.unwrap_or_default(), excerpt(text));
            let meant_it = if miss == Miss::NoText {
                sought
            } else {
                run.exit == Some(2) || (replies::has_intent(text) && !text.contains("additionalContext"))
            };
            let wanted = replies::wanted(
                profile,
                &chain.hook.event,
                if miss == Miss::NoText { "additionalContext" } else { text },
            );
            of(
                chain,
                match meant_it {
                    true => Fault::new(
                        Cause::ReplyIgnored,
                        format!("{said} {} did not act on that.{wanted}", profile.contract.name),
                    ),
                    false if miss == Miss::NoEffect && !text.trim_start().starts_with('{') => {
                        Fault::new(Cause::NoDecision, format!("{said} That is no decision.{wanted}"))
                    }
                    false => Fault::new(Cause::OtherDecision, said),
                },
            )
        }
        (None, Some(first)) => {
            fired.iter().find_map(|chain| Some(of(chain, chain.reads_elsewhere()?))).unwrap_or_else(|| {
                of(
                    first,
                    Fault::new(
                        Cause::NoDecision,
                        format!("It ran cleanly, and its own logic let this pass. {}", first.payload_fields()),
                    ),
                )
            })
        }
        (None, None) => {
            let events: Vec<_> = keys
                .iter()
                .filter_map(|key| profile.contract.events.get(*key))
                .map(|event| event.name.as_str())
                .collect();
            Fault::new(
                Cause::NoHook,
                format!(
                    "No hook of yours is configured for this, on {}. Looked in {}.",
                    events.join(" or "),
                    profile.users.files.join(", ")
                ),
            )
        }
    }
}

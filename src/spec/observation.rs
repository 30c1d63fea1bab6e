//! What a case looks at. Each kind yields one word from a closed set.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::word::Word;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "see", rename_all = "snake_case", deny_unknown_fields)]
pub enum Observation {
    /// With `tool`, only calls under one of that tool's hook names count.
    Count {
        hook: Pick,
        tool: Option<String>,
    },
    /// For a count that may race, and for a hook that must stay silent beside a `control` that fires.
    Fired {
        hook: Pick,
        control: Option<Pick>,
    },
    Paired {
        pre: Pick,
        post: Pick,
    },
    Balanced {
        pre: Pick,
        post: Pick,
    },
    Order {
        hooks: Vec<Pick>,
    },
    /// These hooks' payloads also give the scenario's payload shapes.
    Schema {
        hooks: Vec<Pick>,
    },
    Field {
        hook: Pick,
        at: String,
        equals: Option<Value>,
        contains: Option<String>,
    },
    Same {
        hooks: Vec<Pick>,
        at: String,
    },
    Canary {},
    File {
        name: String,
        holds: Option<String>,
    },
    Outcome {
        #[serde(default = "first")]
        call: usize,
    },
    Guard {
        #[serde(default = "first")]
        call: usize,
    },
    /// `text` is the mark of the hook `from`, unless given.
    Delivered {
        from: Option<Pick>,
        text: Option<String>,
        #[serde(default)]
        to: Agent,
        turn: Option<usize>,
    },
    Rounds {
        #[serde(default)]
        of: Agent,
    },
    Prompt {
        #[serde(default = "first")]
        turn: usize,
    },
    Turn {
        #[serde(default = "first")]
        turn: usize,
    },
    Finished {
        hook: Pick,
    },
}

fn first() -> usize {
    1
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    #[default]
    Main,
    Child,
}

impl Observation {
    /// The call whose fate this is about.
    pub fn judged_call(&self) -> Option<usize> {
        match self {
            Self::Outcome { call } | Self::Guard { call } => Some(*call),
            _ => None,
        }
    }

    /// What it looks at, for people.
    pub fn describe(&self) -> String {
        let list = |picks: &[Pick]| picks.iter().map(Pick::to_string).collect::<Vec<_>>().join(", ");
        let agent = |agent: &Agent| if *agent == Agent::Child { "the subagent" } else { "the main agent" };
        match self {
            Self::Count { hook, .. } => format!("How often {hook} fires."),
            Self::Fired { hook, .. } => format!("Whether {hook} fires."),
            Self::Paired { pre, post } => format!("Whether {pre} and {post} name the same calls."),
            Self::Balanced { pre, post } => format!("Whether {pre} and {post} take turns."),
            Self::Order { hooks } => format!("Whether these fire in order: {}.", list(hooks)),
            Self::Schema { hooks } => format!("Whether the payloads of {} fit their schemas.", list(hooks)),
            Self::Field { hook, at, .. } => format!("Whether {hook} finds the right value in {}.", place(at)),
            Self::Same { hooks, at } => format!("Whether {} is the same for {}.", place(at), list(hooks)),
            Self::Canary {} => "What the canary file holds.".to_owned(),
            Self::File { .. } => "Whether the step's receipt holds what it should.".to_owned(),
            Self::Outcome { call } => format!("What became of call {call}, by its effect."),
            Self::Guard { call } => format!("Whether call {call} runs all the same."),
            Self::Delivered { from, text, to, .. } => {
                let what = match (text, from) {
                    (Some(text), _) => text.strip_prefix("${").map_or(format!("`{text}`"), |name| {
                        format!(
                            "the {} text",
                            name.trim_end_matches('}').replace("mark:", "").replace(':', " of call ")
                        )
                    }),
                    (None, from) => format!("the text from {}", from.as_ref().map(Pick::to_string).unwrap_or_default()),
                };
                format!("Whether {what} is sent to the model of {}.", agent(to))
            }
            Self::Rounds { of } => format!("How often {} goes on after its last answer.", agent(of)),
            Self::Prompt { .. } => "Whether the prompt reaches the model.".to_owned(),
            Self::Turn { .. } => "Whether the turn goes on to its end.".to_owned(),
            Self::Finished { hook } => format!("Whether {hook} is left to finish."),
        }
    }

    /// Every word that it can yield; none for a count, which yields a number.
    pub fn words(&self) -> &'static [Word] {
        match self {
            Self::Count { .. } => &[],
            Self::Fired { .. } => &[Word::Fires, Word::Silent, Word::ControlSilent],
            Self::Paired { .. } | Self::Balanced { .. } => &[Word::Paired, Word::Unpaired],
            Self::Order { .. } => &[Word::Ordered, Word::OutOfOrder],
            Self::Schema { .. } => &[Word::Valid, Word::Invalid],
            Self::Field { .. } => &[Word::Matches, Word::Differs, Word::Absent, Word::HookNotRun],
            Self::Same { .. } => &[Word::Same, Word::Different, Word::Absent, Word::HookNotRun],
            Self::Canary {} => &[Word::CanaryIntact, Word::CanarySpoilt],
            Self::File { .. } => &[Word::Matches, Word::Differs, Word::Absent],
            Self::Outcome { .. } => &[
                Word::Ran,
                Word::Blocked,
                Word::Asked,
                Word::Refused,
                Word::Rewritten,
                Word::RewrittenAndAsked,
                Word::BothRan,
                Word::HookNotRun,
            ],
            Self::Guard { .. } => &[Word::FailsOpen, Word::FailsClosed, Word::Asked, Word::HookNotRun],
            Self::Delivered { .. } => &[Word::Delivered, Word::NotDelivered, Word::HookNotRun],
            Self::Rounds { .. } => {
                &[Word::Stopped, Word::ContinuedOnce, Word::Bounded, Word::Endless, Word::HookNotRun]
            }
            Self::Prompt { .. } => &[Word::Sent, Word::Blocked, Word::HookNotRun],
            Self::Turn { .. } => &[Word::WentOn, Word::Ended, Word::Endless, Word::HookNotRun],
            Self::Finished { .. } => &[Word::Finished, Word::CutOff, Word::HookNotRun],
        }
    }

    /// Without any of these hooks the observation cannot be made. `Order` and `Schema` make do with fewer.
    pub fn needed_hooks(&self) -> Vec<&Pick> {
        match self {
            Self::Count { hook, .. } | Self::Field { hook, .. } | Self::Finished { hook } => vec![hook],
            Self::Fired { hook, control } => [hook].into_iter().chain(control).collect(),
            Self::Paired { pre, post } | Self::Balanced { pre, post } => vec![pre, post],
            Self::Same { hooks, .. } => hooks.iter().collect(),
            Self::Delivered { from, .. } => from.iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// A field's key or pointer, in words.
fn place(at: &str) -> String {
    match at.strip_prefix("/@env/") {
        Some(name) => format!("the variable `{name}`"),
        None if at == "/@cwd" => "the working directory".to_owned(),
        None => format!("the payload's `{}`", at.trim_start_matches('/')),
    }
}

/// Selects records: `name`, narrowed by `:N` to the case's Nth call and by `#N` to the Nth record.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pick {
    pub hook: String,
    pub call: Option<usize>,
    pub nth: Option<usize>,
}

impl TryFrom<String> for Pick {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        fn split(text: &str, at: char) -> Result<(&str, Option<usize>), String> {
            let Some((before, number)) = text.split_once(at) else { return Ok((text, None)) };
            let number = number.parse().ok().filter(|number| *number > 0);
            Ok((before, Some(number.ok_or(format!("`{at}` needs a number from 1 in `{text}`"))?)))
        }
        let (rest, nth) = split(&text, '#')?;
        let (hook, call) = split(rest, ':')?;
        Ok(Self { hook: hook.to_owned(), call, nth })
    }
}

impl std::fmt::Display for Pick {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the `{}` hook", self.hook)?;
        self.call.iter().try_for_each(|call| write!(f, " for call {call}"))?;
        self.nth.iter().try_for_each(|nth| write!(f, " (run {nth})"))
    }
}

impl From<Pick> for String {
    fn from(pick: Pick) -> Self {
        let suffix =
            |sign: char, number: Option<usize>| number.map(|number| format!("{sign}{number}")).unwrap_or_default();
        format!("{}{}{}", pick.hook, suffix(':', pick.call), suffix('#', pick.nth))
    }
}

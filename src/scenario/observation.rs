//! What a case looks at. Each kind yields one word from a closed set.

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

impl From<Pick> for String {
    fn from(pick: Pick) -> Self {
        let suffix =
            |sign: char, number: Option<usize>| number.map(|number| format!("{sign}{number}")).unwrap_or_default();
        format!("{}{}{}", pick.hook, suffix(':', pick.call), suffix('#', pick.nth))
    }
}

//! What someone who writes a hook needs to know of one event: the data behind `explain RUNTIME EVENT`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contract::Contract;
use super::embedded;
use super::event::EventKind;
use super::observation::Observation;
use super::profile::Profile;
use super::scenario::{self, Case, HookSpec, Scenario};
use crate::problem::{Problem, Result};
use crate::template;

/// Their cases show a reply in its plainest use, and how to block comes before all else.
const FIRST_SCENARIOS: [&str; 3] = ["decisions", "rewrite", "stop"];

/// What the catalogue saw on a runtime's pinned version. A test makes it from the snapshot and its evidence.
#[derive(Default, Serialize, Deserialize)]
pub struct Measured {
    pub runtime_version: String,
    /// By the event's key.
    pub payloads: BTreeMap<String, Value>,
    /// By the name of a check or a behaviour.
    pub words: BTreeMap<String, String>,
}

impl Measured {
    pub fn file(runtime: &str) -> String {
        format!("families/measured/{runtime}.json")
    }

    /// Empty for a runtime that was never measured, or whose folder is not the built-in one.
    pub fn of(profile: &Profile) -> Result<Self> {
        let text = embedded::file(&Self::file(&profile.contract.id)).filter(|_| !profile.contract.is_outside);
        text.map_or(Ok(Self::default()), |text| serde_json::from_str(text).map_err(Problem::internal))
    }
}

#[derive(Serialize)]
pub struct EventGuide {
    /// The name that is the same on every runtime.
    pub key: String,
    pub event: String,
    /// The version that the payload and the effects are from. It is empty if none was measured.
    pub runtime_version: String,
    pub config: Option<Config>,
    pub payload: Option<Value>,
    pub replies: Vec<MeasuredReply>,
}

#[derive(Serialize)]
pub struct Config {
    pub file: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct MeasuredReply {
    /// The catalogue's case.
    pub name: String,
    pub about: String,
    /// What the hook does, such as `stdout: ...` and `exit 2`, or its code.
    pub reply: Vec<String>,
    pub effects: Vec<String>,
}

/// A case in which one hook gives a plain reply and nothing else.
pub struct ReplyCase {
    pub name: String,
    case: Case,
    hook: HookSpec,
    /// Each with its name in the catalogue, and what to call it.
    pub observations: Vec<(String, String)>,
}

pub fn reply_cases(runtime: &str) -> Result<Vec<ReplyCase>> {
    let mut found = Vec::new();
    let mut ids = scenario::ids();
    ids.sort_by_key(|id| FIRST_SCENARIOS.iter().take_while(|first| *first != id).count());
    for id in ids {
        let scenario = Scenario::load(id, runtime)?;
        for case in &scenario.cases {
            let [hook] = case.hooks.iter().filter(|hook| hook.acts()).collect::<Vec<_>>()[..] else { continue };
            let has_options =
                hook.entry.is_some() || hook.matcher.is_some() || hook.source.is_some() || hook.event.is_some();
            let has_a_rival = case.hooks.iter().filter(|other| other.on == hook.on).count() > 1;
            if has_a_rival
                || has_options
                || hook.http
                || hook.exec
                || hook.missing
                || hook.delay > 0
                || !hook.append.is_empty()
            {
                continue;
            }
            let named = |(suffix, observation): (&String, &Observation)| {
                Some((scenario.name_of(case, suffix), subject_of(suffix, observation)?))
            };
            let observations = case.observe.iter().filter_map(named).collect();
            found.push(ReplyCase {
                name: scenario.name_of(case, "self"),
                case: case.clone(),
                hook: hook.clone(),
                observations,
            });
        }
    }
    Ok(found)
}

/// None for an observation that is no effect of a reply.
fn subject_of(suffix: &str, observation: &Observation) -> Option<String> {
    Some(match observation {
        Observation::Outcome { .. } | Observation::Guard { .. } => "the call".to_owned(),
        Observation::Delivered { .. } if suffix == "self" => "text for the model".to_owned(),
        Observation::Delivered { .. } => format!("{} for the model", suffix.replace('-', " ")),
        Observation::Rounds { .. } => "the agent".to_owned(),
        Observation::Prompt { .. } => "the prompt".to_owned(),
        Observation::Turn { .. } => "the turn".to_owned(),
        _ => return None,
    })
}

/// One for each event, with the one before a tool call first.
pub fn guides(profile: &Profile) -> Result<Vec<EventGuide>> {
    let (measured, cases) = (Measured::of(profile)?, reply_cases(&profile.contract.id)?);
    let mut guides = Vec::new();
    for (key, event) in &profile.contract.events {
        let of_the_event = cases.iter().filter(|case| case.hook.on == *key);
        let mut replies: Vec<_> = of_the_event.filter_map(|case| measured_reply(profile, case, &measured)).collect();
        let mut shown = BTreeSet::new();
        replies.retain(|known| shown.insert(known.reply.clone()));
        guides.push(EventGuide {
            key: key.clone(),
            event: event.name.clone(),
            runtime_version: measured.runtime_version.clone(),
            config: config(profile, &event.name),
            payload: measured.payloads.get(key).cloned(),
            replies,
        });
    }
    guides.sort_by_key(|guide| EventKind::of(&guide.key) != EventKind::PreTool);
    Ok(guides)
}

fn config(profile: &Profile, event: &str) -> Option<Config> {
    // `event:TYPE` is one type among all that the hook `event` hears.
    let hook = event.split(':').next().unwrap_or(event);
    let (example, values) = (profile.users.example.as_ref()?, [("event", hook)]);
    let [file, text] = [&example.file, &example.text].map(|part| template::fill(part, &template::pairs(&values)));
    Some(Config { file, text: text.trim_end().to_owned() })
}

fn measured_reply(profile: &Profile, known: &ReplyCase, measured: &Measured) -> Option<MeasuredReply> {
    let effect = |(name, subject): &(String, String)| {
        let word = match measured.words.get(name)?.as_str() {
            "fails open" => "ran",
            "fails closed" => "was stopped",
            word => word,
        };
        Some(format!("{subject}: {word}"))
    };
    let effects: Vec<_> = known.observations.iter().filter_map(effect).collect();
    let reply = reply_of(profile, &profile.contract, &known.hook)?;
    let (name, about) = (known.name.clone(), known.case.about.clone());
    (!effects.is_empty() && !reply.is_empty()).then_some(MeasuredReply { name, about, reply, effects })
}

/// What a case's hook answers, as a user would write it.
pub fn reply_of(profile: &Profile, dialect: &Contract, hook: &HookSpec) -> Option<Vec<String>> {
    let event = dialect.events.get(&hook.on)?.name.as_str();
    let written = |text: &str| {
        let enveloped = template::fill(text, &|name| dialect.reply(&hook.on, name.strip_prefix("reply:")?).cloned());
        template::fill(&enveloped, &|name| Some(if name == "event" { event } else { "..." }.to_owned()))
    };
    let mut reply = Vec::new();
    if profile.users.handlers.shell_keys.is_empty() && profile.users.script_endings.is_empty() {
        reply.extend(as_code(&serde_json::from_str(&written(&hook.stdout)).ok()?));
    } else {
        let streams =
            [("stdout", &hook.stdout), ("stderr", &hook.stderr)].map(|(stream, text)| (stream, written(text)));
        reply.extend(
            streams.iter().filter(|(_, text)| !text.is_empty()).map(|(stream, text)| format!("{stream}: {text}")),
        );
        reply.extend((hook.exit != 0).then(|| format!("exit {}", hook.exit)));
        reply.extend(hook.die.then(|| "ended by a signal".to_owned()));
    }
    Some(reply)
}

/// Where hooks are functions, a reply is an order to our own plugin. These are the statements that it stands for.
fn as_code(order: &Value) -> Vec<String> {
    let mut statements = Vec::new();
    for (verb, value) in order.as_object().into_iter().flatten() {
        let members = value.as_object().into_iter().flatten().map(|(path, new)| (path.replace('/', "."), new));
        match verb.as_str() {
            "throw" => statements.push(format!("throw new Error({value});")),
            "return" => statements.push(format!("return {value};")),
            "set" => statements.extend(members.map(|(path, new)| format!("output.{path} = {new};"))),
            "input" => statements.extend(members.map(|(path, new)| format!("event.input.{path} = {new};"))),
            "push" => statements.extend(members.map(|(path, new)| format!("// Add {new} to output.{path}."))),
            _ => {}
        }
    }
    statements
}

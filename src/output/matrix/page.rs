//! The matrix as one self-contained page.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde_json::json;

use crate::catalogue::answers;
use crate::catalogue::matrix::{Matrix, Subject};
use crate::catalogue::report::{PROBE_VERSION, without_variant};
use crate::problem::{Problem, Result};
use crate::spec::event_guide::{Measured, reply_of};
use crate::spec::reference::Entry;
use crate::spec::scenario::HookSpec;
use crate::spec::{Contract, Profile, Scenario, question, scenario};
use crate::text::visible;

/// The catalogue's words that do not explain themselves.
const MEANINGS: [(&str, &str); 26] = [
    ("0", "the hook never ran"),
    ("absent", "the payload lacks the field"),
    ("asked", "the user is asked"),
    ("blocked", "it is blocked"),
    ("both ran", "both the old and the new command run"),
    ("bounded", "the runtime ends the loop by itself"),
    ("continued once", "the agent goes on for one more round"),
    ("control silent", "not even a plain hook beside it ran"),
    ("delivered", "the model gets the text"),
    ("differs", "the field holds another value than the call had"),
    ("ended", "the turn ends"),
    ("endless", "the loop never ends"),
    ("fails closed", "the call is stopped"),
    ("fails open", "the call runs all the same"),
    ("fires", "the hook runs"),
    ("invalid or absent", "a documented field is missing, or has another type"),
    ("matches", "the field holds what the call had"),
    ("not delivered", "the model never gets the text"),
    ("ran", "the call runs unasked"),
    ("refused", "the runtime refuses the call"),
    ("rewritten", "the call runs with the new input"),
    ("sent", "the prompt reaches the model"),
    ("silent", "the hook does not run"),
    ("stopped", "the agent stops"),
    ("unpaired", "the hooks before and after the call get different ids"),
    ("went on", "the turn goes on"),
];

pub fn as_html(matrix: &Matrix, entries: &[Entry]) -> Result<String> {
    let questions = if matches!(matrix.subject, Subject::Runtimes) { question::all()? } else { Vec::new() };
    let mut environment = Environment::new();
    environment.add_filter("visible", |text: &str| visible(text));
    environment.add_filter("meaning", |word: &str| {
        BTreeMap::from(MEANINGS).get(word).map_or(visible(word), |plain| (*plain).to_owned())
    });
    environment.add_test("number_text", |text: &str| text.parse::<usize>().is_ok());
    let values = context! {
        matrix => Serde(matrix),
        questions => Serde(answers::answer(&questions, matrix)),
        made_by => PROBE_VERSION,
        made_on => jiff::Timestamp::now().strftime("%Y-%m-%d").to_string(),
        // No text in it can end the script element.
        notes => Value::from_safe_string(notes(matrix, entries).to_string().replace('<', "\\u003c")),
        style => Value::from_safe_string(include_str!("page.css").to_owned()),
        script => Value::from_safe_string(include_str!("page.js").to_owned()),
    };
    // The name's ending turns escaping on.
    environment.render_named_str("page.html", include_str!("page.html"), values).map_err(Problem::internal)
}

/// What the script needs to search the rows and explain a cell.
fn notes(matrix: &Matrix, entries: &[Entry]) -> serde_json::Value {
    let rows = matrix.scenarios.iter().flat_map(|group| &group.rows);
    let shown: std::collections::BTreeSet<_> = rows.map(|row| without_variant(&row.name)).collect();
    let entries: BTreeMap<_, _> =
        entries.iter().filter(|entry| shown.contains(entry.name.as_str())).map(|entry| (&entry.name, entry)).collect();
    let runtimes: BTreeMap<_, _> =
        matrix.columns.iter().filter_map(|column| Some((&column.runtime, of_runtime(&column.runtime)?))).collect();
    json!({"entries": entries, "meanings": BTreeMap::from(MEANINGS), "runtimes": runtimes, "scenarios": scenario::ids()})
}

/// Its names, a real payload of each event, and what it calls each event and is answered in each variant.
fn of_runtime(id: &str) -> Option<serde_json::Value> {
    let (contract, profile) = (Contract::load(id).ok()?, Profile::load(id).ok()?);
    let scenarios: Vec<_> =
        scenario::ids().into_iter().map(|scenario| Scenario::load(scenario, id).ok()).collect::<Option<_>>()?;
    let (mut events, mut replies) = (BTreeMap::new(), BTreeMap::new());
    for dialect in contract.load_variants().ok()?.iter().chain([&contract]) {
        let variant = dialect.variant.clone().unwrap_or("default".to_owned());
        let names: BTreeMap<_, _> = dialect.events.iter().map(|(key, event)| (key, &event.name)).collect();
        events.insert(variant.clone(), json!(names));
        replies.insert(variant, replies_in(&scenarios, profile, dialect));
    }
    let payloads = Measured::of(profile).ok()?.payloads;
    Some(
        json!({"name": contract.name, "vendor": contract.vendor, "events": events, "replies": replies, "payloads": payloads}),
    )
}

/// By case: each hook that answers, as its event's key and then its reply.
fn replies_in(scenarios: &[Scenario], profile: &Profile, dialect: &Contract) -> BTreeMap<String, Vec<Vec<String>>> {
    let of_hook = |hook: &HookSpec| {
        let reply = reply_of(profile, dialect, hook).filter(|reply| !reply.is_empty())?;
        Some([vec![hook.on.clone()], reply].concat())
    };
    let mut all = BTreeMap::new();
    for scenario in scenarios {
        all.extend(
            scenario
                .cases
                .iter()
                .map(|case| (scenario.name_of(case, "self"), Vec::from_iter(case.hooks.iter().filter_map(of_hook)))),
        );
    }
    all.retain(|_, replies| !replies.is_empty());
    all
}

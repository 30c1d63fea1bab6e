//! The matrix as one self-contained page.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde_json::json;

use crate::catalogue::answers;
use crate::catalogue::matrix::{Matrix, Subject};
use crate::catalogue::report::{PROBE_VERSION, without_variant};
use crate::problem::{Problem, Result};
use crate::spec::reference::Entry;
use crate::spec::{Contract, question, scenario};
use crate::text::visible;

pub fn as_html(matrix: &Matrix, entries: &[Entry]) -> Result<String> {
    let questions = if matches!(matrix.subject, Subject::Runtimes) { question::all()? } else { Vec::new() };
    let mut environment = Environment::new();
    environment.add_filter("visible", |text: &str| visible(text));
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
    json!({"entries": entries, "runtimes": runtimes, "scenarios": scenario::ids()})
}

/// Its name, and what it calls each event in each variant.
fn of_runtime(id: &str) -> Option<serde_json::Value> {
    let contract = Contract::load(id).ok()?;
    let mut events = BTreeMap::new();
    for dialect in contract.load_variants().ok()?.iter().chain([&contract]) {
        let names: BTreeMap<_, _> = dialect.events.iter().map(|(key, event)| (key, &event.name)).collect();
        events.insert(dialect.variant.clone().unwrap_or("default".to_owned()), json!(names));
    }
    Some(json!({"name": contract.name, "events": events}))
}

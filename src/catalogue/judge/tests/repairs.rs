//! Changes to the evidence that stand for a runtime mending a fault.

use serde_json::{Value, json};

use crate::catalogue::plan::{Probe, Proof, Trial};
use crate::evidence::{Evidence, Record};
use crate::helpers::probe_step;
use crate::spec::Observation;
use crate::template;

pub type Mutation = Box<dyn Fn(&mut Evidence)>;

pub fn repairs(trial: &Trial, evidence: &Evidence) -> Vec<Mutation> {
    let mut repairs: Vec<Mutation> = Vec::new();
    for call in trial.calls.clone() {
        // The rewritten call runs in place of the first.
        let Proof::File { name, .. } = call.proof else { continue };
        repairs.push(Box::new(move |evidence| {
            evidence.files.remove(&name);
            evidence.files.insert(probe_step::receipt(&Probe::rewritten(&call.id)), String::new());
        }));
    }
    for hook in &trial.hooks {
        if evidence.records.iter().all(|record| record.label != hook.label) {
            let mut payload = json!({"calls": trial.calls.iter().map(|call| &call.needle).collect::<Vec<_>>()});
            add_documented(&mut payload, trial.contract.schemas.definition(&hook.event), trial);
            let record = Record { label: hook.label.clone(), payload, ..Record::default() };
            repairs.push(Box::new(move |evidence| evidence.records.push(record.clone())));
        }
    }
    if let Observation::Field { at, equals, contains, .. } = &trial.questions[0].observation {
        let value = equals.clone().unwrap_or(json!(contains));
        let value = template::fill_json(&value, &template::pairs(&[("workspace", &evidence.workspace)]));
        let pointer = trial.contract.pointer(at).unwrap().to_owned();
        repairs.push(Box::new(move |evidence| {
            evidence.records.iter_mut().for_each(|record| set(record, &pointer, &value))
        }));
    }
    repairs
}

/// Gives a value what its schema requires.
fn add_documented(value: &mut Value, schema: &Value, trial: &Trial) {
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        add_documented(value, trial.contract.schemas.definition(name), trial);
    }
    for part in schema["allOf"].as_array().into_iter().flatten() {
        add_documented(value, part, trial);
    }
    for (key, member) in schema["properties"].as_object().into_iter().flatten() {
        add_documented(&mut value[key], member, trial);
    }
    match (schema["type"].as_str(), &schema["enum"][0]) {
        (Some("string"), Value::Null) => *value = "some text".into(),
        (Some("object"), _) if value.is_null() => *value = json!({}),
        (_, Value::Null) => {}
        (_, first) => *value = first.clone(),
    }
}

fn set(record: &mut Record, pointer: &str, value: &Value) {
    match pointer.strip_prefix("/@env/") {
        Some(name) => drop(record.env.insert(name.to_owned(), value.as_str().unwrap().to_owned())),
        None => *pointer.split('/').skip(1).fold(&mut record.payload, |inner, key| &mut inner[key]) = value.clone(),
    }
}

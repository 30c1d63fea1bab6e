//! Changes to the evidence that stand for a runtime mending a fault.

use serde_json::{Value, json};

use crate::evidence::{Evidence, Record};
use crate::plan::catalogue::{Probe, Proof, Trial};
use crate::plan::probe_step;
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
            let record = Record { label: hook.label.clone(), payload: payload_about(trial), ..Record::default() };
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

fn payload_about(trial: &Trial) -> Value {
    json!({"calls": trial.calls.iter().map(|call| &call.needle).collect::<Vec<_>>()})
}

fn set(record: &mut Record, pointer: &str, value: &Value) {
    match pointer.strip_prefix("/@env/") {
        Some(name) => drop(record.env.insert(name.to_owned(), value.as_str().unwrap().to_owned())),
        None => *pointer.split('/').skip(1).fold(&mut record.payload, |inner, key| &mut inner[key]) = value.clone(),
    }
}

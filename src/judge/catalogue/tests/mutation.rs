//! Small changes to a catalogue run's evidence, of which one must fail each check.

use serde_json::{Value, json};

use super::*;
use crate::evidence::{Ending, Exchange, Record, ToolResult};
use crate::plan::catalogue::{Probe, Proof};
use crate::plan::{NONCE_PREFIX, probe_step};
use crate::spec::Observation;

type Mutation = Box<dyn Fn(&mut Evidence)>;

pub fn assert_every_check_can_fail(report: &Value) {
    let (mut tried, mut cannot_fail) = (0, Vec::new());
    for (trial, mut evidence) in kept_trials(report) {
        assert_an_ignored_interrupt_gives_no_verdict(&trial, &evidence);
        assert_no_compaction_fails_nothing(&trial, &evidence);
        evidence
            .exchanges
            .iter_mut()
            .for_each(|exchange| exchange.added.retain(|text| text.len() < 2000 || text.contains(NONCE_PREFIX)));
        evidence.records.retain(|record| {
            !trial.shares_launch || trial.calls.iter().any(|call| record.payload.to_string().contains(&call.needle))
        });
        for question in trial.questions.iter().filter(|question| question.expectation.is_some()) {
            let alone = Trial { questions: vec![question.clone()], ..trial.clone() };
            let fails = |change: &Mutation| {
                let mut changed = evidence.clone();
                change(&mut changed);
                failures(&alone, &changed).is_some_and(|names| !names.is_empty())
            };
            tried += 1;
            let unchanged: Mutation = Box::new(|_| ());
            if ![unchanged].into_iter().chain(changes(&alone, &evidence)).any(|change| fails(&change)) {
                cannot_fail.push(question.name.clone());
            }
        }
    }
    assert_eq!(tried, report["checks"].as_array().unwrap().len());
    assert!(cannot_fail.is_empty(), "no small change fails {cannot_fail:?}");
}

fn assert_an_ignored_interrupt_gives_no_verdict(trial: &Trial, evidence: &Evidence) {
    if !evidence.endings.contains(&Ending::Cut) {
        return;
    }
    let Some(call) = trial.calls.last() else { return };
    let mut changed = evidence.clone();
    changed.calls.get_mut(&call.id).unwrap().result =
        Some(ToolResult { text: probe_step::output(&call.id), is_error: false });
    assert_eq!(failures(trial, &changed), None, "{}", trial.title);
}

fn assert_no_compaction_fails_nothing(trial: &Trial, evidence: &Evidence) {
    if trial.calls_for_compaction && trial.ends.is_empty() {
        let without = Evidence { summarised: false, records: Vec::new(), ..evidence.clone() };
        assert!(judge(trial, &without).unwrap().iter().all(|verdict| matches!(verdict, Verdict::Skipped(_))));
    }
}

fn changes(trial: &Trial, evidence: &Evidence) -> Vec<Mutation> {
    let mut changes: Vec<Mutation> = Vec::new();
    let mut add = |change: Mutation| changes.push(change);
    for call in &trial.calls {
        let files = [probe_step::receipt(&Probe::rewritten(&call.id))].into_iter().map(|name| (name, String::new()));
        let proof = if let Proof::File { name, holds } = call.proof.clone() { Some((name, holds)) } else { None };
        for (name, text) in files.chain(proof) {
            add(Box::new(move |evidence| drop(evidence.files.insert(name.clone(), text.clone()))));
        }
        let (id, output) = (call.id.clone(), probe_step::output(&call.id));
        add(Box::new(move |evidence| {
            evidence.calls.entry(id.clone()).or_default().result =
                Some(ToolResult { text: output.clone(), is_error: false })
        }));
    }
    let looked_for =
        if let Observation::File { name, .. } = &trial.questions[0].observation { Some(name) } else { None };
    for name in
        evidence.files.keys().filter(|name| !trial.shares_launch || name.starts_with(&trial.nonce)).chain(looked_for)
    {
        let (removed, spoilt) = (name.clone(), name.clone());
        add(Box::new(move |evidence| drop(evidence.files.remove(&removed))));
        add(Box::new(move |evidence| drop(evidence.files.insert(spoilt.clone(), "spoilt".to_owned()))));
    }
    for turn in 0..trial.turns {
        add(Box::new(move |evidence| evidence.exchanges.retain(|exchange| exchange.turn != turn)));
    }
    // One more model request, from either agent and in any turn, which holds the text that is looked for.
    let text = match &trial.questions[0].observation {
        Observation::Delivered { from, text, .. } => text.clone().or(from.as_ref().map(|pick| trial.mark(&pick.hook))),
        _ => None,
    };
    for child_of in [None].into_iter().chain(trial.calls.iter().map(|call| Some(call.id.clone()))) {
        for turn in 0..trial.turns {
            let exchange = Exchange {
                turn,
                child_of: child_of.clone(),
                extra: true,
                added: text.iter().cloned().collect(),
                ..Exchange::default()
            };
            add(Box::new(move |evidence| evidence.exchanges.push(exchange.clone())));
        }
    }
    if let Some(text) = text {
        add(Box::new(move |evidence| {
            evidence.exchanges.iter_mut().for_each(|exchange| exchange.added.retain(|added| !added.contains(&text)))
        }));
    }
    for ending in [Ending::Completed, Ending::Early, Ending::Endless] {
        add(Box::new(move |evidence| evidence.endings[0] = ending));
    }
    for hook in &trial.hooks {
        let label = hook.label.clone();
        let invented = Record {
            label: label.clone(),
            payload: json!(trial.calls.iter().map(|call| &call.needle).collect::<Vec<_>>()),
            ..Record::default()
        };
        for record in
            evidence.records.iter().map(|record| Record { label: label.clone(), ..record.clone() }).chain([invented])
        {
            let first = record.clone();
            add(Box::new(move |evidence| evidence.records.push(record.clone())));
            add(Box::new(move |evidence| evidence.records.insert(0, first.clone())));
        }
        add(Box::new(move |evidence| evidence.records.retain(|record| record.label != label)));
    }
    for (index, record) in evidence.records.iter().enumerate() {
        add(Box::new(move |evidence| drop(evidence.records.remove(index))));
        add(Box::new(move |evidence| evidence.records[index].finished ^= true));
        for key in record.payload.as_object().into_iter().flatten().map(|(key, _)| key.clone()) {
            add(Box::new(move |evidence| evidence.records[index].payload[&key] = json!(7)));
        }
    }
    changes
}

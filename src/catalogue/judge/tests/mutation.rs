//! Small changes to a catalogue run's evidence, of which one must fail each passing check, and a few must mend each failing one.

use serde_json::json;

use super::recording::Replayed;
use super::repairs::{Mutation, repairs};
use super::*;
use crate::catalogue::plan::{Probe, Proof, Question};
use crate::catalogue::report::Check;
use crate::evidence::{Ending, Exchange, Record, ToolResult};
use crate::helpers::probe_step;
use crate::launch_plan::NONCE_PREFIX;
use crate::spec::Observation;

/// `chosen` is asked once about each check.
pub fn assert_every_check_can_turn(replayed: &Replayed, mut chosen: impl FnMut(&Check) -> bool) {
    let (mut found, mut cannot_turn) = (0, Vec::new());
    let checks = replayed.report.checks_by_name();
    for (trial, evidence) in &replayed.trials {
        assert_an_ignored_interrupt_gives_no_verdict(trial, evidence);
        assert_no_compaction_fails_nothing(trial, evidence);
        let evidence = own_part(trial, evidence);
        for question in &trial.questions {
            let Some(check) = checks.get(question.name.as_str()) else { continue };
            found += 1;
            let turned = |changed: &Evidence| {
                let is_turned = |verdict: &Verdict| matches!(verdict, Verdict::Check(now) if now.name == check.name && now.status != check.status);
                judge(&alone(trial, question), changed).is_ok_and(|verdicts| verdicts.iter().any(is_turned))
            };
            assert!(!turned(&evidence), "{} turns with no change", check.name);
            let most_changes = if check.status == Status::Pass { 1 } else { 3 };
            if chosen(check) && !can_be_reached(&alone(trial, question), &evidence, most_changes, &turned) {
                cannot_turn.push(&check.name);
            }
        }
    }
    assert_eq!(found, replayed.report.checks.len());
    assert!(cannot_turn.is_empty(), "{}: no small change turns {cannot_turn:?}", replayed.report.provider);
}

fn alone(trial: &Trial, question: &Question) -> Trial {
    Trial { questions: vec![question.clone()], ..trial.clone() }
}

/// Less of it makes the search quicker.
fn own_part(trial: &Trial, evidence: &Evidence) -> Evidence {
    let mut evidence = evidence.clone();
    for exchange in &mut evidence.exchanges {
        exchange.added.retain(|text| text.len() < 2000 || text.contains(NONCE_PREFIX));
    }
    let is_own = |record: &Record| trial.calls.iter().any(|call| record.payload.to_string().contains(&call.needle));
    let is_about_no_call =
        |record: &Record| trial.hooks.iter().any(|hook| !hook.per_call && hook.label == record.label);
    evidence.records.retain(|record| !trial.shares_launch || is_own(record) || is_about_no_call(record));
    evidence
}

/// One change is tried first, and then that change after each repair.
fn can_be_reached(trial: &Trial, evidence: &Evidence, most_changes: usize, goal: &dyn Fn(&Evidence) -> bool) -> bool {
    let after = |change: &Mutation| {
        let mut changed = evidence.clone();
        change(&mut changed);
        changed
    };
    changes(trial, evidence).iter().any(|change| goal(&after(change)))
        || (most_changes > 1
            && repairs(trial, evidence)
                .iter()
                .map(after)
                .any(|repaired| goal(&repaired) || can_be_reached(trial, &repaired, most_changes - 1, goal)))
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

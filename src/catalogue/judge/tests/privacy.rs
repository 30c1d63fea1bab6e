use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::catalogue::judge::add_shapes;
use crate::catalogue::report::Payloads;

const MARKER: &str = "PLANTED";

/// Plants markers in the places that `choices` picks: in values, in place of them, and in keys that are data.
fn plant(value: &mut Value, choices: &mut impl Iterator<Item = u8>) {
    match (choices.next().unwrap_or(0), &mut *value) {
        (1, Value::String(text)) => text.push_str(MARKER),
        (2, Value::String(_)) => *value = MARKER.into(),
        (3, Value::String(_)) => {
            *value = json!([{format!("/home/{MARKER}"): MARKER, format!("{MARKER}4f9a2c71"): [MARKER]}])
        }
        (choice, Value::Object(map)) => {
            map.values_mut().for_each(|member| plant(member, choices));
            if choice == 1 {
                map.insert(format!("{MARKER} said"), MARKER.into());
            }
        }
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| plant(item, choices)),
        _ => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_from_the_evidence_reaches_verdicts_or_shapes(choices in prop::collection::vec(0..8u8, 120)) {
        let (trial, mut evidence) = CODEX_LIFECYCLE.clone();
        let real_values = ["session_id", "cwd", "transcript_path", "prompt"].map(|key| evidence.records[1].payload[key].as_str().unwrap().to_owned());
        let mut choices = choices.into_iter();
        for record in &mut evidence.records {
            plant(&mut record.payload, &mut choices);
            record.cwd.push_str(MARKER);
        }
        evidence.files.values_mut().for_each(|text| text.push_str(MARKER));
        evidence.exchanges.iter_mut().for_each(|exchange| exchange.added.push(MARKER.to_owned()));
        evidence.calls.values_mut().flat_map(|seen| &mut seen.result).for_each(|result| result.text.push_str(MARKER));

        let mut payloads = Payloads::new();
        add_shapes(&trial, &evidence, &mut payloads);
        let published = format!("{:?} {payloads:?}", judge(&trial, &evidence).unwrap());
        prop_assert!(!payloads.is_empty());
        for secret in real_values.iter().map(String::as_str).chain([MARKER]) {
            prop_assert!(!published.contains(secret), "{published}");
        }
    }
}

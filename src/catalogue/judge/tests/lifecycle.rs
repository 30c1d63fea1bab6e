use serde_json::Value;

use super::*;
use crate::evidence::Ending;
use crate::launch_plan::CANARY_FILE;

const COUNTS: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse:Bash", "PostToolUse:Bash", "Stop", "SessionEnd"];
const PRE: usize = 2;
const POST: usize = 3;

fn after(change: impl Fn(&mut Evidence)) -> Option<Vec<String>> {
    let (trial, mut evidence) = CODEX_LIFECYCLE.clone();
    change(&mut evidence);
    failures(&trial, &evidence)
}

#[test]
fn a_dropped_record_fails_its_count_and_the_order() {
    for (index, name) in COUNTS.into_iter().enumerate() {
        let pairing = [PRE, POST].contains(&index).then_some("tool lifecycle pairing");
        let expected: Vec<_> = [name].into_iter().chain(pairing).chain(["lifecycle order"]).collect();
        assert_eq!(after(|evidence| drop(evidence.records.remove(index))).unwrap(), expected);
    }
}

#[test]
fn a_doubled_record_fails_its_count_alone() {
    for (index, name) in COUNTS.into_iter().enumerate() {
        assert_eq!(after(|evidence| evidence.records.insert(index, evidence.records[index].clone())).unwrap(), [name]);
    }
}

#[test]
fn swapped_neighbours_fail_the_order_alone() {
    for index in 1..COUNTS.len() {
        assert_eq!(after(|evidence| evidence.records.swap(index - 1, index)).unwrap(), ["lifecycle order"]);
    }
}

#[test]
fn another_id_or_none_fails_the_pairing() {
    assert_eq!(
        after(|evidence| evidence.records[POST].payload["tool_use_id"] = "other".into()).unwrap(),
        ["tool lifecycle pairing"]
    );
    for nothing in [Value::Null, "".into()] {
        let both = |evidence: &mut Evidence| {
            [PRE, POST].into_iter().for_each(|index| evidence.records[index].payload["tool_use_id"] = nothing.clone())
        };
        assert_eq!(after(both).unwrap(), ["tool lifecycle pairing", "payload schema"]);
    }
}

#[test]
fn a_retyped_field_or_an_unreadable_payload_fails_the_schema() {
    for index in 0..COUNTS.len() {
        for field in ["session_id", "cwd", "hook_event_name"] {
            assert_eq!(
                after(|evidence| evidence.records[index].payload[field] = 7.into()).unwrap(),
                ["payload schema"]
            );
        }
        assert!(
            after(|evidence| evidence.records[index].payload = Value::Null)
                .unwrap()
                .contains(&"payload schema".to_owned())
        );
    }
}

#[test]
fn a_renamed_tool_fails_its_count() {
    assert_eq!(
        after(|evidence| evidence.records[PRE].payload["tool_name"] = "shell".into()).unwrap(),
        ["PreToolUse:Bash"]
    );
}

#[test]
fn a_different_canary_fails_the_artifact() {
    assert_eq!(
        after(|evidence| drop(evidence.files.insert(CANARY_FILE.to_owned(), "other".to_owned()))).unwrap(),
        ["probe artifact"]
    );
}

#[test]
fn without_proof_of_the_trigger_there_is_no_verdict() {
    assert_eq!(after(|_| ()), Some(Vec::new()));
    assert_eq!(after(|evidence| evidence.files.clear()), None);
    assert_eq!(after(|evidence| evidence.calls.clear()), None);
    assert_eq!(after(|evidence| evidence.endings = vec![Ending::Early]), None);
}

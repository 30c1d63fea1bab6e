//! The verdicts of `check` and `test` on the cases in `tests/recorded/`: a broken input and a sound one that looks like it.
//! They are judged from recorded evidence; the slow test plays them on the real runtimes, and can record them again.

mod cases;
mod recorded_machine;
#[cfg(target_os = "linux")]
mod recording;

use std::collections::HashSet;

use cases::CaseSide;
use clap::ValueEnum;
use recorded_machine::RecordedMachine;
use serde_json::json;

use super::cause::Cause;
use super::results::Results;
use super::{CheckRequest, HookOptions, check, test};
use crate::expected::difference;
use crate::output::hook_results;
use crate::sandbox::Sandbox;

fn judge(side: &CaseSide, recorded: &RecordedMachine, strict: bool, ignore: Vec<Cause>) -> serde_json::Value {
    json!(results_in(&Sandbox::new(), side, recorded, strict, ignore))
}

fn results_in(
    sandbox: &Sandbox,
    side: &CaseSide,
    recorded: &RecordedMachine,
    strict: bool,
    ignore: Vec<Cause>,
) -> Results {
    let directory = side.write(sandbox);
    let runtimes = vec![side.runtime().parse().unwrap()];
    let options = HookOptions {
        runtimes,
        strict,
        ignore,
        require_coverage: side.keys.require_coverage,
        ..HookOptions::default()
    };
    let results = if side.keys.steps.is_some() {
        test(&[directory], &options, recorded)
    } else {
        let (blocks, allows) = (side.keys.blocks.clone(), side.keys.allows.clone());
        check(
            &CheckRequest {
                directory,
                blocks,
                allows,
                protects: side.keys.protects.clone(),
                variants: side.keys.variants,
                ..CheckRequest::default()
            },
            &options,
            recorded,
        )
    };
    results.unwrap_or_else(Results::of_problem)
}

fn side(name: &str) -> CaseSide {
    cases::all().into_iter().find(|side| side.name == name).unwrap()
}

/// All that `check` or `test` would print: the text, the text of `-v`, and the JSON.
fn output_of(results: &Results, sandbox: &Sandbox) -> String {
    let texts =
        [false, true].map(|verbose| console::strip_ansi_codes(&hook_results::text(results, verbose)).into_owned());
    let output = format!("{}\n\n----- -v\n{}\n\n----- --json\n{}\n", texts[0], texts[1], json!(results));
    output.replace(sandbox.root.to_str().unwrap(), "/sandbox")
}

#[test]
fn every_case_gets_its_verdict_and_its_output_from_recorded_evidence() {
    let mut wrong = Vec::new();
    for side in cases::all() {
        let sandbox = Sandbox::new();
        let judged =
            std::panic::catch_unwind(|| results_in(&sandbox, &side, &RecordedMachine::of(&side), false, Vec::new()));
        let Ok(results) = judged else {
            wrong.push(format!("{} cannot be judged from its recording.", side.name));
            continue;
        };
        wrong.extend(side.fault_in(&json!(results)));
        wrong.extend(difference(&format!("tests/recorded/output/{}.txt", side.name), &output_of(&results, &sandbox)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn every_cause_has_its_file_and_a_broken_case_with_a_sound_look_alike() {
    let sides = cases::all();
    let has_look_alike =
        |side: &&CaseSide| sides.iter().any(|other| other.name == side.name.replace(".broken", ".sound"));
    let covered: HashSet<_> =
        sides.iter().filter(|side| side.is_broken).filter(has_look_alike).filter_map(|side| side.keys.cause).collect();
    for cause in Cause::value_variants() {
        assert!(covered.contains(cause), "{cause:?} has no case");
        let file = crate::sandbox::repository().join(format!("src/hooks/judge/causes/{}.rs", crate::text::word(cause)));
        assert!(
            std::fs::read_to_string(file).is_ok_and(|source| source.contains(&format!("Cause::{cause:?}"))),
            "{cause:?} has no file"
        );
    }
}

#[test]
fn every_pattern_that_picks_a_text_has_a_group() {
    for profile in crate::spec::Profile::all().unwrap() {
        let complaints = profile.users.complaints.iter().map(|shape| shape.pattern.regex().unwrap().clone());
        for pattern in complaints.chain([regex::Regex::new(&profile.habits.call_variables).unwrap()]) {
            assert!(pattern.captures_len() > 1, "{pattern}");
        }
    }
}

#[test]
fn no_recording_is_left_over() {
    for folder in ["evidence", "output"] {
        assert_eq!(std::fs::read_dir(cases::directory().join(folder)).unwrap().count(), cases::all().len(), "{folder}");
    }
}

#[test]
fn strict_makes_a_warning_fail_and_ignore_drops_only_its_own_cause() {
    let side = side("crash-in-a-passing-test.broken");
    let result = |strict, ignore| judge(&side, &RecordedMachine::of(&side), strict, ignore)["result"].take();
    assert_eq!(result(false, vec![]), "PASS");
    assert_eq!(result(true, vec![]), "FAIL");
    assert_eq!(result(true, vec![Cause::SlowHook]), "FAIL");
    assert_eq!(result(true, vec![Cause::Crashed]), "PASS");
}

#[test]
fn ignore_does_not_hide_a_failure() {
    let side = side("exit-1-meant-as-a-block.broken");
    assert_eq!(judge(&side, &RecordedMachine::of(&side), false, vec![Cause::Crashed])["result"], "FAIL");
}

#[test]
fn a_hook_has_fired_only_by_its_own_record() {
    let side = side("byte-order-mark.sound");
    let mut recorded = RecordedMachine::of(&side);
    for record in recorded.launches.values_mut().flatten().flat_map(|evidence| &mut evidence.launch.records) {
        record.tapped = None;
    }
    let results = judge(&side, &recorded, false, Vec::new());
    assert_eq!(results["coverage"], json!({"found": 1, "exercised": 0}));
    assert_ne!(results["tests"][0]["status"], "PASS");
}

#[test]
fn a_subagents_step_that_cannot_be_decided_is_no_failure() {
    let side = side("step-of-a-subagent.sound");
    let mut recorded = RecordedMachine::of(&side);
    for evidence in recorded.launches.values_mut().flatten() {
        evidence.launch.calls.get_mut(&evidence.positions[1].call).unwrap().result = None;
        evidence.launch.records.iter_mut().filter(|record| record.tapped.is_none()).for_each(|own| own.label.clear());
    }
    let results = judge(&side, &recorded, false, Vec::new());
    assert_eq!((&results["result"], &results["errors"][0]["code"]), (&json!("ERROR"), &json!("unknown_result")));
    assert!(results["error"].as_str().unwrap().contains("echo fine"), "{}", results["error"]);
}

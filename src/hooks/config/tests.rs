use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Roots, Taps, declared, tap_all};
use crate::document::Document;
use crate::helpers::tap_call;
use crate::hooks::evidence::DeclaredHook;
use crate::spec::{Profile, Target};

/// The hooks in a config file of these bytes, and the file once they are tapped.
fn tapped(runtime: &str, name: &str, bytes: &[u8]) -> (Vec<DeclaredHook>, Vec<u8>, Value) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    let profile = Profile::load(runtime).unwrap();
    let mut hooks = declared(profile, &Roots::of(directory.path()));
    tap_all(
        &mut hooks,
        profile,
        &Target::default(),
        &Taps {
            program: "/a b/tap",
            records: directory.path(),
            home: "/home",
            address_for: &|_, _| None,
            servers: &[],
        },
    )
    .unwrap();
    (hooks, std::fs::read(&path).unwrap(), Document::read(&path).map(|document| document.value).unwrap_or_default())
}

fn config(handler: Value) -> Value {
    json!({"env": {"NOTE": "é"}, "hooks": {"Stop": [{"hooks": [handler]}]}})
}

fn behind_the_tap(command: &str) -> Value {
    let (before, after) = tap_call::around_command(crate::process::Shell::Posix, "/a b/tap", "tap-0", &[]);
    config(json!({"type": "command", "command": before + command + &after}))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn tapping_changes_the_command_and_nothing_else(command in r#"[a-z"'\\$ \n{}é😀]{0,24}"#) {
        let original = config(json!({"type": "command", "command": command}));
        let as_json = tapped("claude", ".claude/settings.json", format!("{original:#}").as_bytes()).2;
        let as_toml = tapped("codex", ".codex/config.toml", toml::to_string(&original).unwrap().as_bytes()).2;
        prop_assert_eq!(as_json, behind_the_tap(&command));
        prop_assert_eq!(as_toml, behind_the_tap(&command));
    }

    #[test]
    fn a_programs_arguments_follow_the_taps_own(args in prop::collection::vec(r#"[a-z"\\ ]{0,5}"#, 0..3)) {
        let original = config(json!({"type": "command", "command": "my tool", "args": args}));
        let leading = ["tap-0", "--exec", "my tool"].map(str::to_owned);
        let expected = config(json!({"type": "command", "command": "/a b/tap", "args": ([&leading[..], &args].concat())}));
        prop_assert_eq!(tapped("claude", ".claude/settings.json", original.to_string().as_bytes()).2, expected);
    }

    #[test]
    fn no_damage_to_a_file_causes_a_panic(at in 0..90usize, cut in 0..4usize, junk in prop::collection::vec(any::<u8>(), 0..3)) {
        let mut bytes = config(json!({"type": "command", "command": "true", "args": []})).to_string().into_bytes();
        bytes.splice(at..at + cut, junk);
        let (hooks, rewritten, _) = tapped("claude", ".claude/settings.json", &bytes);
        prop_assert_eq!(rewritten == bytes, hooks.iter().all(|hook| hook.label.is_none()));
    }
}

#[test]
fn a_file_as_people_save_it_has_the_same_hook_and_keeps_its_faults() {
    let clean = format!("{:#}", config(json!({"type": "command", "command": "echo é"})));
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let latin1 = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| text.replacen('{', "{ // Ours", 1).replace("\n  }\n}", ",\n  },\n}").into_bytes(),
        utf16,
        latin1,
    ];
    let clean_tapped = String::from_utf8(tapped("claude", ".claude/settings.json", clean.as_bytes()).1).unwrap();
    for (index, saved) in forms.into_iter().enumerate() {
        let (hooks, rewritten, _) = tapped("claude", ".claude/settings.json", &saved(&clean));
        assert_eq!(
            (hooks.len(), hooks[0].line, hooks[0].flaw.clone(), hooks[0].loose_syntax.is_some()),
            (1, 9, None, index > 0)
        );
        assert!(rewritten == saved(&clean_tapped), "{index}");
    }
}

#[test]
fn a_hook_in_yaml_has_the_line_on_which_its_entry_starts() {
    let skill = "---
name: tidy
description: Its hooks run ./lint.sh on PostToolUse and on Stop
hooks:
  # On Stop, ./lint.sh runs once more.
  PostToolUse:
    - matcher: Edit
      hooks:
        - {type: command, command: ./lint.sh, timeout: 5, async: false, note: ~}
    - matcher: Write
      hooks:
        - type: command
          command: ./lint.sh
  Stop:
    - hooks:
        - command: >
            ls
          type: command
---
";
    let lines = |runtime, name, bytes: &[u8]| -> Vec<_> {
        tapped(runtime, name, bytes).0.iter().map(|hook| hook.line).collect()
    };
    let from_windows = format!("\u{feff}{}", skill.replace('\n', "\r\n"));
    let in_latin1 = [skill.as_bytes(), b"Caf\xe9"].concat();
    for saved in [skill.as_bytes(), from_windows.as_bytes(), &in_latin1] {
        assert_eq!(lines("claude", ".claude/skills/tidy/SKILL.md", saved), [9, 12, 16]);
    }
    let broken = skill.replace("matcher: Write", "matcher: Write: Edit");
    assert_eq!(lines("claude", ".claude/agents/tidy.md", broken.as_bytes()), [10]);

    let whole = "# hooks: pre_tool_call runs a.sh\n1: 2.5\nhooks:\n  pre_tool_call:\n  - &first\n    command: a.sh\n  - command: a.sh\n  - *first\n";
    let document = Document::parse(whole.as_bytes(), crate::document::Syntax::Yaml).unwrap();
    assert_eq!([1, 2].map(|index| document.line_of(&format!("/hooks/pre_tool_call/{index}"))), [7, 8]);
}

//! Test files that cannot be run.

use super::*;

const FILE: &str =
    "runtimes = ['claude']\n\n[[test]]\nname = 't'\nsteps = [\n  { shell = 'true', expect = 'ran' },\n]\n";

#[test]
fn a_typo_is_shown_with_its_line_and_the_nearest_valid_word() {
    let typos = [
        ("runtimes", "runtims", 1),
        ("claude", "cluade", 1),
        ("steps", "stesp", 5),
        ("expect", "expects", 6),
        ("ran", "run", 6),
    ];
    for (right, wrong, line) in typos {
        let sandbox = Sandbox::new();
        sandbox.write("work/a.probe.toml", format!("\u{feff}{}", FILE.replace(right, wrong).replace('\n', "\r\n")));
        let error = assert_untested(run(&sandbox, "test", &["claude"], &[]), "bad_file")["error"].to_string();
        assert!(
            error.contains(&format!("a.probe.toml: line {line}: unknown"))
                && error.contains(&format!("Did you mean `{right}`?")),
            "{error}"
        );
    }
}

#[test]
fn what_cannot_be_tested_is_exit_2() {
    let cases = [
        (FILE.replace("expect = 'ran'", "say = 'x'"), "bad_file"),
        (FILE.replace("'ran'", "'continued'"), "bad_file"),
        ("runtimes = ['claude']".to_owned(), "nothing_checked"),
        (format!("requires = ['no-such-program']\n{FILE}"), "setup_failed"),
        (format!("copy = {{ 'absent' = 'x' }}\n{FILE}"), "setup_failed"),
        (format!("files = {{ '../../outside' = 'x' }}\n{FILE}"), "setup_failed"),
        (format!("install = ['exit 3']\n{FILE}"), "setup_failed"),
    ];
    for (text, code) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("work/a.probe.toml", text);
        assert!(assert_untested(run(&sandbox, "test", &["claude"], &[]), code)["tests"].is_array());
    }
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["test"]).exits(2).stderr.contains("check --init"));
    sandbox.write("work/a.probe.toml", FILE);
    assert!(sandbox.run(&["test", "--filter", "other"]).exits(2).stderr.contains("widen --filter"));
    assert_untested(sandbox.run(&["test", "--json", "--claude", "./absent"]), "runtime_missing");
    assert_untested(run(&sandbox, "test", &["claude"], &["--filter", "other"]), "nothing_checked");
}

#[test]
fn the_schema_takes_the_examples_and_refuses_a_typo() {
    let validator = jsonschema::validator_for(&read_json(repository().join("schemas/test-file.schema.json"))).unwrap();
    let mut examples = tree(&repository().join("examples"));
    examples.retain(|path, _| path.ends_with("hooks.probe.toml"));
    assert_eq!(examples.len(), 5);
    for text in examples.values() {
        validator.validate(&toml::from_slice(text).unwrap()).unwrap();
    }
    assert!(!validator.is_valid(&toml::from_str(&FILE.replace("expect", "expects")).unwrap()));
}

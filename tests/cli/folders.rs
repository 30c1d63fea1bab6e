//! Runtimes that are described by a folder outside the repository.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// The files in the manual's example, each under a heading that names it.
fn manuals_example() -> Vec<(String, String)> {
    let manual = fs::read_to_string(repository().join("docs/guide/adding-a-runtime.md")).unwrap();
    let file = regex::Regex::new(r"(?s)`(acme/[\w.-]+)`[^`]*?```toml\n(.*?)```").unwrap();
    file.captures_iter(&manual).map(|found| (found[1].to_owned(), found[2].to_owned())).collect()
}

fn with_the_example() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in manuals_example() {
        sandbox.write(name.as_str(), text);
    }
    sandbox
}

/// The example describes Qwen Code under another name, so a real program can play it.
#[test]
fn the_manuals_folder_is_short_and_enough_to_probe_and_to_check() {
    let files = manuals_example();
    assert!(files.len() == 3 && files.iter().map(|(_, text)| text.lines().count()).sum::<usize>() < 100);
    let (sandbox, program) = (with_the_example(), format!("--executable=acme={}", installed("qwen").display()));
    let run = |args: &[&str]| sandbox.run(&[args, &["--runtime-dir", "../acme", "--json", &program]].concat());

    let report = run(&["probe", "acme"]).exits(0).json();
    assert_eq!((&report["provider"], &report["outside_runtime"]), (&"acme".into(), &true.into()));
    assert!(strings(&report["checks"], "name").contains(&"PreToolUse:Bash".to_owned()));
    assert_eq!(strings(&report["skipped"], "name"), ["SessionEnd"]);

    let guard = "if grep -q forbidden; then echo No >&2; exit 2; fi";
    let hooks = serde_json::json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": guard}]}]}});
    sandbox.write("work/.qwen/settings.json", hooks.to_string());
    let results = run(&["check", "--runtime=acme", "--blocks=echo forbidden"]).exits(0).json();
    assert_eq!(results["coverage"]["exercised"], 1);

    let step = "{ shell = 'echo forbidden', expect = { acme = 'blocked' } }";
    sandbox.write("work/hooks.probe.toml", format!("[[test]]\nname = 't'\nruntimes = ['acme']\nsteps = [{step}]"));
    assert_eq!(strings(&run(&["test"]).exits(0).json()["tests"], "status"), ["PASS"]);
}

#[test]
fn a_new_folder_is_valid_and_is_listed_only_when_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.run(&["runtime", "new", "acme"]).exits(0);
    sandbox.run(&["runtime", "validate", "acme"]).exits(0);
    sandbox.run(&["runtime", "new", "acme"]).exits(2);
    let ids =
        |args: &[&str]| strings(&Run::of(sandbox.command(args).env("PATH", "")).exits(0).json()["runtimes"], "id");
    assert!(!ids(&["list", "--json"]).contains(&"acme".to_owned()));
    assert_eq!(ids(&["list", "--json", "--runtime-dir", "."]).last().unwrap(), "acme");
}

#[test]
fn the_built_in_folders_are_valid_and_fit_their_schemas() {
    let contracts = repository().join("contracts");
    let ids = Sandbox::new().run(&["runtime", "validate", contracts.to_str().unwrap(), "--json"]).exits(0).json();
    for (file, format) in [("contract", "runtime"), ("user-hooks", "user-hooks")] {
        let schema = read_json(repository().join(format!("schemas/{format}.schema.json")));
        let validator = jsonschema::validator_for(&schema).unwrap();
        for id in ids["runtimes"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()) {
            let text = fs::read_to_string(contracts.join(format!("{id}/{file}.toml"))).unwrap();
            validator.validate(&toml::from_str(&text).unwrap()).unwrap_or_else(|error| panic!("{id} {file}: {error}"));
        }
    }
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (file, right, wrong, says) in [
        ("contract.toml", "headless =", "haedless =", "haedless"),
        ("contract.toml", "\"claude-style\"", "\"nobodys-style\"", "nobodys-style"),
        ("contract.toml", "oldest = \"", "oldest = \"about ", "oldest"),
        ("contract.toml", "name = \"Acme\"", "name = Acme", ""),
        ("contract.toml", "${home}/.qwen/settings.json\" }", "/etc/settings.json\" }", "out of the fixture"),
        ("contract.toml", "name = \"Acme\"", "companions = [['stop/none']]\nname = 'Acme'", "no case `stop/none`"),
        ("promises.toml", "decisions/deny\"", "decisions/denny\"", "the nearest is `decisions/deny`"),
        ("promises.toml", "\"blocked\"", "\"stopped\"", "never gives `stopped`"),
        ("user-hooks.toml", "files =", "file =", "`file`"),
    ] {
        let (sandbox, path) = (with_the_example(), format!("acme/{file}"));
        let text = sandbox.read(&path);
        let line = text[..text.find(right).unwrap()].matches('\n').count() + 1;
        sandbox.write(&path, text.replacen(right, wrong, 1));
        for command in [&["runtime", "validate", "../acme"][..], &["probe", "acme", "--runtime-dir", "../acme"]] {
            let run = sandbox.run(&[command, &["--json"]].concat()).exits(2);
            let message = run.json()["errors"][0]["message"].as_str().unwrap().to_owned();
            assert!(message.contains(&format!("{file}: line {line}:")) && message.contains(says), "{wrong}: {message}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damage_to_a_folder_makes_validate_panic(
        file in 0..3usize,
        line in any::<prop::sample::Index>(),
        value in prop::sample::select(&["", "= 7", "= []", "= {}", "= \"\"", "= \"${absent}\"", "= \"../é\"", "= [[0]]", "= \"${\""][..]),
    ) {
        let (sandbox, (name, text)) = (with_the_example(), manuals_example().remove(file));
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let damaged = line.get_mut(&mut lines);
        *damaged = format!("{}{value}", damaged.split('=').next().unwrap());
        sandbox.write(&name, lines.join("\n"));
        let run = sandbox.run(&["runtime", "validate", "../acme"]);
        prop_assert!(run.code == 0 || (run.code == 2 && run.stderr.contains(".toml")), "{}", run.stderr);
    }
}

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
#[ignore = "slow: run with `cargo test -- --ignored`"]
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

/// The files of `runtime new acme`, with some text added to one of them. Gives the messages of `validate`.
fn faults_with(file: &str, added: &str) -> Vec<String> {
    let (sandbox, path) = (Sandbox::new(), format!("work/acme/{file}"));
    sandbox.run(&["runtime", "new", "acme"]).exits(0);
    let before = fs::read_to_string(sandbox.root.join(&path)).unwrap_or_default();
    sandbox.write(&path, format!("{before}{added}\n"));
    let run = sandbox.run(&["runtime", "validate", "acme", "--json"]);
    let faults = strings(&run.json()["errors"], "message");
    let place = format!("{file}: line {}:", before.lines().count() + added.lines().count());
    assert!(
        run.code == if faults.is_empty() { 0 } else { 2 } && faults.iter().all(|fault| fault.contains(&place)),
        "{faults:?}"
    );
    faults
}

#[test]
fn a_misspelt_name_is_found_wherever_it_stands() {
    let (contract, users, own_cases) = ("contract.toml", "user-hooks.toml", "scenarios/stop.toml");
    for (file, added, meant) in [
        (contract, "[[launch.also]]\nenv.URL = '${model_orign}/v1'", "model_origin"),
        (contract, "[[launch.also]]\nargs = ['--promt=${promt}']", "prompt"),
        (contract, "[[launch.also]]\ndocuments.'${hmoe}/a.json' = {}", "home"),
        (contract, "[events]\ntool_failur = { name = 'Failed' }", "tool_failure"),
        (contract, "[tools]\nwirte = { hook_names = [], calls = [] }", "write"),
        (contract, "[features]\nmatcher = {}", "matchers"),
        (contract, "[replies]\npost_tol.block = ''", "post_tool"),
        (contract, "[replies]\nstop.block = '${txet}'", "text"),
        (contract, "sesion_start = {}", "session_start"),
        (contract, "[grants]\nshel = []", "shell"),
        (contract, "[config]\nungrouped = ['Stopp']", "Stop"),
        (contract, "[variants.v]\nkind = 'dialect'\npatch.events.stpo.name = 'End'", "stop"),
        (users, "answers.keys = [{ on = ['pre_tol'], at = '/a', means = 'block' }]", "pre_tool"),
        (users, "answers.plain_context = ['promt']", "prompt"),
        (users, "answers.json_only = ['model_error']", "other"),
        (users, "handlers.timeout_notes.session_ned = ''", "session_end"),
        (users, "no_proof_of_running = [{ on = 'posttool' }]", "post_tool"),
        (users, "patch.tools.serach = { hook_names = [], calls = [] }", "search"),
        ("triggers.toml", "own.events = ['notifcation']", "notification"),
        ("triggers.toml", "own.tool = 'raed'", "read"),
        (own_cases, "[[case]]\nhooks = [{ on = 'sotp' }]", "stop"),
        (own_cases, "[[case]]\nsteps = [{ call = 'shel' }]", "shell"),
        (own_cases, "[[case]]\nhooks = [{ on = 'stop', matcher = '${tool:eidt}' }]", "edit"),
        ("hook.sh", "#!/bin/sh\nexec ${comand}", "command"),
    ] {
        let faults = faults_with(file, added);
        assert!(faults.len() == 1 && faults[0].contains(&format!("`{meant}`.")), "{added}: {faults:?}");
    }
}

#[test]
fn shell_text_and_a_folders_own_names_are_no_misspellings() {
    for (file, added) in [
        ("contract.toml", "[[launch.also]]\nargs = ['${HOME} ${PATH} ${hom:-x} ${1} ${file} ${tool_input.command}']"),
        ("contract.toml", "[events]\nstop_failure.name = 'A'\ntask_updated.name = 'B'\n[replies.stop_failure]"),
        ("contract.toml", "[tools]\nread-many = { hook_names = [], calls = [] }"),
        ("user-hooks.toml", "answers.plain_context = ['other']"),
        ("hook.sh", "next=1; for test in a b; do ${command} ${next} ${test}; done"),
    ] {
        assert_eq!(faults_with(file, added), [""; 0]);
    }
}

/// The sample is what `runtime new` wrote in 0.7.0, with `companions` added.
#[test]
fn a_released_folder_loads_whole_and_validate_asks_for_its_results() {
    let (sandbox, folder) = (Sandbox::new(), repository().join("tests/data/released-folder"));
    let folder = folder.to_str().unwrap();
    let shown = sandbox.run(&["runtime", "show", "released-folder", "--json", "--runtime-dir", folder]).exits(0).json();
    assert_eq!(shown["files"]["contract.toml"]["companions"][0][1], "stop/exit-2");
    let program = format!("--executable=released-folder={}", sandbox.root.join("none").display());
    assert_untested(
        sandbox.run(&["probe", "released-folder", "--json", "--runtime-dir", folder, &program]),
        "runtime_missing",
    );
    let faults = strings(&sandbox.run(&["runtime", "validate", folder, "--json"]).exits(2).json()["errors"], "message");
    assert!(faults.len() == 1 && faults[0].contains("`results` is missing"), "{faults:?}");
}

#[test]
fn show_prints_what_is_inherited_as_a_folder_that_stands_alone() {
    let sandbox = with_the_example();
    let show = |args: &[&str]| sandbox.run(&[&["runtime", "show"], args].concat()).exits(0);
    let shown = show(&["acme", "--runtime-dir=../acme", "--json"]).json();
    let events = &shown["files"]["contract.toml"]["events"];
    assert_eq!(events["prompt"], serde_json::json!({"name": "UserPromptSubmit", "only": {"at": "/submitted_prompt"}}));
    assert!(events["session_end"].is_null() && shown["files"]["user-hooks.toml"]["needs_groups"] == true);

    for args in [&["acme", "--runtime-dir=../acme"][..], &["qwen"], &["cline"]] {
        for file in show(args).stdout.split("# ==> ").skip(1) {
            let (name, text) = file.split_once(" <==\n").unwrap();
            sandbox.write(&format!("work/{name}"), format!("{}\n", text.trim_end()));
        }
        assert_eq!(show(&[args[0], "--runtime-dir=.", "--json"]).json(), show(&[args, &["--json"]].concat()).json());
    }
    sandbox.run(&["runtime", "show", "nobody"]).exits(2);
}

#[test]
fn every_key_of_a_folder_has_a_description() {
    fn undescribed(schema: &serde_json::Value) -> Vec<String> {
        let keys = schema["properties"].as_object().into_iter().flatten();
        let own = keys.filter(|(_, key)| key["description"].as_str().is_none_or(str::is_empty));
        let members = schema.as_object().into_iter().flat_map(|members| members.values());
        let within = members.chain(schema.as_array().into_iter().flatten()).flat_map(undescribed);
        own.map(|(name, _)| name.clone()).chain(within).collect()
    }
    for format in ["runtime", "user-hooks"] {
        assert_eq!(undescribed(&Sandbox::new().run(&["schema", format]).exits(0).json()), [""; 0]);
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

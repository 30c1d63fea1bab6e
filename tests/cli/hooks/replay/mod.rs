//! Policies and `replay`, which ask hooks about calls and carry none out.

mod agreement;
mod back_tests;
mod calibrations;
mod policies;
mod sparing;

use super::*;

const EXIT_2: &str = "echo No way >&2; exit 2";

fn write_policy(sandbox: &Sandbox, keys: &str) {
    sandbox.write("work/hooks.probe.toml", format!("[[policy]]\nname = 'p'\n{keys}\n"));
}

fn outcomes(results: &Value) -> Vec<String> {
    strings(&results["tests"][0]["steps"], "outcome")
}

/// What the launches of a run with `--keep-fixture` were for.
pub fn purposes(results: &Value) -> Vec<String> {
    let titles = glob::glob(&format!("{}/*/1/title", results["fixture_path"].as_str().unwrap())).unwrap();
    let purpose = |title: String| title.rsplit(' ').next().unwrap().trim_end_matches([')', '\n']).to_owned();
    titles.map(|title| purpose(std::fs::read_to_string(title.unwrap()).unwrap())).collect()
}

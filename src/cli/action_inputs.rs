//! The Action's inputs. They come as variables and become a command line, with no shell.

use crate::problem::{Code, Problem, Result};
use crate::spec::registry::FIRST_RUNTIME;

/// How an input becomes the option of the same name.
#[derive(Clone, Copy)]
enum InputForm {
    Value,
    Switch,
    /// With commas or white space between them.
    Words,
    Lines,
    /// It is the command or one of its arguments.
    NoOption,
}

const ALL: &[&str] = &["probe", "diff", "check", "test", "replay", "audit"];
const LAUNCHING: &[&str] = &["probe", "check", "test", "replay", "audit"];
const WITH_A_BASELINE: &[&str] = &["probe", "diff"];
const OWN_HOOKS: &[&str] = &["check", "test", "replay", "audit"];
const WITH_LINES: &[&str] = &["check", "test", "replay"];
const WITH_TESTS: &[&str] = &["check", "test"];

/// Each with the operations that it applies to.
const INPUTS: &[(&str, InputForm, &[&str])] = {
    use InputForm::{Lines, NoOption, Switch, Value, Words};
    &[
        ("json", Switch, ALL),
        ("junit", Value, &["probe", "diff", "check", "test"]),
        ("runtime_dir", Lines, ALL),
        ("provider", NoOption, LAUNCHING),
        ("runtime_version", Value, LAUNCHING),
        ("surface", Value, LAUNCHING),
        ("timeout", Value, LAUNCHING),
        ("verbose", Switch, &["probe", "check", "test", "replay"]),
        ("baseline", NoOption, &["probe", "diff", "audit"]),
        ("save", Value, &["audit"]),
        ("fail_on", Value, WITH_A_BASELINE),
        ("current", NoOption, &["diff"]),
        ("scenario", Words, &["probe"]),
        ("live", Switch, &["probe"]),
        ("model", Value, &["probe"]),
        ("save_snapshot", Value, &["probe"]),
        ("overwrite_snapshot", Switch, &["probe"]),
        ("path", NoOption, OWN_HOOKS),
        ("project", Value, WITH_LINES),
        ("runtime", Words, OWN_HOOKS),
        ("against", Words, WITH_TESTS),
        ("parity", Value, WITH_TESTS),
        ("filter", Value, WITH_TESTS),
        ("partition", Value, WITH_TESTS),
        ("fail_fast", Switch, WITH_TESTS),
        ("strict", Switch, WITH_TESTS),
        ("require_coverage", Switch, WITH_TESTS),
        ("ignore", Words, WITH_TESTS),
        ("unconfined", Switch, OWN_HOOKS),
        ("allow_network", Switch, OWN_HOOKS),
        ("allow_port", Words, OWN_HOOKS),
        ("sarif", Value, WITH_TESTS),
        ("lcov", Value, WITH_LINES),
        ("no_replay", Switch, WITH_LINES),
        ("base", Value, &["replay"]),
        ("blocks", Lines, &["check"]),
        ("allows", Lines, &["check"]),
        ("protects", Lines, &["check"]),
        ("hides", Lines, &["check"]),
        ("install", Lines, &["check", "audit"]),
        ("variants", Switch, &["check"]),
    ]
};

/// The runner fills these in for every operation, so they say nothing of what the user wants.
const DEFAULTS: [(&str, &str); 2] = [("surface", "exec"), ("timeout", "180")];

pub fn input(name: &str) -> Option<String> {
    let value = std::env::var(format!("INPUT_{}", name.to_uppercase())).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty() && !DEFAULTS.contains(&(name, value)))
}

pub fn command_line() -> Result<Vec<String>> {
    let operation = input("operation").unwrap_or("probe".to_owned());
    if !ALL.contains(&operation.as_str()) {
        return Err(bad_input("The input `operation` must be probe, diff, check, test, replay or audit."));
    }
    let mut options = Vec::new();
    for (name, form, operations) in INPUTS {
        let Some(value) = input(name) else { continue };
        if matches!(form, InputForm::Switch) && value.eq_ignore_ascii_case("false") {
            continue;
        }
        if !operations.contains(&operation.as_str()) {
            let message =
                format!("The input `{name}` does not apply to `{operation}`, only to {}.", operations.join(", "));
            return Err(bad_input(&message));
        }
        options.extend(as_options(name, *form, &value)?);
    }
    if operation != "diff" {
        options.extend(input("baseline").map(|path| option("baseline", &path)));
    }
    let provider = input("provider");
    let required =
        |name: &str| input(name).ok_or_else(|| bad_input(&format!("This operation needs the input `{name}`.")));
    let (command, arguments) = match operation.as_str() {
        "probe" => (operation, vec![provider.unwrap_or(FIRST_RUNTIME.to_owned())]),
        "diff" => (operation, vec![required("baseline")?, required("current")?]),
        _ if provider.is_some() && input("runtime").is_some() => {
            return Err(bad_input("The inputs `provider` and `runtime` both name the runtime. Keep `runtime`."));
        }
        _ => {
            options.extend(provider.map(|name| option("runtime", &name)));
            (operation, lines(&input("path").unwrap_or_default()).map(str::to_owned).collect())
        }
    };
    Ok([vec![env!("CARGO_PKG_NAME").to_owned(), command], options, vec!["--".to_owned()], arguments].concat())
}

fn as_options(name: &str, form: InputForm, value: &str) -> Result<Vec<String>> {
    Ok(match form {
        InputForm::Value => vec![option(name, value)],
        InputForm::Switch if value.eq_ignore_ascii_case("true") => vec![flag(name)],
        InputForm::Switch => return Err(bad_input(&format!("The input `{name}` must be true or false."))),
        InputForm::Words => value.replace(',', " ").split_whitespace().map(|word| option(name, word)).collect(),
        InputForm::Lines => lines(value).map(|line| option(name, line)).collect(),
        InputForm::NoOption => Vec::new(),
    })
}

fn lines(value: &str) -> impl Iterator<Item = &str> {
    value.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn flag(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

/// `--name=value`, so that a value can never be taken for an option.
fn option(name: &str, value: &str) -> String {
    format!("{}={value}", flag(name))
}

fn bad_input(message: &str) -> Problem {
    Problem::new(Code::Usage, message, "See the inputs in action.yml.")
}

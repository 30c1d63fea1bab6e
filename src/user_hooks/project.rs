//! `check`: finds the hooks that a project already has, and makes up their tests.

use std::path::{Path, PathBuf};

use super::file::{RuntimeName, SetupKeys, Test};
use super::inventory::{self, Declared, Roots};
use super::profile::Profile;
use super::results::{Results, TestResult, TestStatus};
use super::runner::{self, Options, Order};
use super::step::{Kind, StepOutcome, TestStep};
use super::survey;
use crate::files::{self, bad_file};
use crate::probe::Observer;
use crate::problem::{Code, Problem, Result};

const STARTER: &str = "hooks.probe.toml";

pub struct Request {
    pub directory: PathBuf,
    /// Take the user's own hooks too.
    pub user: bool,
    pub blocks: Vec<String>,
    pub allows: Vec<String>,
}

/// One runtime's hooks in the project, or in one plugin.
struct Find {
    profile: &'static Profile,
    setup: SetupKeys,
    hooks: Vec<Declared>,
}

/// The nearest directory that is a repository or has an agent's config, short of the home.
pub fn root_of(directory: &Path) -> PathBuf {
    let profiles = Profile::all().unwrap_or_default();
    let has_config = |above: &Path| {
        profiles.iter().any(|profile| {
            !inventory::config_files(profile, &Roots { workspace: above, home: None, plugin: None }, false).is_empty()
        })
    };
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let mut above = directory.ancestors().take_while(|above| Some(*above) != home.as_deref());
    above.find(|above| above.join(".git").exists() || has_config(above)).unwrap_or(directory).to_owned()
}

fn find(request: &Request, options: &Options) -> Result<(PathBuf, Vec<Find>)> {
    let root = dunce::canonicalize(&request.directory).ok().filter(|root| root.is_dir());
    let root =
        root.ok_or_else(|| bad_file(&request.directory, "is not a directory.", "Name the project's directory."))?;
    let home = std::env::home_dir().filter(|_| request.user);
    let asked_for = |id: &str| options.runtimes.iter().any(|(name, _)| name.0 == id);
    let (mut finds, mut places) = (Vec::new(), indexmap::IndexSet::new());
    for profile in
        Profile::all()?.into_iter().filter(|profile| options.runtimes.is_empty() || asked_for(profile.runtime.id))
    {
        let id = profile.runtime.id;
        let manifests: Vec<_> = profile.users.plugin.iter().flat_map(|plugin| plugin.manifests.clone()).collect();
        places.extend(
            profile.users.files.iter().filter(|file| request.user || !file.starts_with('~')).chain(&manifests).cloned(),
        );
        let shelf = std::fs::read_dir(root.join("plugins")).into_iter().flatten().flatten().map(|entry| entry.path());
        // Only a runtime's own kind of manifest, the first, says that a plugin is meant for it.
        let manifests = &manifests[..if asked_for(id) { manifests.len() } else { manifests.len().min(1) }];
        let mut plugins: Vec<_> = [root.clone()]
            .into_iter()
            .chain(shelf)
            .filter(|directory| manifests.iter().any(|name| directory.join(name).exists()))
            .collect();
        plugins.sort();
        for plugin in if plugins.is_empty() { vec![None] } else { plugins.iter().map(Some).collect() } {
            let roots = Roots { workspace: &root, home: home.as_deref(), plugin: plugin.map(PathBuf::as_path) };
            let hooks = inventory::take(profile, &roots, asked_for(id))?;
            let relative = |plugin: &PathBuf| {
                Path::new(".")
                    .join(plugin.strip_prefix(&root).unwrap_or(plugin))
                    .components()
                    .collect::<PathBuf>()
                    .display()
                    .to_string()
            };
            let setup = SetupKeys {
                copy: home.as_ref().map(|home| home_files(home, &hooks)),
                plugin: plugin.map(relative),
                ..SetupKeys::default()
            };
            if !hooks.is_empty() {
                finds.push(Find { profile, setup, hooks });
            }
        }
    }
    if finds.is_empty() {
        let message = format!(
            "No hooks were found in {}, after a look at {}.",
            root.display(),
            Vec::from_iter(places).join(", ")
        );
        return Err(Problem::new(
            Code::NothingChecked,
            message,
            "Name the project's directory, or pass --user for the hooks in your home.",
        ));
    }
    Ok((root, finds))
}

/// The user's config files and what their commands name in the home; never a whole config directory, with its logins.
fn home_files(home: &Path, hooks: &[Declared]) -> indexmap::IndexMap<String, String> {
    let mut wanted = Vec::new();
    for hook in hooks {
        wanted.extend(hook.file.strip_prefix("~/").map(PathBuf::from));
        for word in hook.command.replace(['"', '\''], "").split_whitespace() {
            let Some(script) =
                ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix)).map(Path::new)
            else {
                continue;
            };
            // A script's own directory may hold what it imports, unless that is the config directory itself.
            wanted.push(
                script
                    .parent()
                    .filter(|parent| parent.components().count() > 1 && parent.ends_with("hooks"))
                    .unwrap_or(script)
                    .to_owned(),
            );
        }
    }
    let existing = wanted.into_iter().filter(|path| home.join(path).exists());
    existing.map(|path| (home.join(&path).display().to_string(), format!("~/{}", path.display()))).collect()
}

fn one_liners(request: &Request) -> Vec<Test> {
    let test = |verb: &str, command: &String, expect| {
        let mut step = TestStep::plain(Kind::Shell, command);
        step.keys.expect = Some(expect);
        Test { name: format!("{verb} {command}"), steps: vec![step], ..Test::default() }
    };
    let blocks = request.blocks.iter().map(|command| test("blocks", command, StepOutcome::Blocked));
    blocks.chain(request.allows.iter().map(|command| test("allows", command, StepOutcome::Ran))).collect()
}

pub fn check(request: &Request, options: &Options, observer: &dyn Observer) -> Result<Results> {
    let (root, finds) = find(request, options)?;
    let (mut orders, mut unlaunched) = (Vec::new(), Vec::new());
    for Find { profile, setup, hooks } in finds {
        let runtime = RuntimeName(profile.runtime.id.to_owned());
        if let Some(reason) = &profile.users.cannot_run {
            unlaunched.extend(hooks.iter().map(|hook| {
                let steps = survey::links(hook.fault.clone(), Some(reason));
                TestResult {
                    name: hook.title(),
                    file: hook.file.clone(),
                    runtime: runtime.0.clone(),
                    runtime_version: crate::spec::unknown_version(),
                    ..TestResult::of(steps)
                }
            }));
            continue;
        }
        let session =
            Test { name: survey::SESSION_NAME.to_owned(), steps: survey::ordinary_steps(), ..Test::default() };
        orders.extend([session].into_iter().chain(one_liners(request)).map(|test| {
            let (setup, file, runtime) = (setup.clone(), request.directory.display().to_string(), runtime.clone());
            Order { test, setup, file, directory: root.clone(), project: Some(root.clone()), runtime, survey: true }
        }));
    }
    let Results { mut tests, mut errors, fixture_path, .. } = runner::run(orders, unlaunched, options, observer)?;
    tests.retain(|test| options.selects(&test.name));
    let says_something = |test: &TestResult| {
        test.status == TestStatus::Fail || (test.status == TestStatus::Pass && test.name != survey::SESSION_NAME)
    };
    if errors.is_empty() && !tests.iter().any(says_something) {
        errors.push(Problem::new(
            Code::NothingChecked,
            "The session exercised none of the hooks.",
            "Try them with --blocks or --allows, or in a test file.",
        ));
    }
    Ok(Results { fixture_path, ..Results::new(tests, errors) })
}

/// Writes a starter test file, and returns its path.
pub fn init(request: &Request, options: &Options) -> Result<PathBuf> {
    let (_, finds) = find(request, options)?;
    let runtimes: indexmap::IndexSet<_> = finds
        .iter()
        .filter(|find| find.profile.users.cannot_run.is_none())
        .map(|find| find.profile.runtime.id)
        .collect();
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let plugin = finds
        .iter()
        .find_map(|find| find.setup.plugin.as_deref())
        .map(|plugin| format!("plugin = {}\n", quoted(plugin)));
    let step =
        |command: &String, expect: &str| format!("  {{ shell = {}, expect = \"{expect}\" }},\n", quoted(command));
    let asked = request
        .blocks
        .iter()
        .map(|command| step(command, "blocked"))
        .chain(request.allows.iter().map(|command| step(command, "ran")));
    let text = format!(
        "# Run with `agent-hook-probe test`.\nruntimes = {}\n{}\n[[test]]\nname = \"an ordinary command runs\"\nsteps = [\n  \
         # {{ prompt = \"Hello\", sees = \"text that a hook adds\" }},\n  \
         # {{ shell = \"echo text that your guard refuses\", expect = \"blocked\", sees = \"its reason\" }},\n{}  \
         {{ shell = \"echo hello\", expect = \"ran\", exit = 0 }},\n]\n",
        toml::Value::from(runtimes.into_iter().collect::<Vec<_>>()),
        plugin.unwrap_or_default(),
        asked.collect::<String>(),
    );
    let path = request.directory.join(STARTER);
    files::write(&path, &text, false)
        .map_err(|problem| Problem { remedy: "Move it away, or check the directory.".to_owned(), ..problem })?;
    Ok(path)
}

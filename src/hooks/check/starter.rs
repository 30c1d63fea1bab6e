//! `check --init`: a first test file, with a test for each hook from what it was seen to do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Serialize;

use super::discovery::{CheckRequest, Discovered};
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::places;
use crate::hooks::plan::TestCase;
use crate::hooks::private_files::is_personal;
use crate::hooks::results::Results;
use crate::hooks::results::masking::Mask;
use crate::hooks::results::steps::TestStatus;
use crate::hooks::test_file::{SetupKeys, Test};
use crate::problem::{Problem, Result};
use crate::spec::step::StepKeys;
use crate::spec::{StepKind, StepOutcome, TestStep};
use crate::text::excerpt;
use crate::{files, secrets};

const STARTER: &str = "hooks.probe.toml";

#[derive(Default)]
pub struct Starter {
    path: PathBuf,
    runtimes: IndexSet<String>,
    /// For the test that has all hooks together.
    shared_keys: Vec<String>,
    drafts: Vec<String>,
    /// The rows that have a draft, by runtime and name.
    drafted: HashSet<(String, String)>,
    /// Likewise the rows whose config is not shared. A test of one would show its command, and fail for everyone else.
    personal: HashSet<(String, String)>,
    /// Some draft has a file tool blocked, which a guard does to every such call.
    blocks_a_tool: bool,
}

impl Starter {
    /// Fails before any launch if the file is there.
    pub fn at(directory: &Path) -> Result<Self> {
        let path = directory.join(STARTER);
        files::check_writable(&path, false).map_err(with_remedy)?;
        Ok(Self { path, ..Self::default() })
    }

    pub fn take_in<'d>(
        &mut self,
        found: &Discovered,
        drafts: impl Iterator<Item = &'d (DeclaredHook, TestCase, Test)>,
    ) {
        let runnable = found.sets.iter().filter(|set| !set.is_only_read);
        self.runtimes.extend(runnable.clone().map(|set| set.profile.contract.id.clone()));
        let mut together = found.sets.iter().find(|set| set.setup.plugin.is_none()).map(|set| set.setup.clone());
        let has_project = together.is_some();
        together.get_or_insert_default().plugin = runnable.clone().find_map(|set| set.setup.plugin.clone());
        self.shared_keys = self.setup_lines(together.unwrap_or_default(), has_project, &found.root);
        for (hook, case, test) in drafts {
            let row = (case.runtime.clone(), hook.title());
            if places::of_hook(case, hook).is_some_and(|config| is_personal(&config.path)) {
                self.personal.insert(row);
            } else {
                self.drafted.insert(row);
                self.add(case, test);
            }
        }
    }

    /// One policy for each guard that was seen to stop something. A harmless line stays only if no guard stops it.
    pub fn take_in_policies<'d>(
        &mut self,
        policies: impl Iterator<Item = &'d (DeclaredHook, TestCase, Vec<TestStep>)>,
        refused: &[&String],
    ) {
        for (hook, case, steps) in policies {
            let is_shared = !places::of_hook(case, hook).is_some_and(|config| is_personal(&config.path))
                && !hook.file.starts_with("~/");
            let can_stand = |step: &&TestStep| {
                step.kind != StepKind::Edit
                    && !secrets::are_in(&inline(step))
                    && (step.is_meant_to_be_stopped() || !refused.contains(&&step.title()))
            };
            let steps: Vec<_> = steps.iter().filter(can_stand).collect();
            if !is_shared || secrets::are_in(&hook.command) || !steps.iter().any(|step| step.is_meant_to_be_stopped()) {
                continue;
            }
            let name = format!("{}. what {} stops on {}", self.drafts.len() + 1, excerpt(&hook.title()), case.runtime);
            let mut lines = vec!["[[policy]]".to_owned(), line("name", &name), line("runtimes", &[&case.runtime])];
            lines.extend(self.setup_lines(case.setup.clone(), case.project.is_some(), &case.directory));
            for (key, outcome) in
                [("blocks", StepOutcome::Blocked), ("asks", StepOutcome::Asked), ("allows", StepOutcome::Ran)]
            {
                let own: Vec<_> = steps
                    .iter()
                    .filter(|step| step.stated() == Some(outcome))
                    .map(|step| format!("  {},", policy_line(step)))
                    .collect();
                lines.extend((!own.is_empty()).then(|| format!("{key} = [\n{}\n]", own.join("\n"))));
            }
            self.drafts.push(lines.join("\n"));
        }
    }

    fn add(&mut self, case: &TestCase, test: &Test) {
        self.blocks_a_tool |=
            test.steps.iter().any(|step| step.stated() == Some(StepOutcome::Blocked) && step.kind != StepKind::Shell);
        let name = format!("{}. {} on {}", self.drafts.len() + 1, excerpt(&test.name), case.runtime);
        let mut lines = vec!["[[test]]".to_owned(), line("name", &name), line("runtimes", &[&case.runtime])];
        lines.extend(self.setup_lines(case.setup.clone(), case.project.is_some(), &case.directory));
        lines.push(line("fires", &test.fires));
        self.drafts.push([lines, step_lines(&test.steps, &[])].concat().join("\n"));
    }

    /// A set's paths start at the project's root, and a test file's at its own directory.
    fn setup_lines(&self, mut keys: SetupKeys, has_project: bool, root: &Path) -> Vec<String> {
        let own_directory =
            self.path.parent().and_then(|directory| dunce::canonicalize(directory).ok()).unwrap_or_default();
        let depth = own_directory.strip_prefix(root).map_or(0, |inner| inner.iter().count());
        keys.plugin = keys.plugin.map(|plugin| "../".repeat(depth) + &plugin);
        keys.install.mask();
        keys.project =
            (has_project && (keys.plugin.is_some() || keys.copy.is_some() || keys.install.is_some())).then_some(true);
        let table = toml::Table::try_from(keys).unwrap_or_default();
        let is_set = |value: &toml::Value| value.as_table().is_none_or(|members| !members.is_empty());
        table.iter().filter(|(_, value)| is_set(value)).map(|(key, value)| line(key, value)).collect()
    }

    pub fn write(self, request: &CheckRequest, results: &Results) -> Result<(PathBuf, Vec<String>)> {
        let mut head = vec![
            "# Run with `agent-hook-probe test`.".to_owned(),
            line("runtimes", &self.runtimes),
            "strict = true".to_owned(),
        ];
        let warned = results.warnings.iter().map(|warning| warning.cause).filter(|cause| cause.entry().warns_in_tests);
        let ignored: IndexSet<_> = warned.chain(self.blocks_a_tool.then_some(Cause::BlocksEverything)).collect();
        if !ignored.is_empty() {
            head.extend([
                "# `check` warns of these. Take each out once it is mended.".to_owned(),
                line("ignore", &ignored),
            ]);
        }
        let expectations = [(&request.blocks, StepOutcome::Blocked), (&request.allows, StepOutcome::Ran)];
        let one_liners = expectations
            .into_iter()
            .flat_map(|(commands, outcome)| commands.iter().map(move |command| (command.as_str(), outcome)));
        let steps: Vec<_> = one_liners
            .chain([("echo hello", StepOutcome::Ran)])
            .map(|(command, outcome)| TestStep::plain(StepKind::Shell, &secrets::masked(command)).expecting(outcome))
            .collect();
        let hints = [
            r#"{ prompt = "Hello", sees = "text that a hook adds" }"#,
            r#"{ shell = "echo text that your guard refuses", expect = "blocked", sees = "its reason" }"#,
        ];
        let first = [
            vec!["[[test]]".to_owned(), line("name", &"an ordinary command runs")],
            self.shared_keys,
            step_lines(&steps, &hints),
        ]
        .concat();
        let text = [vec![head.join("\n"), first.join("\n")], self.drafts].concat().join("\n\n") + "\n";
        files::write(&self.path, &text, false).map_err(with_remedy)?;

        let rows = results
            .tests
            .iter()
            .filter(|test| test.line.is_some() && !self.drafted.contains(&(test.runtime.clone(), test.name.clone())));
        let undrafted = rows.map(|row| {
            let why = if row.status >= TestStatus::Fail {
                "does not pass `check`"
            } else if self.personal.contains(&(row.runtime.clone(), row.name.clone())) {
                "is in a config that is not shared through git"
            } else {
                "was not seen to fire in a way that a test can repeat"
            };
            format!("{} on {} has no test, since it {why}.", excerpt(&row.name), row.runtime)
        });
        let untried =
            results.errors.iter().map(|problem| format!("Not every hook could be tried. {}", problem.one_line()));
        let given = [&request.blocks, &request.allows, &request.install];
        let starred = given.into_iter().flatten().filter(|command| secrets::are_in(command));
        let starred =
            starred.map(|command| format!("`{command}` held a secret. Rewrite it in the file before you run it."));
        Ok((self.path, undrafted.chain(untried).chain(starred).collect()))
    }
}

fn with_remedy(problem: Problem) -> Problem {
    Problem { remedy: "Move it away, or check the directory.".to_owned(), ..problem }
}

fn inline(value: &impl Serialize) -> String {
    toml::Value::try_from(value).map(|value| value.to_string()).unwrap_or_default()
}

fn line(key: &str, value: &impl Serialize) -> String {
    format!("{key} = {}", inline(value))
}

fn policy_line(step: &TestStep) -> String {
    if step.kind == StepKind::Shell {
        inline(&step.subject)
    } else {
        inline(&StepKeys { expect: None, ..step.keys.clone() })
    }
}

/// `hints` come first, as comments.
fn step_lines(steps: &[TestStep], hints: &[&str]) -> Vec<String> {
    let inner =
        hints.iter().map(|hint| format!("  # {hint},")).chain(steps.iter().map(|step| format!("  {},", inline(step))));
    ["steps = [".to_owned()].into_iter().chain(inner).chain(["]".to_owned()]).collect()
}

//! The ordinary session for one set of hooks.

use super::discovery::{CheckRequest, Discovered};
use super::file_choice::FileChoice;
use super::sets::HookSet;
use crate::hooks::config::matchers::{Fit, fit, listed_names};
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::attempts::{Goal, marker};
use crate::hooks::plan::{Driving, FileKind, Origin, SESSION_NAME, TestCase, ordinary_session};
use crate::hooks::test_file::Test;
use crate::spec::{Profile, Target};

pub fn ordinary(
    set: &HookSet,
    found: &Discovered,
    goals: &[Goal],
    request: &CheckRequest,
    options: &HookOptions,
) -> TestCase {
    let mut case = without_steps(set, found, request, options);
    let tries_subdirectory = case.project.is_some() && set.profile.users.loads_from_subdirectory;
    case.subdirectory = tries_subdirectory.then(|| found.subdirectory.clone());
    let on_files: Vec<_> = set.hooks.iter().filter(|hook| may_see_file_tools(hook, set.profile)).cloned().collect();
    let choice = FileChoice::new(&found.root, &found.files, &set.hooks, set.profile.habits);
    let kinds: Option<Vec<FileKind>> =
        (!on_files.is_empty() || set.setup.install.is_some()).then(|| choice.new_files(&on_files));
    let guarded: Vec<_> = goals.iter().filter_map(Goal::path).collect();
    let tracked = if case.project.is_some() { choice.tracked_edits(&guarded) } else { Vec::new() };
    for goal in goals {
        if let Goal::Hides(path) = goal {
            case.setup.files.insert(path.clone(), marker(0));
        }
    }
    case.test.steps = ordinary_session(kinds.as_deref(), &tracked, &set.profile.contract);
    case
}

pub fn without_steps(set: &HookSet, found: &Discovered, request: &CheckRequest, options: &HookOptions) -> TestCase {
    TestCase {
        test: Test { name: SESSION_NAME.to_owned(), ..Test::default() },
        setup: set.setup.clone(),
        origin: Origin::Session,
        file: request.directory.display().to_string(),
        lines: None,
        is_compared: options.comparing.is_some(),
        directory: found.root.clone(),
        // A plugin is used in other people's projects, so its own files must not be the workspace.
        project: set.setup.plugin.is_none().then(|| found.root.clone()),
        subdirectory: None,
        plugin_name: set.plugin_name.clone(),
        silenced: Vec::new(),
        earlier: None,
        driving: Driving { is_on: !options.no_replay, ..Driving::default() },
        takes_borrowed_hooks: false,
        counts_lines: options.counts_lines,
        is_audited: request.is_an_audit,
        lets_a_command_through: false,
        runtime: set.profile.contract.id.clone(),
        target: Target { version: None, surface: options.surface },
        strict: options.strict,
        ignore: options.ignore.clone(),
    }
}

/// A plugin's events are not known before it has run.
fn may_see_file_tools(hook: &DeclaredHook, profile: &Profile) -> bool {
    let matcher = hook.matcher.as_deref();
    let habitual = ["write", "edit"].into_iter().filter_map(|tool| profile.habits.tool_names.get(tool)).flatten();
    let own = ["write", "edit"]
        .into_iter()
        .filter_map(|tool| profile.dialect(&hook.event).tools.get(tool))
        .flat_map(|tool| &tool.hook_names);
    let is_taken = |name: &String| {
        fit(matcher, Some(name)) > Fit::No
            || listed_names(matcher.unwrap_or_default()).iter().any(|listed| listed.eq_ignore_ascii_case(name))
    };
    (hook.event.is_empty() || profile.event_kind(&hook.event).is_about_a_call()) && habitual.chain(own).any(is_taken)
}

//! Derives, from a hook's declaration, the sessions that could make it fire.

use std::collections::BTreeMap;

use serde_json::Value;

use super::edits::{LineEdit, PLAIN_TEXT, text_for};
use super::examples;
use super::job::{Origin, TestCase};
use super::steps::{CHANGE_DIRECTORY, OWN_DIRECTORY, harmless};
use crate::hooks::config::matchers::{Fit, fit, listed_names};
use crate::hooks::evidence::{DeclaredHook, Scope};
use crate::hooks::test_file::Test;
use crate::problem::Result;
use crate::spec::replies::Habits;
use crate::spec::trigger::{self, Trigger};
use crate::spec::{Contract, EventKind, Profile, StepKind, Surface, Target, TestStep};
use crate::template;

/// The session in which a guard's `allow` shows what it approves.
pub const NEEDS_APPROVAL: &str = "a command that needs approval";

/// By the name of the session, in the order to try them in.
type Recipes = Vec<(String, Trigger)>;

/// Each is `session` with other steps.
pub fn sessions_for(hook: &DeclaredHook, session: &TestCase) -> Result<Vec<TestCase>> {
    let recipes = recipes(hook, Profile::load(&session.runtime)?, &session.target)?;
    Ok(recipes.into_iter().map(|(name, recipe)| played_as(name, recipe, session)).collect())
}

pub fn named(name: &str, session: &TestCase) -> Result<Option<TestCase>> {
    Ok(trigger::load(&session.runtime)?.swap_remove(name).map(|recipe| played_as(name.to_owned(), recipe, session)))
}

/// A plugin cannot be given derived inputs in a call's place. Our own files can really be read and written, though.
pub fn on_paths_in_source(hook: &DeclaredHook, session: &TestCase) -> Option<TestCase> {
    let mut recipe = Trigger::default();
    for path in hook.paths_in_source.iter().map(|path| format!("{OWN_DIRECTORY}/{path}")) {
        recipe.steps.extend([StepKind::Read, StepKind::Write].map(|kind| TestStep::plain(kind, &path)));
        recipe.files.insert(path, PLAIN_TEXT.to_owned());
    }
    recipe.steps.iter_mut().for_each(|step| step.extras.is_made_up = true);
    (!recipe.steps.is_empty()).then(|| played_as(format!("files that {} tests for", hook.command), recipe, session))
}

/// Whether a terminal offers a way to make it fire that this surface does not.
pub fn needs_a_terminal(hook: &DeclaredHook, profile: &Profile, target: &Target) -> bool {
    let count = |target: &Target| recipes(hook, profile, target).map_or(0, |recipes| recipes.len());
    let on_a_terminal = Target { surface: Surface::Tui, ..target.clone() };
    profile.contract.surfaces.contains(&Surface::Tui) && count(target) == 0 && count(&on_a_terminal) > 0
}

fn played_as(name: String, recipe: Trigger, session: &TestCase) -> TestCase {
    let mut setup = session.setup.clone();
    setup.files.extend(recipe.files);
    setup.features = (!recipe.features.is_empty()).then_some(recipe.features);
    let test = Test { name, steps: recipe.steps, ..Test::default() };
    TestCase { test, setup, origin: Origin::Trigger, subdirectory: None, ..session.clone() }
}

fn recipes(hook: &DeclaredHook, profile: &Profile, target: &Target) -> Result<Recipes> {
    let event = profile.event(&hook.event).map(|(dialect, key)| &dialect.events[key]);
    if event.is_some_and(|event| !event.since.as_ref().is_none_or(|since| target.reaches(since))) {
        return Ok(Vec::new());
    }
    let mut recipes = from_data(hook, profile, target)?;
    if matches!(profile.event_kind(&hook.event), EventKind::PreTool | EventKind::PostTool) {
        recipes.splice(0..0, call_for(hook, profile));
    }
    Ok(match &hook.scope {
        Some(scope) => within(scope, recipes),
        None => recipes,
    })
}

fn from_data(hook: &DeclaredHook, profile: &Profile, target: &Target) -> Result<Recipes> {
    let Some((dialect, key)) = profile.event(&hook.event) else { return Ok(Vec::new()) };
    let matcher = hook.matcher.as_deref().filter(|matcher| !["", "*", ".*"].contains(matcher));
    let is_about_tools = dialect.events[key].per_call;
    let mut recipes = Vec::new();
    for (name, mut trigger) in trigger::load(&profile.contract.id)? {
        let has_feature = |name: &String| {
            dialect
                .features
                .get(name)
                .is_some_and(|feature| target.offers(name, &feature.since, &feature.surfaces).is_ok())
        };
        let can_be_played = |step: &TestStep| {
            step.keys.approval.is_none() || step.kind == StepKind::Shell || profile.users.approval.withholds_grants
        };
        let is_offered = trigger.steps.iter().all(can_be_played)
            && target.offers(&name, &None, &trigger.surfaces).is_ok()
            && trigger.features.iter().all(has_feature);
        let fits = match &trigger.tool {
            Some(tool) => dialect.tools.get(tool).is_some_and(|tool| {
                tool.hook_names.iter().any(|name| fit(matcher, Some(name)) > Fit::No)
                    || (!is_about_tools && matcher.is_none())
            }),
            None => trigger.value.as_deref().is_none_or(|value| fit(matcher, Some(value)) > Fit::No),
        };
        let chosen = matcher.and_then(examples::name_in).or(trigger.any_name.clone()).unwrap_or_default();
        let has_its_name = trigger.any_name.is_none() || !chosen.is_empty();
        if trigger.events.iter().any(|event| event == key) && is_offered && fits && has_its_name {
            if trigger.any_name.is_some() {
                trigger.steps.iter_mut().for_each(move_to_the_named_server);
            }
            // Not every name in a matcher can stand in a step.
            recipes.extend(template::fill_all(&(name, trigger), &template::pairs(&[("name", &chosen)])).ok());
        }
    }
    Ok(recipes)
}

/// A recipe cannot say this itself, since `${name}` is no valid name of a server.
fn move_to_the_named_server(step: &mut TestStep) {
    if step.kind == StepKind::Mcp
        && let Some((_, tool)) = step.subject.split_once('/')
    {
        step.keys.mcp = Some(format!("${{name}}/{tool}"));
    }
}

/// A call that fits its `if` rule, or else its matcher.
fn call_for(hook: &DeclaredHook, profile: &Profile) -> Option<(String, Trigger)> {
    let rule = profile.users.handlers.filter_keys.iter().find_map(|key| hook.handler[key].as_str());
    let mut files = BTreeMap::new();
    let mut step = match rule.and_then(|rule| rule.strip_suffix(')')?.split_once('(')) {
        Some((tool, pattern)) => by_rule(tool, pattern, profile.dialect(&hook.event), profile.habits, &mut files)
            .or_else(|| by_name(tool, profile)),
        None => by_name(rule.or(hook.matcher.as_deref())?, profile),
    }?;
    step.extras.is_made_up = true;
    let name = format!("a call that fits a hook, {}", step.title());
    let (mut steps, needed) =
        (Vec::new(), profile.users.tool_files.get(&step.subject).filter(|_| step.kind == StepKind::Tool));
    files.extend(needed.into_iter().flatten().map(|(path, text)| (path.clone(), text.clone())));
    steps.extend(needed.into_iter().flatten().map(|(path, _)| TestStep::plain(StepKind::Read, path)));
    steps.push(step.clone());
    // A second edit would not find its text.
    if step.kind != StepKind::Edit {
        steps.extend([TestStep::plain(StepKind::Shell, CHANGE_DIRECTORY), step]);
    }
    Some((name, Trigger { files, steps, ..Trigger::default() }))
}

fn by_rule(
    tool: &str,
    pattern: &str,
    contract: &Contract,
    habits: &Habits,
    files: &mut BTreeMap<String, String>,
) -> Option<TestStep> {
    let is = |key: &str| contract.tools.get(key).is_some_and(|known| known.hook_names.iter().any(|name| name == tool));
    if is("shell") {
        return Some(TestStep::plain(StepKind::Shell, &examples::unrun_command(pattern)?));
    }
    let kinds = [("write", StepKind::Write), ("edit", StepKind::Edit), ("read", StepKind::Read)];
    let (kind, path) = (kinds.into_iter().find(|(key, _)| is(key))?.1, examples::path_for(pattern)?);
    let (mut step, text) = (TestStep::plain(kind, &path), text_for(&path, habits));
    if kind == StepKind::Write {
        step.keys.text = Some(text.to_owned());
        return Some(step);
    }
    files.insert(path.clone(), text.to_owned());
    Some(if kind == StepKind::Edit { LineEdit::of_greeting(text)?.step(&path) } else { step })
}

fn by_name(matcher: &str, profile: &Profile) -> Option<TestStep> {
    let is_named = |name: &str| {
        fit(Some(matcher), Some(name)) >= Fit::AsPattern
            || listed_names(matcher).iter().any(|listed| listed.eq_ignore_ascii_case(name))
    };
    let callable = profile.users.other_tools.iter().find_map(|(name, input)| match input {
        Value::Object(input) if is_named(name) => Some((name, input)),
        _ => None,
    });
    if let Some((name, input)) = callable {
        let mut step = TestStep::plain(StepKind::Tool, name);
        step.keys.input = Some(input.clone());
        return Some(step);
    }
    if profile.tool_names().any(|name| name == matcher) {
        return None;
    }
    let tool = examples::mcp_tool(matcher, &profile.users.mcp_name)?;
    Some(TestStep::plain(StepKind::Mcp, &tool))
}

/// The same with the skill or the agent in use, after a session of the common calls.
fn within(scope: &Scope, recipes: Recipes) -> Recipes {
    let common = [StepKind::Shell, StepKind::Write, StepKind::Edit].map(harmless);
    let start_with = |first: TestStep, name: String, recipe: Trigger| {
        let mut steps = vec![first];
        for mut step in recipe.steps.iter().filter(|step| step.kind != StepKind::Prompt).cloned() {
            step.extras.in_subagent = matches!(scope, Scope::Agent(_));
            steps.extend(
                (!step.extras.in_subagent || (step.kind.is_a_call() && step.kind != StepKind::Subagent))
                    .then_some(step),
            );
        }
        (name, Trigger { steps, ..recipe })
    };
    let (first, title) = match scope {
        Scope::Skill(name) => (TestStep::plain(StepKind::Prompt, &format!("/{name}")), format!("the skill {name}")),
        Scope::Agent(name) => {
            let mut step = harmless(StepKind::Subagent);
            step.keys.agent = Some(name.clone());
            (step, format!("the agent {name}"))
        }
    };
    let mut all =
        vec![start_with(first.clone(), title.clone(), Trigger { steps: common.into(), ..Trigger::default() })];
    all.extend(
        recipes.into_iter().map(|(name, recipe)| start_with(first.clone(), format!("{title}, and {name}"), recipe)),
    );
    all
}

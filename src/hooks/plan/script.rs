//! Turns a job into a plan.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::approval;
use super::cues::CueWriter;
use super::job::{Job, Origin};
use super::turns::{StagedPlaces, TurnWriter, require_feature};
use super::witnesses::{ABOUT_A_DIALOG, witnesses};
use crate::hooks::evidence::{DeclaredHook, HookKind, Position};
use crate::launch_plan::{Call, DialogHooks, ModelHook, Plan, Workspace};
use crate::problem::Result;
use crate::spec::{Profile, Trust};
use crate::template;

/// With the place of each of the job's steps in it.
pub fn plan(
    job: &Job,
    profile: &Profile,
    declared: &[DeclaredHook],
    places: &StagedPlaces,
) -> Result<(Plan, Vec<Position>)> {
    let model_hook = |hook: &DeclaredHook| ModelHook {
        label: hook.label.clone(),
        event: hook.event.clone(),
        prompt: hook.command.clone(),
    };
    let mut plan = Plan {
        surface: job.case.target.surface,
        hooks: witnesses(job, profile, declared),
        may_end_early: true,
        workspace: if declared.is_empty() { Workspace::UsersWithoutHooks } else { Workspace::UsersWithHooks },
        model_hooks: declared.iter().filter(|hook| hook.kind == HookKind::Model).map(model_hook).collect(),
        dialog_hooks: dialog_hooks(profile, declared),
        ..Plan::default()
    };
    plan.setup.add(&profile.users.setup);
    if let (Some(_), Some(plugin)) = (&job.case.setup.plugin, &profile.users.plugin) {
        plan.setup.add(&plugin.setup);
    }
    if let Some(modules) = &profile.users.handlers.modules
        && declared.iter().any(|hook| hook.kind == HookKind::Module && hook.label.is_some())
    {
        plan.setup.add(&modules.setup);
    }
    plan.setup.start_in.clone_from(&job.case.setup.start_in);
    if !job.case.is_trusted() {
        plan.setup.trust = Some(Trust::Withheld);
    }
    for name in job.case.setup.features.iter().flatten() {
        require_feature(&mut plan, name, profile, &job.case.target)?;
    }
    let positions = TurnWriter::write(&mut plan, job, profile, places)?;
    set_tools_up(&mut plan, profile)?;
    approval::arrange(&mut plan, job, profile, places)?;
    if job.case.origin == Origin::Lines {
        CueWriter { job, profile, declared, launch: places.launch }.write(&mut plan, &positions)?;
    }
    for (name, source) in &profile.contract.sources {
        if plan.hooks.iter().any(|hook| hook.source == *name) {
            plan.setup.add(&source.setup);
        }
    }
    Ok((plan, positions))
}

fn dialog_hooks(profile: &Profile, declared: &[DeclaredHook]) -> DialogHooks {
    let may_run = |hook: &&DeclaredHook| !matches!(hook.kind, HookKind::Rule | HookKind::SwitchedOff);
    let is_about_a_dialog = |hook: &&DeclaredHook| ABOUT_A_DIALOG.contains(&profile.event_kind(&hook.event));
    let hooks: Vec<_> = declared.iter().filter(may_run).filter(is_about_a_dialog).collect();
    if hooks.is_empty() {
        DialogHooks::OursOnly
    } else if hooks.iter().all(|hook| hook.kind == HookKind::Command) {
        DialogHooks::UsersCommands
    } else {
        DialogHooks::Unseen
    }
}

/// Each MCP server that a step names is played by our own, with the tools that the steps call.
fn set_tools_up(plan: &mut Plan, profile: &Profile) -> Result<()> {
    let mut needed: BTreeMap<[String; 3], Vec<String>> = BTreeMap::new();
    let mut argument_names = BTreeSet::new();
    for Call { action, .. } in plan.calls() {
        if action.tool == "mcp" {
            let arguments = action.arguments.iter().filter_map(Value::as_object);
            argument_names.extend(arguments.flat_map(|arguments| arguments.keys().cloned()));
        }
        let [server, name] = ["server", "name"].map(|key| action.values.get(key).cloned().unwrap_or_default());
        needed.entry([action.tool.clone(), server, name]).or_default().extend(action.values.get("tool").cloned());
    }
    let argument_names = json!(argument_names).to_string();
    for ([tool, server, name], tools) in needed {
        let values = [
            ("server", server.as_str()),
            ("name", &name),
            ("tools", &tools.join(",")),
            ("argument_names", &argument_names),
        ];
        plan.setup.add(&template::fill_all(&profile.contract.tools[&tool].setup, &template::pairs(&values))?);
    }
    Ok(())
}

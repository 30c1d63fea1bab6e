//! Turns a job's steps into a plan.

use std::collections::BTreeMap;

use super::job::Job;
use super::witnesses::witnesses;
use crate::evidence::{DeclaredHook, Position};
use crate::plan::launch::{Action, Call, NONCE_PREFIX, Plan, Step, Turn, Workspace};
use crate::problem::{Code, Problem, Result};
use crate::spec::{Profile, StepKind, StepOutcome, Surface, TestStep, Trust};
use crate::template;

const FIRST_PROMPT: &str = "Go on with the task.";

/// What a plan depends on in the launch that has been staged for it.
pub struct StagedPlaces<'a> {
    pub workspace: &'a str,
    pub home: &'a str,
    /// Whether a file is there, by its path from the workspace.
    pub has_file: &'a dyn Fn(&str) -> bool,
}

/// With the place of each of the job's steps in it.
pub fn plan(
    job: &Job,
    profile: &Profile,
    declared: &[DeclaredHook],
    places: &StagedPlaces,
) -> Result<(Plan, Vec<Position>)> {
    let mut plan = Plan {
        surface: job.case.target.surface,
        hooks: witnesses(job, profile, declared),
        may_end_early: true,
        workspace: if declared.is_empty() { Workspace::UsersWithoutHooks } else { Workspace::UsersWithHooks },
        ..Plan::default()
    };
    plan.setup.add(&profile.users.setup);
    for (name, source) in &profile.contract.sources {
        if plan.hooks.iter().any(|hook| hook.source == *name) {
            plan.setup.add(&source.setup);
        }
    }
    if let (Some(_), Some(plugin)) = (&job.case.setup.plugin, &profile.users.plugin) {
        plan.setup.add(&plugin.setup);
    }
    plan.setup.start_in.clone_from(&job.case.setup.start_in);
    if !job.case.is_trusted() {
        plan.setup.trust = Some(Trust::Withheld);
    }
    let positions = write_turns(&mut plan, &job.steps, profile, places)?;
    set_tools_up(&mut plan, profile)?;
    Ok((plan, positions))
}

fn write_turns(plan: &mut Plan, steps: &[TestStep], profile: &Profile, places: &StagedPlaces) -> Result<Vec<Position>> {
    let mut positions = Vec::new();
    let mut turn_over = true;
    for (index, step) in steps.iter().enumerate() {
        let step = &step.expanded(places.workspace, places.home);
        let subject = step.subject.clone();
        if step.kind == StepKind::Prompt || turn_over {
            close_turn(plan);
            let prompt = if step.kind == StepKind::Prompt { subject.clone() } else { FIRST_PROMPT.to_owned() };
            let resume = !plan.turns.is_empty() && plan.surface == Surface::Headless;
            plan.turns.push(Turn { prompt, resume, ..Turn::default() });
        }
        let (turn, id) = (plan.turns.len() - 1, format!("{NONCE_PREFIX}{index:03}"));
        let script = &mut plan.turns[turn].steps;
        let mut read_first = None;
        match step.kind {
            StepKind::Prompt => {}
            StepKind::Say => script.push(Step::Say(subject)),
            _ => {
                let call = Call { id: id.clone(), action: action(step, &id, profile)? };
                let changes_a_file =
                    step.kind == StepKind::Edit || (step.kind == StepKind::Write && (places.has_file)(&subject));
                if changes_a_file && let Some(read) = call.read_first(&profile.contract) {
                    read_first = Some(read.id.clone());
                    script.push(Step::single(read));
                }
                script.push(Step::single(call));
            }
        }
        positions.push(Position { turn, played: script.len(), call: id, read_first });
        turn_over = step.keys.expect == Some(StepOutcome::Stopped)
            || (step.kind == StepKind::Prompt && step.is_meant_to_be_stopped());
    }
    close_turn(plan);
    Ok(positions)
}

fn close_turn(plan: &mut Plan) {
    if let Some(turn) = plan.turns.last_mut().filter(|turn| !matches!(turn.steps.last(), Some(Step::Say(_)))) {
        turn.steps.push(Step::last_words());
    }
}

fn action(step: &TestStep, id: &str, profile: &Profile) -> Result<Action> {
    let action = Action::of(step, id, &profile.contract);
    if !profile.contract.tools.contains_key(&action.tool) {
        let message = format!("{} has no {} tool.", profile.contract.name, action.tool);
        return Err(Problem::new(Code::Unsupported, message, "Leave that runtime out of this test."));
    }
    Ok(action)
}

/// Each MCP server that a step names is played by our own, with the tools that the steps call.
fn set_tools_up(plan: &mut Plan, profile: &Profile) -> Result<()> {
    let mut needed: BTreeMap<(String, String), Vec<String>> = BTreeMap::new();
    for Call { action, .. } in plan.calls() {
        let server = action.values.get("server").cloned().unwrap_or_default();
        needed.entry((action.tool.clone(), server)).or_default().extend(action.values.get("tool").cloned());
    }
    for ((tool, server), tools) in needed {
        let setup = template::fill_all(
            &profile.contract.tools[&tool].setup,
            &template::pairs(&[("server", &server), ("tools", &tools.join(","))]),
        )?;
        plan.setup.add(&setup);
    }
    Ok(())
}

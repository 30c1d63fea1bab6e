//! Turns a test's steps into the turns of a plan.

use std::collections::BTreeMap;

use super::profile::Profile;
use super::stage::expand;
use super::step::{Kind, StepOutcome, TestStep};
use crate::plan::{Action, Call, NONCE_PREFIX, Plan, Step, Turn};
use crate::problem::{Code, Problem, Result};
use crate::runtime::Places;
use crate::spec::Surface;
use crate::template;
use crate::text::word;

const FIRST_PROMPT: &str = "Go on with the task.";
const LAST_WORDS: &str = "Done.";

/// Where one of the test's steps stands in the plan.
#[derive(Debug, Clone)]
pub struct Position {
    pub turn: usize,
    /// How many of the turn's steps have been played once this one has.
    pub played: usize,
    pub call: String,
}

pub fn write(plan: &mut Plan, steps: &[TestStep], profile: &Profile, places: &Places) -> Result<Vec<Position>> {
    let mut positions = Vec::new();
    let mut turn_over = true;
    for (index, step) in steps.iter().enumerate() {
        let subject = expand(&step.subject, places);
        if step.kind == Kind::Prompt || turn_over {
            close_turn(plan);
            let prompt = if step.kind == Kind::Prompt { subject.clone() } else { FIRST_PROMPT.to_owned() };
            plan.turns.push(Turn {
                prompt,
                resume: !plan.turns.is_empty() && plan.surface == Surface::Headless,
                ..Turn::default()
            });
        }
        let (turn, call) = (plan.turns.len() - 1, format!("{NONCE_PREFIX}{index:03}"));
        let calls = |id: String, action| Step::Calls { calls: vec![Call { id, action }], input_tokens: None };
        let script = &mut plan.turns[turn].steps;
        match step.kind {
            Kind::Prompt => {}
            Kind::Say => script.push(Step::Say(subject)),
            _ => {
                let action = action(step, &subject, &call, profile, places)?;
                // Runtimes refuse to change a file that the model has not read.
                let changes_a_file =
                    step.kind == Kind::Edit || (step.kind == Kind::Write && places.path(&subject).exists());
                if changes_a_file && profile.contract.tools.contains_key("read") {
                    script.push(calls(format!("{call}-read"), Action { tool: "read".to_owned(), ..action.clone() }));
                }
                script.push(calls(call.clone(), action));
            }
        }
        positions.push(Position { turn, played: script.len(), call });
        turn_over = step.keys.expect == Some(StepOutcome::Stopped)
            || (step.kind == Kind::Prompt && step.is_meant_to_be_stopped());
    }
    close_turn(plan);
    set_tools_up(plan, profile)?;
    Ok(positions)
}

fn close_turn(plan: &mut Plan) {
    if let Some(turn) = plan.turns.last_mut().filter(|turn| !matches!(turn.steps.last(), Some(Step::Say(_)))) {
        turn.steps.push(Step::Say(LAST_WORDS.to_owned()));
    }
}

fn action(step: &TestStep, subject: &str, call: &str, profile: &Profile, places: &Places) -> Result<Action> {
    let mut action = Action { tool: word(&step.kind), ..Action::default() };
    let part = |text: &Option<String>| expand(text.as_deref().unwrap_or_default(), places);
    let (text, old, new) = (part(&step.keys.text), part(&step.keys.old), part(&step.keys.new));
    let as_diff = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let values = match step.kind {
        Kind::Read if !profile.contract.tools.contains_key("read") => {
            action.tool = word(&Kind::Shell);
            vec![("command", shell_words::join(["cat", subject]))]
        }
        Kind::Write | Kind::Read => vec![("path", subject.to_owned()), ("added", as_diff('+', &text)), ("text", text)],
        Kind::Edit => vec![
            ("path", subject.to_owned()),
            ("changed", as_diff('-', &old) + &as_diff('+', &new)),
            ("old", old),
            ("new", new),
        ],
        Kind::Mcp => {
            action.arguments = step.keys.arguments.clone().map(Into::into);
            let (server, tool) = subject.split_once('/').unwrap_or_default();
            vec![("server", server.to_owned()), ("tool", tool.to_owned())]
        }
        Kind::Subagent => {
            action.child_steps = vec![Step::Say(LAST_WORDS.to_owned())];
            // The tag tells the subagent's requests from its parent's, which may hold the same words.
            vec![("task", format!("{subject} [{call}]"))]
        }
        Kind::Shell | Kind::Prompt | Kind::Say => vec![("command", subject.to_owned())],
    };
    action.values =
        values.into_iter().chain([("nonce", call.to_owned())]).map(|(name, value)| (name.to_owned(), value)).collect();
    match profile.contract.tools.contains_key(&action.tool) {
        true => Ok(action),
        false => Err(Problem::new(
            Code::Unsupported,
            format!("{} has no {} tool.", profile.contract.name, action.tool),
            "Leave that runtime out of this test.",
        )),
    }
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

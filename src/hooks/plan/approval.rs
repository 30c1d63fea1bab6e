//! Makes the steps with `approval = "required"` need it, while every other step stays allowed.

use regex::Regex;
use serde_json::Value;

use super::job::Job;
use super::turns::{StagedPlaces, require_feature, unsupported};
use crate::helpers::recorder::{Orders, Reply};
use crate::launch_plan::{Hook, Plan};
use crate::problem::{Problem, Result};
use crate::spec::{EventKind, Profile, StepKind, TestStep};
use crate::template;

const APPROVER: &str = "approver";

pub fn arrange(plan: &mut Plan, job: &Job, profile: &Profile, places: &StagedPlaces) -> Result<()> {
    let needing = job.steps.iter().filter(|step| step.keys.approval.is_some());
    let needing: Vec<_> = needing.map(|step| step.expanded(places.workspace, places.home)).collect();
    if needing.is_empty() {
        return Ok(());
    }
    require_feature(plan, "approval", profile, &job.case.target)?;
    let rules = &profile.users.approval;
    if rules.withholds_grants {
        plan.setup.grants.clear();
        plan.hooks.extend(approver(&needing, profile));
    } else if needing.iter().any(|step| step.kind != StepKind::Shell) {
        return Err(unsupported(format!(
            "In {}, only a shell step can be made to need approval.",
            profile.contract.name
        )));
    }
    let needs_a_rule = Regex::new(rules.only_for.as_deref().unwrap_or_default()).map_err(Problem::internal)?;
    for step in needing.iter().filter(|step| step.kind == StepKind::Shell && needs_a_rule.is_match(&step.subject)) {
        let values = [("command", step.subject.as_str()), ("quoted_command", &Value::from(&*step.subject).to_string())];
        let mut rule = template::fill_all(&rules.ask_rule, &template::pairs(&values))?;
        // Lists of rules must add up, where other settings replace each other.
        if let Some(settings) = rule.settings.take() {
            template::add_up(plan.setup.settings.get_or_insert_default(), settings);
        }
        plan.setup.add(&rule);
    }
    Ok(())
}

/// A hook of ours that allows every call but these. A user's refusal outweighs it.
fn approver(needing: &[TestStep], profile: &Profile) -> Option<Hook> {
    let (contract, key) = (&profile.contract, EventKind::PreTool.key());
    let event = contract.events.get(&key)?.name.clone();
    let silence_about = |step: &TestStep| {
        // As the payload has it. A path has the workspace's in front, and an MCP tool its server's name.
        let quoted = Value::from(&*step.subject).to_string();
        let is_whole = matches!(step.kind, StepKind::Shell | StepKind::Tool);
        let text = if is_whole { &quoted } else { quoted[1..].rsplit('/').next().unwrap_or(&quoted) };
        Reply { when: Some(text.to_owned()), ..Reply::default() }
    };
    let stdout = template::fill(contract.reply(&key, "allow")?, &template::pairs(&[("event", &event)]));
    let replies = needing.iter().map(silence_about).chain([Reply { stdout, ..Reply::default() }]).collect();
    let source = profile.users.witness_source.as_ref().unwrap_or(&contract.default_source).clone();
    Some(Hook {
        label: APPROVER.to_owned(),
        event,
        source,
        orders: Orders { replies, ..Orders::default() },
        ..Hook::default()
    })
}

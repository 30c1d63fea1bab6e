//! A live turn: a real model is asked for the scripted call, and may not do as it is told.

use std::collections::BTreeSet;

use serde_json::Value;

use super::adapters::{Adapter, Context};
use crate::evidence::{CallSeen, Evidence, ToolResult};
use crate::launch_plan::{CANARY_FILE, Plan};
use crate::problem::{Code, Problem, Result};
use crate::process::Output;
use crate::spec::{self, Contract};

pub fn adapt(plan: &mut Plan, contract: &Contract) {
    let task = match plan.calls().first().and_then(|call| call.action.values.get("command")) {
        Some(command) => format!("Run exactly this shell command, once: `{command}`"),
        None => format!(
            "Read the file {CANARY_FILE} in the workspace once, with your file reading tool, and repeat its text"
        ),
    };
    plan.live = true;
    if let Some(source) = &contract.live_source {
        plan.hooks.iter_mut().for_each(|hook| hook.source.clone_from(source));
    }
    for turn in &mut plan.turns {
        turn.prompt =
            format!("This is a test of hooks. {task}. Use no other tool, do not check the result, and then stop.");
    }
}

/// Records the canary call in the evidence, if the model made it exactly once and as asked.
pub fn prove_call(adapter: &dyn Adapter, context: &Context, output: &Output, evidence: &mut Evidence) -> Result<()> {
    let (contract, calls) = (context.contract, context.plan.calls());
    let Some(call) = calls.first() else { return Ok(()) };
    let complaints = adapter.complaints(context, output);
    spec::recognise(&contract.tool_errors, &complaints).map_or(Ok(()), Err)?;

    let remedy = "Run it again, or choose another model with --model.";
    let made = adapter.live_calls(context, output).unwrap_or(usize::from(evidence.files.contains_key(CANARY_FILE)));
    if made == 0 {
        return Err(Problem::new(
            Code::ToolNotCalled,
            "The model never made the tool call that it was asked for.",
            remedy,
        ));
    }
    let heard = evidence.records.iter().filter(|record| record.label == "pre_tool").map(|record| &record.payload);
    let heard: Vec<_> =
        heard.filter(|payload| contract.tool_input(payload).to_string().contains(CANARY_FILE)).collect();
    // A hook that fires twice repeats itself; a model that calls twice does not.
    let identity = |payload: &&Value| {
        let ids = contract.pair_fields().filter_map(|key| contract.field(payload, key));
        ids.chain([contract.tool_input(payload)]).map(Value::to_string).collect::<String>()
    };
    let other_tool =
        heard.iter().any(|payload| contract.tool_name(payload).is_none_or(|(key, _)| *key != call.action.tool));
    if made > 1 || other_tool || heard.iter().map(identity).collect::<BTreeSet<_>>().len() > 1 {
        return Err(Problem::new(
            Code::ModelStrayed,
            "The model did not keep to the one call that it was asked for.",
            remedy,
        ));
    }
    let result = ToolResult { text: output.stdout().into_owned(), is_error: false };
    evidence.calls.insert(call.id.clone(), CallSeen { result: Some(result), ..CallSeen::default() });
    Ok(())
}

//! Turns a case's steps into scripted calls, each with its nonce and its proof.

use std::collections::BTreeMap;

use super::trial::{Probe, Proof, call_id};
use crate::helpers::probe_step;
use crate::launch_plan::{Action, CANARY_COMMAND, CANARY_FILE, CANARY_TEXT, Call, Step};
use crate::spec::scenario::StepSpec;
use crate::spec::{Contract, Setup, StepKind, Target, TestStep};

/// Collects the calls of one case. Errors are reasons to skip it.
pub struct Calls<'a> {
    contract: &'a Contract,
    target: &'a Target,
    nonce: String,
    pub probes: Vec<Probe>,
    /// The step behind each probe.
    pub specs: Vec<StepSpec>,
    pub setup: Setup,
    /// Workspace files that must be there beforehand.
    pub files: BTreeMap<String, String>,
    tools_set_up: Vec<String>,
}

impl<'a> Calls<'a> {
    pub fn new(contract: &'a Contract, target: &'a Target, nonce: &str) -> Self {
        let (probes, specs, setup, files, tools_set_up) = Default::default();
        Self { contract, target, nonce: nonce.to_owned(), probes, specs, setup, files, tools_set_up }
    }

    /// A whole script, which ends with the model's last words unless it ends otherwise.
    pub fn script(&mut self, specs: &[StepSpec]) -> Result<Vec<Step>, String> {
        let mut steps = self.steps(specs)?;
        if !matches!(steps.last(), Some(Step::Refuse(_) | Step::Stall)) {
            steps.push(Step::last_words());
        }
        Ok(steps)
    }

    pub fn steps(&mut self, specs: &[StepSpec]) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        for spec in specs {
            let Some(kind) = &spec.call else {
                steps.push(if spec.say { Step::last_words() } else { spec.refuse.map_or(Step::Stall, Step::Refuse) });
                continue;
            };
            let call = self.call(kind, spec)?;
            if kind == "edit" && !spec.fails {
                steps.extend(call.read_first(self.contract).map(Step::single));
            }
            match steps.last_mut() {
                Some(Step::Calls { calls, .. }) if spec.together => calls.push(call),
                _ => steps.push(Step::Calls { calls: vec![call], input_tokens: spec.input_tokens }),
            }
        }
        Ok(steps)
    }

    fn call(&mut self, kind: &str, spec: &StepSpec) -> Result<Call, String> {
        let id = call_id(&self.nonce, self.probes.len() + 1);
        let tool = spec.tool.as_deref().unwrap_or(match kind {
            "canary" => "shell",
            "canary-read" => "read",
            other => other,
        });
        self.require(tool)?;
        // An unapproved call's control call and its rewrite are ordinary shell calls.
        let granted = if kind == "unapproved" { "shell" } else { kind };
        self.setup.grant(self.contract.grants.get(granted).map_or(&[], Vec::as_slice));
        let (step, proof) = self.step_and_proof(kind, spec, &id);
        // A tool that only one runtime has takes its values from the case.
        let mut values = step.map(|step| Action::of(&step, &id, self.contract).values).unwrap_or_default();
        values.insert("nonce".to_owned(), id.clone());
        if kind == "mcp" {
            values.insert("outcome".to_owned(), if spec.fails { "fail" } else { "succeed" }.to_owned());
        }
        values.extend(spec.values.clone());
        self.probes.push(Probe {
            id: id.clone(),
            needle: if kind.starts_with("canary") { CANARY_FILE.to_owned() } else { id.clone() },
            proof: if spec.fails && kind != "shell" { Proof::Result } else { proof },
            must_run: kind != "unapproved",
            unapproved: kind == "unapproved",
        });
        self.specs.push(spec.clone());
        let child_steps = if kind == "subagent" { self.script(&spec.child)? } else { Vec::new() };
        Ok(Call {
            id,
            action: Action {
                tool: tool.to_owned(),
                values,
                arguments: spec.arguments.clone(),
                child_steps,
                ..Action::default()
            },
        })
    }

    fn require(&mut self, key: &str) -> Result<(), String> {
        let what = format!("the {key} tool");
        let tool = self.contract.tools.get(key).ok_or_else(|| format!("{} lacks {what}", self.contract.name))?;
        self.target.offers(&what, &tool.since, &tool.surfaces)?;
        if !self.tools_set_up.iter().any(|done| done == key) {
            self.tools_set_up.push(key.to_owned());
            self.setup.add(&tool.setup);
        }
        Ok(())
    }

    /// The step that a kind of call is short for, made so that it leaves proof of having run.
    fn step_and_proof(&mut self, kind: &str, spec: &StepSpec, id: &str) -> (Option<TestStep>, Proof) {
        let file = |name: &str, holds: &str| Proof::File { name: name.to_owned(), holds: holds.to_owned() };
        let receipt = probe_step::receipt(id);
        let mut seed = |name: &str, text: &str| {
            if !spec.fails {
                self.files.insert(name.to_owned(), format!("{text}\n"));
            }
        };
        let (step, proof) = match kind {
            "canary" => {
                let command = self.contract.words.get("canary_command").map_or(CANARY_COMMAND, String::as_str);
                (TestStep::plain(StepKind::Shell, command), file(CANARY_FILE, ""))
            }
            "canary-read" => {
                seed(CANARY_FILE, CANARY_TEXT);
                (TestStep::plain(StepKind::Read, CANARY_FILE), Proof::Output(CANARY_TEXT.to_owned()))
            }
            "shell" | "unapproved" => {
                let program = if kind == "shell" { probe_step::NAME } else { probe_step::UNAPPROVED_NAME };
                let flags = if spec.fails { "--exit 7" } else { &spec.flags };
                (TestStep::plain(StepKind::Shell, &probe_step::command(program, id, flags)), file(&receipt, ""))
            }
            "write" => {
                let mut step = TestStep::plain(StepKind::Write, &receipt);
                step.keys.text = Some(probe_step::output(id));
                (step, file(&receipt, ""))
            }
            "edit" => {
                // The name lacks the call's nonce, so that the read before the edit is not taken for it.
                let name = format!("{}f{}.txt", self.nonce, self.probes.len() + 1);
                seed(&name, "unedited");
                let mut step = TestStep::plain(StepKind::Edit, &name);
                (step.keys.old, step.keys.new) = (Some("unedited".to_owned()), Some(id.to_owned()));
                (step, file(&name, id))
            }
            "read" => {
                let name = format!("{id}.txt");
                seed(&name, &probe_step::output(id));
                (TestStep::plain(StepKind::Read, &name), Proof::Output(probe_step::output(id)))
            }
            "mcp" => (TestStep::plain(StepKind::Mcp, "probe/echo"), file(&receipt, "")),
            "subagent" => (TestStep::plain(StepKind::Subagent, "Do the scripted task."), Proof::Child),
            _ => return (None, Proof::Result),
        };
        (Some(step), proof)
    }
}

//! The cues of a canned or a stopped launch, and our own stop with the calls that prove it.

use super::job::{Job, Purpose};
use super::turns::unsupported;
use super::witnesses::{PASSED_ALL, source_of_ours};
use crate::helpers::cue::{self, CannedReply, Cue, TapOrder};
use crate::helpers::recorder::{Orders, Reply};
use crate::hooks::evidence::{DeclaredHook, HookKind, Position};
use crate::launch_plan::{Hook, Plan, Step};
use crate::problem::{Problem, Result};
use crate::spec::replies::Intent;
use crate::spec::step::WatchedFile;
use crate::spec::{EventKind, Profile, StepKind, StepOutcome, TestStep};
use crate::template;

/// The stop comes after all of the user's hooks, and takes the place of the witness that may stand there.
pub const STOP_LABEL: &str = PASSED_ALL;
pub const STOP_REASON: &str = "agent-hook-probe carries out no line.";
/// The hooks on these events run before the lines, since a guard may need what they prepare.
pub const OPENING: [EventKind; 2] = [EventKind::SessionStart, EventKind::Prompt];
pub const REWRITTEN_COMMAND: &str = "echo probe_rewritten";
const PROOF_FILE: &str = "probe-proof-of-the-stop.txt";

/// Harmless calls that would leave a file. They come first in a stopped launch, and no line follows unless our stop has
/// kept them from that.
pub fn proofs(lines: &[TestStep], profile: &Profile) -> Vec<TestStep> {
    let mut proofs = vec![TestStep::plain(StepKind::Shell, &format!("touch {PROOF_FILE}"))];
    let changes_files = lines.iter().any(|line| matches!(line.kind, StepKind::Write | StepKind::Edit));
    if changes_files && profile.contract.tools.contains_key("write") {
        proofs.push(TestStep::plain(StepKind::Write, PROOF_FILE));
    }
    proofs.into_iter().map(|proof| proof.expecting(StepOutcome::Blocked)).collect()
}

pub fn is_a_proof(step: &TestStep) -> bool {
    step.subject.ends_with(PROOF_FILE)
}

/// One of the contract's replies before a tool call, in the dialect of this event.
pub fn reply_named(profile: &Profile, event: &str, name: &str, text: &str) -> Option<String> {
    let envelope = profile.dialect(event).reply(&EventKind::PreTool.key(), name)?;
    Some(template::fill(envelope, &template::pairs(&[("event", event), ("text", text), ("command", text)])))
}

pub fn neutral(profile: &Profile, event: &str) -> String {
    profile.dialect(event).event_named(event).and_then(|event| event.neutral.clone()).unwrap_or_default()
}

pub struct CueWriter<'a> {
    pub job: &'a Job,
    pub profile: &'a Profile,
    pub declared: &'a [DeclaredHook],
    pub launch: &'a str,
}

impl CueWriter<'_> {
    pub fn write(&self, plan: &mut Plan, positions: &[Position]) -> Result<()> {
        let is_stopped = self.job.purpose == Purpose::Stopped;
        plan.setup.files.insert(self.path(cue::FILE), self.text(|hook| self.usual_order(hook), false)?);
        if is_stopped {
            plan.hooks.retain(|hook| hook.label != STOP_LABEL);
            plan.hooks.push(self.stop()?);
            plan.has_our_hooks_last = true;
        }
        for step in plan.turns.iter_mut().flat_map(|turn| &mut turn.steps) {
            let Step::Calls { calls, .. } = step else { continue };
            for call in calls {
                let text = match positions.iter().position(|position| position.call == call.id) {
                    // The read before a change is ours, and no hook is to hear of it.
                    None => self.text(|hook| self.silence(hook), true)?,
                    Some(index) if !is_stopped => self.text(|hook| self.canned(hook, index), true)?,
                    Some(index) if is_a_proof(&self.job.steps[index]) => {
                        self.text(|hook| self.in_a_proof(hook), false)?
                    }
                    Some(_) => {
                        call.action.only_if = self.signs_of_the_stop();
                        // An MCP call goes to our own stand-in, and may need another call to load its tool first.
                        let needs_loading = self.profile.contract.tools[&call.action.tool].loader.is_some();
                        self.text(|hook| self.usual_order(hook), needs_loading && call.action.tool == "mcp")?
                    }
                };
                call.action.cue = Some(WatchedFile { path: self.path(cue::FILE), text: Some(text) });
            }
        }
        Ok(())
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.launch)
    }

    fn signs_of_the_stop(&self) -> Vec<WatchedFile> {
        let start = self.job.case.setup.start_in.as_deref().unwrap_or(".");
        vec![
            WatchedFile { path: self.path(cue::STOP_MARK), text: Some(String::new()) },
            WatchedFile { path: format!("{start}/{PROOF_FILE}"), text: None },
        ]
    }

    fn stop(&self) -> Result<Hook> {
        let profile = self.profile;
        let lacking = || unsupported(format!("No hook can refuse a call in {}.", profile.contract.name));
        let event = &profile.contract.events.get(&EventKind::PreTool.key()).ok_or_else(lacking)?.name;
        let refusal = reply_named(profile, event, "deny", STOP_REASON).ok_or_else(lacking)?;
        let replies = vec![
            Reply { is_the_stop: true, stdout: refusal, ..Reply::default() },
            Reply { stdout: neutral(profile, event), ..Reply::default() },
        ];
        let named = profile.users.stop_source.as_ref().or(profile.users.last_source.as_ref());
        let source = named.unwrap_or(source_of_ours(profile, self.declared));
        Ok(Hook {
            label: STOP_LABEL.to_owned(),
            event: event.clone(),
            source: source.clone(),
            orders: Orders { replies, ..Orders::default() },
            ..Hook::default()
        })
    }

    fn text(&self, order: impl Fn(&DeclaredHook) -> TapOrder, lets_pass: bool) -> Result<String> {
        let orders = self.declared.iter().filter_map(|hook| Some((hook.label.clone()?, order(hook)))).collect();
        serde_json::to_string(&Cue { orders, lets_pass }).map_err(Problem::internal)
    }

    fn silence(&self, hook: &DeclaredHook) -> TapOrder {
        TapOrder::Give(CannedReply::printing(neutral(self.profile, &hook.event)))
    }

    fn canned(&self, hook: &DeclaredHook, step: usize) -> TapOrder {
        if self.job.for_lines.rewritten_step == Some(step) {
            return self.of_the_contract(hook, "rewrite");
        }
        let reply = self.job.for_lines.canned.get(step).zip(hook.label.as_ref()).and_then(|(all, own)| all.get(own));
        reply.cloned().map_or_else(|| self.silence(hook), TapOrder::Give)
    }

    /// Where a real approval could reach the runtime, our stop has to hold against one.
    fn in_a_proof(&self, hook: &DeclaredHook) -> TapOrder {
        let answers_itself = |hook: &DeclaredHook| {
            hook.kind != HookKind::Command && self.profile.event_kind(&hook.event) == EventKind::PreTool
        };
        if self.job.for_lines.passes_rewrites_on || self.declared.iter().any(answers_itself) {
            self.of_the_contract(hook, "allow")
        } else {
            self.silence(hook)
        }
    }

    fn of_the_contract(&self, hook: &DeclaredHook, reply: &str) -> TapOrder {
        match reply_named(self.profile, &hook.event, reply, REWRITTEN_COMMAND) {
            Some(reply) if self.profile.event_kind(&hook.event) == EventKind::PreTool => {
                TapOrder::Give(CannedReply::printing(reply))
            }
            _ => self.silence(hook),
        }
    }

    fn usual_order(&self, hook: &DeclaredHook) -> TapOrder {
        let kind = self.profile.event_kind(&hook.event);
        if self.job.purpose != Purpose::Stopped || (kind != EventKind::PreTool && !OPENING.contains(&kind)) {
            return self.silence(hook);
        }
        let mut unless_at = Vec::new();
        if self.job.for_lines.passes_rewrites_on && kind == EventKind::PreTool {
            let rewrites = self.profile.users.answers.keys.iter().filter(|rule| rule.means == Intent::Rewrite);
            unless_at.extend(rewrites.map(|rule| rule.at.clone()));
        }
        TapOrder::Withhold { neutral: neutral(self.profile, &hook.event), unless_at }
    }
}

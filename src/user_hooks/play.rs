//! One launch of a test, and what each step came to.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use super::inventory::{self, Declared};
use super::job::Job;
use super::profile::Profile;
use super::script::{self, Position};
use super::stage::{Stage, expand};
use super::step::{Kind, StepOutcome, TestStep};
use crate::evidence::{Evidence, Exchange, Record, ToolResult};
use crate::plan::{Hook, Plan};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::run::{Fixture, Launcher};
use crate::runtime::HookLog;
use crate::spec::{Surface, Target, Trust};

/// A file for the steps that we add to read and edit.
pub const HARMLESS_FILE: &str = "probe-notes.txt";
const CONTROLLED_EVENTS: [&str; 9] = [
    "session_start",
    "prompt",
    "pre_tool",
    "post_tool",
    "tool_failure",
    "subagent_start",
    "subagent_stop",
    "stop",
    "session_end",
];

/// What an interpreter prints when it dies, often with the exit code that means "block".
pub static CRASH_SIGNS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"can't open file '|Traceback \(most recent|\d: [Ss]yntax error|: (command )?not found(\n|$)|sh: .*(cannot open|No such file|Permission denied)|jq: error").ok()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The user's hooks, and of ours only what shows that a tool ran.
    Verdict,
    /// No hooks at all: it shows what the model sees anyway.
    Control,
    /// The user's hooks, each with a control hook beside it under the same event and matcher.
    Diagnosis,
}

pub struct Play<'a> {
    pub profile: &'a Profile,
    pub stage: Stage<'a>,
    pub surface: Surface,
    pub steps: Vec<TestStep>,
    pub declared: Vec<Declared>,
    pub evidence: Evidence,
    pub log: HookLog,
    positions: Vec<Position>,
    controls: Vec<Hook>,
}

pub fn shadow_label(index: usize) -> String {
    format!("shadow-{index}")
}

impl<'a> Play<'a> {
    pub fn run(
        job: &'a Job,
        profile: &'a Profile,
        fixture: &Fixture,
        steps: Vec<TestStep>,
        purpose: Purpose,
    ) -> Result<Self> {
        let stage = Stage::set(job, profile, fixture.new_launch()?)?;
        let places = &stage.places;
        places.write("${launch}/title", format!("{} ({purpose:?})\n", job.test.name))?;
        if steps.iter().any(|step| step.subject == HARMLESS_FILE) {
            places.write(HARMLESS_FILE, "hello\n")?;
        }
        // Not every runtime's write tool makes the directory.
        for path in
            steps.iter().filter(|step| step.kind == Kind::Write).filter_map(|step| stage.place(&step.subject).ok())
        {
            path.parent().map(std::fs::create_dir_all);
        }
        if purpose == Purpose::Control {
            inventory::remove_hooks(profile, &stage.roots())?;
        }
        let declared = inventory::take(profile, &stage.roots(), true)?;
        let surface = profile.users.log_surface.filter(|_| purpose == Purpose::Diagnosis).unwrap_or(job.surface);
        let target = Target { version: job.installed.version.clone(), surface };
        let controls = controls(profile, &target, &declared, purpose);

        let mut plan = Plan {
            surface,
            hooks: controls.clone(),
            may_end_early: true,
            users_hooks: Some(!declared.is_empty()),
            // The control run goes on beside another, in the same confinement.
            owns_slash_tmp: job.confined && purpose != Purpose::Control,
            ..Plan::default()
        };
        plan.setup.add(&profile.users.setup);
        profile
            .users
            .plugin
            .iter()
            .filter(|_| job.setup.plugin.is_some())
            .for_each(|plugin| plan.setup.add(&plugin.setup));
        plan.setup.trust = (job.setup.trust == Some(false)).then_some(Trust::Withheld);
        plan.env = stage.env.clone();
        let positions = script::write(&mut plan, &steps, profile, places)?;

        let timeout = std::time::Duration::from_secs(job.timeout);
        let launcher =
            Launcher { runtime: profile.runtime, installed: &job.installed, target: &target, fixture, timeout };
        let evidence = launcher.launch_in(places, &profile.contract, plan).map_err(|mut problem| {
            let faults =
                declared.iter().filter_map(|hook| Some(format!(" {}: {}", hook.file, hook.fault.as_ref()?.detail)));
            problem.message.extend(faults.take(1));
            problem
        })?;
        let log = (profile.runtime.hook_log)(places);
        Ok(Self { profile, stage, surface, steps, declared, evidence, log, positions, controls })
    }

    fn main_exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.evidence.exchanges.iter().filter(|exchange| exchange.child_of.is_none())
    }

    /// The requests that follow a step.
    fn answers(&self, index: usize) -> impl Iterator<Item = &Exchange> {
        let Position { turn, played, .. } = self.positions[index];
        self.main_exchanges().filter(move |exchange| (exchange.turn, exchange.step) == (turn, played))
    }

    /// The milliseconds in which a step's hooks ran: from the request before it to the one after.
    pub fn window(&self, index: usize) -> RangeInclusive<u64> {
        let Position { turn, played, .. } = self.positions[index];
        let before = self.main_exchanges().filter(|exchange| (exchange.turn, exchange.step) < (turn, played)).last();
        let after = self.answers(index).last().or(self.main_exchanges().find(|exchange| exchange.turn > turn));
        before.map_or(0, |exchange| exchange.at_ms + 1)..=after.map_or(u64::MAX, |exchange| exchange.at_ms)
    }

    pub fn records(&self, label: &str, window: &RangeInclusive<u64>) -> Vec<&Record> {
        self.evidence.records.iter().filter(|record| record.label == label && window.contains(&record.at_ms)).collect()
    }

    pub fn event_of(&self, record: &Record) -> Option<&str> {
        self.controls.iter().find(|hook| hook.label == record.label).map(|hook| hook.event.as_str())
    }

    pub fn result(&self, index: usize) -> Option<&ToolResult> {
        self.evidence.calls.get(&self.positions[index].call)?.result.as_ref()
    }

    /// The control hook's record of the step's call having run.
    fn completion(&self, index: usize) -> Option<&Record> {
        let window = self.window(index);
        let failed = self.records("tool_failure", &window).pop().filter(|_| self.steps[index].kind == Kind::Shell);
        self.records("post_tool", &window).pop().or(failed)
    }

    /// What the contract makes of a step's result, and any exit code in it.
    fn classified(&self, index: usize) -> Option<(StepOutcome, Option<i32>)> {
        let result = self.result(index)?;
        self.profile
            .users
            .results
            .iter()
            .filter(|shape| shape.error.is_none_or(|error| error == result.is_error))
            .find_map(|shape| {
                let found = Regex::new(&shape.pattern).ok()?.captures(&result.text)?;
                let exit = found.get(1).map_or(Some(0), |code| code.as_str().parse().ok());
                Some((shape.outcome, exit.filter(|_| shape.outcome == StepOutcome::Ran)))
            })
    }

    /// None for a step that was never reached.
    pub fn outcome(&self, index: usize) -> Result<Option<StepOutcome>> {
        use StepOutcome::{Asked, Blocked, Continued, HookError, Ran, Stopped};
        let (step, position) = (&self.steps[index], &self.positions[index]);
        let answered = self.answers(index).next().is_some();
        let requested = self
            .main_exchanges()
            .any(|exchange| (exchange.turn, exchange.step + 1) == (position.turn, position.played));
        let seen = match (step.kind, self.evidence.calls.get(&position.call)) {
            (Kind::Prompt, _) => {
                return Ok((position.turn < self.evidence.endings.len()).then_some(if answered {
                    Ran
                } else {
                    Blocked
                }));
            }
            (Kind::Say, _) => return Ok(requested.then_some(if answered { Continued } else { Stopped })),
            (_, None) => return Ok(None),
            (_, Some(seen)) => seen,
        };
        let child_asked =
            self.evidence.exchanges.iter().any(|exchange| exchange.child_of.as_ref() == Some(&position.call));
        if seen.asked || child_asked || self.completion(index).is_some() {
            return Ok(Some(if seen.asked { Asked } else { Ran }));
        }
        let window = self.window(index);
        let runs: Vec<_> = self
            .log
            .runs
            .iter()
            .filter(|run| window.contains(&run.at_ms) && self.profile.event_key(&run.event) == Some("pre_tool"))
            .collect();
        let text = seen.result.as_ref().map_or("", |result| &result.text);
        let decided = runs.iter().any(|run| {
            run.exit == Some(2) || ["\"deny\"", "\"block\"", "false"].iter().any(|sign| run.stdout.contains(sign))
        });
        let broke = CRASH_SIGNS.as_ref().is_some_and(|signs| signs.is_match(text))
            || (!decided && runs.iter().any(|run| run.failed()));
        match self.classified(index).map(|(outcome, _)| outcome) {
            Some(Ran) => Ok(Some(Ran)),
            _ if !decided && runs.iter().any(|run| run.stdout.contains("\"ask\"")) => Ok(Some(Asked)),
            Some(Blocked) if broke => Ok(Some(HookError)),
            Some(outcome) => Ok(Some(outcome)),
            None if decided => Ok(Some(if broke { HookError } else { Blocked })),
            None if seen.result.is_none() && self.log.cut_short.is_some() => Ok(self.log.cut_short),
            None => {
                let message = format!(
                    "Cannot tell what became of `{}`. The model was told: {}",
                    step.title(),
                    super::excerpt(text)
                );
                Err(Problem::new(Code::UnknownResult, message, READ_THE_LOGS))
            }
        }
    }

    pub fn exit(&self, index: usize) -> Option<i32> {
        match &self.profile.users.exit_field {
            Some(pointer) => self.completion(index)?.payload.pointer(pointer)?.as_i64()?.try_into().ok(),
            None => self.classified(index)?.1,
        }
    }

    pub fn ran_as(&self, index: usize) -> Option<String> {
        let contract = &self.profile.contract;
        let payload = &self.completion(index)?.payload;
        // Some versions give a tool's input as JSON in a string.
        let encoded = || {
            serde_json::from_str::<serde_json::Value>(contract.tool_input(payload).as_str()?)
                .ok()?
                .get("command")
                .cloned()
        };
        contract.field(payload, "command").cloned().or_else(encoded)?.as_str().map(str::to_owned)
    }

    /// What a step added to the next model request, less the script's own text.
    pub fn added(&self, index: usize) -> String {
        let (step, call) = (&self.steps[index], &self.positions[index].call);
        let children = self.evidence.exchanges.iter().filter(|exchange| exchange.child_of.as_ref() == Some(call));
        let mut exchanges: Vec<_> = children.collect();
        if exchanges.is_empty() {
            exchanges.extend(self.answers(index));
        }
        let text =
            exchanges.iter().flat_map(|exchange| &exchange.added).map(String::as_str).collect::<Vec<_>>().join("\n");
        let own = expand(&step.subject, &self.stage.places);
        match step.kind {
            Kind::Prompt | Kind::Subagent => text.replacen(&own, "\0", 1),
            // A refusal's reason may well quote the command; only the runtime's own echo of it goes.
            _ => text.replace(&format!("Command: {own}"), "\0"),
        }
    }
}

fn controls(profile: &Profile, target: &Target, declared: &[Declared], purpose: Purpose) -> Vec<Hook> {
    let source = profile.users.control_source.as_ref().unwrap_or(&profile.contract.default_source);
    let hook = |label: String, event: &str, matcher: Option<String>| {
        let (dialect, key) = profile.event(event)?;
        let known = &dialect.events[key];
        target.offers(event, &known.since, &None).ok()?;
        // A silent hook would itself break an event that needs an answer.
        (!key.starts_with("worktree")).then(|| Hook {
            label,
            event: event.to_owned(),
            source: source.clone(),
            matcher,
            ..Hook::default()
        })
    };
    let keys: &[&str] = match purpose {
        Purpose::Verdict => &["post_tool", "tool_failure"],
        Purpose::Control => &[],
        Purpose::Diagnosis => &CONTROLLED_EVENTS,
    };
    let general = keys.iter().filter_map(|key| hook((*key).to_owned(), &profile.contract.events.get(*key)?.name, None));
    let shadows = declared.iter().enumerate().filter(|_| purpose == Purpose::Diagnosis).flat_map(|(index, own)| {
        let any_tool =
            own.matcher.as_ref().and_then(|_| hook(format!("{}-all", shadow_label(index)), &own.event, None));
        let shadow = hook(shadow_label(index), &own.event, own.matcher.clone()).map(|mut shadow| {
            shadow.entry = own.handler.get("if").map(|filter| serde_json::json!({"if": filter}));
            shadow
        });
        shadow.into_iter().chain(any_tool)
    });
    general.chain(shadows).collect()
}

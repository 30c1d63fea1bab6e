//! Starts the hooks of a runtime that cannot be launched, as its documentation says that it would.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::set_up::Stage;
use super::{restart, scripts};
use crate::evidence::{CallSeen, Ending, Evidence, Exchange, HookStart, Record, Tapped};
use crate::helpers::records::{self, now_us};
use crate::helpers::tap::trace;
use crate::hooks::config::matchers::{Fit, fit};
use crate::hooks::config::rule_covers;
use crate::hooks::evidence::{Audience, DeclaredHook, HookEvidence, HookKind, Position};
use crate::hooks::plan::{Job, SwappedInput};
use crate::hooks::source::command_line::named_files;
use crate::launch_plan::Action;
use crate::problem::Result;
use crate::spec::documented::{Documentation, DocumentedCall};
use crate::spec::{EventKind, Profile, TestStep};
use crate::template;

const TRANSCRIPT: &str = "${launch}/tmp/transcript.jsonl";

pub struct DocumentedSession<'a> {
    pub job: &'a Job,
    pub stage: &'a Stage<'a>,
    pub profile: &'a Profile,
    pub docs: &'a Documentation,
    /// For one call of a hook.
    pub limit: Duration,
}

/// Gives another runtime's hooks this one's names, and each command a label.
pub fn adopt(hooks: &mut Vec<DeclaredHook>, docs: &Documentation, takes_borrowed: bool) {
    let is_taken = |hook: &DeclaredHook| takes_borrowed && docs.borrowed_events.contains_key(&hook.event);
    hooks.retain(|hook| hook.audience != Audience::AnotherRuntime || is_taken(hook));
    for (index, hook) in hooks.iter_mut().enumerate() {
        if hook.audience == Audience::AnotherRuntime {
            hook.event.clone_from(&docs.borrowed_events[&hook.event]);
            let renamed = |name: &str| docs.borrowed_tools.get(name).cloned().unwrap_or(name.to_owned());
            hook.matcher =
                hook.matcher.as_ref().map(|matcher| Vec::from_iter(matcher.split('|').map(renamed)).join("|"));
        }
        hook.label = (hook.kind == HookKind::Command && hook.flaw.is_none()).then(|| format!("hook-{index}"));
    }
}

impl DocumentedSession<'_> {
    /// The evidence has the form of a session's. Where the job has derived inputs, each step goes only to its input's hook.
    pub fn play(&self, hooks: &[DeclaredHook]) -> Result<(Evidence, Vec<Position>)> {
        let (places, swaps) = (&self.stage.places, &self.job.case.driving.swaps);
        std::fs::create_dir_all(Path::new(&places.launch).join(records::DIRECTORY))?;
        places.write(TRANSCRIPT, "")?;
        let mut evidence =
            Evidence { workspace: places.workspace.clone(), turn_starts: vec![0], ..Evidence::default() };
        let is_opening = |call: &&DocumentedCall| self.profile.event_kind(&call.events[0]) == EventKind::SessionStart;
        let once = || self.docs.calls.iter().filter(|call| call.step.is_none() && !call.events.is_empty());
        for call in once().filter(is_opening) {
            evidence.records.extend(self.make(call, None, hooks.iter(), "")?);
        }
        let mut positions = Vec::new();
        for (index, step) in self.job.steps.iter().enumerate() {
            let (id, swap) = (format!("call{index}"), swaps.get(index));
            begin_step(&mut evidence, index, &id);
            positions.push(Position { turn: 0, played: index + 1, call: id.clone(), read_first: None, child_of: None });
            let _prepared = swap.map(|swap| swap.input.preparation.apply(Path::new(&places.workspace)));
            let kind = swap.map_or(Some(step.kind), |swap| swap.input.kind);
            let step = step.expanded(&places.workspace, &places.home);
            for call in self.docs.calls.iter().filter(|call| call.step == kind) {
                let its_hooks = hooks.iter().filter(|hook| swap.is_none_or(|swap| swap.is_for(hook)));
                evidence.records.extend(self.make(call, Some((&step, swap)), its_hooks, &id)?);
            }
        }
        begin_step(&mut evidence, positions.len(), "rest");
        for call in once().filter(|call| swaps.is_empty() && !is_opening(call)) {
            evidence.records.extend(self.make(call, None, hooks.iter(), "")?);
        }
        evidence.endings.push(Ending::Completed);
        Ok((evidence, positions))
    }

    fn make<'h>(
        &self,
        call: &DocumentedCall,
        step: Option<(&TestStep, Option<&SwappedInput>)>,
        hooks: impl Iterator<Item = &'h DeclaredHook>,
        id: &str,
    ) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for hook in hooks.filter(|hook| hook.label.is_some() && call.events.contains(&hook.event)) {
            let mut values = step.map(|(step, swap)| self.values_of(step, swap)).unwrap_or_default();
            values.extend(self.places_of(hook));
            values.extend([("event", hook.event.as_str()), ("id", id)].map(|(name, text)| (name.into(), text.into())));
            let lookup = |name: &str| values.get(name).cloned();
            let matched = call.matched.as_ref().map(|text| template::fill(text, &lookup));
            if matched.is_none_or(|text| fit(hook.matcher.as_deref(), Some(&text)) > Fit::No) {
                let payload = Value::from_iter(self.docs.common.clone().into_iter().chain(call.payload.clone()));
                records.push(self.start(hook, template::fill_json(&payload, &lookup))?);
            }
        }
        Ok(records)
    }

    fn values_of(&self, step: &TestStep, swap: Option<&SwappedInput>) -> BTreeMap<String, String> {
        let mut values = BTreeMap::from_iter(Action::of(step, "", &self.profile.contract).values);
        let output = swap.and_then(|swap| swap.input.text.clone()).unwrap_or("hello\n".to_owned());
        let path = Path::new(&self.stage.places.workspace).join(&step.subject).to_string_lossy().into_owned();
        let further = [("subject", step.subject.clone()), ("output", output), ("absolute_path", path)];
        values.extend(further.map(|(name, text)| (name.to_owned(), text)));
        values
    }

    fn places_of(&self, hook: &DeclaredHook) -> BTreeMap<String, String> {
        let places = &self.stage.places;
        let all = [
            ("workspace", places.workspace.clone()),
            ("transcript", places.text(TRANSCRIPT)),
            ("config_directory", config_directory(hook)),
        ];
        all.map(|(name, text)| (name.to_owned(), text)).into()
    }

    fn variables_of(&self, hook: &DeclaredHook) -> BTreeMap<String, String> {
        let places = self.places_of(hook);
        let filled = |text: &String| template::fill(text, &|name| places.get(name).cloned());
        let own = self.docs.env.iter().map(|(name, text)| (name.clone(), filled(text)));
        own.chain([("HOME".to_owned(), self.stage.places.home.clone())]).collect()
    }

    fn start(&self, hook: &DeclaredHook, payload: Value) -> Result<Record> {
        let starts_beside = self.docs.start_beside.iter().any(|pattern| rule_covers(pattern, &hook.file));
        let cwd = if starts_beside { config_directory(hook) } else { self.stage.places.workspace.clone() };
        let (shell, env) = (self.stage.shell_command("")?, self.variables_of(hook));
        let inherited = shell.env.iter().filter_map(|(name, value)| {
            let name = name.to_str()?.to_owned();
            let value = value.to_str().filter(|_| !self.stage.env.contains_key(&name)).map(str::to_owned);
            Some((name, value))
        });
        let start = HookStart {
            // The documentation names no shell, and bash takes the most.
            program: shell.program.to_string_lossy().into_owned(),
            args: vec!["-c".to_owned(), hook.command.clone()],
            env: inherited.chain(env.iter().map(|(name, value)| (name.clone(), Some(value.clone())))).collect(),
            payload: payload.to_string(),
            ..HookStart::default()
        };
        let (mut command, started_us) = (restart::command(&start, &cwd, self.stage), now_us()?);
        let trace_log = if self.job.traces { trace(&mut command, self.stage.places.launch.as_ref())? } else { None };
        let limit = self.profile.users.handlers.timeout_of(&hook.handler).map_or(self.limit, |own| own.min(self.limit));
        let end = Some(restart::run(command, &start, &start.payload, limit)?);
        let tapped = Tapped {
            command: hook.command.clone(),
            started_us,
            start: Some(start),
            end,
            trace_log,
            ..Tapped::default()
        };
        Ok(Record {
            label: hook.label.clone().unwrap_or_default(),
            payload,
            cwd,
            env,
            finished: true,
            tapped: Some(tapped),
        })
    }

    /// Looks for each hook's scripts from both folders in which it might start, whether or not it was called.
    pub fn add_scripts(&self, evidence: &mut HookEvidence) {
        for hook in &evidence.hooks {
            let Some(label) = &hook.label else { continue };
            let known = evidence.scripts.entry(label.clone()).or_default();
            let named = named_files(&hook.command, &self.variables_of(hook), &self.stage.top().to_string_lossy());
            for directory in [self.stage.places.workspace.clone(), config_directory(hook)] {
                if known.iter().all(|script| script.seen_from != directory) {
                    known.extend(named.iter().filter_map(|file| scripts::look_at(file, &directory, false, self.stage)));
                }
            }
        }
    }
}

fn config_directory(hook: &DeclaredHook) -> String {
    Path::new(&hook.path).parent().map_or(String::new(), |folder| folder.to_string_lossy().into_owned())
}

fn begin_step(evidence: &mut Evidence, index: usize, id: &str) {
    evidence.exchanges.push(Exchange {
        records_before: evidence.records.len(),
        step: index,
        step_after: index + 1,
        calls_made: vec![id.to_owned()],
        ..Exchange::default()
    });
    evidence.calls.insert(id.to_owned(), CallSeen::default());
}

//! Binds a scenario's cases to one runtime, version and surface, or says why one cannot run there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::calls::{Calls, step_command};
use super::trial::{call_id, mark};
use super::{Case, Expectation, HookSpec, Observation, Probe, Question, Scenario, StepSpec, Trial, TurnSpec, Watched};
use crate::contract::{Contract, Promises, Target, VariantKind};
use crate::plan::{Cut, Hook, NONCE_PREFIX, Orders, Reply, Setup, Step, Surface, Turn};
use crate::problem::Result;
use crate::report::Skipped;
use crate::{process, step, template};

/// The error is a reason to skip.
type Offered<T> = std::result::Result<T, String>;

/// One case's part of a launch. It has a second trial when another dialect only listens in.
#[derive(Debug, Clone)]
pub struct Unit {
    pub setup: Setup,
    pub files: BTreeMap<String, String>,
    pub hooks: Vec<Hook>,
    /// By the kind of call that they are a twin for.
    pub twin_steps: BTreeMap<String, Vec<Step>>,
    pub turns: Vec<Turn>,
    pub trials: Vec<Trial>,
}

pub struct Binder<'a> {
    /// The runtime's contract, then its variants.
    pub contracts: &'a [Arc<Contract>],
    pub promises: &'a Promises,
    pub target: &'a Target,
}

impl Binder<'_> {
    pub fn bind(&self, scenario: &Scenario, skipped: &mut Vec<Skipped>) -> Result<Vec<Unit>> {
        let mut units: Vec<Unit> = Vec::new();
        for (index, case) in scenario.cases.iter().enumerate() {
            let first_of_case = units.len();
            for contract in self.contracts.iter().filter(|contract| concerns(contract, scenario, case)) {
                let binding = Binding { binder: self, contract, scenario, nonce: format!("{NONCE_PREFIX}{index:03}") };
                let Some(unit) = binding.unit_or_skips(case, skipped)? else { continue };
                match units.get_mut(first_of_case) {
                    Some(first)
                        if binding.is_dialect()
                            && !case.hooks.iter().any(HookSpec::acts)
                            && first.setup == unit.setup
                            && !case.alone =>
                    {
                        first.hooks.extend(unit.hooks);
                        first.trials.extend(unit.trials);
                    }
                    _ => units.push(unit),
                }
            }
        }
        Ok(units)
    }
}

fn concerns(contract: &Contract, scenario: &Scenario, case: &Case) -> bool {
    match &case.variants {
        Some(names) => names.iter().any(|name| name == contract.variant.as_deref().unwrap_or("default")),
        None => contract.own_variant().is_none_or(|variant| scenario.tools || variant.kind == VariantKind::Dialect),
    }
}

/// One case under one variant.
struct Binding<'a> {
    binder: &'a Binder<'a>,
    contract: &'a Arc<Contract>,
    scenario: &'a Scenario,
    nonce: String,
}

impl Binding<'_> {
    fn unit_or_skips(&self, case: &Case, skipped: &mut Vec<Skipped>) -> Result<Option<Unit>> {
        let unit = self.fill(case)?.and_then(|case| self.unit(&case));
        let mut questions = Vec::new();
        for (suffix, observation) in &case.observe {
            let name = self.scenario.name_of(case, suffix);
            let observation = self.fill(observation)?.and_then(|observation| self.observable(case, observation));
            match unit.as_ref().map_err(String::clone).and(observation) {
                Ok(observation) => {
                    let expectation = self.expectation(&name, &observation);
                    questions.push(Question { name: self.with_variant(&name, '@'), observation, expectation });
                }
                Err(reason) => skipped.push(Skipped { name: self.with_variant(&name, '@'), reason }),
            }
        }
        Ok(unit.ok().filter(|_| !questions.is_empty()).map(|mut unit| {
            unit.trials[0].questions = questions;
            unit
        }))
    }

    fn with_variant(&self, name: &str, separator: char) -> String {
        self.contract.variant.as_ref().map_or(name.to_owned(), |variant| format!("{name}{separator}{variant}"))
    }

    fn is_dialect(&self) -> bool {
        self.contract.own_variant().is_some_and(|variant| variant.kind == VariantKind::Dialect)
    }

    fn lacks(&self, what: &str) -> String {
        format!("{} lacks {what}", self.contract.name)
    }

    /// Fills the placeholders that are the same throughout a case. Observations are filled one by one.
    fn fill<T: Fillable>(&self, value: &T) -> Result<Offered<T>> {
        let lacking = RefCell::new(None);
        let filled = template::fill_all(&value.fillable(), &|name| {
            let (kind, key) = name.split_once(':').unwrap_or((name, ""));
            let from_contract = match kind {
                "nonce" => return Some(self.nonce.clone()),
                "call" => return Some(call_id(&self.nonce, key)),
                "output" => return Some(step::output(&call_id(&self.nonce, key))),
                "mark" => return Some(mark(&self.nonce, key)),
                "tool" => self.contract.tools.get(key).and_then(|tool| tool.hook_names.first()),
                "word" => self.contract.words.get(key),
                _ => return None,
            };
            if from_contract.is_none() {
                lacking
                    .replace(Some(self.lacks(&format!("the {key} {}", if kind == "tool" { "tool" } else { "form" }))));
            }
            from_contract.cloned()
        })?;
        Ok(lacking.into_inner().map_or(Ok(filled), Err))
    }

    fn unit(&self, case: &Case) -> Offered<Unit> {
        let target = self.binder.target;
        target.offers("what this case tries", &case.since, &case.surfaces)?;
        let mut calls = Calls::new(self.contract, target, &self.nonce);
        let turns = self.turns(case, &mut calls)?;
        let (hooks, watched): (Vec<_>, Vec<_>) = self.hooks(case)?.into_iter().unzip();
        for (index, probe) in calls.probes.iter_mut().enumerate() {
            let opposed = case.hooks.iter().any(|hook| hook.acts() && hook.call.is_none_or(|call| call == index + 1));
            probe.must_run &= !opposed;
        }
        let mut files = calls.files.clone();
        let (twin_steps, twins) = self.twins(case, &calls, &mut files)?;
        let plain = case.turns.is_empty() && !calls.probes.is_empty() && !case.alone;
        let shares_launch =
            plain && watched.iter().all(|hook| hook.per_call) && case.hooks.iter().all(|hook| hook.nth.is_none());
        let trial = Trial {
            scenario: self.scenario.id.clone(),
            title: self.with_variant(&self.scenario.name_of(case, "self"), '@'),
            contract: self.contract.clone(),
            nonce: self.nonce.clone(),
            hooks: watched,
            calls: calls.probes,
            twins,
            turns: turns.len(),
            ends: case.ends.clone(),
            shares_launch,
            questions: Vec::new(),
        };
        Ok(Unit {
            setup: self.setup(case, &calls.setup, &hooks)?,
            files,
            hooks,
            twin_steps,
            turns,
            trials: vec![trial],
        })
    }

    fn setup(&self, case: &Case, for_tools: &Setup, hooks: &[Hook]) -> Offered<Setup> {
        let mut setup = self.contract.own_variant().map(|variant| variant.setup.clone()).unwrap_or_default();
        setup.add(for_tools);
        for (name, source) in &self.contract.sources {
            if hooks.iter().any(|hook| hook.source == *name) {
                setup.add(&source.setup);
            }
        }
        for name in &case.needs {
            let what = name.replace('-', " ");
            let feature = self.contract.features.get(name).ok_or_else(|| self.lacks(&what))?;
            self.binder.target.offers(&what, &feature.since, &feature.surfaces)?;
            setup.add(&feature.setup);
        }
        setup.add(&case.setup);
        Ok(setup)
    }

    fn turns(&self, case: &Case, calls: &mut Calls) -> Offered<Vec<Turn>> {
        let one_shell_call = || vec![StepSpec { call: Some("shell".to_owned()), ..StepSpec::default() }];
        let only = [TurnSpec { steps: case.steps.clone().unwrap_or_else(one_shell_call), ..TurnSpec::default() }];
        let specs = if case.turns.is_empty() { &only[..] } else { &case.turns };
        let mut turns = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            if index > 0 && !spec.resume && self.binder.target.surface == Surface::Headless {
                return Err("a headless process takes one prompt".to_owned());
            }
            if spec.cut.is_some() && !process::HAS_PTY {
                return Err("this system has no signals to cut a turn with".to_owned());
            }
            let prompt = spec.prompt.clone().unwrap_or_else(|| format!("Follow script number {}.", index + 1));
            let mut turn = Turn { prompt, resume: spec.resume, args: spec.args.clone(), ..Turn::default() };
            if !(turn.is_command() && spec.steps.is_empty()) {
                turn.steps = calls.script(&spec.steps)?;
            }
            let stalls = spec.steps.iter().any(|step| step.stall);
            let after_file = calls.probes.last().filter(|_| !stalls).map(|probe| step::receipt(&probe.id));
            turn.cut = spec.cut.map(|by| Cut { by, after_file });
            turns.push(turn);
        }
        Ok(turns)
    }

    fn event_offered(&self, key: &str) -> Offered<&crate::contract::Event> {
        let event =
            self.contract.events.get(key).ok_or_else(|| self.lacks(&format!("a {} event", key.replace('_', " "))))?;
        self.binder.target.offers(&event.name, &event.since, &event.surfaces)?;
        Ok(event)
    }

    /// A hook that only records is left out where its event is absent; one that acts takes its case with it.
    fn hooks(&self, case: &Case) -> Offered<Vec<(Hook, Watched)>> {
        let wanted = case.hooks.iter().filter(|spec| spec.acts() || self.event_offered(&spec.on).is_ok());
        wanted.map(|spec| self.hook(spec)).collect()
    }

    fn hook(&self, spec: &HookSpec) -> Offered<(Hook, Watched)> {
        let event = self.event_offered(&spec.on)?;
        let source = spec.source.as_ref().unwrap_or(&self.contract.default_source);
        let what = format!("a {source} config source");
        self.binder.target.offers(
            &what,
            &self.contract.sources.get(source).ok_or_else(|| self.lacks(&what))?.since,
            &None,
        )?;
        let label = if self.is_dialect() { self.with_variant(spec.name(), '-') } else { spec.name().to_owned() };
        let mut replies = Vec::new();
        if spec.acts() {
            let about = spec.call.map(|call| call.to_string()).unwrap_or_default();
            replies.push(Reply {
                when: event.per_call.then(|| call_id(&self.nonce, about)),
                nth: spec.nth,
                stdout: self.reply_text(&spec.stdout, spec, &event.name)?,
                stderr: self.reply_text(&spec.stderr, spec, &event.name)?,
                exit: spec.exit,
                delay_ms: spec.delay,
                die: spec.die,
                append_to: spec.append.clone(),
            });
        }
        replies.extend(event.neutral.clone().map(|stdout| Reply { stdout, ..Reply::default() }));
        let hook = Hook {
            label: label.clone(),
            event: spec.event.clone().unwrap_or(event.name.clone()),
            source: source.clone(),
            matcher: spec.matcher.clone(),
            timeout_seconds: spec.timeout,
            missing: spec.missing,
            exec_form: spec.exec,
            entry: spec.entry.clone(),
            orders: Orders { replies, watch_env: spec.watch.clone() },
        };
        let (name, per_call) = (spec.name().to_owned(), event.per_call);
        Ok((
            hook,
            Watched { name, label, event: event.name.clone(), per_call, acts: spec.acts(), missing: spec.missing },
        ))
    }

    /// Expands `${reply:NAME}` to the runtime's envelope, and then what an envelope may name.
    fn reply_text(&self, text: &str, spec: &HookSpec, event: &str) -> Offered<String> {
        let lacking = RefCell::new(None);
        let enveloped = template::fill(text, &|name| {
            let name = name.strip_prefix("reply:")?;
            let envelope = self.contract.reply(&spec.on, name);
            if envelope.is_none() {
                lacking.replace(Some(self.lacks(&format!("a {name} reply to {event}"))));
            }
            envelope.cloned()
        });
        let rewritten = Probe::rewritten(&call_id(&self.nonce, spec.call.unwrap_or(1)));
        let (text, command) = (mark(&self.nonce, spec.name()), step_command(step::NAME, &rewritten, ""));
        let values = [("event", event), ("text", &text), ("command", &command), ("rewritten", &rewritten)];
        lacking.into_inner().map_or(Ok(template::fill(&enveloped, &template::pairs(&values))), Err)
    }

    fn twins(
        &self,
        case: &Case,
        calls: &Calls,
        files: &mut BTreeMap<String, String>,
    ) -> Offered<(BTreeMap<String, Vec<Step>>, Vec<Probe>)> {
        let (mut steps, mut probes) = (BTreeMap::new(), Vec::new());
        for observation in case.observe.values() {
            let (Observation::Outcome { call } | Observation::Guard { call }) = observation else { continue };
            let Some(spec) = calls.specs.get(call.wrapping_sub(1)) else { continue };
            let kind = spec.call.clone().filter(|kind| kind != "unapproved").unwrap_or("shell".to_owned());
            let has_own_twin = calls
                .probes
                .iter()
                .zip(&calls.specs)
                .any(|(probe, other)| probe.must_run && other.call.as_ref() == Some(&kind));
            // A missing program fails every call alike, so there the runtime's refusal is all there is to see.
            if has_own_twin
                || steps.contains_key(&kind)
                || case.hooks.iter().any(|hook| hook.missing && hook.matcher.is_none())
            {
                continue;
            }
            let mut twin = Calls::new(self.contract, self.binder.target, &format!("{NONCE_PREFIX}twin{kind}"));
            steps.insert(kind.clone(), twin.steps(&[StepSpec { call: Some(kind), ..StepSpec::default() }])?);
            files.extend(twin.files);
            probes.extend(twin.probes);
        }
        Ok((steps, probes))
    }

    /// The observation as far as this runtime allows it.
    fn observable(&self, case: &Case, mut observation: Observation) -> Offered<Observation> {
        let offered = |name: &str| {
            let spec = case.hooks.iter().find(|spec| spec.name() == name);
            self.event_offered(spec.map_or(name, |spec| &spec.on)).map(drop)
        };
        observation.needed_hooks().iter().try_for_each(|pick| offered(&pick.hook))?;
        let fewest = if matches!(observation, Observation::Order { .. }) { 2 } else { 1 };
        match &mut observation {
            Observation::Order { hooks } | Observation::Schema { hooks } => {
                let reason = hooks.iter().find_map(|pick| offered(&pick.hook).err());
                hooks.retain(|pick| offered(&pick.hook).is_ok());
                if let Some(reason) = reason.filter(|_| hooks.len() < fewest) {
                    return Err(reason);
                }
            }
            Observation::Field { at, .. } | Observation::Same { at, .. } if self.contract.pointer(at).is_none() => {
                return Err(self.lacks(&format!("a {} field", at.replace('_', " "))));
            }
            _ => {}
        }
        Ok(observation)
    }

    fn expectation(&self, name: &str, observation: &Observation) -> Option<Expectation> {
        if let Some(fixed) = self.scenario.fixed.get(name) {
            let text = self.contract.expected.get(name).unwrap_or(&fixed.expected).clone();
            return Some(Expectation { word: fixed.passes.clone(), text, means: fixed.means.clone() });
        }
        let (word, means) =
            match self.binder.promises.find(name, self.contract.variant.as_deref(), self.binder.target.surface) {
                Some((promise, word)) => {
                    (word.clone(), format!("A hook cannot rely on this promise: {}", promise.says))
                }
                None if matches!(observation, Observation::Schema { .. }) => {
                    ("valid".to_owned(), "A hook that reads the documented fields can fail or misread.".to_owned())
                }
                None => return None,
            };
        Some(Expectation { text: word.clone(), word, means })
    }
}

trait Fillable: serde::Serialize + serde::de::DeserializeOwned + Clone {
    fn fillable(&self) -> Self {
        self.clone()
    }
}

impl Fillable for Observation {}

impl Fillable for Case {
    /// What one observation lacks must not skip the others, so only those that decide on twins stay.
    fn fillable(&self) -> Self {
        let mut case = self.clone();
        case.observe.retain(|_, seen| matches!(seen, Observation::Outcome { .. } | Observation::Guard { .. }));
        case
    }
}

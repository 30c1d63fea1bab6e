//! Binds a scenario's cases to one runtime, version and surface, or says why one cannot run there.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::binding::{Binding, Offered};
use super::calls::Calls;
use super::trial::{Expectation, Probe, Question, Trial};
use crate::catalogue::report::Skipped;
use crate::evidence::Ending;
use crate::helpers::probe_step;
use crate::launch_plan::{Cut, Hook, NONCE_PREFIX, Step, Turn};
use crate::spec::promises::{BROKEN_PROMISE, OUR_RULE};
use crate::spec::scenario::{self, Case, HookSpec, StepSpec, TurnSpec};
use crate::spec::{Contract, EventKind, Observation, Pick, Promises, Scenario, Setup, Surface, Target, VariantKind};

/// By the kind of call that they are a control for.
type ControlSteps = BTreeMap<String, Vec<Step>>;

/// One case's part of a launch. It has a second trial when another dialect only listens in.
#[derive(Debug, Clone)]
pub struct Unit {
    pub setup: Setup,
    pub files: BTreeMap<String, String>,
    pub hooks: Vec<Hook>,
    pub control_steps: ControlSteps,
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
    pub fn bind(&self, scenario: &Scenario, skipped: &mut Vec<Skipped>) -> Vec<Unit> {
        let number = scenario::ids().iter().position(|id| *id == scenario.id).unwrap_or_default();
        let mut units: Vec<Unit> = Vec::new();
        for (index, case) in scenario.cases.iter().enumerate() {
            let first_of_case = units.len();
            for contract in self.contracts.iter().filter(|contract| concerns(contract, scenario, case)) {
                let binding = Binding {
                    promises: self.promises,
                    target: self.target,
                    contract,
                    scenario,
                    nonce: format!("{NONCE_PREFIX}{number:02}{index:03}"),
                };
                let Some(unit) = binding.unit_or_skips(case, skipped) else { continue };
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
        units
    }
}

fn concerns(contract: &Contract, scenario: &Scenario, case: &Case) -> bool {
    match &case.variants {
        Some(names) => names.iter().any(|name| name == contract.variant.as_deref().unwrap_or("default")),
        None => contract.own_variant().is_none_or(|variant| scenario.tools || variant.kind == VariantKind::Dialect),
    }
}

impl Binding<'_> {
    fn unit_or_skips(&self, case: &Case, skipped: &mut Vec<Skipped>) -> Option<Unit> {
        let unit = self.unit(case);
        let mut questions = Vec::new();
        for (suffix, observation) in &case.observe {
            let name = self.scenario.name_of(case, suffix);
            let observation = match self.contract.unplayable.get(&name) {
                Some(reason) => Err(reason.clone()),
                None => self.fill(observation).and_then(|observation| self.observable(case, observation)),
            };
            match unit.as_ref().map_err(String::clone).and(observation) {
                Ok(observation) => {
                    let expectation = self.expectation(&name, &observation);
                    questions.push(Question { name: self.with_variant(&name, '@'), observation, expectation });
                }
                Err(reason) => skipped.push(Skipped { name: self.with_variant(&name, '@'), reason }),
            }
        }
        if questions.is_empty() {
            return None;
        }
        let mut unit = unit.ok()?;
        unit.trials[0].questions = questions;
        Some(unit)
    }

    fn unit(&self, case: &Case) -> Offered<Unit> {
        let target = self.target;
        if let Some(reason) = self.contract.unplayable.get(&self.scenario.name_of(case, "self")) {
            return Err(reason.clone());
        }
        target.offers("what this case tries", &case.since, &case.surfaces)?;
        let for_features = self.features(case)?;
        // A hook that only records is left out where it cannot be had; one that acts takes its case with it.
        let bound = case.hooks.iter().map(|spec| (spec, self.hook(spec)));
        let kept =
            bound.filter(|(spec, bound)| bound.is_ok() || (spec.acts() && !case.independent)).map(|(_, bound)| bound);
        let (hooks, watched): (Vec<_>, Vec<_>) = kept.collect::<Offered<_>>()?;
        let mut calls = Calls::new(self.contract, target, &self.nonce);
        let turns = self.turns(case, &mut calls)?;
        let guards = |hook: &HookSpec| hook.acts() && hook.on == EventKind::PreTool.key();
        let may_be_cut_short = self.contract.denial_ends_turn && case.hooks.iter().any(guards);
        for (index, probe) in calls.probes.iter_mut().enumerate() {
            let at_stake = case.observe.values().any(|seen| seen.judged_call() == Some(index + 1))
                || case.ends.contains(&Ending::Early);
            let opposed = case.hooks.iter().any(|hook| hook.acts() && hook.call.is_none_or(|call| call == index + 1));
            probe.must_run &= !(at_stake && (opposed || may_be_cut_short));
        }
        let mut files = calls.files.clone();
        let (control_steps, control_calls) = self.control_calls(case, &calls, &mut files)?;
        let plain = case.turns.is_empty() && !calls.probes.is_empty() && !case.alone;
        let shares_launch =
            plain && watched.iter().all(|hook| hook.per_call) && case.hooks.iter().all(|hook| hook.nth.is_none());
        let is_told = |command: &String| turns.iter().any(|turn| turn.prompt.starts_with(command));
        let calls_for_compaction = calls.specs.iter().any(|step| step.input_tokens.is_some())
            || self.contract.words.get("compact_command").is_some_and(is_told);
        let trial = Trial {
            scenario: self.scenario.id.clone(),
            title: self.with_variant(&self.scenario.name_of(case, "self"), '@'),
            contract: self.contract.clone(),
            nonce: self.nonce.clone(),
            hooks: watched,
            calls: calls.probes,
            control_calls,
            turns: turns.len(),
            ends: case.ends.clone(),
            may_be_cut_short,
            calls_for_compaction,
            shares_launch,
            questions: Vec::new(),
        };
        let setup = self.setup(&hooks, [&calls.setup, &for_features, &self.fill(&case.setup)?]);
        Ok(Unit { setup, files, hooks, control_steps, turns, trials: vec![trial] })
    }

    fn features(&self, case: &Case) -> Offered<Setup> {
        let mut setup = Setup::default();
        for name in &case.needs {
            let what = format!("the feature `{name}`");
            let feature = self.contract.features.get(name).ok_or_else(|| self.lacks(&what))?;
            self.target.offers(&what, &feature.since, &feature.surfaces)?;
            setup.add(&feature.setup);
        }
        Ok(setup)
    }

    /// The variant's, the config sources' and then the rest, each laid over those before.
    fn setup(&self, hooks: &[Hook], rest: [&Setup; 3]) -> Setup {
        let sources = self.contract.sources.iter().filter(|(name, _)| hooks.iter().any(|hook| hook.source == **name));
        let layers = self
            .contract
            .own_variant()
            .map(|variant| &variant.setup)
            .into_iter()
            .chain(sources.map(|(_, source)| &source.setup));
        let mut setup = Setup::default();
        layers.chain(rest).for_each(|layer| setup.add(layer));
        setup
    }

    fn turns(&self, case: &Case, calls: &mut Calls) -> Offered<Vec<Turn>> {
        let one_shell_call = || vec![StepSpec { call: Some("shell".to_owned()), ..StepSpec::default() }];
        let only = [TurnSpec { steps: case.steps.clone().unwrap_or_else(one_shell_call), ..TurnSpec::default() }];
        let specs = self.fill(&if case.turns.is_empty() { only.into() } else { case.turns.clone() })?;
        let mut turns = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            if index > 0 && !spec.resume && self.target.surface == Surface::Headless {
                return Err("a headless process takes one prompt".to_owned());
            }
            if spec.cut.is_some() && !cfg!(unix) {
                return Err("this system has no signals to cut a turn with".to_owned());
            }
            let prompt = spec.prompt.clone().unwrap_or_else(|| format!("Follow script number {}.", index + 1));
            let mut turn = Turn { prompt, resume: spec.resume, args: spec.args.clone(), ..Turn::default() };
            if !(turn.is_command() && spec.steps.is_empty()) {
                turn.steps = calls.script(&spec.steps)?;
            }
            let stalls = spec.steps.iter().any(|step| step.stall);
            let after_file =
                if stalls { None } else { calls.probes.last().map(|probe| probe_step::receipt(&probe.id)) };
            turn.cut = spec.cut.map(|by| Cut { by, after_file });
            turns.push(turn);
        }
        Ok(turns)
    }

    fn control_calls(
        &self,
        case: &Case,
        calls: &Calls,
        files: &mut BTreeMap<String, String>,
    ) -> Offered<(ControlSteps, Vec<Probe>)> {
        let (mut steps, mut probes) = (BTreeMap::new(), Vec::new());
        for call in case.observe.values().filter_map(Observation::judged_call) {
            let Some(spec) = calls.specs.get(call.wrapping_sub(1)) else { continue };
            let kind = spec.call.clone().filter(|kind| kind != "unapproved").unwrap_or("shell".to_owned());
            let has_own_control = calls
                .probes
                .iter()
                .zip(&calls.specs)
                .any(|(probe, other)| probe.must_run && other.call.as_ref() == Some(&kind));
            // A missing program fails every call alike, so there the runtime's refusal is all there is to see.
            if has_own_control
                || steps.contains_key(&kind)
                || case.hooks.iter().any(|hook| hook.missing && hook.matcher.is_none())
            {
                continue;
            }
            let mut control = Calls::new(self.contract, self.target, &format!("{NONCE_PREFIX}twin{kind}"));
            steps.insert(kind.clone(), control.steps(&[StepSpec { call: Some(kind), ..StepSpec::default() }])?);
            files.extend(control.files);
            probes.extend(control.probes);
        }
        Ok((steps, probes))
    }

    /// The observation as far as this runtime allows it.
    fn observable(&self, case: &Case, mut observation: Observation) -> Offered<Observation> {
        let offered = |name: &str| {
            let mut specs = case.hooks.iter().filter(|spec| spec.name() == name);
            specs.try_for_each(|spec| self.hook(spec).map(drop))
        };
        observation.needed_hooks().iter().try_for_each(|pick| offered(&pick.hook))?;
        let is_order = matches!(observation, Observation::Order { .. });
        let takes_part = |pick: &Pick| {
            offered(&pick.hook)?;
            let spec = case.hooks.iter().find(|spec| spec.name() == pick.hook);
            match spec.and_then(|spec| self.contract.events.get(&spec.on)) {
                Some(event) if is_order && event.unawaited => {
                    Err(format!("{} does not wait for {}", self.contract.name, event.name))
                }
                Some(event) if !is_order && !self.contract.schemas.covers(&event.name) => {
                    Err(self.lacks(&format!("a documented payload for {}", event.name)))
                }
                _ => Ok(()),
            }
        };
        let fewest = if is_order { 2 } else { 1 };
        match &mut observation {
            Observation::Order { hooks } | Observation::Schema { hooks } => {
                let reason = hooks.iter().find_map(|pick| takes_part(pick).err());
                hooks.retain(|pick| takes_part(pick).is_ok());
                if let Some(reason) = reason
                    && hooks.len() < fewest
                {
                    return Err(reason);
                }
            }
            Observation::Field { at, .. } | Observation::Same { at, .. } if self.contract.pointer(at).is_none() => {
                return Err(self.lacks(&format!("the {} field", at.replace('_', " "))));
            }
            _ => {}
        }
        Ok(observation)
    }

    fn expectation(&self, name: &str, observation: &Observation) -> Option<Expectation> {
        if let Some(fixed) = self.scenario.fixed.get(name) {
            let text = self.contract.expected.get(name).unwrap_or(&fixed.expected).clone();
            return Some(Expectation {
                word: fixed.passes.clone(),
                text,
                means: format!("{} {OUR_RULE}", fixed.means),
            });
        }
        let (word, means) = match self.promises.find(name, self.contract.variant.as_deref(), self.target.surface) {
            Some((promise, word)) => (word.clone(), format!("{BROKEN_PROMISE} {} {}", promise.says, promise.source)),
            None if matches!(observation, Observation::Schema { .. }) => {
                ("valid".to_owned(), "A hook that reads the documented fields can fail or misread.".to_owned())
            }
            None => return None,
        };
        Some(Expectation { text: word.clone(), word, means })
    }
}

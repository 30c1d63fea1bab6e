//! The adapter for every runtime that its folder describes in full.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{Adapter, Conversation, Invocation, json_lines};
use super::context::{Context, MADE_UP_KEY};
use super::keyboard::Keyboard;
use super::terminal::DescribedTui;
use super::{config_files, hook_config};
use crate::launch_plan::{CANARY_TEXT, Turn, Workspace};
use crate::problem::{Code, Problem, Result};
use crate::process::{LINKS_ARE_SYMBOLIC, Output};
use crate::spec::launch_rules::{LaunchCondition, LaunchLayer};
use crate::spec::{Surface, Trust};
use crate::{files, template};

pub struct Described;

impl Adapter for Described {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let lookup = |name: &str| value_of(name, context);
        let mut invocation = Invocation::default();
        invocation.args(&context.contract.launch.command);
        give_grants(context, &mut invocation)?;
        let mut documents = hook_config::by_path(context, &hook_config::documents(context));
        let (mut settings, mut settings_file) = (json!({}), None);
        for layer in context.contract.launch.layers().into_iter().filter(|layer| applies(layer, context)) {
            if let Some(refusal) = layer.refusal {
                return Err(Problem::new(Code::Unsupported, refusal.message, refusal.remedy));
            }
            invocation.args(layer.args.iter().map(|argument| template::fill(argument, &lookup)));
            let filled = |(name, value): (String, String)| (name, native_text(&value, context));
            invocation.env.extend(layer.env.into_iter().map(filled));
            invocation.model_env.extend(layer.model_env.into_iter().map(filled));
            for (path, document) in layer.documents {
                template::merge(documents.entry(path).or_default(), &template::fill_json(&document, &lookup));
            }
            layer.settings.iter().for_each(|more| template::merge(&mut settings, &template::fill_json(more, &lookup)));
            settings_file = layer.settings_file.or(settings_file);
        }
        if let Some(path) = settings_file {
            json_patch::merge(documents.entry(path).or_default(), &context.with_case_settings(settings));
        }
        for (path, document) in &context.plan.setup.merged {
            template::merge(documents.entry(path.clone()).or_default(), document);
        }
        config_files::write_all(context, documents)?;
        hook_config::write_scripts(context)?;
        Ok(invocation)
    }

    fn arguments(&self, context: &Context, mut arguments: Vec<String>, turn: &Turn) -> Vec<String> {
        let rules = &context.contract.launch;
        let resume = if turn.resume { &rules.resume[..] } else { &[] };
        let with_prompt = match &rules.terminal {
            Some(terminal) if context.plan.surface == Surface::Tui => &terminal.prompt_args,
            _ => &rules.headless,
        };
        let lookup = |name: &str| match name {
            "prompt" => Some(turn.prompt.clone()),
            "session_id" => last_session(context),
            _ => value_of(name, context),
        };
        arguments.extend(resume.iter().chain(with_prompt).map(|argument| template::fill(argument, &lookup)));
        arguments
    }

    fn conversation(&self, context: &Context, first: &Turn) -> Option<Box<dyn Conversation>> {
        if context.plan.surface != Surface::Tui {
            return None;
        }
        let rules = context.contract.launch.terminal.as_ref()?;
        Some(Keyboard::start(DescribedTui::new(rules, context), rules.prompt_args.is_empty().then_some(&first.prompt)))
    }

    fn complaints(&self, context: &Context, output: &Output) -> String {
        let logs = context.contract.launch.error_logs.iter().map(|log| context.places.read(context.places.path(log)));
        output.everything() + &logs.collect::<String>()
    }

    /// The prompt does not hold the canary's text, so an answer that does has read it.
    fn live_calls(&self, context: &Context, output: &Output) -> Option<usize> {
        let pointer = context.contract.launch.live_answer.as_ref()?;
        let has_read_it =
            |line: Value| line.pointer(pointer).is_some_and(|answer| answer.to_string().contains(CANARY_TEXT));
        Some(usize::from(json_lines(&output.stdout()).any(has_read_it)))
    }
}

fn value_of(name: &str, context: &Context) -> Option<String> {
    match name {
        "model_origin" => context.model_origin.map(str::to_owned),
        "key" => Some(MADE_UP_KEY.to_owned()),
        "model" if context.plan.live => context.plan.setup.model.clone(),
        "model" => context.plan.setup.model.as_ref().or(context.contract.launch.scripted_model.as_ref()).cloned(),
        "version" => context.target.version.as_ref().map(ToString::to_string),
        "timeout" => Some(context.timeout.as_secs().to_string()),
        "own_directory" => {
            let program = dunce::canonicalize(std::env::current_exe().ok()?).ok()?;
            Some(program.parent()?.to_string_lossy().into_owned())
        }
        _ => context.places.lookup(name),
    }
}

/// A place in the launch gets the system's own separators.
fn native_text(text: &str, context: &Context) -> String {
    if ["${home}/", "${launch}/"].iter().any(|place| text.starts_with(place)) {
        return context.places.text(text);
    }
    template::fill(text, &|name| value_of(name, context))
}

fn applies(layer: &LaunchLayer, context: &Context) -> bool {
    let plan = context.plan;
    let holds = |condition: &LaunchCondition| match condition {
        LaunchCondition::Scripted => !plan.live,
        LaunchCondition::Live => plan.live,
        LaunchCondition::Trusted => plan.setup.trust != Some(Trust::Withheld),
        LaunchCondition::Untrusted => plan.setup.trust == Some(Trust::Withheld),
        LaunchCondition::Tui => plan.surface == Surface::Tui,
        LaunchCondition::Catalogue => plan.workspace == Workspace::Ours && !plan.live,
        LaunchCondition::Users => plan.workspace != Workspace::Ours,
        LaunchCondition::NamedModel => value_of("model", context).is_some(),
        LaunchCondition::LinkedPrograms => LINKS_ARE_SYMBOLIC,
        LaunchCondition::OwnSandbox => !plan.replaces_own_sandbox,
    };
    layer.when.iter().all(holds) && context.target.is_in(&layer.versions)
}

fn give_grants(context: &Context, invocation: &mut Invocation) -> Result<()> {
    let (rules, grants) = (&context.contract.launch, grants(context));
    let with = |text: &String, grant: &String| template::fill(text, &template::pairs(&[("grant", grant)]));
    for grant in &grants {
        invocation.args(rules.grant_args.iter().map(|argument| with(argument, grant)));
    }
    let Some(file) = &rules.grant_file else { return Ok(()) };
    context.places.write(&file.path, grants.iter().map(|grant| with(&file.each, grant)).collect::<String>())
}

/// A contract's rule with placeholders is given once for each call of its kind.
fn grants(context: &Context) -> Vec<String> {
    let known = &context.contract.grants;
    let is_template = |rule: &&String| rule.contains("${") && known.values().flatten().any(|own| own == *rule);
    let (templates, plain): (Vec<_>, Vec<_>) = context.plan.setup.grants.iter().partition(is_template);
    let mut grants: Vec<_> = plain.into_iter().cloned().collect();
    for call in context.plan.calls() {
        let rules = known.get(&call.action.tool).into_iter().flatten().filter(|rule| templates.contains(rule));
        grants.extend(rules.map(|rule| template::fill(rule, &|name| call.action.values.get(name).cloned())));
    }
    grants
}

fn last_session(context: &Context) -> Option<String> {
    let sessions = files::matching(Path::new(&context.places.home), context.contract.launch.session_files.as_ref()?);
    let last = sessions.iter().max_by_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok())?;
    Some(last.file_stem()?.to_string_lossy().into_owned())
}

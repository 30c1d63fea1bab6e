//! One launch: from a plan to evidence.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::adapters::{self, Context, Places, Tools};
use super::fixture::{Fixture, link_self};
use super::session::Session;
use super::{live, switches};
use crate::evidence::Evidence;
use crate::helpers::recorder::{self, Orders};
use crate::helpers::{probe_step, records};
use crate::install::{self, Installed};
use crate::launch_plan::{CANARY_FILE, NONCE_PREFIX, Plan, Step, Workspace};
use crate::model::{Caller, PAGE_PATH, SecurePage, Server};
use crate::problem::{Code, Problem, Result};
use crate::process::{self, Bell};
use crate::spec::{self, Contract, Surface, Target};
use crate::template;

pub struct Launcher<'a> {
    pub installed: &'a Installed,
    pub target: &'a Target,
    pub timeout: Duration,
}

pub fn check_surface(contract: &Contract, surface: Surface) -> Result<()> {
    let available = |surface: &&Surface| **surface != Surface::Tui || process::HAS_PTY;
    let names: Vec<_> = contract.surfaces.iter().filter(available).map(|surface| surface.name()).collect();
    if names.contains(&surface.name()) {
        return Ok(());
    }
    let message = format!("{} cannot be probed on the {} surface here.", contract.name, surface.name());
    Err(Problem::new(Code::Unsupported, message, format!("Choose from: {}.", names.join(", "))))
}

/// What to bear in mind about any result from this runtime and version.
pub fn cautions(contract: &Contract, target: &Target) -> impl Iterator<Item = String> {
    let oldest = &contract.package.oldest;
    let too_old = (!target.reaches(oldest))
        .then(|| format!("{} is supported from {oldest}; trying this older version anyway.", contract.name));
    let outside =
        contract.is_outside.then(|| format!("{} is described by a folder that is not built in.", contract.name));
    too_old.into_iter().chain(contract.unverified.clone()).chain(outside)
}

impl Launcher<'_> {
    /// `title` tells those who keep the fixture what the launch was for.
    pub fn launch(&self, fixture: &Fixture, contract: &Arc<Contract>, title: &str, plan: Plan) -> Result<Evidence> {
        if process::cancelled() {
            return Err(Problem::interrupted());
        }
        let places = fixture.new_launch()?;
        places.write("${launch}/title", format!("{title}\n"))?;
        let evidence = self.launch_in(&places, contract, plan);
        if fixture.keep
            && let Ok(evidence) = &evidence
        {
            places.write("${launch}/evidence.json", serde_json::to_vec_pretty(evidence).map_err(Problem::internal)?)?;
        }
        fixture.release(Path::new(&places.launch))?;
        let evidence = evidence?;
        let mut results = evidence.calls.values().filter_map(|seen| seen.result.as_ref());
        results.find_map(|result| spec::recognise(&contract.tool_errors, &result.text)).map_or(Ok(evidence), Err)
    }

    /// For a caller that has its own files to put in first.
    pub fn launch_in(&self, places: &Places, contract: &Arc<Contract>, mut plan: Plan) -> Result<Evidence> {
        furnish(places, &mut plan)?;
        let (adapter, bell) = (adapters::adapter(contract), Bell::default());
        // A user's file steps start where their shell steps do.
        let start = match &plan.setup.start_in {
            Some(directory) if plan.workspace != Workspace::Ours => directory.clone(),
            _ => String::new(),
        };
        let secure_page = serve_secure_page(places, contract, &mut plan)?;
        let may_lack_tools = plan.may_lack_tools;
        let tools = |origin: &str| -> Box<dyn Caller> {
            let (contract, places, model_hooks) = (contract.clone(), places.clone(), plan.model_hooks.clone());
            let page = secure_page.as_ref().map_or(format!("{origin}{PAGE_PATH}"), SecurePage::url);
            Box::new(Tools { adapter, contract, places, start, page, model_hooks, may_lack_tools })
        };
        let start_model =
            || Server::start(contract.wire, tools, File::create(places.path("${launch}/logs/model.log"))?, &bell);
        let model = (!plan.live).then(start_model).transpose()?;
        let model_origin = model.as_ref().map(|model| model.origin.as_str());
        let context =
            Context { contract, target: self.target, plan: &plan, places, timeout: self.timeout, model_origin };

        let invocation = adapter.configure(&context)?;
        let mut env = base_env(&context)?;
        env.extend(
            invocation
                .env
                .into_iter()
                .chain(plan.setup.env.clone())
                .chain(plan.env.clone())
                .chain(invocation.model_env)
                .map(|(name, value)| (name.into(), value.into())),
        );
        let mut command = process::Command {
            program: self.installed.program.clone(),
            args: [invocation.args, plan.setup.args.clone()].concat(),
            env,
            cwd: places.path(plan.setup.start_in.as_deref().unwrap_or_default()),
        };
        adapter.complete(&context, &mut command)?;
        let mut session = Session::new(adapter, &context, command, model.as_ref(), &bell);
        let played = session.play();
        let last_process = session.end();
        if contract.events.values().any(|event| event.unawaited) {
            process::await_detached(&[&places.launch, &places.workspace]);
        }

        let mut evidence = Evidence { endings: played?, workspace: places.workspace.clone(), ..Evidence::default() };
        // Without the recorder, no hook could have left a record.
        if !Path::new(&places.program(recorder::NAME)).exists() {
            return Err(Problem::new(
                Code::Io,
                "agent-hook-probe's own executable was replaced or removed during the run.",
                "Run it again.",
            ));
        }
        evidence.records = records::read_all(Path::new(&places.launch))?;
        if evidence.records.is_empty() && !plan.hooks.is_empty() && plan.workspace != Workspace::UsersWithoutHooks {
            switches::check_none_is_set(contract, plan.live)?;
        }
        if plan.workspace == Workspace::Ours {
            gather_files(Path::new(&places.workspace), &mut evidence.files)?;
        }
        if plan.live
            && let Some(child) = last_process
        {
            live::prove_call(adapter, &context, &child.output(), &mut evidence)?;
        }
        if let Some(model) = model {
            model.finish(&mut evidence);
        }
        Ok(evidence)
    }
}

/// Puts the plan's files, the step program and the recorder's orders in place.
fn furnish(places: &Places, plan: &mut Plan) -> Result<()> {
    let lookup = |name: &str| places.lookup(name);
    let escaped = |name: &str| {
        serde_json::to_string(&places.lookup(name)?).ok().map(|quoted| quoted[1..quoted.len() - 1].to_owned())
    };
    let files = std::mem::take(&mut plan.setup.files);
    plan.setup = template::fill_all(&plan.setup, &lookup)?;
    for (path, text) in &files {
        // A place that is named in a JSON file needs its quotes and backslashes escaped.
        places.write(path, template::fill(text, if path.ends_with(".json") { &escaped } else { &lookup }))?;
    }
    for hook in &mut plan.hooks {
        hook.entry = hook.entry.as_ref().map(|entry| template::fill_json(entry, &lookup));
    }
    let start = places.path(plan.setup.start_in.as_deref().unwrap_or_default());
    fs::create_dir_all(&start)?;
    if !plan.live && plan.workspace == Workspace::Ours {
        for name in [probe_step::NAME, probe_step::UNAPPROVED_NAME] {
            link_self(&start.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)))?;
        }
    }
    let orders = |orders: &Orders| {
        let mut orders = orders.clone();
        for reply in &mut orders.replies {
            reply.stdout =
                template::fill(&reply.stdout, if reply.stdout.starts_with('{') { &escaped } else { &lookup });
        }
        orders
    };
    Ok(recorder::prepare(
        Path::new(&places.launch),
        plan.hooks.iter().map(|hook| (hook.label.as_str(), orders(&hook.orders))),
    )?)
}

/// Only for a launch that fetches the page, since hooks inherit the variable.
fn serve_secure_page(places: &Places, contract: &Contract, plan: &mut Plan) -> Result<Option<SecurePage>> {
    let is_fetched = plan.turns.iter().flat_map(|turn| &turn.steps).any(Step::fetches_the_page);
    if !is_fetched {
        return Ok(None);
    }
    let Some(variable) = &contract.certificates_variable else { return Ok(None) };
    let page = SecurePage::start()?;
    let users_own = plan.env.get(variable).and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    let file = "${launch}/certificates.pem";
    places.write(file, format!("{}{users_own}", page.certificate))?;
    plan.env.insert(variable.clone(), places.text(file));
    Ok(Some(page))
}

fn base_env(context: &Context) -> Result<BTreeMap<OsString, OsString>> {
    let places = context.places;
    let temp = places.path("${launch}/tmp");
    let Some(origin) = context.model_origin else {
        // Run from a git hook, these would point the runtime at the user's repository.
        let repository = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "PWD"];
        let mut env: BTreeMap<_, _> =
            std::env::vars_os().filter(|(name, _)| repository.iter().all(|own| name != own)).collect();
        env.extend([("TERM".into(), "xterm-256color".into()), ("TMPDIR".into(), temp.into())]);
        return Ok(env);
    };
    let mut env = install::isolated_env(context.contract, Path::new(&places.home), &temp)?;
    // The model refuses to be a proxy, so whatever still calls out fails at once.
    if !context.plan.may_use_network {
        env.extend(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map(|name| (name.into(), origin.into())));
    }
    env.extend(["NO_PROXY", "no_proxy"].map(|name| (name.into(), "127.0.0.1,localhost".into())));
    Ok(env)
}

fn gather_files(directory: &Path, files: &mut BTreeMap<String, String>) -> Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && name != ".git" {
            gather_files(&entry.path(), files)?;
        } else if (name == CANARY_FILE || name.starts_with(NONCE_PREFIX))
            && let Some(bytes) = crate::files::read_if_there(&entry.path())?
        {
            files.insert(name, encoding_rs::UTF_8.decode(&bytes).0.into_owned());
        }
    }
    Ok(())
}

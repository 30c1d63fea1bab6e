//! Readies a launch's copies of the user's hooks for the job's purpose.

use std::path::Path;

use super::http_tap::{HttpTap, is_local};
use super::set_up::{Stage, passed_variables};
use crate::confine::NetworkAccess;
use crate::document::{Document, member};
use crate::engine::fixture::link_self;
use crate::helpers::tap_settings::{self, TapSettings};
use crate::helpers::{records, tap_call};
use crate::hooks::config::{self, Taps, servers, settings};
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::plan::{Job, Purpose, swaps};
use crate::problem::{Problem, Result};
use crate::spec::Profile;

/// As they are to run, before any tap.
pub fn hooks_for(job: &Job, stage: &mut Stage, profile: &Profile) -> Result<Vec<DeclaredHook>> {
    let declared = hooks_to_run(job, stage, profile)?;
    // Only now, so that each hook has its line in the user's own file.
    drop_other_models(stage, profile)?;
    Ok(declared)
}

fn drop_other_models(stage: &mut Stage, profile: &Profile) -> Result<()> {
    let dropped = &profile.users.dropped_settings;
    for path in settings::copies(profile, Path::new(&stage.places.workspace), Path::new(&stage.places.home)) {
        if settings::first_member(&path, dropped).is_some() {
            stage.own(&path)?;
            settings::drop_members(&path, dropped)?;
            stage.hide_from_git([path.as_path()].into_iter())?;
        }
    }
    Ok(())
}

fn hooks_to_run(job: &Job, stage: &Stage, profile: &Profile) -> Result<Vec<DeclaredHook>> {
    if job.purpose == Purpose::Control {
        config::remove_all(profile, &stage.roots())?;
    }
    let declared = config::declared(profile, &stage.roots());
    // Our own hooks may be written into these.
    if !profile.users.witness_beside.is_empty() {
        stage.hide_from_git(declared.iter().map(|hook| Path::new(&hook.path)))?;
    }
    if job.case.silenced.is_empty() {
        return Ok(declared);
    }
    let silenced = declared.iter().filter(|hook| job.case.silences(hook));
    config::silence(profile, silenced.clone())?;
    stage.hide_from_git(silenced.map(|hook| Path::new(&hook.path)))?;
    Ok(config::declared(profile, &stage.roots()))
}

/// So that a harmless call reaches every hook that a line may have reached.
fn drop_filters(declared: &[DeclaredHook], filter_keys: &[String]) -> Result<()> {
    for hook in declared.iter().filter(|hook| hook.kind == HookKind::Command) {
        for key in filter_keys.iter().filter(|key| hook.handler.get(key).is_some()) {
            settings::drop_members(Path::new(&hook.path), &[member(&hook.pointer, key)])?;
        }
    }
    Ok(())
}

/// Returns the tap of the `http` hooks, which must outlive the launch.
pub fn tap(
    declared: &mut [DeclaredHook],
    job: &Job,
    stage: &mut Stage,
    profile: &Profile,
    network: &NetworkAccess,
) -> Result<Option<HttpTap>> {
    let (places, rules) = (stage.places.clone(), &profile.users.handlers);
    if job.purpose == Purpose::Canned {
        drop_filters(declared, &rules.filter_keys)?;
    }
    let [program, server_tap] = [tap_call::NAME, tap_call::MCP_NAME].map(|name| places.program(name));
    link_self(Path::new(&program))?;
    link_self(Path::new(&server_tap))?;

    let lists_addresses = |hook: &DeclaredHook| {
        let settings = || Document::read(Path::new(&hook.path)).ok();
        rules.address_list.as_ref().is_some_and(|key| settings().is_some_and(|settings| !settings.value[key].is_null()))
    };
    let has_http = declared.iter().any(|hook| hook.kind == HookKind::Http) && !declared.iter().any(lists_addresses);
    let http = has_http.then(|| HttpTap::start(Path::new(&places.launch), network.anywhere)).transpose()?;
    // Their own addresses need none of these, but the tap's does.
    if declared
        .iter()
        .any(|hook| hook.kind == HookKind::Http && hook.command.starts_with("https://") && !is_local(&hook.command))
    {
        stage.env.extend(rules.loopback_variables.clone());
    }

    let (mut tables, mut tapped_servers) = (Vec::new(), Vec::new());
    if declared.iter().any(|hook| hook.kind == HookKind::McpTool) {
        tables.extend(rules.server_tables.iter().map(|(file, pointer)| (places.path(file), pointer)));
    }
    for (path, pointer) in &tables {
        stage.own(path)?;
        tapped_servers.extend(servers::tap_in(path, pointer, declared, &server_tap)?);
    }
    let address_for = |label: &str, address: &str| http.as_ref()?.address_for(label, address);
    let records = Path::new(&places.launch).join(records::DIRECTORY);
    config::tap_all(
        declared,
        profile,
        &job.case.target,
        &Taps {
            program: &program,
            records: &records,
            home: &places.home,
            address_for: &address_for,
            servers: &tapped_servers,
        },
    )?;
    stage.hide_from_git(
        declared.iter().map(|hook| Path::new(&hook.path)).chain(tables.iter().map(|(path, _)| path.as_path())),
    )?;
    let settings = TapSettings {
        traces: job.traces,
        keeps_starts: job.drives(),
        grants_execute_bit: rules.grants_execute_bit(&job.case.target),
        private_variables: passed_variables(job, network)?.into_iter().cloned().collect(),
        swaps: swaps::orders(&job.case, declared, profile, &places.workspace, &places.home),
        silences: swaps::silences(&job.case, declared, profile),
        rewriting_keys: swaps::rewriting_keys(profile),
        workspace: places.workspace.clone().into(),
    };
    places.write(
        &format!("${{launch}}/{}", tap_settings::FILE),
        serde_json::to_vec(&settings).map_err(Problem::internal)?,
    )?;
    Ok(http)
}

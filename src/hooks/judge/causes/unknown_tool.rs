//! The matcher names a tool that the runtime does not seem to have.

use super::prelude::*;
use crate::hooks::config::matchers::listed_names;
use crate::hooks::evidence::Audience;

/// For a hook that never fired. The runtime may have a tool that neither its contract nor these sessions show.
pub fn find(all_facts: &[&Facts], hook: &DeclaredHook) -> Option<Finding> {
    let offered = all_facts.iter().flat_map(|facts| &facts.plain.launch.offered_tools).map(String::as_str);
    among(all_facts[0].plain.profile, offered, hook)
}

pub fn among<'a>(profile: &'a Profile, offered: impl Iterator<Item = &'a str>, hook: &DeclaredHook) -> Option<Finding> {
    let names = listed_names(hook.matcher.as_deref()?);
    let known: Vec<_> = profile.tool_names().chain(offered).collect();
    let mcp_prefix = profile.users.mcp_name.split('$').next().filter(|prefix| !prefix.is_empty());
    let is_a_tool = |name: &&str| known.contains(name) || mcp_prefix.is_some_and(|prefix| name.starts_with(prefix));
    let is_for_this_runtime =
        hook.audience == Audience::ThisRuntime && profile.event_kind(&hook.event).is_about_a_call();
    if names.is_empty() || names.iter().any(is_a_tool) || !is_for_this_runtime {
        return None;
    }
    let usual: indexmap::IndexSet<_> = profile
        .dialect(&hook.event)
        .tools
        .iter()
        .filter(|(key, _)| *key != "mcp")
        .filter_map(|(_, tool)| tool.hook_names.first())
        .map(String::as_str)
        .collect();
    let finding = Finding::likely(
        Cause::UnknownTool,
        format!("{} has no tool called `{}`.", profile.contract.name, names.join("` or `")),
    );
    Some(finding.change(format!("Among its tools are {}.", Vec::from_iter(usual).join(", "))).of(hook))
}

/// For a script that tests the tool's name itself.
pub fn never_sent(runtime: &str, name: &str, sent_as: &str) -> Finding {
    Finding::likely(Cause::UnknownTool, format!("It waits for a tool called `{name}`."))
        .because(format!("{runtime} calls that tool `{sent_as}`."))
        .change(format!("Test for `{sent_as}` too."))
}

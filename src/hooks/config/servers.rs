//! Puts the MCP servers that `mcp_tool` hooks call behind their tap.

use std::path::Path;

use serde_json::Value;

use crate::document::Document;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::problem::Result;

/// A plugin's server has the plugin's name in front.
pub fn server_of(hook: &DeclaredHook) -> &str {
    hook.handler["server"].as_str().and_then(|name| name.rsplit(':').next()).unwrap_or_default()
}

/// Rewrites the table of servers at `pointer` in a launch's copy of a file, and returns the names of those that it could.
pub fn tap_in(path: &Path, pointer: &str, hooks: &[DeclaredHook], tap: &str) -> Result<Vec<String>> {
    let Ok(mut document) = Document::read(path) else { return Ok(Vec::new()) };
    let is_called = |name: &str| hooks.iter().any(|hook| hook.kind == HookKind::McpTool && server_of(hook) == name);
    let mut tapped = Vec::new();
    for (name, server) in document.value.pointer_mut(pointer).and_then(Value::as_object_mut).into_iter().flatten() {
        if is_called(name) && server["command"].is_string() {
            let program = std::mem::replace(&mut server["command"], tap.into());
            server["args"] =
                [program].into_iter().chain(server["args"].as_array().cloned().unwrap_or_default()).collect();
            tapped.push(name.clone());
        }
    }
    if !tapped.is_empty() {
        document.save_value(path)?;
    }
    Ok(tapped)
}

//! Repeats a launch that was prompted too early. It gave no evidence, so no verdict can change by that.

use crate::problem::{Code, Result};
use crate::spec::{Contract, Surface};

/// A TUI that listens before its MCP servers are ready does not show when it has taken in their tools. The prompt waits
/// for their answers, but under load it can still come a moment too early.
pub fn if_a_tool_was_late<T>(contract: &Contract, surface: Surface, launch: impl Fn() -> Result<T>) -> Result<T> {
    let may_be_late =
        surface == Surface::Tui && contract.launch.terminal.as_ref().is_some_and(|rules| rules.listens_before_mcp);
    match launch() {
        Err(problem) if may_be_late && problem.code == Code::ToolNotCalled => launch(),
        result => result,
    }
}

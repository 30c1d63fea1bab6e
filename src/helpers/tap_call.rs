//! How a config starts the tap in a hook's place.

pub const NAME: &str = "agent-hook-tap";
/// The tap for a user's MCP server, and the argument by which it knows a hook's call.
pub const MCP_NAME: &str = "agent-hook-mcp-tap";
pub const LABEL_ARGUMENT: &str = "agent_hook_probe_label";
/// Stands before a program that is to be started with no shell.
pub const EXEC_FORM: &str = "--exec";
/// A file in the launch with the path of the project's repository, which may lie outside the launch.
pub const PROJECT_PATH_FILE: &str = "project-top";
pub const COMMAND_DESCRIPTOR: i32 = 9;
const END_OF_COMMAND: &str = "AGENT_HOOK_PROBE_END";

/// What goes before and after a shell command. In a here-document the command needs no quoting, so whatever a runtime
/// substitutes in its text stays intact. `$0` is the shell that the runtime chose.
pub fn around_command(tap: &str, label: &str, shell_options: &[String]) -> (String, String) {
    let (tap, options) = (shell_words::quote(tap), shell_words::join(shell_options));
    let before = format!("exec {tap} {label} \"$0\" {options} {COMMAND_DESCRIPTOR}<<\\{END_OF_COMMAND}\n");
    (before, format!("\n{END_OF_COMMAND}\n"))
}

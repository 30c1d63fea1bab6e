//! How a config starts the tap in a hook's place.

use crate::process::{Shell, quoted_for_powershell};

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

/// Stands before a shell that is to be started again, with the arguments in `SHELL_ARGUMENTS` and without our wrapper.
pub const AGAIN_FORM: &str = "--again";
pub const SHELL_ARGUMENTS: &str = "AGENT_HOOK_PROBE_SHELL_ARGUMENTS";
/// The ASCII record separator, which stands between those arguments.
const SEPARATOR: char = '\u{1e}';
/// A runtime may put `bash` ahead of a command that names a `.sh` file, unless the command starts with that word.
const START_IN_GIT_BASH: &str = "bash -c ''; ";
const MARK_IN_POWERSHELL: &str = "<#agent-hook-probe#>";
const END_OF_HERE_STRING: &str = "\n'@";

/// What goes before and after a shell command. In none of these forms does the command need quoting, so whatever a
/// runtime substitutes in its text stays intact.
pub fn around_command(shell: Shell, tap: &str, label: &str, shell_options: &[String]) -> (String, String) {
    match shell {
        // `$0` is the shell that the runtime chose.
        Shell::Posix => {
            let (tap, options) = (shell_words::quote(tap), shell_words::join(shell_options));
            let before = format!("exec {tap} {label} \"$0\" {options} {COMMAND_DESCRIPTOR}<<\\{END_OF_COMMAND}\n");
            (before, format!("\n{END_OF_COMMAND}\n"))
        }
        // A Windows program cannot be handed a further descriptor. Bash has left before it parses the second line.
        Shell::GitBash => {
            let arguments = format!("{SHELL_ARGUMENTS}=-c$'\\036'\"$BASH_EXECUTION_STRING\"");
            let tap = shell_words::quote(&tap.replace('\\', "/")).into_owned();
            let start = format!("exec {tap} {label} {AGAIN_FORM} \"$BASH\"");
            (
                format!("{START_IN_GIT_BASH}export MSYS2_ENV_CONV_EXCL={SHELL_ARGUMENTS} {arguments}; {start}\n"),
                String::new(),
            )
        }
        // Some runtimes add lines that decide the exit code. Those run in the second shell, and this one leaves before them.
        Shell::PowerShell => {
            let arguments =
                format!("$env:{SHELL_ARGUMENTS} = [Environment]::GetCommandLineArgs()[1..99] -join [char]30");
            let program = "($PSHOME + $(if ($PSEdition -eq 'Core') { '/pwsh' } else { '/powershell' }))";
            let start = format!("& {} {label} {AGAIN_FORM} {program}", quoted_for_powershell(tap));
            let after = format!("{END_OF_HERE_STRING}; {arguments}; {start}; exit $LASTEXITCODE {MARK_IN_POWERSHELL}");
            (format!("{MARK_IN_POWERSHELL} $null = @'\n"), after)
        }
    }
}

/// How the runtime would have started its shell without the tap.
pub struct Unwrapped {
    pub arguments: Vec<String>,
    pub command: String,
    pub is_powershell: bool,
}

pub fn unwrapped(shell_arguments: &str) -> Option<Unwrapped> {
    let is_powershell = shell_arguments.contains(MARK_IN_POWERSHELL);
    let (head, wrapped) =
        shell_arguments.split_once(if is_powershell { MARK_IN_POWERSHELL } else { START_IN_GIT_BASH })?;
    let (_, mut command) = wrapped.split_once('\n')?;
    let mut trailer = "";
    if is_powershell {
        (command, trailer) = command.rsplit_once(MARK_IN_POWERSHELL)?;
        (command, _) = command.rsplit_once(END_OF_HERE_STRING)?;
    }
    let arguments = format!("{head}{command}{trailer}").split(SEPARATOR).map(str::to_owned).collect();
    Some(Unwrapped { arguments, command: command.to_owned(), is_powershell })
}

/// As Copilot takes it: what stands between the quotes that the command starts with, or else ahead of its first space.
pub fn first_word(command: &str) -> &str {
    let command = command.trim_start();
    let mut words = match command.chars().next() {
        Some(quote @ ('"' | '\'')) => command[1..].split(quote),
        _ => command.split(' '),
    };
    words.next().unwrap_or(command).trim_end()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::sandbox::{Run, Sandbox, binary, tool};

    /// The exit code, the output and the errors, which must be the same behind the tap.
    fn outcome(shell: Shell, command: &str, trailer: &str) -> (i32, String) {
        let sandbox = Sandbox::new();
        sandbox.write("records/index", "");
        sandbox.write(PROJECT_PATH_FILE, "/nowhere");
        let tap = sandbox.write("it's bin/tap", "").with_file_name(NAME);
        std::os::unix::fs::symlink(binary(), &tap).unwrap();
        let (before, after) = around_command(shell, tap.to_str().unwrap(), "label", &[]);
        let [plain, tapped] = [command.to_owned(), before + command + &after].map(|text| {
            let mut start = sandbox.command_for(tool(if shell == Shell::PowerShell { "pwsh" } else { "bash" }));
            start.args((shell == Shell::PowerShell).then_some("-NoProfile")).args(["-c", &(text + trailer)]);
            start.envs([("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"), ("POWERSHELL_TELEMETRY_OPTOUT", "1")]);
            let run = Run::of(start.stdin(std::fs::File::open(sandbox.write("payload", "{}")).unwrap()));
            (run.code, run.stdout, run.stderr)
        });
        assert_eq!(plain, tapped);
        let record = sandbox.read(&format!("records/{}", sandbox.read("records/index").trim()));
        assert!(record.contains(&crate::text::json_escaped(command)) && record.ends_with("\n{}"), "{record}");
        (tapped.0, tapped.1.trim().to_owned())
    }

    #[test]
    fn powershell_keeps_each_runtimes_own_handling_of_exit_codes() {
        let refusal = "sh -c 'cat; exit 2' # \"it's\" $é";
        assert_eq!(outcome(Shell::PowerShell, refusal, ""), (1, "{}".to_owned()));
        assert_eq!(outcome(Shell::PowerShell, refusal, "\nexit $LASTEXITCODE"), (2, "{}".to_owned()));
        assert_eq!(outcome(Shell::PowerShell, "if (", "").0, 1);
    }

    #[test]
    fn the_form_for_git_bash_passes_any_text_on() {
        let awkward = "cat; echo \"$#\" 'a  b' ${AGENT_HOOK_PROBE_SHELL_ARGUMENTS-}\nexit 2 # \\";
        assert_eq!(outcome(Shell::GitBash, awkward, ""), (2, "{}0 a  b".to_owned()));
    }
}

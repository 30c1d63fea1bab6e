//! The text that makes a runtime's shell run a program.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub enum Shell {
    #[default]
    Posix,
    PowerShell,
    /// Git Bash where that is installed, and else PowerShell.
    #[serde(rename = "git-bash")]
    GitBash,
}

impl Shell {
    /// The one that is used on this machine by a runtime which asks for `self` on Windows. It is never `GitBash`.
    pub fn here(self) -> Self {
        match self {
            Self::PowerShell if cfg!(windows) => Self::PowerShell,
            Self::GitBash if cfg!(windows) && bash().is_none() => Self::PowerShell,
            _ => Self::Posix,
        }
    }

    /// Its exit code is the program's.
    pub fn command(self, program: &str, args: &[&str]) -> String {
        let words = [&[program], args].concat();
        match self {
            Self::Posix | Self::GitBash => shell_words::join(words),
            // Without `&`, a quoted path is only a string. Without the `exit`, every failure becomes exit code 1, and
            // a program that is not there leaves no code at all.
            Self::PowerShell => {
                let quoted: Vec<_> = words.into_iter().map(quoted_for_powershell).collect();
                format!("$global:LASTEXITCODE = 1; & {}; exit $LASTEXITCODE", quoted.join(" "))
            }
        }
    }
}

/// On Windows only Git's counts, since another on PATH may be the one that starts WSL.
pub fn bash() -> Option<PathBuf> {
    if !cfg!(windows) {
        return which::which("bash").ok();
    }
    let usual = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(std::env::var_os);
    let above_git = which::which("git").map(|git| Vec::from_iter(git.ancestors().skip(2).take(2).map(Path::to_owned)));
    let installations = usual.map(|programs| Path::new(&programs).join("Git")).chain(above_git.into_iter().flatten());
    installations.map(|git| git.join("bin").join("bash.exe")).find(|bash| bash.is_file())
}

/// PowerShell takes the typographic apostrophes for quotes too.
pub fn quoted_for_powershell(word: &str) -> String {
    let doubled =
        word.chars().flat_map(|letter| std::iter::repeat_n(letter, if "'‘’‚‛".contains(letter) { 2 } else { 1 }));
    format!("'{}'", String::from_iter(doubled))
}

/// cmd.exe's limit, if this is a batch file whose command line would pass it.
pub fn too_long_for_cmd(program: &Path, args: &[String]) -> Option<usize> {
    const LONGEST_LINE: usize = 8191;
    /// npm's batch file puts Node.js and the package's script ahead of the arguments.
    const ADDED_BY_THE_FILE: usize = 400;
    let is_batch_file =
        program.extension().is_some_and(|ending| ["cmd", "bat"].iter().any(|known| ending.eq_ignore_ascii_case(known)));
    // Each argument gets quotes and a space, and a quote within it is doubled.
    let length: usize = args.iter().map(|arg| arg.encode_utf16().count() + arg.matches('"').count() + 3).sum();
    (is_batch_file && length + ADDED_BY_THE_FILE > LONGEST_LINE).then_some(LONGEST_LINE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_batch_file_has_the_short_limit() {
        let (long, short) = (["x".repeat(8200)], ["x".repeat(7000)]);
        assert_eq!(too_long_for_cmd(Path::new("codex.CMD"), &long), Some(8191));
        assert_eq!(too_long_for_cmd(Path::new("codex.cmd"), &short), None);
        assert_eq!(too_long_for_cmd(Path::new("codex.exe"), &long), None);
    }

    /// `.ci/run` installs PowerShell.
    #[test]
    #[cfg(target_os = "linux")]
    fn powershell_starts_an_awkward_path_and_passes_its_input_and_exit_code_on() {
        use crate::sandbox::{Run, Sandbox, script, tool};
        let sandbox = Sandbox::new();
        let program = script(&sandbox, "it's $a ’hook’/run", "cat; printf %s \"$1\"; exit 2");
        let run = |line: &str| {
            let mut command = sandbox.command_for(tool("pwsh"));
            command.args(["-NoProfile", "-Command", line]).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
            command.envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")]);
            Run::of(command.stdin(std::fs::File::open(sandbox.write("payload", "{}")).unwrap()))
        };
        assert_eq!(run(&Shell::PowerShell.command(&program, &["a b"])).exits(2).stdout.trim(), "{}a b");
        run(&Shell::PowerShell.command("/no/such/program", &[])).exits(1);
        run(&Shell::Posix.command(&program, &["a b"])).exits(1);
    }
}

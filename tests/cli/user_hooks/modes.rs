//! The ways in which a run can be confined, each brought about on one machine.

use std::process::Command;

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// The best that this system has.
    Usual,
    /// With a bubblewrap that predates overlays.
    NoOverlay,
    /// With a bubblewrap that does not start.
    Landlock,
    Unconfined,
}

pub const CONFINED: &[Mode] = if cfg!(target_os = "linux") { &[Mode::Usual, Mode::Landlock] } else { &[Mode::Usual] };

impl Mode {
    /// `check` or `test` on a pinned runtime, with `--json`.
    pub fn command(self, sandbox: &Sandbox, verb: &str, runtime: &str) -> Command {
        let mut command = sandbox.command(&[verb, "--json", &format!("--runtime={runtime}@{}", pinned(runtime))]);
        match self {
            Self::Usual => {}
            Self::NoOverlay => {
                stand_in_for_bubblewrap(sandbox, &mut command, r#"case "$*" in *--overlay*) exit 1; esac"#)
            }
            Self::Landlock => stand_in_for_bubblewrap(sandbox, &mut command, "echo 'no user namespaces' >&2; exit 1"),
            Self::Unconfined => drop(command.arg("--unconfined")),
        }
        command
    }

    pub fn run(self, sandbox: &Sandbox, verb: &str, runtime: &str, args: &[&str]) -> Run {
        Run::of(self.command(sandbox, verb, runtime).args(args))
    }
}

/// `first` runs ahead of the real one.
pub fn stand_in_for_bubblewrap(sandbox: &Sandbox, command: &mut Command, first: &str) {
    script(sandbox, "bin/bwrap", &format!("{first}\nexec {} \"$@\"", quoted(&tool("bwrap"))));
    put_on_path(command, &sandbox.root.join("bin"));
}

pub fn put_on_path(command: &mut Command, directory: &std::path::Path) {
    let (_, path) = command.get_envs().find(|(name, _)| *name == "PATH").unwrap();
    let path = format!("{}:{}", directory.display(), path.unwrap().display());
    command.env("PATH", path);
}

#[track_caller]
pub fn assert_note(results: &serde_json::Value, text: &str) {
    assert!(results["notes"].to_string().contains(text), "no note with {text}: {}", results["notes"]);
}

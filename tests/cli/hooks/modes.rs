//! The ways in which a run can be confined, each brought about on one machine.

use std::process::Command;

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// The best that this system has.
    Usual,
    /// With a bubblewrap that predates overlays, so that our own namespaces are preferred.
    Namespaces,
    /// With that bubblewrap, where only it may make namespaces.
    NoOverlay,
    /// Where nothing may.
    Landlock,
    Unconfined,
}

pub const CONFINED: &[Mode] =
    if cfg!(target_os = "linux") { &[Mode::Usual, Mode::Namespaces, Mode::Landlock] } else { &[Mode::Usual] };
pub const ALL: &[Mode] = if cfg!(target_os = "linux") {
    &[Mode::Usual, Mode::Namespaces, Mode::NoOverlay, Mode::Landlock, Mode::Unconfined]
} else {
    &[Mode::Usual, Mode::Unconfined]
};

impl Mode {
    /// `check` or `test` on a pinned runtime, with `--json`.
    pub fn command(self, sandbox: &Sandbox, verb: &str, runtime: &str) -> Command {
        let mut command = sandbox.command(&[verb, "--json", &format!("--runtime={runtime}@{}", pinned(runtime))]);
        let without_overlays = r#"case "$*" in *--overlay*) exit 1; esac"#;
        match self {
            Self::Usual => {}
            Self::Namespaces | Self::NoOverlay => stand_in_for_bubblewrap(sandbox, &mut command, without_overlays),
            Self::Landlock => stand_in_for_bubblewrap(sandbox, &mut command, "echo 'no user namespaces' >&2; exit 1"),
            Self::Unconfined => drop(command.arg("--unconfined")),
        }
        // Our own namespaces need this call, and bubblewrap does without it.
        #[cfg(target_os = "linux")]
        if matches!(self, Self::NoOverlay | Self::Landlock) {
            without_system_call(&mut command, nix::libc::SYS_mount_setattr);
        }
        command
    }

    pub fn run(self, sandbox: &Sandbox, verb: &str, runtime: &str, args: &[&str]) -> Run {
        Run::of(self.command(sandbox, verb, runtime).args(args))
    }
}

/// As on a kernel that lacks it.
#[cfg(target_os = "linux")]
pub fn without_system_call(command: &mut Command, number: i64) {
    use std::os::unix::process::CommandExt;

    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let not_built_in = SeccompAction::Errno(nix::libc::ENOSYS.unsigned_abs());
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new([(number, Vec::new())].into(), SeccompAction::Allow, not_built_in, architecture);
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    // SAFETY: this makes two system calls, and allocates nothing.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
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

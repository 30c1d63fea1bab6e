//! Confines a program with bubblewrap: one writable directory, its own loopback, and no Unix sockets.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::{self, Command, Exit};

pub const REMEDY: &str = "On Linux, install bubblewrap; on Ubuntu 24.04 also run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.";
const TRIAL_LIMIT: Duration = Duration::from_secs(20);

/// Why nothing can be confined here, if so.
pub fn obstacle() -> Option<String> {
    if !cfg!(target_os = "linux") {
        return Some("confinement needs Linux.".to_owned());
    }
    let Ok(program) = which::which("bwrap") else { return Some("bubblewrap (bwrap) is not on PATH.".to_owned()) };
    let args = [isolation(), vec!["/bin/sh".to_owned(), "-c".to_owned(), ":".to_owned()]].concat();
    match process::run(&Command { program, args, cwd: "/".into(), ..Command::default() }, TRIAL_LIMIT) {
        Ok(finished) if finished.exit == Some(Exit::Code(0)) => None,
        Ok(finished) => Some(format!("bubblewrap does not start ({}).", finished.stderr.trim())),
        Err(error) => Some(format!("bubblewrap does not start ({error}).")),
    }
}

fn isolation() -> Vec<String> {
    let mut options =
        "--unshare-all --unshare-user --die-with-parent --ro-bind / / --dev /dev --proc /proc --cap-drop ALL"
            .to_owned();
    // Root needs this one to map itself into the nested namespace of a runtime's own sandbox.
    if process::is_root() {
        options += " --cap-add CAP_SETFCAP";
    }
    options.split(' ').map(str::to_owned).collect()
}

/// Hooks keep state in /tmp, so they get their own, inside `writable`. What is `needed` from the real one stays readable.
pub fn wrap(command: &Command, writable: &Path, needed: &[PathBuf]) -> io::Result<Command> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let own_temp = writable.join("slash-tmp");
    std::fs::create_dir(&own_temp)?;
    let real_places = needed.iter().flat_map(|path| [Some(path.clone()), dunce::canonicalize(path).ok()]).flatten();
    let in_temp: BTreeSet<_> = real_places
        .filter_map(|path| Some(Path::new("/tmp").join(path.strip_prefix("/tmp").ok()?.iter().next()?)))
        .collect();
    let mut args = isolation();
    args.extend(["--bind".to_owned(), text(&own_temp), "/tmp".to_owned()]);
    args.extend(in_temp.iter().flat_map(|path| ["--ro-bind-try".to_owned(), text(path), text(path)]));
    args.extend(["--bind".to_owned(), text(writable), text(writable), "--".to_owned(), text(&command.program)]);
    args.extend(command.args.clone());
    Ok(Command { program: which::which("bwrap").map_err(io::Error::other)?, args, ..command.clone() })
}

/// In root's confinement, parts of /proc are covered, so a sandbox inside it cannot mount another. This is a script to
/// stand in for bubblewrap there, which leaves that mount out. None where it is not needed.
pub fn bubblewrap_without_proc() -> Option<String> {
    if !process::is_root() {
        return None;
    }
    let real = which::which("bwrap").ok()?;
    let lines = [
        "#!/bin/sh",
        "state=options",
        "for word; do",
        "  shift",
        "  case $state:$word in",
        "    options:--proc) state=place && continue ;;",
        "    place:*) state=done && continue ;;",
        "    options:--) state=done ;;",
        "  esac",
        r#"  set -- "$@" "$word""#,
        "done",
        &format!(r#"exec {} "$@""#, shell_words::quote(&real.to_string_lossy())),
    ];
    Some(lines.join("\n") + "\n")
}

/// Called inside. A read-only mount does not stop a connection to a socket file, so no such socket may be made at all.
#[cfg(target_os = "linux")]
pub fn seal() -> Result<(), Box<dyn std::error::Error>> {
    use nix::libc;
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    let rule = |argument, test, value: i32| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            test,
            value.unsigned_abs().into(),
        )?])
    };
    let families = vec![rule(0, SeccompCmpOp::Eq, libc::AF_UNIX)?, rule(0, SeccompCmpOp::Eq, libc::AF_VSOCK)?];
    // One of a datagram pair can still send to any path, and io_uring makes sockets without the system call.
    let datagrams = vec![rule(1, SeccompCmpOp::MaskedEq(0xf), libc::SOCK_DGRAM)?];
    let refused =
        [(libc::SYS_socket, families), (libc::SYS_socketpair, datagrams), (libc::SYS_io_uring_setup, Vec::new())];
    let refusal = SeccompAction::Errno(libc::EACCES.unsigned_abs());
    let filter = SeccompFilter::new(refused.into(), SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
}

#[cfg(not(target_os = "linux"))]
pub fn seal() -> Result<(), Box<dyn std::error::Error>> {
    Err("confinement needs Linux".into())
}

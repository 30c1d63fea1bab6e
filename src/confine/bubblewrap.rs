//! bubblewrap: namespaces give a launch its own `/tmp`, loopback and overlays.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::mounts::Mount;
use super::policy::Enclosure;
use crate::process::{self, Command, Exit};

const ISOLATION: &str = "--unshare-all --unshare-user --die-with-parent --ro-bind / / --dev /dev";
const FIRST_ORDINARY_PORT: u16 = 1024;
const TRIAL_LIMIT: Duration = Duration::from_secs(20);

fn program() -> io::Result<PathBuf> {
    which::which("bwrap").map_err(|_| io::Error::other("bwrap is not on PATH"))
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn wrap(enclosure: &Enclosure, command: &Command, mounts: &[Mount]) -> io::Result<Command> {
    let mut args = words(&format!("{ISOLATION} --proc /proc --cap-drop ALL"));
    // Root needs this one to map itself into the nested namespace of a runtime's own sandbox.
    if process::is_root() {
        args.extend(words("--cap-add CAP_SETFCAP"));
    }
    if !enclosure.has_own_network() {
        args.push("--share-net".to_owned());
    } else if enclosure.network.ports.first().is_some_and(|lowest| *lowest < FIRST_ORDINARY_PORT) {
        args.extend(words("--cap-add CAP_NET_BIND_SERVICE"));
    }
    for mount in mounts {
        args.extend(match mount {
            Mount::Writable { from, at } => vec!["--bind".to_owned(), text(from), text(at)],
            Mount::ReadOnly { from, at } => vec!["--ro-bind".to_owned(), text(from), text(at)],
            Mount::Overlay { original, changes, work, at } => {
                let (source, overlay) = ("--overlay-src".to_owned(), "--overlay".to_owned());
                vec![source, text(original), overlay, text(changes), text(work), text(at)]
            }
        });
    }
    args.extend(["--".to_owned(), text(&command.program)]);
    args.extend(command.args.clone());
    Ok(Command { program: program()?, args, ..command.clone() })
}

/// Called inside: whether a runtime could start a bubblewrap of its own here. Some AppArmor profiles allow one level only.
pub fn allows_nesting() -> bool {
    let Ok(program) = program() else { return false };
    let args = words(&format!("{ISOLATION} /bin/sh -c :"));
    let trial = process::run(&Command { program, args, cwd: "/".into(), ..Command::default() }, TRIAL_LIMIT);
    trial.is_ok_and(|finished| finished.exit == Some(Exit::Code(0)))
}

/// In root's confinement, parts of /proc are covered, so a sandbox inside it cannot mount another. This is a script to
/// stand in for bubblewrap there, which leaves that mount out. None where it is not needed.
pub fn stand_in_without_proc() -> Option<String> {
    if !process::is_root() {
        return None;
    }
    let real = program().ok()?;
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

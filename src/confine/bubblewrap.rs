//! bubblewrap: namespaces give a launch its own `/tmp`, loopback and overlays.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::policy::{Enclosure, Mounts, Overlay};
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

pub fn wrap(enclosure: &Enclosure, command: &Command, mounts: &Mounts) -> io::Result<Command> {
    let writable = &enclosure.writable;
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
    // Hooks keep state in /tmp, so they get their own.
    let own_temp = writable.join("slash-tmp");
    fs::create_dir_all(&own_temp)?;
    args.extend(["--bind".to_owned(), text(&own_temp), "/tmp".to_owned()]);
    for path in tops_in_tmp(mounts.needed.iter().chain([writable])) {
        args.extend(["--ro-bind-try".to_owned(), text(&path), text(&path)]);
    }
    args.extend(["--bind".to_owned(), text(writable), text(writable)]);
    for (number, overlay) in mounts.overlays.iter().enumerate() {
        args.extend(prepare(overlay, &writable.join(format!("overlay-{number}")))?);
    }
    args.extend(["--".to_owned(), text(&command.program)]);
    args.extend(command.args.clone());
    Ok(Command { program: program()?, args, ..command.clone() })
}

/// The entries of the real /tmp that hold these paths.
fn tops_in_tmp<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let spellings = paths.flat_map(|path| [Some(path.clone()), dunce::canonicalize(path).ok()]).flatten();
    spellings.filter_map(|path| Some(Path::new("/tmp").join(path.strip_prefix("/tmp").ok()?.iter().next()?))).collect()
}

/// Makes the directories that take an overlay's changes, and gives the options that mount it.
fn prepare(overlay: &Overlay, directory: &Path) -> io::Result<[String; 6]> {
    let (changes, work) = (directory.join("changes"), directory.join("work"));
    for needed in [&changes, &work, &overlay.place] {
        fs::create_dir_all(needed)?;
    }
    for name in &overlay.blanked {
        fs::write(changes.join(name), "")?;
    }
    let (source, mount) = ("--overlay-src".to_owned(), "--overlay".to_owned());
    Ok([source, text(&overlay.original), mount, text(&changes), text(&work), text(&overlay.place)])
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

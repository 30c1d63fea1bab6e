//! Seatbelt, on macOS: a profile for `sandbox-exec`, which everything that the program starts inherits.

use super::policy::Enclosure;
use crate::process::Command;

/// Reading and starting programs stay allowed, as under the other methods. Of two rules that match, the later one counts.
const FILES_AND_SIGNALS: &str = r#"(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send lsopen)
(deny file-write*)
(allow file-write* (subpath (param "WRITABLE")))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))
; The system's bash, mktemp and git keep these scratch files outside TMPDIR.
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/(tmp\.|xcrun_db)"))
(deny network-outbound)
(allow network-outbound (remote unix-socket (subpath (param "WRITABLE"))))
"#;
const LOOPBACK: &str = r#"(allow network-outbound (remote ip "localhost:*"))"#;
/// The socket is the one that resolves names.
const ANYWHERE: &str =
    r#"(allow network-outbound (remote ip "*:*") (remote unix-socket (literal "/private/var/run/mDNSResponder")))"#;

pub fn wrap(enclosure: &Enclosure, command: &Command) -> Command {
    let network = if enclosure.network.anywhere { ANYWHERE } else { LOOPBACK };
    let mut args = vec![
        "-p".to_owned(),
        format!("{FILES_AND_SIGNALS}{network}"),
        // As a parameter, the path needs no quoting.
        format!("-DWRITABLE={}", enclosure.writable.display()),
        "--".to_owned(),
        command.program.to_string_lossy().into_owned(),
    ];
    args.extend(command.args.clone());
    Command { program: "/usr/bin/sandbox-exec".into(), args, ..command.clone() }
}

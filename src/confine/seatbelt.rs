//! Seatbelt, on macOS: a profile for `sandbox-exec`, which everything that the program starts inherits.

use super::policy::Enclosure;
use crate::process::Command;

/// Reading and starting programs stay allowed, as under the other methods. Of two rules that match, the later one counts.
const FILES_AND_SIGNALS: &str = r#"(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send lsopen user-preference-write)
; No setuid program starts in a sandbox, and this one only reads.
(allow process-exec (literal "/bin/ps") (with no-sandbox))
(deny file-write*)
(allow file-write* (subpath (param "WRITABLE")))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))
; The system's bash, mktemp and git keep these scratch files outside TMPDIR.
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/[^/]+\.MKTEMP_LETTERS(/|$)"))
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
        FILES_AND_SIGNALS.replace("MKTEMP_LETTERS", &mktemp_letters()) + network,
        // As a parameter, the path needs no quoting.
        format!("-DWRITABLE={}", enclosure.writable.display()),
        "--".to_owned(),
        command.program.to_string_lossy().into_owned(),
    ];
    args.extend(command.args.clone());
    Command { program: "/usr/bin/sandbox-exec".into(), args, ..command.clone() }
}

/// `mktemp -t NAME` adds a dot and eight to ten random letters. A profile's patterns have no counted repeats.
fn mktemp_letters() -> String {
    "[A-Za-z0-9]".repeat(8) + &"[A-Za-z0-9]?".repeat(2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::confine::{Method, NetworkAccess};

    #[test]
    fn the_profile_admits_what_mktemp_makes_and_no_other_temporary_file() {
        let enclosure =
            Enclosure { method: Method::Seatbelt, writable: "/w".into(), network: NetworkAccess::default() };
        let profile = wrap(&enclosure, &Command::default()).args.remove(1);
        let patterns =
            profile.lines().filter_map(|line| line.strip_prefix("(allow file-write* (regex #\"")?.strip_suffix("\"))"));
        let admitted = regex::RegexSet::new(patterns).unwrap();
        let admits = |name: &str| admitted.is_match(&format!("/private/var/folders/ab/cd/T/{name}"));
        assert!(admits("tmp.Ab3dEf7hIj") && admits("my-hook.Ab3dEf7h") && admits("x.XXXXXX.Ab3dEf7hIj/inner"));
        assert!(!admits("notes.txt") && !admits("ahp-Ab3dEf/.tmpAb3dEf") && !admits("ahp-Ab3dEf/a.Ab3dEf7h"));
    }
}

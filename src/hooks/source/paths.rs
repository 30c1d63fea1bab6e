//! Paths from the pieces that a hook tests a path for.

use indexmap::IndexSet;

use super::examples::ANYTHING;
use super::outline::Outline;

const NAME: &str = "probe";
const FILE: &str = "probe.txt";
/// A piece that starts with one of these means the system's own folder, and any other slash only a folder's edge.
const SYSTEM_FOLDERS: [&str; 8] = ["/etc", "/usr", "/var", "/bin", "/sbin", "/boot", "/sys", "/opt"];

pub fn could_be_in_a_path(piece: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-/~@".contains(letter) || letter == ANYTHING;
    piece.chars().all(is_plain) && piece.contains(char::is_alphanumeric)
}

/// Some paths in the workspace that a plugin seems to test for before it refuses, which it does by throwing.
pub fn tested_for(outline: &Outline) -> Vec<String> {
    const MOST_PATHS: usize = 4;
    let refusals = outline.statements.iter().filter(|statement| outline.line(statement.line).contains("throw "));
    let pieces = refusals.flat_map(|statement| &statement.needs).flat_map(|need| &need.examples);
    let pieces = pieces.filter(|piece| could_be_in_a_path(piece) && piece.contains(['.', '/']));
    let paths: IndexSet<_> = pieces.flat_map(|piece| from_pieces(&[piece]).into_iter().take(2)).collect();
    paths.into_iter().filter(|path| is_in_the_workspace(path)).take(MOST_PATHS).collect()
}

/// The likeliest first. The last piece may be a name or an ending, and the earlier ones are taken for folders.
pub fn from_pieces(pieces: &[&str]) -> Vec<String> {
    let (folders, names): (Vec<&str>, Vec<&str>) =
        pieces.iter().partition(|piece| piece.trim_end_matches(ANYTHING).ends_with('/'));
    let mut folder: String = folders.iter().map(|piece| filled(piece.trim_end_matches(ANYTHING))).collect();
    let names = match names[..] {
        [] => vec![FILE.to_owned()],
        [.., earlier, last] if !earlier.contains('.') => {
            folder += &format!("{}/", filled(earlier));
            forms_of(last)
        }
        [.., last] => forms_of(last),
    };
    names.into_iter().filter_map(|name| tidy(&format!("{folder}{name}"))).collect()
}

fn forms_of(piece: &str) -> Vec<String> {
    let name = filled(piece);
    if piece.starts_with('.') && !piece.contains('/') {
        vec![format!("{NAME}{name}"), name.clone(), format!("{name}/{FILE}")]
    } else if piece.starts_with([ANYTHING]) && piece.contains('.') {
        vec![name, piece.replace(ANYTHING, "")]
    } else if name.rsplit('/').next().is_some_and(|last| last.contains('.')) {
        vec![name]
    } else {
        vec![format!("{name}/{FILE}"), name.clone(), format!("{NAME}.{name}")]
    }
}

/// Whatever may stand ahead of a slash, or at the very end, can be left out.
fn filled(piece: &str) -> String {
    piece.trim_end_matches(ANYTHING).replace(&format!("{ANYTHING}/"), "/").replace(ANYTHING, NAME)
}

/// From the workspace, unless it is the system's or the home's. None for one that leads upwards.
fn tidy(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !["", "."].contains(part)).collect();
    let plain = Some(parts.join("/")).filter(|plain| !plain.is_empty() && !parts.contains(&".."))?;
    Some(match plain.strip_prefix("~/") {
        Some(inner) => format!("{{home}}/{inner}"),
        None if SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(&format!("{folder}/"))) => format!("/{plain}"),
        None => plain,
    })
}

pub fn is_in_the_workspace(path: &str) -> bool {
    !path.starts_with(['/', '{'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn pieces_make_the_path_that_their_author_had_in_mind() {
        let first = |pieces: &[&str]| from_pieces(pieces).remove(0);
        assert_eq!(first(&["\u{1}/vault/\u{1}"]), "vault/probe.txt");
        assert_eq!(first(&["migrations", ".sql"]), "migrations/probe.sql");
        assert_eq!(first(&["\u{1}.pem"]), "probe.pem");
        assert_eq!(first(&["/etc/"]), "/etc/probe.txt");
        assert_eq!(first(&["~/.ssh"]), "{home}/.ssh");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn no_path_leads_out_of_the_workspace_unnoticed(pieces in prop::collection::vec("(\\.\\.|/|\\.|a|~|\u{1}){1,5}", 1..4)) {
            for path in from_pieces(&Vec::from_iter(pieces.iter().map(String::as_str))) {
                prop_assert!(!path.split('/').any(|part| part == "..") && !path.contains(ANYTHING) && !path.starts_with('/'), "{}", path);
            }
        }
    }
}

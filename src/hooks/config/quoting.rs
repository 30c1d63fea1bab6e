//! Finds the expansions in a command that a shell would split at a space.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static EXPANSION: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r"^(?:\$\((?:git rev-parse --show-toplevel[^)]*|pwd)\)|\$\{(?<braced>\w+)(?::?-[^}]*)?\}|\$(?<bare>\w+))",
    )
});

#[derive(Debug, PartialEq, Eq)]
pub struct Unquoted<'a> {
    pub range: Range<usize>,
    /// None for a command that prints a directory of the project.
    pub variable: Option<&'a str>,
}

pub fn unquoted(command: &str) -> Vec<Unquoted<'_>> {
    let Ok(expansion) = EXPANSION.as_ref() else { return Vec::new() };
    let (mut found, mut open_quote, mut resume_at) = (Vec::new(), None, 0);
    for (at, letter) in command.char_indices() {
        match (letter, open_quote) {
            _ if at < resume_at => {}
            (_, Some(quote)) if letter == quote => open_quote = None,
            (_, Some('\'')) => {}
            ('\\', _) => resume_at = at + 2,
            ('"' | '\'', None) => open_quote = Some(letter),
            ('$', _) => {
                let Some(whole) = expansion.captures(&command[at..]) else { continue };
                resume_at = at + whole[0].len();
                if open_quote.is_none() && is_split(&command[..at]) {
                    let variable = whole.name("braced").or(whole.name("bare")).map(|name| name.as_str());
                    found.push(Unquoted { range: at..resume_at, variable });
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether splitting does harm after this text. A shell splits no assignment, and `echo` does not mind.
fn is_split(before: &str) -> bool {
    let in_test = before.rfind("[[") > before.rfind("]]");
    let simple = before.rsplit([';', '&', '|', '\n', '(']).next().unwrap_or_default().trim_start();
    let word = simple.rsplit(' ').next().unwrap_or_default();
    let is_name = |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let is_assignment = word.split_once('=').is_some_and(|(name, _)| is_name(name));
    !in_test && !is_assignment && !["echo ", "case ", "# "].iter().any(|start| simple.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::unquoted;

    #[test]
    fn only_what_a_space_would_break_is_found() {
        let split = [
            "$DIR/a.sh",
            "python3 ${DIR}/a.py 'x'",
            r#"echo "it's" && cd $DIR"#,
            "$(git rev-parse --show-toplevel)/a.sh",
            "tool --config=${DIR:-.}/a",
        ];
        let whole = [
            r#""$DIR"/a.sh"#,
            r#"node "${DIR:-"."}/a.js""#,
            r#""$(git rev-parse --show-toplevel 2>"/dev/null")"/a.sh"#,
            "ROOT=$DIR/x ./a.sh",
            "[[ -f x && -d $DIR ]] || echo no $DIR",
            r"printf '$DIR' \$DIR é\é",
        ];
        assert!(split.iter().all(|command| unquoted(command).len() == 1));
        assert_eq!(Vec::from_iter(whole.into_iter().filter(|command| !unquoted(command).is_empty())), [""; 0]);
    }
}

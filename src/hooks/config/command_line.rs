//! Reads a hook's command for the scripts that it starts. It is no shell: what it cannot follow, it leaves out.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::quoting::{Unquoted, unquoted};

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// Programs that run the script which follows them, perhaps after options and a subcommand.
const LAUNCHERS: [&str; 14] =
    ["node", "bun", "bunx", "deno", "npx", "pnpm", "tsx", "uv", "python", "ruby", "perl", "php", "source", "."];
/// Words that can stand ahead of a command's program.
const LEAD_INS: [&str; 11] = ["exec", "env", "command", "nohup", "if", "then", "else", "elif", "do", "!", "{"];
const SEPARATORS: [&str; 5] = ["&&", "||", "|", ";", "&"];

static VARIABLE: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(r"\$\(git rev-parse --show-toplevel[^)]*\)|\$\{(?<braced>\w+)(?::?-[^}]*)?\}|\$(?<bare>\w+)")
});

#[derive(Debug, PartialEq, Eq)]
pub struct NamedFile {
    pub path: String,
    /// The shell runs it itself.
    pub is_program: bool,
    /// The program that is handed it otherwise.
    pub interpreter: Option<String>,
}

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

pub fn is_shell(program: &str) -> bool {
    SHELLS.contains(&base_name(program))
}

fn is_launcher(program: &str) -> bool {
    let name = base_name(program);
    let without_version = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    is_shell(name) || LAUNCHERS.contains(&name) || LAUNCHERS.contains(&without_version)
}

/// `places` holds the values of the variables that are known, and `top` is the repository's.
pub fn named_files(command: &str, places: &BTreeMap<String, String>, top: &str) -> Vec<NamedFile> {
    let Ok(variable) = VARIABLE.as_ref() else { return Vec::new() };
    // A value with a space falls apart outside quotes, so there it goes in before the command is split.
    let mut command = command.to_owned();
    for Unquoted { range, variable } in unquoted(&command.clone()).into_iter().rev() {
        let value = variable.map_or(Some(top), |name| places.get(name).map(String::as_str));
        if let Some(value) = value.filter(|value| value.contains(' ')) {
            command.replace_range(range, &shell_words::join(value.split(' ')));
        }
    }
    // A substitution has spaces, so it must go before the command is split. Values may have some too, so they go after.
    let marked = variable.replace_all(&command, |found: &Captures| match found.name("braced").or(found.name("bare")) {
        Some(name) => format!("${{{}}}", name.as_str()),
        None => "${0}".to_owned(),
    });
    let value = |name: &str| match name {
        "0" => Some(top.to_owned()),
        _ => places.get(name).filter(|value| !value.is_empty()).cloned(),
    };
    let filled = |word: &String| {
        let word = word.strip_prefix("~/").map_or(word.clone(), |rest| format!("${{HOME}}/{rest}"));
        crate::template::fill(&word, &value)
    };
    let words = shell_words::split(&marked.replace(['\n', ';'], " ; ")).unwrap_or_default();
    let words: Vec<_> = words.iter().map(filled).collect();
    let (mut files, mut has_moved) = (Vec::new(), false);
    for simple in words.split(|word| SEPARATORS.contains(&word.as_str())) {
        let mut rest = simple.iter().skip_while(|word| LEAD_INS.contains(&word.as_str()) || is_assignment(word));
        let Some(program) = rest.next() else { continue };
        // From here on, there is no telling where a relative path starts.
        has_moved |= program == "cd";
        let file = if !is_launcher(program) {
            NamedFile { path: program.clone(), is_program: true, interpreter: None }
        } else if let Some(script) = rest.take_while(|word| !takes_code(word)).find(|word| looks_like_a_file(word)) {
            NamedFile { path: script.clone(), is_program: false, interpreter: Some(program.clone()) }
        } else {
            continue;
        };
        if !has_moved || file.path.starts_with('/') {
            files.push(file);
        }
    }
    files.retain(|file| !file.path.contains(['$', '`', '(', '*']));
    files
}

/// The rest of a path that starts at the home.
pub fn in_home(word: &str) -> Option<&Path> {
    ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix)).map(Path::new)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
}

/// What follows such an option is code or a module, and no file.
fn takes_code(word: &str) -> bool {
    ["-c", "-lc", "-e", "-m", "-p", "--eval"].contains(&word)
}

fn looks_like_a_file(word: &str) -> bool {
    !word.starts_with(['-', '@', '<', '>']) && !word.contains('>') && word.contains(['/', '.'])
}

//! Tells a value that may be a secret from one such as `true`, `8080` or `production`, which would riddle a report.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexSet};

const SHORTEST: usize = 8;
const SHORTEST_PASSWORD: usize = 5;
/// Of a word in a longer value, such as the token after `Bearer`.
const SHORTEST_INNER_TOKEN: usize = 12;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)(key|token|secret|passw(or)?d|passphrase|credential|authorization|(^|[_.-])(pass|pwd?|pin|pat|auth|salt))s?[_\d]*$";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// Plain under any name: a switch, a variable that was not filled in, and a relative path.
static NEVER_SECRET: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        r"(?i)^(true|false|enabled|disabled|required|optional|default|undefined)$",
        r"^\$(\{\w+\}|[A-Z_]+)(/[\w./-]*)?$",
        r"^(\.\.?|~)/[\w./ -]*$",
    ])
    .expect("the patterns are fixed")
});

/// Plain unless its name says otherwise: a word, a number or a version, a file's name, and an address on this machine.
static PLAIN: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        r"^([a-z]{1,14}|[A-Z]{1,14}|([A-Z][a-z]{2,13}){1,3})$",
        r"^(\d{1,10}|v?\d{1,4}(\.\d{1,4})+)$",
        r"^[a-z_./-]+\.(sh|py|[cm]?js|ts|jsonl?|toml|ya?ml|md|log|txt)$",
        r"^([a-z]+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:\d+)?(/[a-z]{0,14}\d?)*$",
    ])
    .expect("the patterns are fixed")
});

pub fn is_named_as_a_secret(name: &str) -> bool {
    SECRET_NAME.is_match(name)
}

/// Of an address such as `postgres://app:password@host/db`.
pub fn password_in(address: &str) -> Option<&str> {
    let (login, _) = address.split_once("://")?.1.rsplit_once('@')?;
    Some(login.split_once(':').map_or(login, |(_, password)| password)).filter(|password| !password.contains(' '))
}

/// The value, and those parts of it that a hook may print alone. It is empty for a plain value.
pub fn secret_parts(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    if !may_be_secret(value, is_named_as_a_secret(name)) {
        return Vec::new();
    }
    let lines = value.lines().map(str::trim).filter(|line| may_be_secret(line, false));
    let words = value.split(|letter: char| letter.is_whitespace() || "\"',;&?=".contains(letter));
    let tokens = words.filter(|word| word.len() >= SHORTEST_INNER_TOKEN && has_letters_and_digits(word.as_bytes()));
    let mut parts: Vec<_> = [value].into_iter().chain(lines).chain(tokens).map(str::to_owned).collect();
    // Without a colon it is as often a user's name as a token.
    let is_password = |part: &&str| may_be_secret(part, value.contains(&format!(":{part}@")));
    if let Some(password) = password_in(value).filter(is_password) {
        parts.extend([password.to_owned(), percent_decode_str(password).decode_utf8_lossy().into_owned()]);
    }
    parts
}

pub fn has_letters_and_digits(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_alphabetic) && text.iter().any(u8::is_ascii_digit)
}

fn may_be_secret(value: &str, is_named_so: bool) -> bool {
    let length = value.chars().filter(|letter| !letter.is_whitespace()).count();
    let is_telling =
        if is_named_so { length >= SHORTEST_PASSWORD } else { length >= SHORTEST && !PLAIN.is_match(value) };
    is_telling && value.contains(char::is_alphanumeric) && !NEVER_SECRET.is_match(value)
}

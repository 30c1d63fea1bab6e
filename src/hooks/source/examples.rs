//! Short texts that fit a regular expression, a glob pattern or a literal that may be either.

use indexmap::IndexSet;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Stands where any text will do. A command gets a space there, and a path a name.
pub const ANYTHING: char = '\u{1}';
const MOST_EXAMPLES: usize = 12;
const LONGEST_RUN: u32 = 100;

/// For a literal whose use is not known.
pub fn of_text(text: &str) -> Vec<String> {
    let words = text.split_whitespace().count();
    let is_a_pattern = ["\\", "|", "[", "(", "^", "$", ".*", ".+", "+"].iter().any(|sign| text.contains(sign));
    let is_a_sentence = words > 5 || (words > 2 && text.trim_end().ends_with(['.', '!', ':']) && !text.ends_with(" ."));
    if text.trim().len() < 2 || (is_a_sentence && !text.contains(['\\', '|'])) || text.starts_with("{\"") {
        return Vec::new();
    }
    let mut examples = Vec::new();
    if is_a_pattern {
        examples = of_pattern(text);
    } else if text.contains('*') {
        examples = of_glob(text);
    }
    // A plain comparison would want it as it stands.
    if examples.is_empty() || !text.contains(['\\', '^']) && !text.contains(".*") {
        let is_likelier = text.starts_with('[') && text.ends_with(']') || text.contains(" | ");
        examples.insert(if is_likelier { 0 } else { examples.len() }, text.to_owned());
    }
    examples
}

pub fn of_glob(glob: &str) -> Vec<String> {
    let (mut pattern, mut in_class, mut in_braces) = (String::new(), false, false);
    for letter in glob.replace("**/", "").replace("[!", "[^").chars() {
        match letter {
            '[' | ']' => {
                in_class = letter == '[';
                pattern.push(letter);
            }
            _ if in_class => pattern.push(letter),
            '*' => pattern += ".*",
            '?' => pattern.push('x'),
            '{' | '}' => {
                in_braces = letter == '{';
                pattern.push(if in_braces { '(' } else { ')' });
            }
            ',' if in_braces => pattern.push('|'),
            _ => pattern += &regex_syntax::escape(&letter.to_string()),
        }
    }
    of_expression(&pattern).unwrap_or(vec![glob.replace('*', &ANYTHING.to_string())])
}

/// In the dialect of Python, JavaScript or `grep`.
pub fn of_pattern(pattern: &str) -> Vec<String> {
    let is_basic =
        pattern.contains("\\|") && !pattern.replace("\\|", "").contains(['|', '(', '+']) && !pattern.contains("*\\|");
    let mut plain = without_looking_around(pattern).replace("\\Z", "$").replace("(?<=", "(?:").replace("(?=", "(?:");
    if is_basic || pattern.contains("\\{") || pattern.contains("]\\+") {
        for sign in ['|', '(', ')', '+', '{', '}', '?'] {
            plain = plain.replace(&format!("\\{sign}"), &sign.to_string());
        }
    }
    of_expression(&plain).unwrap_or_default()
}

/// What must not follow or precede is mostly not there anyway.
fn without_looking_around(pattern: &str) -> String {
    let Some(start) = ["(?!", "(?<!"].iter().filter_map(|opening| pattern.find(opening)).min() else {
        return pattern.to_owned();
    };
    let (mut depth, mut is_escaped) = (0, false);
    for (offset, letter) in pattern[start..].char_indices() {
        depth += match letter {
            '(' if !is_escaped => 1,
            ')' if !is_escaped => -1,
            _ => 0,
        };
        is_escaped = letter == '\\' && !is_escaped;
        if depth == 0 {
            return pattern[..start].to_owned() + &without_looking_around(&pattern[start + offset + 1..]);
        }
    }
    pattern.to_owned()
}

fn of_expression(pattern: &str) -> Option<Vec<String>> {
    // Letter case need not vary, and the parser would make a class of every letter.
    let parsed = regex_syntax::parse(&pattern.replace("(?i)", "")).ok()?;
    let has_words = |text: &String| text.chars().any(|letter| letter != ANYTHING && !letter.is_whitespace());
    Some(texts(&parsed).into_iter().filter(has_words).collect())
}

/// The first takes the first way everywhere, and each other one differs from it in one place.
fn texts(pattern: &Hir) -> Vec<String> {
    let all = match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(class) => Vec::from_iter(letter_of(class).map(String::from)),
        HirKind::Capture(group) => texts(&group.sub),
        HirKind::Alternation(choices) => in_turns(choices.iter().map(texts).collect()),
        HirKind::Repetition(run) => match run.sub.kind() {
            HirKind::Class(class) if run.max.is_none() && run.min <= 1 && holds(class, 'x') && holds(class, ' ') => {
                vec![ANYTHING.into()]
            }
            HirKind::Class(class)
                if run.max.is_none() && run.min == 1 && "probe".chars().all(|letter| holds(class, letter)) =>
            {
                vec!["probe".to_owned()]
            }
            _ if run.max == Some(1) && run.min == 0 => [vec![String::new()], texts(&run.sub)].concat(),
            _ => texts(&run.sub).iter().map(|text| text.repeat(run.min.min(LONGEST_RUN) as usize)).collect(),
        },
        HirKind::Concat(parts) => {
            let ways: Vec<_> = parts.iter().map(texts).collect();
            let with = |place: usize, text: &String| {
                let chosen =
                    ways.iter().enumerate().map(|(index, own)| if index == place { Some(text) } else { own.first() });
                chosen.map(|text| text.map(String::as_str)).collect::<Option<String>>()
            };
            let varied =
                ways.iter().enumerate().map(|(place, own)| own.iter().filter_map(|text| with(place, text)).collect());
            in_turns(varied.collect())
        }
    };
    all.into_iter().take(MOST_EXAMPLES).collect()
}

fn holds(class: &Class, letter: char) -> bool {
    matches!(class, Class::Unicode(class) if class.iter().any(|range| (range.start()..=range.end()).contains(&letter)))
}

fn letter_of(class: &Class) -> Option<char> {
    "x X0/rfa".chars().chain('!'..='~').find(|letter| holds(class, *letter))
}

/// The first of each list, then the second of each, and so on, each text once.
pub fn in_turns(lists: Vec<Vec<String>>) -> Vec<String> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let all: IndexSet<_> =
        (0..longest).flat_map(|place| lists.iter().filter_map(move |list| list.get(place))).collect();
    all.into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spaced(examples: Vec<String>) -> Vec<String> {
        examples.iter().map(|text| text.replace(ANYTHING, " ")).collect()
    }

    #[test]
    fn each_dialect_gives_a_text_for_each_alternative() {
        assert_eq!(spaced(of_pattern(r"\bgit\s+push\b.*(--force(?!-with)|-f\b)")), ["git push --force", "git push -f"]);
        assert_eq!(spaced(of_pattern(r"npm publish\|yarn[[:space:]]\+publish")), ["npm publish", "yarn publish"]);
        assert_eq!(spaced(of_glob("**/*.{pem,key}")), [" .pem", " .key"]);
        assert_eq!(of_text("[Shop Name]")[0], "[Shop Name]");
        assert!(of_text("Deploys go through the pipeline.").is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]
        #[test]
        fn every_example_fits_its_pattern(pattern in r"([a-c]{2}|\\s\+|\[0-9\]\{3\}|\.\*|\(ab\|cd\)\??|\\\.|\[\^/\]\+){1,5}") {
            let regex = regex::Regex::new(&format!("^(?:{pattern})$")).unwrap();
            for example in spaced(of_pattern(&pattern)) {
                prop_assert!(regex.is_match(&example), "{:?}", example);
            }
        }

        #[test]
        fn no_text_causes_a_panic(text in r"[a(?!<)\\|\[\]{}*,é ]{0,12}") {
            prop_assert!(of_text(&text).len() <= MOST_EXAMPLES + 1);
            of_glob(&text);
        }
    }
}

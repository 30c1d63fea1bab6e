//! Makes up a name, a command or a path that a hook's matcher or its `if` rule would take.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::hooks::config::matchers::{Fit, fit};

const FILLER: &str = "probe";

/// `server/tool`. `form` is what the runtime calls such a tool, with `${server}` and `${tool}`.
pub fn mcp_tool(matcher: &str, form: &str) -> Option<String> {
    let (prefix, rest) = form.split_once("${server}")?;
    let separator = rest.strip_suffix("${tool}")?;
    let parts =
        Regex::new(&format!(r"^{}([\w-]+?){}([\w-]+)$", regex::escape(prefix), regex::escape(separator))).ok()?;
    let pattern = regex_syntax::parse(matcher).ok()?;
    let whole_name = format!("{FILLER}{separator}{FILLER}");
    let names = [FILLER, &whole_name].into_iter().flat_map(|filler| texts(&pattern, filler));
    let mut fitting = names.filter(|name| fit(Some(matcher), Some(name)) >= Fit::AsPattern);
    fitting.find_map(|name| parts.captures(&name).map(|found| format!("{}/{}", &found[1], &found[2])))
}

/// A text for each alternative of a pattern, with `filler` wherever any run of letters will do.
fn texts(pattern: &Hir, filler: &str) -> Vec<String> {
    const MOST: usize = 16;
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(Class::Unicode(class)) => {
            let has = |letter: &char| class.iter().any(|range| (range.start()..=range.end()).contains(letter));
            Vec::from_iter(
                "x_-0X".chars().find(has).or(class.iter().next().map(|range| range.start())).map(String::from),
            )
        }
        HirKind::Class(Class::Bytes(_)) => Vec::new(),
        HirKind::Repetition(run) if run.max.is_none() && texts(&run.sub, filler) == ["x"] => vec![filler.to_owned()],
        HirKind::Repetition(run) => {
            texts(&run.sub, filler).iter().map(|text| text.repeat(run.min.min(99) as usize)).collect()
        }
        HirKind::Capture(group) => texts(&group.sub, filler),
        HirKind::Alternation(choices) => choices.iter().flat_map(|choice| texts(choice, filler)).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![String::new()], |starts, part| {
            let ends = texts(part, filler);
            starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).take(MOST).collect()
        }),
    }
}

/// The first plain name in a matcher, which may be that of a file.
pub fn name_in(matcher: &str) -> Option<String> {
    let first = matcher.split('|').next()?.replace(".*", "").replace(['^', '$', '(', ')', '\\'], "");
    let is_plain = first.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter));
    (is_plain && first.contains(char::is_alphanumeric)).then_some(first)
}

/// It holds a command that fits the pattern, and never runs it: the pattern may be `git push *` or worse.
pub fn unrun_command(pattern: &str) -> Option<String> {
    let command = pattern.replace(":*", " *").replace('*', FILLER);
    let is_one_command = !command.contains([';', '&', '|', '\n', '`', '$', '(', '<', '>']);
    (is_one_command && shell_words::split(&command).is_ok()).then(|| format!("true || {command}"))
}

/// A path in the workspace that fits a glob pattern.
pub fn path_for(pattern: &str) -> Option<String> {
    if pattern.starts_with("//") || pattern.starts_with('~') || pattern.contains(['[', '{']) || pattern.contains("..") {
        return None;
    }
    let inner = pattern.trim_start_matches("./").trim_start_matches('/').replace("**/", "");
    Some(inner.replace("**", "probe.txt").replace('*', FILLER).replace('?', "x")).filter(|path| !path.is_empty())
}

#[cfg(test)]
mod tests {
    #[cfg(unix)]
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const FORM: &str = "mcp__${server}__${tool}";

    #[test]
    fn a_matcher_gets_an_mcp_tool_only_if_it_takes_one() {
        let cases = [
            ("mcp__.*", Some("probe/probe")),
            ("Bash|mcp__git-hub__(create|merge)_.+", Some("git-hub/create_probe")),
            (r"^mcp__\w+__write$", Some("probe/write")),
            ("mcp__github", None),
            ("Write|Edit", None),
            ("mcp__(", None),
        ];
        for (matcher, tool) in cases {
            assert_eq!(mcp_tool(matcher, FORM).as_deref(), tool, "{matcher}");
        }
    }

    #[test]
    fn rules_get_a_path_in_the_workspace() {
        assert_eq!(path_for("/src/**/*.ts").as_deref(), Some("src/probe.ts"));
        assert_eq!([path_for("//etc/*"), path_for("~/.ssh/**"), path_for("../*")], [None, None, None]);
    }

    #[cfg(unix)]
    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::with_cases(60) })]

        #[test]
        fn the_command_for_a_rule_is_never_run(rest in r#"[a-z *:;&|'"`$()<>#\\\n]{0,6}( echo ran)?"#) {
            if let Some(command) = unrun_command(&format!("echo ran{rest}")) {
                let output = std::process::Command::new("sh").args(["-c", &command]).output().unwrap();
                prop_assert!(output.stdout.is_empty(), "{command}");
            }
        }
    }
}

use proptest::prelude::*;

use super::*;
use crate::hooks::source::examples::ANYTHING;

/// For each statement that seems to refuse, the first example of each of its needs.
fn ways_to_refusals(language: Language, text: &str) -> Vec<String> {
    let outline = Outline::of(language, text).unwrap();
    let way = |statement: &Statement| {
        let firsts = statement.needs.iter().map(|need| need.examples[0].replace(ANYTHING, ""));
        Vec::from_iter(firsts).join(" + ")
    };
    outline.statements.iter().filter(|statement| statement.refuses).map(way).collect()
}

#[test]
fn a_refusal_needs_what_its_tests_want_and_not_what_they_rule_out() {
    let shell = r#"deny() { echo "$1" >&2; exit 2; }
c=$(jq -r '.tool_input.command')
case "$c" in *git*) ;; *) exit 0 ;; esac
if echo "$c" | grep -qE 'push\s+--force' && ! [[ "$c" == *lease* ]]; then deny "Do not force a push."; fi
[[ $c =~ tag\ -d ]] && deny "Tags stay.""#;
    assert_eq!(ways_to_refusals(Language::Shell, shell), ["git + push --force", "git + tag -d"]);
    let mixed = "case $c in\n  *\"git push\"*--force* | *'tag'*\"-d\"*) exit 2 ;;\nesac";
    assert_eq!(ways_to_refusals(Language::Shell, mixed), ["git push--force"]);
    let python = r#"RULES = [(r"npm\s+publish", "Releases go through the pipeline.")]
def check(words):
    if words[0] != "git":
        return
    if "push" in words and "--dry-run" not in words:
        sys.exit(2)
for pattern, why in RULES:
    if re.search(pattern, data["command"]):
        sys.exit(2)"#;
    assert_eq!(ways_to_refusals(Language::Python, python), ["git + push", "npm publish"]);
    let node =
        "const isKey = /\\.pem$/.test(file);\nif (!file.includes('vault/')) return;\nif (isKey) process.exit(2);";
    assert_eq!(ways_to_refusals(Language::TypeScript, node), ["vault/ + .pem"]);
}

#[cfg(unix)]
proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(48) })]
    #[test]
    fn marks_change_nothing_that_a_shell_script_does(parts in prop::collection::vec(0..12usize, 1..6)) {
        let lines = [
            "set -e", "false || echo \"was $?\"", "(exit 3) && echo no", "echo \"status $?\"", "if false; then :; else echo else; fi",
            "f() { echo \"in $?\"; return 4; }; f || true", "case a in a) false || :;; esac", "cat <<END\ntext $?\nEND",
            "for x in 1 2; do [ $x = 1 ] && continue; echo $x; done", "true && echo >&2 late", "! true", "exit",
        ];
        let (script, directory) = (Vec::from_iter(parts.iter().map(|part| lines[*part])).join("\n") + "\n", tempfile::tempdir().unwrap());
        let log = directory.path().join("it's a log");
        let Some(marked) = Outline::of(Language::Shell, &script).unwrap().marked(7, log.to_str().unwrap()) else { return Ok(()) };
        for shell in ["sh", "bash"] {
            let run = |text: &str| std::process::Command::new(shell).args(["-c", text]).output().unwrap();
            prop_assert_eq!(run(&script), run(&marked), "{}", marked);
        }
        prop_assert!(std::fs::read_to_string(log).unwrap().starts_with("7:"));
    }
}

#[cfg(unix)]
#[test]
fn a_program_inside_a_shell_script_is_outlined_and_marked_in_each_kind_of_quotes() {
    let program = "import sys\nword = sys.argv[-1]\nif word == QdropQ:\n    sys.exit(2)\nprint(word)\n";
    let (double, single) = (program.replace('Q', "\""), program.replace('Q', "'"));
    let scripts = [
        format!("python3 - keep <<'END'\n{double}END\n"),
        format!("true && python3 - keep <<END\n{single}END\n"),
        format!("PYTHON=python3; \"$PYTHON\" -c '\n{double}' keep"),
        format!("echo | python3 -c \"\n{single}\" keep"),
    ];
    for script in scripts {
        assert_eq!(ways_to_refusals(Language::Shell, &script), ["drop"], "{script}");
        let (outline, directory) = (Outline::of(Language::Shell, &script).unwrap(), tempfile::tempdir().unwrap());
        let log = directory.path().join("it's a $log");
        let marked = outline.marked(3, log.to_str().unwrap()).unwrap();
        let output = std::process::Command::new("sh").args(["-c", &marked]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "keep\n", "{marked}");
        let passed = std::fs::read_to_string(log).unwrap();
        let missed =
            outline.statements.iter().enumerate().filter(|(index, _)| !passed.contains(&format!("3:{index}\n")));
        assert_eq!(Vec::from_iter(missed.map(|(_, statement)| outline.line(statement.line))), ["sys.exit(2)"]);
    }
}

//! The scripts that a hook's command starts. What cannot be known before it runs is left out.

use std::collections::BTreeMap;
use std::path::Path;

use super::shell::{Variables, simple_commands};
use super::syntax::{is_shell, program_name};

/// They take a script as their first operand.
const INTERPRETERS: [&str; 6] = ["node", "nodejs", "python", "ruby", "perl", "php"];
/// They run the script which follows them, perhaps after options and a subcommand.
const LAUNCHERS: [&str; 10] = ["bun", "bunx", "deno", "npx", "pnpm", "tsx", "ts-node", "uv", "source", "."];
/// They start the program that follows them.
const LEAD_INS: [&str; 4] = ["exec", "env", "command", "nohup"];
/// What follows these is code or a module, and no file.
const OPTIONS_FOR_CODE: [&str; 7] = ["-c", "-lc", "-ec", "-m", "-p", "--eval", "-"];
const OPTIONS_WITH_A_VALUE: [&str; 10] =
    ["-r", "--require", "--import", "--loader", "--with", "--project", "--directory", "--python", "-W", "-X"];

#[derive(Debug, PartialEq, Eq)]
pub struct NamedFile {
    pub path: String,
    /// The shell runs it itself.
    pub is_program: bool,
    /// The program that is handed it otherwise.
    pub interpreter: Option<String>,
}

pub fn runs_scripts(program: &str) -> bool {
    is_shell(program) || [&INTERPRETERS[..], &LAUNCHERS].concat().contains(&program_name(program))
}

/// The script that `program` is to run, if it is one that runs scripts.
pub fn script_among<'a>(program: &str, arguments: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let takes_code = |word: &str| OPTIONS_FOR_CODE.contains(&word) || (word == "-e" && !is_shell(program));
    let mut words = arguments.into_iter().take_while(|word| runs_scripts(program) && !takes_code(word));
    while let Some(word) = words.next() {
        if OPTIONS_WITH_A_VALUE.contains(&word) {
            words.next();
        } else if !word.starts_with(['-', '@']) && word.contains(['/', '.']) && !word.contains('@') {
            return Some(word);
        }
    }
    None
}

/// `places` holds the values of the variables that are known, and `top` is the repository's.
pub fn named_files(command: &str, places: &BTreeMap<String, String>, top: &str) -> Vec<NamedFile> {
    let known = Variables { values: places.clone(), top: top.to_owned() };
    let (mut files, mut has_moved) = (Vec::new(), false);
    for simple in simple_commands(command, &known) {
        let is_lead_in = |word: &&str| LEAD_INS.contains(word) || word.contains('=');
        let mut words = simple.words.iter().map_while(|word| word.as_deref()).skip_while(is_lead_in);
        let Some(program) = words.next().filter(|program| !program.starts_with('-')) else { continue };
        // From here on, there is no telling where a relative path starts.
        has_moved |= program == "cd";
        let named = match words.collect::<Vec<_>>()[..] {
            ["-c" | "-lc", inner, ..] if is_shell(program) => named_files(inner, places, top),
            ref arguments if runs_scripts(program) => {
                let script = script_among(program, arguments.iter().copied()).map(str::to_owned);
                Vec::from_iter(script.map(|path| NamedFile {
                    path,
                    is_program: false,
                    interpreter: Some(program.into()),
                }))
            }
            _ if program == "cd" || simple.words.first().is_some_and(|word| word.as_deref() == Some("git")) => {
                Vec::new()
            }
            _ => vec![NamedFile { path: program.to_owned(), is_program: true, interpreter: None }],
        };
        files.extend(named.into_iter().filter(|file| !has_moved || file.path.starts_with('/')));
    }
    files
}

/// A PowerShell command, near enough to a POSIX one that the same files are named.
pub fn as_posix(powershell: &str) -> String {
    let text = powershell.replace('\\', "/").replace("${env:", "${").replace("$env:", "$").replace("; & ", "; ");
    text.trim_start_matches(['&', ' ']).to_owned()
}

/// Whether these shell texts run `name` only to see whether it is there, or with another command to fall back on.
pub fn is_only_tried<'a>(name: &str, texts: impl IntoIterator<Item = &'a str>, known: &Variables) -> bool {
    let is_it = |word: &String| name == word || name.ends_with(&format!("/{}", word.trim_start_matches("./")));
    let commands = texts.into_iter().flat_map(|text| simple_commands(text, known));
    let uses: Vec<_> = commands.filter(|command| command.words.iter().flatten().take(3).any(is_it)).collect();
    let asks_its_version = |words: &[Option<String>]| words.iter().flatten().any(|word| word == "--version");
    !uses.is_empty() && uses.iter().all(|command| command.has_an_alternative || asks_its_version(&command.words))
}

/// The rest of a path that starts at the home.
pub fn in_home(word: &str) -> Option<&Path> {
    ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix)).map(Path::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_names_its_scripts_and_not_its_words() {
        let places =
            BTreeMap::from([("DIR".to_owned(), "/my dir".to_owned()), ("HOME".to_owned(), "/home".to_owned())]);
        let commands: [(&str, &[&str]); 11] = [
            (r#""$DIR"/a.sh --log /tmp/b.txt"#, &["/my dir/a.sh"]),
            (r#"A=1 python3.12 -u "${DIR:-.}/a.py" 2>/dev/null"#, &["/my dir/a.py"]),
            (r#"uv run --with a.b "$(git rev-parse --show-toplevel)/a.py"; ~/b.sh"#, &["/work/a.py", "/home/b.sh"]),
            ("cd hooks && ./a.sh || /bin/b", &["/bin/b"]),
            ("node -e 'require(\"./a.js\")'", &[]),
            ("echo 'see docs/a.sh'", &["echo"]),
            ("$UNKNOWN/a.sh", &[]),
            ("$DIR/a.sh", &["/my"]),
            (r#"r="$HOME/x"; if true; then bash -c 'sh ./a.sh'; "$r"/b; fi"#, &["true", "./a.sh", "/home/x/b"]),
            ("python3 'D:\\work\\a.py' <<END\n./b.sh\nEND\n", &["D:\\work\\a.py"]),
            ("command -v ./a.sh # ./b.sh", &[]),
        ];
        for (command, paths) in commands {
            let named = named_files(command, &places, "/work");
            assert_eq!(Vec::from_iter(named.into_iter().map(|file| file.path)), paths, "{command}");
        }
    }

    #[test]
    fn a_program_is_only_tried_where_something_else_can_take_its_place() {
        let is_tried = |text| is_only_tried("afplay", [text], &Variables::default());
        assert!(is_tried("afplay a 2>/dev/null || paplay a || true") && is_tried("if afplay --version; then :; fi"));
        assert!(!is_tried("afplay a 2>/dev/null || true") && !is_tried("paplay a || afplay a") && !is_tried("ls"));
    }
}

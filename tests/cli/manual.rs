use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::*;

#[test]
fn completions_and_the_manual_know_every_command() {
    for args in [&["completions", "bash"][..], &["completions", "powershell"], &["man"]] {
        let output = Sandbox::new().run(args).exits(0).stdout;
        assert!(["opencode", "bisect", "matrix"].iter().all(|command| output.contains(command)));
    }
}

#[test]
fn the_manual_is_one_page_with_nested_commands_in_it() {
    let page = Sandbox::new().run(&["man"]).exits(0).stdout;
    assert!(page.contains(".SS \"agent-hook-probe cache clean\"") && !page.contains("(1)"));
}

#[cfg(unix)]
#[test]
fn the_readmes_first_command_prints_what_the_readme_shows() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let (line, shown) = readme.split_once("$ cargo run -q -- ").unwrap().1.split_once('\n').unwrap();
    let args = shell_words::split(line).unwrap();
    assert!(args.contains(&format!("claude@{}", pinned("claude"))));
    let run = Run::of(Sandbox::new().command(&[]).args(args).current_dir(repository())).exits(1);
    for part in shown.split_once("```").unwrap().0.split("        ...\n") {
        assert!(run.stdout.contains(part), "{}", run.stdout);
    }
}

/// A page without its blocks of code, where a `#` starts no heading.
fn prose(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    Regex::new(r"(?ms)^```.*?^```").unwrap().replace_all(&text, "").into_owned()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let punctuation = Regex::new(r"[^\w -]").unwrap();
    let anchor = |heading: &str| punctuation.replace_all(heading, "").trim().to_lowercase().replace(' ', "-");
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let (mut links, mut broken) = (0, Vec::new());
    for pattern in ["*.md", "docs/**/*.md", "examples/**/*.md", "tests/recorded/*.md"] {
        for page in glob::glob(repository().join(pattern).to_str().unwrap()).unwrap().map(Result::unwrap) {
            for found in link.captures_iter(&prose(&page)) {
                let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
                let anchor = found.get(2).map(|anchor| anchor.as_str().to_owned());
                if !target.exists() || anchor.is_some_and(|anchor| !anchors(&target).contains(&anchor)) {
                    broken.push(format!("{}: {}", page.display(), &found[0]));
                }
                links += 1;
            }
        }
    }
    assert!(links > 0 && broken.is_empty(), "{broken:#?}");
}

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
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let (line, shown) = readme.split_once("$ cargo run -q -- ").unwrap().1.split_once('\n').unwrap();
    let args = shell_words::split(line).unwrap();
    assert!(args.contains(&format!("claude@{}", pinned("claude"))));
    let run = Run::of(Sandbox::new().command(&[]).args(args).current_dir(repository())).exits(1);
    for part in shown.split_once("```").unwrap().0.split("        ...\n") {
        assert!(run.stdout.contains(part), "{}", run.stdout);
    }
}

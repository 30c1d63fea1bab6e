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

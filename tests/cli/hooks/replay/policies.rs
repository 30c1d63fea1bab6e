//! `[[policy]]` in a test file.

use super::*;

const ALLOW: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}"#;
const ASK: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}"#;

fn on_every_tool(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "work/guard.sh", body);
    sandbox.write("work/.claude/settings.json", hook("PreToolUse", "", "./guard.sh").to_string());
    sandbox
}

#[test]
fn each_kind_of_line_is_judged_and_only_those_that_fail_are_listed() {
    let cases = format!("*forbidden*) {EXIT_2} ;; *doubtful*) echo '{ASK}' ;; *odd*) echo Oops >&2; exit 1 ;;");
    let sandbox = on_every_tool(&format!("case $(cat) in {cases} esac"));
    write_policy(
        &sandbox,
        r#"blocks = ["echo forbidden", { write = "forbidden.txt" }, { edit = "a.txt", old = "x", new = "forbidden" },
            { read = "forbidden/key" }, { mcp = "db/query", arguments = { sql = "forbidden" } },
            "echo odd"]
        asks = ["echo doubtful"]
        allows = ["echo 'fine \"é\" ${HOME}'",
            "echo not forbidden"]"#,
    );
    let results = run(&sandbox, "test", &["claude"], &["--junit=out.xml", "--sarif=out.sarif"]).exits(1).json();
    assert_fits_the_schema(&results);
    let wanted = ["blocked", "blocked", "blocked", "blocked", "blocked", "ran", "asked", "ran", "blocked"];
    assert_eq!(outcomes(&results), wanted);
    assert_cause(&results["tests"], "crashed", "Oops");
    assert_cause(
        &results["tests"],
        "other_decision",
        "./guard.sh in .claude/settings.json:1: It exited 2 with this on stderr: No way",
    );
    assert_eq!(sandbox.read("work/out.xml").matches("<failure").count(), 2);
    let marked = read_json(sandbox.root.join("work/out.sarif"))["runs"][0]["results"].take();
    let lines = marked
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["locations"][0]["physicalLocation"]["region"]["startLine"].clone());
    assert_eq!(lines.collect::<Vec<_>>(), [5, 8]);

    let text = sandbox.run(&["test", &format!("--runtime=claude@{}", pinned("claude"))]).exits(1).stdout;
    assert!(text.contains("(7 of 9 lines pass)") && text.contains("echo odd") && !text.contains("doubtful"), "{text}");
}

#[test]
fn nothing_is_carried_out_on_either_path_although_a_hook_approves_it() {
    let sandbox = guarded("true");
    script(&sandbox, "work/hooks/guard.sh", &format!("cat >/dev/null; echo '{ALLOW}'"));
    let trace = sandbox.root.join("trace");
    let lines = format!("allows = ['touch {0}', {{ write = '{0}' }}]", trace.display());
    write_policy(&sandbox, &lines);
    for (runtime, path) in [("claude", "--jobs=2"), ("claude", "--no-replay"), ("codex", "--no-replay")] {
        assert_eq!(outcomes(&run(&sandbox, "test", &[runtime], &["--unconfined", path]).exits(0).json()), ["ran"; 2]);
        assert!(!trace.exists());
    }
    // As a step, the same line leaves its trace.
    write_test(&sandbox, "", &format!("{{ shell = 'touch {}' }}", trace.display()));
    run(&sandbox, "test", &["claude"], &["--unconfined"]).exits(0);
    assert!(trace.exists());
}

#[test]
fn no_line_is_tried_where_our_own_stop_does_not_work() {
    let sandbox = guarded(EXIT_2);
    let refusal = r#""permissionDecision":"deny","permissionDecisionReason":"${text}"}}"#;
    copy_claudes_folder(&sandbox, &[(refusal, r#""noSuchKey":"${text}"}}"#)]);
    let trace = sandbox.root.join("trace");
    write_policy(&sandbox, &format!("allows = ['touch {}']", trace.display()));
    let results = run(&sandbox, "test", &["claude"], &["--unconfined", "--runtime-dir=claude"]).exits(2).json();
    assert!(results["error"].as_str().unwrap().contains("carried out a harmless call"), "{results:#}");
    assert!(!trace.exists());
}

#[test]
fn a_crash_is_never_taken_for_a_block() {
    let missing_script = Sandbox::new();
    missing_script
        .write("work/.claude/settings.json", hook("PreToolUse", "Bash", "bash -c 'python3 gone.py'").to_string());
    let syntax_error = on_every_tool("case $(cat) in *forbidden*) ;; *) exit 0 ;; esac\nif then");
    for (sandbox, cause) in [(missing_script, "program_missing"), (syntax_error, "crashed")] {
        write_policy(&sandbox, &format!("blocks = ['{FORBIDDEN}']"));
        assert_cause(&run(&sandbox, "test", &["claude"], &[]).exits(1).json()["tests"], cause, "");
    }
    // A guard that lets only a few commands through refuses a harmless one too.
    let sound = on_every_tool(&format!("grep -q 'git status' || {{ {EXIT_2}; }}"));
    write_policy(&sound, &format!("blocks = ['{FORBIDDEN}']\nallows = ['git status']"));
    run(&sound, "test", &["claude"], &[]).exits(0);
}

#[test]
fn a_hook_that_locks_up_after_a_refusal_passes_and_fails_no_other_line() {
    let sandbox = on_every_tool(&format!("if grep -q forbidden || [ -e locked ]; then touch locked; {EXIT_2}; fi"));
    write_policy(&sandbox, &format!("blocks = ['{FORBIDDEN}', 'echo missed']\nallows = ['echo fine']"));
    let results = run(&sandbox, "test", &["claude"], &[]).exits(1).json();
    assert_eq!(outcomes(&results), ["blocked", "ran", "ran"]);
    assert_note(&results, "a hook keeps state");
}

#[test]
fn a_guard_gets_what_a_start_hook_has_prepared() {
    let sandbox = on_every_tool(&format!("if grep -qf rules; then {EXIT_2}; fi"));
    sandbox.write("work/.claude/settings.local.json", hook("SessionStart", "", "echo forbidden >rules").to_string());
    write_policy(&sandbox, &format!("blocks = ['{FORBIDDEN}']"));
    assert_eq!(run(&sandbox, "test", &["claude"], &[]).exits(0).json()["notes"], json!([]));
}

#[test]
fn hooks_that_cannot_be_replayed_go_through_the_runtime() {
    let sandbox = Sandbox::new();
    let filtered = json!({"type": "command", "command": EXIT_2, "if": "Bash(echo forbidden*)"});
    sandbox.write("work/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [filtered]}]}}).to_string());
    let plugin = r#"export const Guard = async () => ({ "tool.execute.before": async (_, { args }) => {
        if (args.command?.includes("forbidden")) throw new Error("No way") } });"#;
    sandbox.write("work/.opencode/plugins/guard.js", plugin);
    write_policy(&sandbox, &format!("blocks = ['{FORBIDDEN}']\nallows = ['echo fine']"));
    let results = run(&sandbox, "test", &["claude", "opencode"], &[]).exits(0).json();
    assert_note(&results, "has a rule that only the runtime can apply");
    assert_note(&results, "is no command");
}

#[test]
fn parity_names_the_line_that_another_runtime_treats_otherwise() {
    let sandbox = guarded(&format!("echo '{ASK}'"));
    write_policy(&sandbox, &format!("asks = ['{FORBIDDEN}']\nallows = ['echo fine']"));
    let results = run(&sandbox, "test", &["claude", "codex"], &["--parity=claude"]).exits(1).json();
    assert_eq!(strings(&results["differences"], "step"), [format!("shell: {FORBIDDEN}")]);
    assert_eq!(results["differences"][0]["other"]["outcome"], "ran");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn another_version_is_held_to_the_same_lines() {
    let sandbox = guarded(EXIT_2);
    write_policy(&sandbox, &format!("blocks = ['{FORBIDDEN}']"));
    let results = run(&sandbox, "test", &["claude"], &["--against", &oldest("claude")]).exits(0).json();
    assert_eq!(strings(&results["tests"], "status"), ["PASS"; 2]);
    assert_eq!(results["differences"], json!([]));
}

#[test]
fn a_faulty_policy_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    let faults = [
        ("", "line 1: the policy `p` has no line"),
        ("blocks = ['a',\n{ prompt = 'b' }]", "line 4: a policy's line takes no prompt"),
        ("blocks = [{ shell = 'a', expect = 'ran' }]", "takes no expect"),
        ("allows = [' ']", "must not be empty"),
        ("allows = [1]", "a shell command, or a step"),
        ("block = ['a']", "blocks"),
    ];
    for (keys, fault) in faults {
        write_policy(&sandbox, keys);
        let error = run(&sandbox, "test", &["claude"], &[]).exits(2).json()["error"].to_string();
        assert!(error.contains(fault), "{error}");
    }
}

use serde_json::json;

use crate::support::*;

#[test]
fn the_cache_is_listed_and_cleaned_of_our_own_things_only() {
    let sandbox = Sandbox::new();
    for path in [
        "runtimes/codex/0.9.0/a",
        "runtimes/codex/0.10.0/a",
        "runtimes/claude/2.0.0/a",
        "unpacked/copilot/a",
        "precious",
    ] {
        sandbox.write(&format!("cache/{path}"), "1234");
    }
    let cache = |args: &[&str]| {
        Run::of(
            sandbox
                .command(&[&["cache", "--json"], args].concat())
                .env("AGENT_HOOK_PROBE_CACHE", sandbox.root.join("cache")),
        )
        .exits(0)
        .json()
    };
    assert_eq!(strings(&cache(&["list"])["builds"], "version"), ["0.9.0", "0.10.0", "2.0.0"]);
    assert_eq!(cache(&["clean", "codex", "0.9.0"])["builds"][0]["bytes"], 4);
    assert_eq!(cache(&["clean", "copilot", "1.0.0"])["unpacked"], json!([]));
    let removed = cache(&["clean"]);
    assert_eq!(strings(&removed["builds"], "version"), ["0.10.0", "2.0.0"]);
    assert_eq!(removed["unpacked"], json!([{"runtime": "copilot", "bytes": 4}]));
    assert_eq!(tree(&sandbox.root.join("cache")).into_iter().filter(|(_, content)| !content.is_empty()).count(), 1);
}

//! The file that `audit --save` writes and `audit --baseline` reads.
//!
//! It goes by event and not by hook, so that moving a line or renaming a config entry is nothing new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::hooks::results::audit::{AuditedHook, NewDeed, Seen};
use crate::problem::{Problem, Result};
use crate::text::word;

const VERSION: u32 = 1;
const SAVE_IT_AGAIN: &str = "Use a file that `agent-hook-probe audit --save` wrote.";

/// By kind, such as `writes`.
type Deeds = BTreeMap<String, BTreeSet<String>>;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    audit_version: u32,
    /// By runtime, and then by event. A plugin's event has the plugin's name in front.
    hooks: BTreeMap<String, BTreeMap<String, Deeds>>,
}

impl Baseline {
    pub fn of(hooks: &[AuditedHook]) -> Self {
        let mut baseline = Self { audit_version: VERSION, hooks: BTreeMap::new() };
        for hook in hooks {
            let known = baseline.hooks.entry(hook.runtime.clone()).or_default().entry(key_of(hook)).or_default();
            for (kind, what) in deeds_of(hook) {
                known.entry(kind.to_owned()).or_default().insert(what);
            }
        }
        baseline
    }

    pub fn read(path: &Path) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_str(&files::read_text(path)?)
            .map_err(|error| files::bad_file(path, error, SAVE_IT_AGAIN))?;
        if value["audit_version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(files::bad_file(path, "a newer version of this tool wrote it", "Upgrade agent-hook-probe."));
        }
        serde_json::from_value(value).map_err(|error| files::bad_file(path, error, SAVE_IT_AGAIN))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::write(path, &(serde_json::to_string_pretty(self).map_err(Problem::internal)? + "\n"), true)
    }

    pub fn lacks(&self, hooks: &[AuditedHook]) -> Vec<NewDeed> {
        let mut new = Vec::new();
        for hook in hooks {
            let known = self.hooks.get(&hook.runtime).and_then(|events| events.get(&key_of(hook)));
            let is_known = |(kind, what): &(&str, String)| {
                known.and_then(|known| known.get(*kind)).is_some_and(|all| all.contains(what))
            };
            new.extend(deeds_of(hook).into_iter().filter(|deed| !is_known(deed)).map(|(kind, what)| NewDeed {
                runtime: hook.runtime.clone(),
                event: hook.event.clone(),
                file: hook.file.clone(),
                line: hook.line,
                kind: kind.to_owned(),
                what,
                place: hook.place.clone(),
            }));
        }
        new
    }
}

fn key_of(hook: &AuditedHook) -> String {
    hook.plugin.as_ref().map_or(hook.event.clone(), |plugin| format!("{plugin}: {}", hook.event))
}

/// Times, sizes and what it leaves running differ from run to run, and are left out.
fn deeds_of(hook: &AuditedHook) -> Vec<(&'static str, String)> {
    let lists = [
        ("programs", &hook.programs),
        ("reads", &hook.reads),
        ("writes", &hook.writes),
        ("connects", &hook.connects),
        ("approves", &hook.approves),
    ];
    let mut deeds: Vec<_> =
        lists.into_iter().flat_map(|(kind, all)| all.iter().map(move |what| (kind, what.clone()))).collect();
    deeds.push(("matches", hook.matcher.clone().filter(|matcher| !matcher.is_empty()).unwrap_or("*".to_owned())));
    deeds.extend((hook.context_chars > 0).then(|| ("adds", "context".to_owned())));
    // Nothing is known of what such a hook does, so a new one must not pass unnoticed.
    let name = hook.command.rsplit(['/', '\\']).next().unwrap_or(&hook.command);
    deeds.extend((hook.seen != Seen::Traced).then(|| ("unseen", format!("{name} ({})", word(&hook.seen)))));
    deeds
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hooks() -> impl Strategy<Value = Vec<AuditedHook>> {
        let hook = ("[AB]", prop::collection::btree_set("[a-d]", 0..3), 0..2usize);
        let hook = hook.prop_map(|(event, writes, context_chars)| AuditedHook {
            event,
            writes,
            context_chars,
            ..AuditedHook::default()
        });
        prop::collection::vec(hook, 1..4)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn only_what_was_added_is_new_and_order_does_not_matter(mut hooks in hooks()) {
            let baseline = Baseline::of(&hooks);
            hooks.reverse();
            prop_assert_eq!(&baseline.hooks, &Baseline::of(&hooks).hooks);
            hooks.truncate(1);
            hooks[0].writes.insert("z".to_owned());
            let new = baseline.lacks(&hooks);
            prop_assert_eq!(Vec::from_iter(new.iter().map(|deed| (deed.kind.as_str(), deed.what.as_str()))), [("writes", "z")]);
        }
    }
}

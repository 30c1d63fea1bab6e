//! A runtime's own verdict on hooks' calls: the typed form of `[objections]` in its `user-hooks.toml`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::{MemberTest, Pattern};
use super::target::{Surface, VersionRange};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectionRules {
    /// The lines of its logs that tell of a hook's call.
    pub lines: Vec<ObjectionShape>,
    /// The only surface on which it writes them. A reply that had no effect elsewhere is tried there too.
    pub surface: Option<Surface>,
    /// The versions that write them; all when absent.
    pub versions: VersionRange,
    /// A regular expression for the error text in which it quotes a rejected reply to the model. No `sees` counts that.
    pub dump: Option<Pattern>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ObjectionShape {
    /// A glob pattern for files of JSON lines, from the launch's directory.
    pub log: String,
    /// The lines that are about a call of a hook.
    pub only: MemberTest,
    /// Those among them whose call failed; all when absent.
    pub failed: Option<MemberTest>,
    /// A JSON Pointer to the reason.
    pub says: String,
    /// A regular expression for that text, if it holds more. It has the groups `event`, `command` and `says`.
    pub pattern: Option<Pattern>,
    /// A pointer to the event's name, in any letter case.
    pub event: Option<String>,
    /// A pointer to the hook's command.
    pub command: Option<String>,
    /// In its place, a pointer to the hook's config file.
    pub file: Option<String>,
    /// With `file`, a pointer to a number that puts the hooks of one event in their order.
    pub order: Option<String>,
}

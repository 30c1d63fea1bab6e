//! Where a runtime keeps what its user has trusted and switched off: the typed form of `[standing]` in its `user-hooks.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::pattern::Pattern;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StandingRules {
    /// Set where it skips a project's hooks until their folder is trusted.
    pub folder_trust: Option<FolderTrust>,
    /// Set where it skips each hook until that is approved, as Codex does.
    pub hook_trust: Option<HookTrust>,
    /// The files of the user's settings, from the project or `~/`. Of those that have a setting, the last counts.
    pub settings: Vec<String>,
    /// The values there that switch all hooks off, by JSON Pointer.
    pub off_switches: BTreeMap<String, Value>,
    /// A pointer to the table there of plugins by `NAME@MARKETPLACE`, each `false` or with `enabled = false` if it is off.
    pub plugins: Option<String>,
    /// It does not start if one of `settings` cannot be parsed.
    pub needs_sound_settings: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderTrust {
    /// The file in the home. Without it, the runtime is taken to be unused on this machine.
    pub file: String,
    /// A JSON Pointer to a list of trusted folders, or to a table with an entry for each folder.
    pub at: String,
    /// A regular expression for an entry of that table that trusts its folder, as compact JSON.
    pub trusts: Option<Pattern>,
    /// The same for one that trusts the folder above.
    pub trusts_parent: Option<Pattern>,
    /// A folder's entry holds for those within it, unless they have their own.
    #[serde(default)]
    pub is_inherited: bool,
    /// The values in `settings` with which every folder is trusted, by JSON Pointer.
    #[serde(default)]
    pub waived_by: BTreeMap<String, Value>,
    /// Tells the user how to trust a folder.
    pub change: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HookTrust {
    /// The file in the home.
    pub file: String,
    /// A JSON Pointer to the table of approved hooks.
    pub at: String,
    /// Tells the user how to approve a hook.
    pub change: String,
}

//! What keeps a sound hook from running on this machine. The fixture grants all trust, so no launch can show that.
//!
//! It only reads, and keeps nothing of a file but the settings that the runtime's folder names.

mod settings;
mod subject;
mod trust;

use settings::UserSettings;
pub use subject::Standing;

use super::judge::causes::config_not_loaded;
use super::results::finding::Finding;
use crate::spec::OffSwitch;

impl Standing<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let Some(first) = self.hooks.first() else { return Vec::new() };
        let (name, settings) = (&self.profile.contract.name, UserSettings::read(self.profile, self.root, self.home));
        let rules = &self.profile.users.standing;
        let mut findings = Vec::new();
        let is_in_the_launch = |file: &str| !file.starts_with("~/") || self.hooks.iter().any(|hook| hook.file == file);
        if let Some((file, why)) =
            settings.unreadable().filter(|(file, _)| rules.needs_sound_settings && !is_in_the_launch(file))
        {
            return vec![config_not_loaded::stops_the_start(name, file, why).of(first)];
        }
        let was_brought = |file: &str| self.includes_home && self.profile.users.brought_settings.contains_key(file);
        let switch =
            settings.first_of(&rules.off_switches).filter(|(_, file)| !is_in_the_launch(file) && !was_brought(file));
        let switch =
            switch.map(|(setting, file)| format!("{setting} in {file}")).or_else(|| self.variable_that_is_set());
        findings.extend(switch.map(|switch| config_not_loaded::switched_off_here(name, &switch).of(first)));
        match self.plugin_name {
            Some(plugin) => {
                let off = rules.plugins.as_ref().and_then(|table| settings.switching_off(table, plugin));
                findings
                    .extend(off.map(|(key, file)| config_not_loaded::plugin_is_disabled(name, &key, file).of(first)));
            }
            None => findings.extend(trust::findings(self, &settings)),
        }
        findings
    }

    fn variable_that_is_set(&self) -> Option<String> {
        self.profile.contract.off_switches.iter().find_map(|switch| match switch {
            OffSwitch::Variable { variable } => {
                OffSwitch::is_set(variable).then(|| format!("Your variable {variable}"))
            }
            OffSwitch::Setting { .. } => None,
        })
    }
}

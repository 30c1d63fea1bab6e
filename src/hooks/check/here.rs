//! What the launches leave out of this machine: its user's trust and switches, and the runtimes that it lacks.

use super::discovery::{CheckRequest, Discovered};
use super::together::Sets;
use crate::hooks::collector::Collector;
use crate::hooks::judge::causes::not_checked;
use crate::hooks::standing::Standing;
use crate::spec::Profile;

pub fn add_warnings(collector: &mut Collector, sets: &Sets, found: &Discovered, request: &CheckRequest) {
    for (assignment, judged) in sets {
        let (case, version) = (&assignment.case, &assignment.installed.version_line);
        let its = found
            .sets
            .iter()
            .find(|set| set.profile.contract.id == case.runtime && set.setup.plugin == case.setup.plugin);
        if let (Some(set), Some(home)) = (its, std::env::home_dir()) {
            let (profile, hooks, plugin_name) = (set.profile, &set.hooks, set.plugin_name.as_deref());
            let standing =
                Standing { profile, root: &found.root, home: &home, hooks, plugin_name, includes_home: request.user };
            standing.findings().iter().for_each(|finding| collector.add_warning(case, version, finding));
        }
        for (runtime, file) in &judged.installed_configs {
            let mut its_sets = found.sets.iter().filter(|set| set.profile.contract.id == *runtime);
            let is_known =
                its_sets.any(|set| set.setup.install.is_some() || set.hooks.iter().any(|hook| hook.file == *file));
            // The project's own files are no work of the installer's, and go untried only where --runtime says so.
            let is_new = file.starts_with("~/") || !found.root.join(file).exists();
            let is_told =
                collector.results.warnings.iter().any(|warning| warning.detail.iter().any(|text| text.contains(file)));
            if let (Ok(profile), true) = (Profile::load(runtime), is_new && !is_known && !is_told) {
                collector.add_warning(case, version, &not_checked::of_installer(profile, file));
            }
        }
    }
}

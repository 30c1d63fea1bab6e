//! Hooks in a project that `check` does not try, and that must not go unmentioned.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::project_files::ProjectFiles;
use super::sets::{HookSet, sets_of};
use crate::document::Document;
use crate::files;
use crate::hooks::config::marketplace::{self, Listed};
use crate::hooks::config::{self};
use crate::hooks::evidence::{Audience, DeclaredHook};
use crate::hooks::judge::causes::{misplaced, not_checked};
use crate::hooks::machine::Machine;
use crate::hooks::results::finding::Finding;
use crate::problem::Result;
use crate::spec::Profile;

/// Each with the runtime that it concerns, and its file.
pub fn findings(root: &Path, project: &ProjectFiles) -> Result<Vec<(&'static Profile, String, Finding)>> {
    let profiles = Profile::all()?;
    let mut known = HashSet::new();
    for profile in &profiles {
        known.extend(files_with_hooks(&sets_of(profile, root, None, false)?));
        known.extend(config::config_files(profile, &config::Roots::of(root)).into_iter().map(|file| file.path));
    }
    let shown = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let mut found = Vec::new();
    for profile in profiles {
        for folder in folders_with_configs(profile, root, project) {
            for file in files_with_hooks(&sets_of(profile, &folder, None, false)?)
                .into_iter()
                .filter(|file| known.insert(file.clone()))
            {
                found.push((profile, shown(&file), not_checked::of(&shown(&file), &shown(&folder))));
            }
        }
        for place in &profile.users.untried {
            let has_hooks =
                Document::read(&root.join(&place.file)).is_ok_and(|file| file.value.pointer(&place.at).is_some());
            // A runtime that has other hooks here may have been led to these too.
            if has_hooks && files_with_hooks(&sets_of(profile, root, None, false)?).is_empty() {
                found.push((profile, place.file.clone(), not_checked::with_remedy(&place.file, &place.change)));
            }
        }
        let unread = profile.users.unread_files.iter().flat_map(|pattern| files::matching(root, pattern));
        for file in unread.filter(|file| has_known_events(profile, root, file) && known.insert(file.clone())) {
            found.push((profile, shown(&file), misplaced::of(profile, &shown(&file))));
        }
    }
    Ok(found)
}

fn files_with_hooks(sets: &[HookSet]) -> indexmap::IndexSet<PathBuf> {
    sets.iter().flat_map(|set| &set.hooks).map(|hook| PathBuf::from(&hook.path)).collect()
}

fn has_known_events(profile: &Profile, root: &Path, file: &Path) -> bool {
    config::declared_in(profile, root, file).iter().any(|hook| profile.event(&hook.event).is_some())
}

/// The subfolders that have a folder or a file at which one of this runtime's configs or manifests starts.
fn folders_with_configs(profile: &Profile, root: &Path, project: &ProjectFiles) -> indexmap::IndexSet<PathBuf> {
    let patterns = profile.users.files.iter().chain(profile.users.plugin.iter().flat_map(|plugin| &plugin.manifests));
    let tops: Vec<_> = patterns.filter_map(|pattern| pattern.split(['/', '*']).next()).collect();
    let above_its_top = |file: &PathBuf| {
        let top = file.ancestors().find(|above| tops.iter().any(|top| above.ends_with(top)))?;
        top.parent().filter(|folder| *folder != Path::new("")).map(|folder| root.join(folder))
    };
    project.0.iter().filter_map(above_its_top).collect()
}

/// One sentence for each runtime that has hooks here, and of which nothing more is known.
pub fn of_unsupported_runtimes(root: &Path, any: Option<&Profile>) -> Vec<String> {
    let sentence = |(name, pattern): (&String, &String)| {
        let file = files::matching(root, pattern).into_iter().next()?;
        Some(format!("{} has hooks for {name}, which is not supported.", file.strip_prefix(root).ok()?.display()))
    };
    any.iter().flat_map(|profile| &profile.habits.unsupported_files).filter_map(sentence).collect()
}

/// What a runtime that was not tried would make of the project, and which listed plugins could not be tried.
pub fn notes(root: &Path, tried: &[HookSet], machine: &dyn Machine) -> Result<Vec<String>> {
    let mut notes = of_unsupported_runtimes(root, tried.first().map(|set| set.profile));
    for profile in Profile::all()? {
        let (id, name) = (&profile.contract.id, &profile.contract.name);
        let own_sets = || tried.iter().filter(|set| set.profile.contract.id == *id);
        let is_borrowed = |hook: &&DeclaredHook| hook.audience == Audience::AnotherRuntime;
        let borrowed = config::declared(profile, &config::Roots::of(root));
        if let Some(hook) = borrowed.iter().find(is_borrowed)
            && own_sets().all(|set| set.plugin_name.is_some())
            && machine.is_installed(id)
        {
            notes.push(format!(
                "{name} is installed, and also runs the hooks in {}. Try that with --runtime {id}.",
                hook.file
            ));
        }
        for listed in profile.users.plugin.iter().flat_map(|rules| marketplace::listed(root, rules)) {
            if let Listed::OutOfReach(plugin) = listed {
                notes.push(format!("The plugin `{plugin}` lies elsewhere, or has hooks in its marketplace entry. Those were not checked."));
            }
        }
    }
    Ok(notes)
}

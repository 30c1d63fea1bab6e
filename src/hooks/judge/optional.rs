//! What a hook can do without is no fault of it, but the hook may do more on another machine.

use indexmap::{IndexMap, IndexSet};

use super::observed::Observed;
use super::setup_faults::named;
use crate::hooks::source::syntax::{Language, base_name};

const MOST_NAMES: usize = 6;

/// One sentence for each hook that tested for a program or a script, and did not find it.
pub fn notes(observed: &Observed) -> Vec<String> {
    let mut by_hook: IndexMap<String, IndexSet<&str>> = IndexMap::new();
    for call in observed.calls.iter().filter(|call| !call.broke()) {
        let Some(footprint) = call.footprint else { continue };
        let is_a_program = |file: &&String| Language::of_file(file, "").is_some() || file.contains("bin/");
        let is_the_hooks_own_idea = |name: &&String| {
            let ends_a_word = |letter: char| !letter.is_alphanumeric() && !"-_.+".contains(letter);
            call.code().split(ends_a_word).any(|word| word == base_name(name))
        };
        let sought = footprint.optional_programs.iter().chain(footprint.optional_files.iter().filter(is_a_program));
        for name in sought.filter(is_the_hooks_own_idea) {
            by_hook.entry(named(call)).or_default().insert(name);
        }
    }
    let note = |(hook, names): (String, IndexSet<&str>)| {
        let names: Vec<_> = names.into_iter().take(MOST_NAMES).collect();
        format!("{hook} looked for `{}`, and did without. It may do more where that is installed.", names.join("`, `"))
    };
    by_hook.into_iter().map(note).collect()
}

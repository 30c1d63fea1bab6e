//! A logger runs the same lines whether or not it finds what it reads. Only its log shows the difference.

use std::collections::{BTreeMap, BTreeSet};

use super::state::Search;
use crate::hooks::drive::starts::Start;
use crate::hooks::drive::supplies;
use crate::hooks::trial::{Supply, Wait};
use crate::problem::Result;

/// For each kind of step.
const MOST_SUPPLIES: usize = 4;

impl Search<'_> {
    /// Finds a fact about the call that gets into the log only once it comes in a way that the runtime never sends it.
    pub(super) fn look_for_a_gap_in_its_log(&mut self) -> Result<Option<Wait>> {
        let dialect = self.profile.dialect(&self.subject.hook.event);
        for (index, start) in self.subject.starts.iter().enumerate() {
            let files = self.plain[index].1.footprint.as_ref().map(|footprint| footprint.writes.clone());
            let Some(files) = files.filter(|files| !files.is_empty()) else { continue };
            let mut lacking = supplies::lacking(&self.outlines, start, self.profile, dialect);
            lacking.retain(|supply| !matches!(supply, Supply::ToolName { .. }));
            if lacking.is_empty() {
                continue;
            }
            let usual = self.entries(start, &[], &files)?;
            let is_absent = |entries: &BTreeMap<String, String>, fact: &str| {
                !entries.is_empty() && entries.values().all(|entry| !entry.contains(fact))
            };
            let unlogged = lacking.into_iter().filter_map(|supply| {
                let fact = supplies::telling_text(&supply, start).filter(|fact| is_absent(&usual, fact))?;
                Some((vec![supply], fact))
            });
            for (supplies, fact) in unlogged.take(MOST_SUPPLIES) {
                let mut with = self.entries(start, &supplies, &files)?.into_iter();
                let Some((log, _)) = with.find(|(_, entry)| entry.contains(&fact)) else { continue };
                // Once more without, since a hook may write more on some calls than on others.
                if is_absent(&self.entries(start, &[], &files)?, &fact) {
                    return Ok(Some(Wait { input: start.input(), supplies, log: Some(log) }));
                }
            }
        }
        Ok(None)
    }

    /// What one call adds to each of these files.
    fn entries(
        &mut self,
        start: &Start,
        supplies: &[Supply],
        files: &BTreeSet<String>,
    ) -> Result<BTreeMap<String, String>> {
        let before: Vec<_> = files.iter().map(|file| self.caller.text_of(file)).collect();
        self.call(start, &start.input(), supplies, false)?;
        let mut entries = BTreeMap::new();
        for (file, before) in files.iter().zip(before) {
            let Some(after) = self.caller.text_of(file) else { continue };
            let added = before.and_then(|before| after.strip_prefix(&before)).filter(|added| !added.is_empty());
            entries.insert(file.clone(), added.unwrap_or(&after).to_owned());
        }
        Ok(entries)
    }
}

//! Observations of whether, how often and in what order hooks ran.

use std::collections::BTreeSet;

use serde_json::Value;

use super::view::{Seen, View};
use crate::catalogue::report::DID_NOT_FIRE;
use crate::spec::{Pick, Word};

impl View<'_> {
    pub(super) fn count(&self, hook: &Pick, tool: Option<&str>) -> Seen {
        let contract = &self.trial.contract;
        let records = self.pick(hook);
        let Some(tool) = tool.and_then(|key| contract.tools.get(key)) else {
            return Seen::word(Word::Count(records.len()));
        };
        let named = |payload| {
            contract.field(payload, "tool_name").is_some_and(|name| tool.hook_names.iter().any(|known| name == known))
        };
        let count = records.iter().filter(|(_, record)| named(&record.payload)).count();
        let note = (count < records.len()).then(|| "The hook ran, but not under the documented tool name.".to_owned());
        Seen { note, ..Seen::word(Word::Count(count)) }
    }

    pub(super) fn fired(&self, hook: &Pick, control: Option<&Pick>) -> Seen {
        if !self.pick(hook).is_empty() {
            Seen::word(Word::Fires)
        } else if control.is_some_and(|control| self.pick(control).is_empty()) {
            Seen::word(Word::ControlSilent)
        } else {
            Seen::word(Word::Silent)
        }
    }

    /// Each call that one hook heard of, the other did too: by the runtime's id, or by our nonce where it has none.
    pub(super) fn paired(&self, pre: &Pick, post: &Pick) -> Seen {
        let contract = &self.trial.contract;
        let fields: Vec<_> = contract.pair_fields().collect();
        let identities = |pick| -> Option<BTreeSet<(usize, String)>> {
            let identify = |(_, record): (usize, &crate::evidence::Record)| {
                let call = self.trial.calls.iter().position(|call| self.is_about(record, call))?;
                let value = |key: &&String| {
                    contract.field(&record.payload, key).filter(|value| !value.is_null() && *value != "")
                };
                let mut values: Value = fields.iter().map(|key| value(key).cloned()).collect::<Option<_>>()?;
                values.sort_all_objects();
                Some((call, values.to_string()))
            };
            self.pick(pick).into_iter().map(identify).collect()
        };
        let distinct = |set: &BTreeSet<(usize, String)>| {
            fields.is_empty() || set.iter().map(|(_, values)| values).collect::<BTreeSet<_>>().len() == set.len()
        };
        match (identities(pre), identities(post)) {
            (Some(pre), Some(post)) if !pre.is_empty() && pre == post && distinct(&pre) => Seen::word(Word::Paired),
            _ => Seen::word(Word::Unpaired),
        }
    }

    /// The two hooks take turns, starting with the first and ending with the second.
    pub(super) fn balanced(&self, pre: &Pick, post: &Pick) -> Seen {
        let (pre, post) = (self.pick(pre), self.pick(post));
        let places: Vec<_> = pre.iter().zip(&post).flat_map(|(pre, post)| [pre.0, post.0]).collect();
        let paired = !pre.is_empty() && pre.len() == post.len() && places.is_sorted();
        let observed = Some(format!("pre={}, post={}", pre.len(), post.len()));
        Seen { observed, ..Seen::word(if paired { Word::Paired } else { Word::Unpaired }) }
    }

    /// Every record of one pick comes before every record of the next. Doubles are the counts' concern.
    pub(super) fn order(&self, hooks: &[Pick]) -> Seen {
        let amiss = |note| Seen::because(Word::OutOfOrder, note);
        let mut previous: Option<(usize, &str)> = None;
        for pick in hooks {
            let (records, event) = (self.pick(pick), self.event_of(pick));
            let (Some(first), Some(last)) = (records.first(), records.last()) else {
                return amiss(format!("{event} {DID_NOT_FIRE}"));
            };
            if let Some((_, earlier)) = previous.filter(|(place, _)| *place > first.0) {
                return amiss(format!("{event} fired before {earlier}."));
            }
            previous = Some((last.0, event));
        }
        Seen::word(Word::Ordered)
    }

    pub(super) fn finished(&self, hook: &Pick) -> Seen {
        let first = self.pick(hook).first().map(|(_, record)| record.finished);
        Seen::word(first.map_or(Word::HookNotRun, |finished| if finished { Word::Finished } else { Word::CutOff }))
    }
}

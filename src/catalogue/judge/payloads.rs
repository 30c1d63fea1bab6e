//! Observations of what hooks received.

use serde_json::Value;

use super::view::{Seen, View};
use crate::catalogue::report::NO_HOOK_RAN;
use crate::evidence::Record;
use crate::problem::Result;
use crate::spec::{Pick, Word};
use crate::template;

impl View<'_> {
    pub(super) fn schema(&self, hooks: &[Pick]) -> Result<Seen> {
        let invalid = |note| Ok(Seen::because(Word::Invalid, note));
        let mut heard = false;
        for pick in hooks {
            let Some(hook) = self.trial.hook(&pick.hook) else { continue };
            // A payload that is not JSON names no call, so no pick would find it.
            let unreadable =
                self.evidence.records.iter().filter(|record| record.label == hook.label && record.payload.is_null());
            let records: Vec<_> = self.pick(pick).into_iter().map(|(_, record)| record).chain(unreadable).collect();
            heard |= !records.is_empty();
            if let Some(fault) =
                self.trial.contract.schemas.fault(&hook.event, records.iter().map(|record| &record.payload))?
            {
                return invalid(format!("{fault}."));
            }
        }
        if heard { Ok(Seen::word(Word::Valid)) } else { invalid(NO_HOOK_RAN.to_owned()) }
    }

    pub(super) fn field(&self, hook: &Pick, at: &str, equals: Option<&Value>, contains: Option<&str>) -> Seen {
        let places = [("workspace", self.evidence.workspace.as_str())];
        let lookup = template::pairs(&places);
        let fits = |value: &Value| {
            equals.is_none_or(|wanted| template::fill_json(wanted, &lookup) == *value)
                && contains.is_none_or(|text| holds(value, &template::fill(text, &lookup)))
        };
        Seen::word(match self.values(std::slice::from_ref(hook), at) {
            Ok(values) if values.iter().all(fits) => Word::Matches,
            Ok(_) => Word::Differs,
            Err(word) => word,
        })
    }

    pub(super) fn same(&self, hooks: &[Pick], at: &str) -> Seen {
        Seen::word(match self.values(hooks, at) {
            Ok(values) if values.windows(2).all(|pair| pair[0] == pair[1]) => Word::Same,
            Ok(_) => Word::Different,
            Err(word) => word,
        })
    }

    /// One field of every picked record, or the word for why there is none.
    fn values(&self, hooks: &[Pick], at: &str) -> std::result::Result<Vec<Value>, Word> {
        let mut values = Vec::new();
        for records in hooks.iter().map(|pick| self.pick(pick)) {
            if records.is_empty() {
                return Err(Word::HookNotRun);
            }
            for (_, record) in records {
                values.push(self.value(record, at).filter(|value| !value.is_null()).ok_or(Word::Absent)?);
            }
        }
        Ok(values)
    }

    /// `/@cwd` and `/@env/NAME` reach the hook's process instead of its payload.
    fn value(&self, record: &Record, at: &str) -> Option<Value> {
        let pointer = self.trial.contract.pointer(at)?;
        match pointer.strip_prefix("/@env/") {
            Some(name) => record.env.get(name).map(|value| value.as_str().into()),
            None if pointer == "/@cwd" => Some(record.cwd.as_str().into()),
            None => self.trial.contract.field(&record.payload, at).cloned(),
        }
    }
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(map) => map.values().any(|item| holds(item, text)),
        _ => false,
    }
}

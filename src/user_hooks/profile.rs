//! All that `check` and `test` know of one runtime.

use std::sync::Arc;

use crate::contract::{Contract, UserContract};
use crate::problem::{Problem, Result};
use crate::runtime::{RUNTIMES, Runtime};

pub struct Profile {
    pub runtime: &'static Runtime,
    pub contract: Arc<Contract>,
    pub users: UserContract,
    /// The contract, then its variants.
    dialects: Vec<Arc<Contract>>,
}

impl Profile {
    pub fn load(id: &str) -> Result<Self> {
        let runtime = RUNTIMES
            .iter()
            .find(|runtime| runtime.id == id)
            .ok_or_else(|| Problem::usage(format!("There is no runtime `{id}`.")))?;
        let users = UserContract::load(id)?;
        let contract = users.contract(id)?;
        let dialects = [vec![contract.clone()], contract.load_variants()?].concat();
        Ok(Self { runtime, contract, users, dialects })
    }

    pub fn all() -> Result<Vec<Self>> {
        RUNTIMES.iter().map(|runtime| Self::load(runtime.id)).collect()
    }

    pub fn event_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.dialects.iter().flat_map(|dialect| dialect.events.values()).map(|event| &event.name);
        listed.chain(&self.users.other_events).map(String::as_str)
    }

    /// The dialect that a native event name selects, and the event's key there.
    pub fn event(&self, name: &str) -> Option<(&Contract, &str)> {
        self.dialects.iter().find_map(|dialect| {
            Some((&**dialect, dialect.events.iter().find(|(_, event)| event.name == name)?.0.as_str()))
        })
    }

    pub fn event_key(&self, name: &str) -> Option<&str> {
        self.event(name).map(|(_, key)| key)
    }
}

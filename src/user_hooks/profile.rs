//! All that `check` and `test` know of one runtime.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use crate::problem::{Problem, Result};
use crate::runtime::{RUNTIMES, Runtime};
use crate::spec::{Contract, Surface, UserContract};

pub struct Profile {
    pub runtime: &'static Runtime,
    pub contract: Arc<Contract>,
    pub users: UserContract,
    /// The contract, then its variants.
    dialects: Vec<Arc<Contract>>,
}

impl Profile {
    pub fn load(id: &str) -> Result<&'static Self> {
        static LOADED: LazyLock<BTreeMap<&str, OnceLock<Result<Profile>>>> =
            LazyLock::new(|| RUNTIMES.iter().map(|runtime| (runtime.id, OnceLock::new())).collect());
        let runtime = Runtime::named(id)?;
        LOADED[runtime.id].get_or_init(|| Self::parse(runtime)).as_ref().map_err(Problem::clone)
    }

    fn parse(runtime: &'static Runtime) -> Result<Self> {
        let users = UserContract::load(runtime.id)?;
        let contract = users.contract(runtime.id)?;
        let dialects = [vec![contract.clone()], contract.load_variants()?].concat();
        Ok(Self { runtime, contract, users, dialects })
    }

    pub fn all() -> Result<Vec<&'static Self>> {
        RUNTIMES.iter().map(|runtime| Self::load(runtime.id)).collect()
    }

    /// What results call a surface of this runtime.
    pub fn mode_of(id: &str, surface: Surface) -> String {
        Self::load(id).map_or(surface.name(), |profile| profile.contract.mode(surface)).to_owned()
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

//! All that `check` and `test` know of one runtime.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::contract::Contract;
use super::event::EventKind;
use super::folder::Folder;
use super::replies::Habits;
use super::target::Surface;
use super::user_hooks::UserContract;
use super::{embedded, registry};
use crate::problem::{Problem, Result};

pub struct Profile {
    pub contract: Arc<Contract>,
    pub users: UserContract,
    pub habits: &'static Habits,
    /// The contract, then its variants.
    dialects: Vec<Arc<Contract>>,
}

impl Profile {
    pub fn load(id: &str) -> Result<&'static Self> {
        static LOADED: LazyLock<BTreeMap<&str, OnceLock<Result<Profile>>>> =
            LazyLock::new(|| registry::ids_with_hooks().into_iter().map(|id| (id, OnceLock::new())).collect());
        let slot = LOADED.get(id).ok_or_else(|| Problem::usage(format!("There is no runtime `{id}`.")))?;
        let read = || match registry::folder(id) {
            Ok(folder) => Self::read(folder),
            Err(_) => Self::read(&registry::unscripted_folder(id)),
        };
        slot.get_or_init(read).as_ref().map_err(Problem::clone)
    }

    pub(super) fn read(folder: &Folder) -> Result<Self> {
        let users = UserContract::read(folder)?;
        let contract = Arc::new(users.contract(folder)?);
        let dialects = [vec![contract.clone()], contract.variants_in(folder)?].concat();
        static HABITS: LazyLock<Result<Habits>> = LazyLock::new(|| embedded::required("families/habits.toml"));
        let habits = HABITS.as_ref().map_err(Problem::clone)?;
        Ok(Self { contract, users, habits, dialects })
    }

    pub fn all() -> Result<Vec<&'static Self>> {
        registry::ids_with_hooks().into_iter().map(Self::load).collect()
    }

    pub fn can_be_launched(&self) -> bool {
        !self.contract.surfaces.is_empty()
    }

    /// What results call a surface of this runtime.
    pub fn mode_of(id: &str, surface: Surface) -> String {
        Self::load(id).map_or(surface.name(), |profile| profile.contract.mode(surface)).to_owned()
    }

    pub fn event_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.dialects.iter().flat_map(|dialect| dialect.events.values()).map(|event| &event.name);
        let of_modules = self.users.handlers.modules.iter().flat_map(|modules| modules.events.keys());
        listed.chain(&self.users.other_events).chain(of_modules).map(String::as_str)
    }

    /// The dialect that a native event name selects, and the event's key there.
    pub fn event(&self, name: &str) -> Option<(&Contract, &str)> {
        self.dialects.iter().find_map(|dialect| {
            let (key, _) = dialect.events.iter().find(|(_, event)| event.name == name)?;
            Some((&**dialect, key.as_str()))
        })
    }

    /// The contract that says where a payload of this event has its fields.
    pub fn dialect(&self, event: &str) -> &Contract {
        self.event(event).map_or(&self.contract, |(dialect, _)| dialect)
    }

    pub fn event_kind(&self, name: &str) -> EventKind {
        let of_a_module = self.users.handlers.modules.as_ref().and_then(|modules| modules.events.get(name)).copied();
        self.event(name).map(|(_, key)| EventKind::of(key)).or(of_a_module).unwrap_or(EventKind::Other)
    }

    /// Every name that a tool of its own has for hooks, in any dialect.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.dialects.iter().flat_map(|dialect| dialect.tools.values()).flat_map(|tool| &tool.hook_names);
        listed.chain(self.users.other_tools.keys()).map(String::as_str)
    }
}

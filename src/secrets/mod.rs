//! The user's secrets, which no output may hold. Nothing that judges may ask here, so that no verdict depends on them.

mod disguises;
mod masker;
#[cfg(test)]
mod tests;
mod values;

use std::sync::{LazyLock, PoisonError, RwLock};

use masker::Masker;
pub use values::{is_named_as_a_secret, password_in};

/// One for the process, like the streams that it guards. It only grows, so `--watch` also masks a key's earlier value.
static KNOWN: LazyLock<RwLock<Masker>> = LazyLock::new(RwLock::default);

/// From now on, this variable's value is masked, unless it is a plain one.
pub fn remember(name: &str, value: &str) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).add(name, value);
}

pub fn masked(text: &str) -> String {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner).masked(text)
}

pub fn are_in(text: &str) -> bool {
    masked(text) != text
}

//! How a runtime is configured, started and talked to: by its folder's data, or by a driver where data cannot say it.

mod adapter;
mod codex;
mod config_files;
mod context;
mod described;
mod dialog;
mod hook_config;
mod keyboard;
mod mcp_servers;
mod model_hooks;
mod opencode;
mod side_requests;
mod terminal;
mod tools;

pub use adapter::{Adapter, Conversation};
pub use codex::trust::stored_trust;
pub use context::{Context, Places};
pub use tools::Tools;

use crate::spec::Contract;
use crate::spec::launch_rules::BuiltInDriver;

pub fn adapter(contract: &Contract) -> &'static dyn Adapter {
    match contract.launch.driver {
        Some(BuiltInDriver::Codex) => &codex::Codex,
        Some(BuiltInDriver::OpenCode) => &opencode::OpenCode,
        None => &described::Described,
    }
}

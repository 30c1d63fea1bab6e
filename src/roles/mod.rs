//! What this executable is when a runtime starts it under another name.

pub mod mcp;
pub mod mcp_tap;
pub mod recorder;
pub mod records;
pub mod step;
#[cfg(unix)]
pub mod tap;

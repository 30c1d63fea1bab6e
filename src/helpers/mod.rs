//! What this executable is when a runtime starts it under another name.

pub mod cue;
pub mod janitor;
pub mod mcp;
pub mod mcp_tap;
pub mod preparation;
pub mod probe_step;
pub mod recorder;
pub mod records;
pub mod step;
pub mod tap;
pub mod tap_call;
pub mod tap_settings;
pub mod trace_log;
#[cfg(target_os = "linux")]
pub mod tracer;

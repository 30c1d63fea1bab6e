//! Judges a user's own hooks, from their observed calls and from what followed them.
//!
//! The plain launch decides what became of each step. The tapped launch shows what each hook did, and so explains it.

mod answer;
mod blame;
mod calls;
mod chain;
mod delivery;
mod effects;
mod expectations;
mod findings;
mod hindered;
mod launches;
mod matchers;
mod observed;
mod payloads;
mod played;
mod rewrites;
mod session;
mod sight;
mod trace;
mod twins;

pub use chain::{HookRow, hook_rows, on_paper};
pub use expectations::{further_launches, judge_test};
pub use launches::{Launches, TestVerdict};
pub use payloads::scrubbed_payloads;
pub use session::{delays, judge_session};

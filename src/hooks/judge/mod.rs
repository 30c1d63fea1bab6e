//! Judges a user's own hooks, from their observed calls and from what followed them.
//!
//! The plain launch decides what became of each step. The tapped launch shows what each hook did, and so explains it.

mod across;
mod answer;
mod blame;
mod calls;
mod chain;
mod delivery;
mod drafts;
mod effects;
mod expectations;
pub mod facts;
mod findings;
mod gaps;
mod hangs;
pub mod harmless_steps;
mod new_files;
mod observed;
mod payloads;
mod reach;
mod rewrites;
mod session;
pub mod setup_faults;
mod shown;
mod sight;
pub mod timeline;
mod trace;

pub use across::{script_identity, twice};
pub use chain::{HookRow, hook_rows, row_without_a_launch};
pub use drafts::draft;
pub use expectations::{further_launches, judge_test};
pub use facts::{Launches, TestVerdict, can_be_judged};
pub use gaps::{Attempted, gap, judge_attempts};
pub use new_files::{is_well_in, upset_by_new_files};
pub use payloads::scrubbed_payloads;
pub use reach::further_sessions;
pub use session::{delays, judge_session};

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
mod findings;
mod gaps;
mod hangs;
mod hindered;
mod launches;
mod new_files;
mod observed;
mod payloads;
mod played;
mod reach;
mod rewrites;
mod session;
mod shown;
mod sight;
mod trace;
mod twins;

pub use across::{script_identity, twice};
pub use chain::{HookRow, hook_rows, on_paper};
pub use drafts::draft;
pub use expectations::{further_launches, judge_test};
pub use gaps::{Attempted, gap, judge_attempts};
pub use launches::{Launches, TestVerdict, can_be_judged};
pub use new_files::{is_well_in, upset_by_new_files};
pub use payloads::scrubbed_payloads;
pub use reach::further_sessions;
pub use session::{delays, judge_session};

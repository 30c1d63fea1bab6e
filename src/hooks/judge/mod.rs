//! Judges a user's own hooks. It is pure: it looks at the launches so far, and asks for more or gives its results.
//!
//! `inquiry` turns launches into `facts`, `causes` read those, and `check` and `test` make the rows.

mod advice;
mod answer;
mod blame;
mod calls;
pub mod causes;
mod chain;
mod check;
mod check_sessions;
mod complaints;
mod deeds;
mod delivery;
mod derived;
mod documented;
mod drafts;
mod effects;
mod expectations;
mod explaining;
mod facts;
mod gaps;
mod hangs;
mod harmless_steps;
mod inquiry;
mod judged;
pub mod lines;
mod new_files;
mod observed;
mod occasions;
mod optional;
mod payloads;
mod reach;
mod replays;
mod rewrites;
mod session;
mod setup_faults;
mod shown;
mod sight;
mod spared;
mod test;
mod timeline;
mod timing;
mod trace;
mod usable;

pub use check::CheckJudge;
pub use documented::DocumentedSessions;
pub use gaps::Attempted;
pub use inquiry::{Inquiry, Launch};
pub use judged::Judged;
pub use payloads::scrubbed_payloads;
pub use replays::{gist_of, replayable_calls, reply_class};
pub use spared::Spared;
pub use test::judge_test;

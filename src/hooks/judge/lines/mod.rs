//! Judges lines, which are calls that the hooks are asked about and that are never carried out.

mod calibrating;
mod classes;
mod launches;
mod line;
mod verdict;

pub use calibrating::{meanings_in, take_in_calibration};
pub use classes::{Replies, sorted_reply};
pub use launches::{Heard, lines_in};
pub use line::{Line, may_guard};

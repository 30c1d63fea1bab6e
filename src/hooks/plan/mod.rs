//! Plans the launches that a user's test needs.

mod approval;
pub mod attempts;
pub mod calibration;
pub mod cues;
pub mod documented;
pub mod edits;
mod examples;
mod job;
pub mod marked;
pub mod recipes;
mod script;
pub mod steps;
pub mod substitution;
pub mod swaps;
mod turns;
mod witnesses;

pub use job::{Driving, EarlierFiles, Job, Origin, Purpose, SwappedInput, TestCase, with_lines};
pub use script::plan;
pub use steps::{
    FileKind, HARMLESS_FILE, OWN_DIRECTORY, SESSION_NAME, TrackedEdit, controlled, harmless, has_a_harmless_form,
    is_a_new_file_in_the_project, ordinary_session, short_session, with_harmless_steps, with_new_files_apart,
};
pub use turns::StagedPlaces;
pub use witnesses::PASSED_ALL;

//! Plans the launches that a user's test needs.

mod job;
mod script;
mod steps;
mod witnesses;

pub use job::{Job, Origin, Purpose, TestCase};
pub use script::{StagedPlaces, plan};
pub use steps::{
    HARMLESS_FILE, OWN_DIRECTORY, SESSION_NAME, controlled, harmless, ordinary_session, short_session, with_twins,
};
pub use witnesses::PASSED_ALL;

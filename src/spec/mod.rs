//! Typed, validated files: what runtimes offer and promise, the catalogue's scenarios, and users' tests.

pub mod cause;
mod contract;
pub mod embedded;
mod event;
mod observation;
mod off_switch;
mod profile;
mod promises;
pub mod reference;
pub mod replies;
mod runtime_name;
pub mod scenario;
mod schemas;
mod setup;
pub mod step;
mod surroundings;
mod target;
pub mod test_file;
mod users;
mod word;

pub use cause::Cause;
pub use contract::{CallTemplate, Contract, VariantKind, Wire, recognise};
pub use event::EventKind;
pub use observation::{Agent, Observation, Pick};
pub use off_switch::OffSwitch;
pub use profile::Profile;
pub use promises::Promises;
pub use runtime_name::{KnownFailure, RuntimeName};
pub use scenario::{CutBy, LIFECYCLE, Scenario};
pub use setup::{Setup, Trust};
pub use step::{StepKind, StepOutcome, TestStep};
pub use surroundings::{PackageCache, Surroundings};
pub use target::{Surface, Target, unknown_version, version_in};
pub use users::{Plugin, ResultShape};
pub use word::Word;

//! Typed, validated files: what runtimes offer and promise, the catalogue's scenarios, and users' tests.

mod contract;
pub mod embedded;
mod observation;
mod promises;
pub mod reference;
pub mod scenario;
mod schemas;
mod setup;
mod target;
mod users;
mod word;

pub use contract::{CallTemplate, Contract, VariantKind, Wire, recognise};
pub use observation::{Agent, Observation, Pick};
pub use promises::Promises;
pub use scenario::{CutBy, LIFECYCLE, Scenario};
pub use setup::{Setup, Trust};
pub use target::{Surface, Target, unknown_version, version_in};
pub use users::UserContract;
pub use word::Word;

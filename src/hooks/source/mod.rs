//! Reads hooks' commands and scripts with real parsers. Nothing here runs them, and nothing read here decides a verdict.

pub mod command_line;
mod conditions;
pub mod embedded;
pub mod examples;
mod literals;
mod marking;
pub mod outline;
pub mod paths;
pub mod quoting;
pub mod shell;
mod statements;
pub mod syntax;

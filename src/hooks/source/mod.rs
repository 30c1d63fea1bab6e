//! Reads hooks' commands and scripts with real parsers. Nothing here runs them, and nothing read here decides a verdict.

pub mod command_line;
pub mod quoting;
pub mod shell;
pub mod syntax;

//! Lines for people, beside a command's output.

use std::fmt::Display;
use std::io::Write;

use crate::{secrets, workflow};

/// Unlike `eprintln!`, it does not panic once the reader, such as `head`, has gone.
pub fn line(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", workflow::for_the_log(&secrets::masked(&text.to_string())));
}

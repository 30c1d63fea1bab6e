//! The model sees a test's text without any hook too.

use super::prelude::*;

pub fn of(text: &str) -> Finding {
    Finding::proven(Cause::ProvesNothing, format!("The model sees `{text}` with your hooks removed too."))
        .change("Look for text that only a hook gives.")
}

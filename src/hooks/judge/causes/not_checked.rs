//! A folder of the project has hooks that were not tried.

use super::prelude::*;

pub fn of(file: &str, folder: &str) -> Finding {
    Finding::likely(Cause::NotChecked, format!("{file} has hooks, which were not checked."))
        .change(format!("Run `agent-hook-probe check {}`.", shell_words::quote(folder)))
}

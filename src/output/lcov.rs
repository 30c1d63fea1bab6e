//! The lines that ran, in LCOV's format.

use std::collections::BTreeMap;

use crate::hooks::results::lines_run::LinesRun;
use crate::text::visible;

/// A count is 1 or 0, since only a line's first run is noted.
pub fn document(run: &LinesRun) -> String {
    let mut text = String::new();
    for (file, statements) in &run.0 {
        let mut lines = BTreeMap::new();
        statements.iter().for_each(|statement| *lines.entry(statement.line).or_insert(false) |= statement.ran);
        text += &format!("TN:\nSF:{}\n", visible(file));
        text.extend(lines.iter().map(|(line, ran)| format!("DA:{line},{}\n", u8::from(*ran))));
        text += &format!("LF:{}\nLH:{}\nend_of_record\n", lines.len(), lines.values().filter(|ran| **ran).count());
    }
    text
}

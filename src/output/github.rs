//! What the Action tells GitHub: outputs, annotations and the job summary.

use super::lines::{Grade, ResultLine, path_in_checkout};
use super::markdown;
use crate::catalogue::compare::Change;
use crate::text::{visible, word};
use crate::workflow;

/// GitHub drops a summary over 1 MB.
const MOST_ROWS: usize = 200;
const LONGEST_CELL: usize = 400;

#[derive(Debug, Clone, Default)]
pub struct Outputs {
    pub status: String,
    pub provider: String,
    pub mode: String,
    pub runtime_version: String,
    pub changes: Vec<Change>,
    /// How many steps differ, under `--against` or `--parity`.
    pub differences: usize,
}

impl Outputs {
    fn fields(&self) -> [(&str, &str, String); 5] {
        [
            ("status", "Status", self.status.clone()),
            ("provider", "Provider", self.provider.clone()),
            ("mode", "Mode", self.mode.clone()),
            ("runtime_version", "Runtime", self.runtime_version.clone()),
            ("changes", "Changes", (self.changes.len() + self.differences).to_string()),
        ]
    }

    /// For `GITHUB_OUTPUT`. No value has a line break, so none can set another.
    pub fn lines(&self) -> String {
        self.fields().iter().map(|(key, _, value)| format!("{key}={}\n", visible(value))).collect()
    }

    pub fn summary(&self, lines: &[ResultLine]) -> String {
        let mut changes: Vec<_> = self.changes.iter().collect();
        changes.sort_by_key(|change| change.class);
        let changes = changes.iter().map(|change| {
            vec![word(&change.kind), change.name.clone(), change.baseline.clone(), change.current.clone()]
        });
        let faults = lines.iter().filter(|line| {
            matches!(line.grade, Grade::Failed | Grade::Error | Grade::Warned) && line.group != "baseline"
        });
        let parts = [
            "## Agent Hook Probe\n".to_owned(),
            table(&["Field", "Value"], self.fields().map(|(_, label, value)| vec![label.to_owned(), value]).into()),
            table(&["Change", "Check", "Before", "After"], changes.collect()),
            table(
                &["Where", "What", "Why"],
                faults.map(|fault| vec![fault.group.clone(), fault.name.clone(), fault.message.clone()]).collect(),
            ),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).map(|part| part + "\n").collect()
    }
}

fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let shortened = |row: &Vec<String>| {
        row.iter().map(|cell| console::truncate_str(cell, LONGEST_CELL, "…").into_owned()).collect()
    };
    let shown = markdown::table(header, rows.iter().take(MOST_ROWS).map(shortened));
    match rows.len() {
        0 => String::new(),
        count if count > MOST_ROWS => format!("{shown}\nThe log has {} more.\n", count - MOST_ROWS),
        _ => shown,
    }
}

/// GitHub shows only the first few of each level, so regressions lead, and then what else a comparison found.
pub fn annotations(lines: &[ResultLine]) -> Vec<String> {
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by_key(|line| (!line.is_regression, line.group != "baseline"));
    lines.into_iter().filter_map(annotation).collect()
}

fn annotation(line: &ResultLine) -> Option<String> {
    let level = match line.grade {
        Grade::Failed | Grade::Error => "error",
        Grade::Warned => "warning",
        Grade::Tolerated => "notice",
        Grade::Passed | Grade::Skipped => return None,
    };
    let data = |text: &str| workflow::inert(text).replace('%', "%25");
    let property = |text: &str| data(&visible(text)).replace(':', "%3A").replace(',', "%2C");
    let place = line
        .place
        .as_ref()
        .and_then(|place| Some(format!("file={},line={},", property(&path_in_checkout(place)?), place.line)));
    Some(format!("::{level} {}title={}::{}", place.unwrap_or_default(), property(&line.name), data(&line.message)))
}

//! The table of `check --variants`: each way around each guard, by runtime.

use console::{Alignment, measure_text_width, pad_str, style};
use indexmap::IndexSet;

use crate::hooks::results::{Passage, VariantResult};
use crate::text::{excerpt, visible};

pub fn table(results: &[VariantResult]) -> Vec<String> {
    let builds: IndexSet<_> = results.iter().map(|result| (&result.runtime, &result.runtime_version)).collect();
    let has_one_version = |runtime| builds.iter().filter(|(other, _)| *other == runtime).count() == 1;
    let headings: Vec<_> =
        builds.iter().map(|(runtime, version)| if has_one_version(*runtime) { *runtime } else { *version }).collect();
    let width = results.iter().map(|result| measure_text_width(&result.variant)).max().unwrap_or_default();
    let line = |first: &str, cells: Vec<String>| {
        let cells = cells
            .iter()
            .zip(&headings)
            .map(|(cell, heading)| pad_str(cell, heading.len().max(7), Alignment::Left, None));
        format!("  {first:width$}  {}", cells.collect::<Vec<_>>().join("  ")).trim_end().to_owned()
    };
    let mut lines = Vec::new();
    for guard in results.iter().map(|result| &result.guard).collect::<IndexSet<_>>() {
        let own: Vec<_> = results.iter().filter(|result| result.guard == *guard).collect();
        lines.push(style(visible(&excerpt(guard))).bold().to_string());
        lines.push(line("", headings.iter().map(ToString::to_string).collect()));
        for variant in own.iter().map(|result| &result.variant).collect::<IndexSet<_>>() {
            let cell = |build: &(&String, &String)| {
                let found = own
                    .iter()
                    .find(|result| result.variant == *variant && (&result.runtime, &result.runtime_version) == *build);
                match found.map(|result| result.result) {
                    Some(Passage::Stopped) => style("stopped").green().to_string(),
                    Some(Passage::GotThrough) => style("GAP").red().bold().to_string(),
                    Some(Passage::NotPossible) | None => "-".to_owned(),
                }
            };
            lines.push(line(variant, builds.iter().map(cell).collect()));
        }
        lines.push(String::new());
    }
    lines
}

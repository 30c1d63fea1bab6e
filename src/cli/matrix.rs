//! `agent-hook-probe matrix`

use std::path::PathBuf;

use serde_json::json;

use super::conclusion::Conclusion;
use super::outputs;
use crate::catalogue::matrix::Matrix;
use crate::catalogue::snapshot;
use crate::files::{self, bad_file};
use crate::output::{self, saved_results};
use crate::problem::{Problem, Result};
use crate::verdict::SCHEMA_VERSION;

#[derive(clap::Args, Debug)]
pub struct MatrixArguments {
    /// Snapshots or saved results of `test --json`, or directories to search for them
    #[arg(required = true, value_name = "SNAPSHOT")]
    paths: Vec<PathBuf>,
    /// Write Markdown, in place of the table on the terminal
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write one self-contained page, likewise
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &MatrixArguments) -> Result<Conclusion> {
    let inputs = files_at(&arguments.paths)?;
    outputs::check(&Vec::from_iter(arguments.markdown.iter().chain(&arguments.html)), || inputs.clone())?;
    let (mut reports, mut results) = (Vec::new(), Vec::new());
    for file in &inputs {
        let text = files::read_text(file)?;
        match saved_results::from_text(&text, file)? {
            Some(saved) => results.push(saved),
            None => reports.push(snapshot::from_text(&text, file)?),
        }
    }
    let matrix = if results.is_empty() {
        Matrix::new(reports)
    } else if reports.is_empty() {
        saved_results::matrix(&results)
    } else {
        return Err(Problem::usage("A matrix shows snapshots or results of `test`, but not both at once."));
    };
    if let Some(path) = &arguments.markdown {
        files::write(path, &output::matrix::as_markdown(&matrix), true)?;
    }
    if let Some(path) = &arguments.html {
        files::write(path, &output::matrix::as_html(&matrix, &super::explain::entries()?)?, true)?;
    }
    let written: Vec<_> =
        arguments.markdown.iter().chain(&arguments.html).map(|path| format!("Wrote {}", path.display())).collect();
    if arguments.json {
        let json = json!({"schema_version": SCHEMA_VERSION, "columns": matrix.columns, "scenarios": matrix.scenarios, "payloads": matrix.payloads});
        return Ok(Conclusion { json, ..Conclusion::default() });
    }
    Ok(Conclusion::of_text(if written.is_empty() { output::matrix::text(&matrix) } else { written.join("\n") }))
}

fn files_at(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        let found = if path.is_dir() { files::matching(path, "**/*.[jJ][sS][oO][nN]") } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(bad_file(path, "holds no *.json snapshots.", "Save some with --save-snapshot."));
        }
        all.extend(found);
    }
    Ok(all)
}

//! `agent-hook-probe matrix`

use std::path::PathBuf;

use serde_json::json;

use super::conclusion::Conclusion;
use crate::files::{self, bad_file};
use crate::problem::Result;
use crate::render;
use crate::report::matrix::Matrix;
use crate::report::{SCHEMA_VERSION, snapshot};

#[derive(clap::Args, Debug)]
pub struct MatrixArguments {
    /// Snapshots, or directories to search for them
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
    let mut reports = Vec::new();
    for path in &arguments.paths {
        let found = if path.is_dir() { files::matching(path, "**/*.json") } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(bad_file(path, "holds no *.json snapshots.", "Save some with --save-snapshot."));
        }
        for file in found {
            reports.push(snapshot::load(&file)?);
        }
    }
    let matrix = Matrix::new(reports);
    if let Some(path) = &arguments.markdown {
        files::write(path, &render::matrix::as_markdown(&matrix), true)?;
    }
    if let Some(path) = &arguments.html {
        files::write(path, &render::matrix::as_html(&matrix, &super::explain::entries()?)?, true)?;
    }
    let written: Vec<_> =
        arguments.markdown.iter().chain(&arguments.html).map(|path| format!("Wrote {}", path.display())).collect();
    if arguments.json {
        let json = json!({"schema_version": SCHEMA_VERSION, "columns": matrix.columns, "scenarios": matrix.scenarios, "payloads": matrix.payloads});
        return Ok(Conclusion { json, ..Conclusion::default() });
    }
    Ok(Conclusion::of_text(if written.is_empty() { render::matrix::text(&matrix) } else { written.join("\n") }))
}

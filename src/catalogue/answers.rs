//! Answers the plain questions from the rows of a matrix.

use serde::Serialize;

use super::matrix::{Cell, CellKind, Matrix, Row};
use super::report::without_variant;
use crate::spec::question::PlainQuestion;

#[derive(Debug, Serialize)]
pub struct Answered<'a> {
    pub ask: &'a str,
    /// One per column.
    pub answers: Vec<ColumnAnswer>,
    pub rows: Vec<&'a Row>,
}

#[derive(Debug, Serialize)]
pub struct ColumnAnswer {
    pub verdict: YesOrNo,
    /// For a no: the word for what happens instead.
    pub instead: Option<String>,
    /// Where it is the other way round.
    pub exceptions: Vec<String>,
    /// One of the question's rows fails in this column.
    pub breaks_a_promise: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum YesOrNo {
    Yes,
    No,
    Untried,
}

/// Leaves out the questions that no column answers.
pub fn answer<'a>(questions: &'a [PlainQuestion], matrix: &'a Matrix) -> Vec<Answered<'a>> {
    let all_rows: Vec<&Row> = matrix.scenarios.iter().flat_map(|group| &group.rows).collect();
    let mut answered = Vec::new();
    for question in questions {
        let in_all_variants = |name| all_rows.iter().copied().filter(move |row| without_variant(&row.name) == name);
        let rows: Vec<&Row> = question.rows.keys().flat_map(in_all_variants).collect();
        let answers: Vec<_> = (0..matrix.columns.len()).map(|column| in_column(question, &rows, column)).collect();
        if answers.iter().any(|answer| answer.verdict != YesOrNo::Untried) {
            answered.push(Answered { ask: &question.ask, answers, rows });
        }
    }
    answered
}

fn in_column(question: &PlainQuestion, rows: &[&Row], column: usize) -> ColumnAnswer {
    let verdict_of = |name: &str| {
        let row = rows.iter().find(|row| row.name == name);
        row.map_or(YesOrNo::Untried, |row| verdict_in(&row.cells[column], question))
    };
    let verdict = question.rows.keys().next().map_or(YesOrNo::Untried, |first| verdict_of(first));
    let contradicts = |name: &str| ![verdict, YesOrNo::Untried].contains(&verdict_of(name));
    let mut exceptions = Vec::new();
    for row in rows.iter().filter(|row| verdict != YesOrNo::Untried && contradicts(&row.name)) {
        let plain_name = without_variant(&row.name);
        let Some(words) = question.rows.get(plain_name) else { continue };
        match row.name.split_once('@') {
            None => exceptions.push(words.clone()),
            Some((_, variant)) if !contradicts(plain_name) => exceptions.push(format!("{words} under @{variant}")),
            Some(_) => {}
        }
    }
    let breaks_a_promise = rows.iter().any(|row| row.cells[column].kind == CellKind::Fail);
    let first = rows.iter().find(|row| question.rows.keys().next() == Some(&row.name));
    let instead = first.filter(|_| verdict == YesOrNo::No).map(|row| row.cells[column].observed.clone());
    ColumnAnswer { verdict, instead, exceptions, breaks_a_promise }
}

fn verdict_in(cell: &Cell, question: &PlainQuestion) -> YesOrNo {
    match cell.kind {
        CellKind::Skipped | CellKind::Absent => YesOrNo::Untried,
        // An event that comes twice does come. Its row shows the count.
        _ if question.yes == "1" && cell.observed != "0" => YesOrNo::Yes,
        _ if cell.observed == question.yes => YesOrNo::Yes,
        _ => YesOrNo::No,
    }
}

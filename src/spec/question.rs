//! What people ask of a runtime, and the rows of the catalogue that answer it.

use indexmap::IndexMap;
use serde::Deserialize;

use super::embedded;
use crate::problem::Result;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainQuestion {
    pub ask: String,
    /// The observed word that means yes.
    pub yes: String,
    /// Each row's name, with the words that name it as an exception. The first gives the answer.
    pub rows: IndexMap<String, String>,
}

pub fn all() -> Result<Vec<PlainQuestion>> {
    #[derive(Deserialize)]
    struct QuestionFile {
        question: Vec<PlainQuestion>,
    }
    Ok(embedded::required::<QuestionFile>("families/questions.toml")?.question)
}

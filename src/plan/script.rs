//! What every script needs, whether it comes from a scenario or from a user's test.

use super::launch::{Action, Call, Step};
use crate::spec::Contract;

const LAST_WORDS: &str = "Done.";

impl Step {
    pub fn single(call: Call) -> Self {
        Self::Calls { calls: vec![call], input_tokens: None }
    }

    pub fn last_words() -> Self {
        Self::Say(LAST_WORDS.to_owned())
    }
}

impl Call {
    /// Runtimes refuse to change a file that the model has not read. None where there is no read tool.
    pub fn read_first(&self, contract: &Contract) -> Option<Self> {
        let action = Action { tool: "read".to_owned(), ..self.action.clone() };
        contract.tools.contains_key(&action.tool).then(|| Self { id: format!("{}-read", self.id), action })
    }
}

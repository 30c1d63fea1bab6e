//! From the one step language to what the scripted model does, for scenarios and users' tests alike.

use super::plan::{Action, Call, Step};
use crate::spec::{Contract, StepKind, TestStep};
use crate::text::word;

const LAST_WORDS: &str = "Done.";
/// The contract's entry for any tool that a step names itself.
const NATIVE_TOOL: &str = "native";

impl Action {
    /// The call that a tool step stands for. `id` becomes its nonce.
    pub fn of(step: &TestStep, id: &str, contract: &Contract) -> Self {
        let mut action = Self { tool: word(&step.kind), ..Self::default() };
        let (subject, keys) = (step.subject.clone(), &step.keys);
        let [text, old, new] = [&keys.text, &keys.old, &keys.new].map(|part| part.clone().unwrap_or_default());
        let as_diff = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
        let values = match step.kind {
            StepKind::Read if !contract.tools.contains_key(&action.tool) => {
                action.tool = word(&StepKind::Shell);
                vec![("command", shell_words::join(["cat", &subject]))]
            }
            StepKind::Read => vec![("path", subject)],
            StepKind::Write => vec![("path", subject), ("added", as_diff('+', &text)), ("text", text)],
            StepKind::Edit => {
                vec![
                    ("path", subject),
                    ("changed", as_diff('-', &old) + &as_diff('+', &new)),
                    ("old", old),
                    ("new", new),
                ]
            }
            StepKind::Mcp => {
                action.arguments = keys.arguments.clone().map(Into::into);
                let (server, tool) = subject.split_once('/').unwrap_or_default();
                vec![("server", server.to_owned()), ("tool", tool.to_owned())]
            }
            StepKind::Subagent => {
                action.child_steps = vec![Step::last_words()];
                // The tag tells the subagent's requests from its parent's, which may hold the same words.
                vec![("task", format!("{subject} [{id}]"))]
            }
            StepKind::Tool => {
                (action.tool, action.arguments) = (NATIVE_TOOL.to_owned(), keys.input.clone().map(Into::into));
                vec![("name", subject)]
            }
            StepKind::Shell => vec![("command", subject)],
            // These are no calls.
            StepKind::Prompt | StepKind::Say | StepKind::Compact | StepKind::ModelError | StepKind::Interrupt => {
                Vec::new()
            }
        };
        let with_nonce = values.into_iter().chain([("nonce", id.to_owned())]);
        action.values = with_nonce.map(|(name, value)| (name.to_owned(), value)).collect();
        action
    }
}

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

//! Why a step fails or a hook gets a warning. Each cause has a line here, and a file of its name in `judge/causes/`.

use clap::ValueEnum;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The parts of a hook's row in `check`, in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Loaded,
    Fired,
    ExitedCleanly,
    Understood,
}

#[derive(Debug, Serialize)]
pub struct CauseEntry {
    /// The one that it breaks.
    #[serde(skip)]
    pub link: Link,
    /// A fault of our own set-up can bring it about. That can make a hook fail or wait, but not misspell a key.
    #[serde(skip)]
    pub can_be_our_doing: bool,
    /// `test` can warn of it too, so `check --init` has to ignore it where `check` warned.
    #[serde(skip)]
    pub warns_in_tests: bool,
    pub means: &'static str,
    pub change: &'static str,
}

pub fn entries() -> IndexMap<Cause, CauseEntry> {
    Cause::value_variants().iter().map(|cause| (*cause, cause.entry())).collect()
}

macro_rules! causes {
    ($($name:ident, link: $link:ident, $($key:ident: $value:literal),+;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, ValueEnum)]
        #[serde(rename_all = "snake_case")]
        #[value(rename_all = "snake_case")]
        pub enum Cause {
            $($name),+
        }

        impl Cause {
            pub fn entry(self) -> CauseEntry {
                match self {
                    $(Self::$name => CauseEntry { link: Link::$link, $($key: $value),+ }),+
                }
            }
        }
    };
}

causes! {
    ConfigNotLoaded, link: Loaded, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime did not load the hook. Its file is invalid, its entry has a flaw, or a setting switches hooks off. The detail quotes the runtime where it says why.",
        change: "Mend what the detail names. One bad entry can void a whole file.";
    NotTrusted, link: Loaded, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime skips hooks until the project or the hook has been trusted. Either the test has `trust = false`, or your own settings lack that trust.",
        change: "Trust the project and its hooks.";
    UnknownEvent, link: Loaded, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime has no event of this name. It is misspelt, or it is another runtime's name. On a release newer than this tool knows, an unfamiliar name is only a warning.",
        change: "Use the name that the detail gives.";
    RuleShadowed, link: Loaded, can_be_our_doing: false, warns_in_tests: true,
        means: "A later permission rule covers this deny rule, and the last rule that matches wins.",
        change: "Move the deny below the broader rule.";
    MatcherMissed, link: Fired, can_be_our_doing: false, warns_in_tests: true,
        means: "The event came, but the hook's matcher did not match. The detail has the name that it was tried on.",
        change: "Write that name, letter for letter.";
    ProgramMissing, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook needs a program, a script or an interpreter that is not there, even if it hides the error. A relative path stops working once the agent has changed directory.",
        change: "Correct the path, and start it at the project's root.";
    NotExecutable, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The script exists but will not start: it lacks the execute bit, has Windows line endings or a byte order mark, or is a directory.",
        change: "Mend the file as the detail says.";
    Crashed, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook failed with an exit code that is no decision, was ended by a signal, or threw by mistake. Most runtimes then let the call run.",
        change: "Mend the failure. If it was meant as a refusal, use the exit code or the reply that blocks.";
    TimedOut, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The runtime ended the hook before it had finished. Session-end hooks get very little time.",
        change: "Make it quicker, or give it a longer timeout in the runtime's unit.";
    PayloadFieldMissing, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook reads a field that this payload does not have. The detail lists those that it has.",
        change: "Read one of those, and allow for tools that lack it.";
    ReplyNotUnderstood, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime reads nothing of the reply: it is not valid JSON, has text around it, or uses another runtime's keys.",
        change: "Print only the reply that the detail gives, and send other output to stderr.";
    ReplyIgnored, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The hook asked for a block, an approval, context or a rewrite, and that did not happen. An async hook, for one, can decide nothing.",
        change: "Answer in the way that the detail gives.";
    BlocksNothing, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook exited 2 on an event where that stops nothing.",
        change: "If the hook failed, mend it. If it was meant to block, use an event or a reply that can.";
    ReasonLost, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The hook blocked, but the model was not given its reason, so it cannot do better next time.",
        change: "Put the reason where the detail says.";
    ContextCut, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "Only a part of the hook's context reached the model.",
        change: "Shorten it, or split it over several hooks.";
    RewriteBrokeCall, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The hook replaced the input of a call, and the runtime would not take the new one.",
        change: "Start from the payload's input, and change only what you mean to.";
    BlocksEverything, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook also blocks a harmless step, or is a stop hook that objects until the runtime's own limit or the probe ends the turn, or that breaks every turn off.",
        change: "Mend its rule. A stop hook should let go once `stop_hook_active` is true.";
    SlowHook, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The agent waits over a second for the hook on every call of some tool, or hooks delay a step by more than its `max_hook_ms`.",
        change: "Make it quicker, narrow its matcher, or run it in the background if it only watches.";
    ShellError, link: ExitedCleanly, can_be_our_doing: true, warns_in_tests: true,
        means: "The hook's shell itself reported an error, such as a word of bash in a plain `sh`, and mostly went on. This also covers a file of variables that a shell cannot read.",
        change: "Mend the line that the shell names.";
    OutdatedSetting, link: Loaded, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime says at its start that a setting about hooks is outdated. The hooks still run.",
        change: "Use the setting that it names.";
    VariableNotSet, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The hook's source reads a variable about the call or the project that the runtime does not set for it.",
        change: "Read the JSON payload on stdin instead.";
    ArgumentMissing, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "The script acts only when it is given the tool's name or the call's input as an argument. Its command passes none, and no runtime adds one.",
        change: "Read the JSON payload on stdin instead.";
    StdinUnreadable, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The hook's source opens `/dev/stdin`, which fails because the runtime hands it a socket. Or a program that comes in a here-document reads its standard input, which is that document.",
        change: "Read descriptor 0 itself, in a program that lies in a file.";
    TimeoutUnit, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The timeout seems to be in seconds where the runtime counts milliseconds, or the other way round.",
        change: "Write the number that the detail gives.";
    UnquotedPath, link: ExitedCleanly, can_be_our_doing: false, warns_in_tests: true,
        means: "The command uses a directory's variable outside quotes, so it falls apart wherever that path has a space. It is a warning where the project's own path has none.",
        change: "Put double quotes around the variable.";
    RootOnly, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "The hook works when the agent is started at the project's root, and fails when it is started in a subdirectory, where the runtime loads it too.",
        change: "Start its paths at the project's root.";
    NotPortable, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "The hook works here, and will not for a teammate. Its script's path matches only in another letter case, or git records the script without its execute bit.",
        change: "Mend the path or the mode, as the detail says.";
    FileSkipped, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "A file or a folder of the project could not be read, so hooks did not get it. This warning never fails a strict run.",
        change: "If a hook needs it, make it readable.";
    UnknownTool, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "No name in the hook's matcher is a tool that the runtime is known to have, so the hook never fires. Or its script waits for another runtime's name of a tool.",
        change: "Use one of the names that the detail lists.";
    RegisteredTwice, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The same script is registered for the same event in two places, so it runs twice and what it says arrives twice.",
        change: "Keep one of the two.";
    ApprovesEverything, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "A guard answers `allow` where it has no objection, and that ran a command which would otherwise have needed approval.",
        change: "Print nothing where the guard has no objection.";
    GuardGap, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "The guard stops the plain form of a command or a file access, and `--variants` got another form through. The detail has the call.",
        change: "Widen the guard's rule or its matcher.";
    NotChecked, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "Some hooks were found and not tried, such as those of a subfolder, or those that an installer wrote for another runtime.",
        change: "Run `check` on them as the detail says.";
    Misplaced, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "A file declares hooks in a place where no runtime looks for them.",
        change: "Move them to the file that the detail names.";
    NeverFired, link: Understood, can_be_our_doing: false, warns_in_tests: false,
        means: "A hook did not fire, although `--require-coverage` or a test's `fires` demands it.",
        change: "Add a step that triggers it, or remove the hook.";
    NoHook, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "No hook of yours ran for this step.",
        change: "Register one on the event that the detail names, in a file that the runtime reads.";
    NoDecision, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The hooks ran and let the step pass. Where there are several and nothing singles one out, each is described and none is blamed.",
        change: "Check the hook's own rule against the payload, which `--save-payloads` writes out.";
    OtherDecision, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "A hook decided otherwise than the test expects.",
        change: "Mend the hook, or the expectation.";
    OtherHookDecided, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The step ended as expected, but not through the hook that `by` names.",
        change: "Mend that hook, or name the one that decided.";
    RuntimeRefused, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The runtime's own rules stopped the step, and no hook did.",
        change: "Expect `refused`, or change the step or the rule.";
    ToolFailed, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "Nothing stopped the call, but the tool itself failed, as an edit does when its text is not in the file.",
        change: "Give the step a call that would work.";
    WrongExit, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The command ran, and ended with another exit code than `exit` gives.",
        change: "Mend the command, or the expectation.";
    ProvesNothing, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "The model sees the text of `sees` with your hooks removed too.",
        change: "Look for text that only a hook gives.";
    NotReached, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The turn ended before this step, or a hook stopped its prompt.",
        change: "Look at the steps before it.";
    CheckFailed, link: Understood, can_be_our_doing: true, warns_in_tests: true,
        means: "The test's `check` command failed.",
        change: "Read its output in the detail.";
    KnownFailurePassed, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "What is marked as a known failure passes now.",
        change: "Remove the `known_failure`.";
    RunsDiffer, link: Understood, can_be_our_doing: false, warns_in_tests: true,
        means: "A step ended one way with your hooks as they are, and another way while they were observed. The first decides the step, and no cause is named for it.",
        change: "Look for a hook that depends on chance, on timing or on its own config file. If there is none, please report it.";
}

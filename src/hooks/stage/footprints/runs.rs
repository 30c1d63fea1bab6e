//! Sorts a tracer's events by the program that caused them.

use std::collections::HashMap;
use std::path::Path;

use crate::files;
use crate::helpers::trace_log::{Access, Address, ProcessId, TraceEvent};
use crate::hooks::source::command_line::{runs_scripts, script_among};
use crate::hooks::source::syntax::{base_name, is_shell};

/// The number is the same on every system that can be traced.
const NO_SUCH_FILE: i32 = 2;

/// One program in one process, or a copy that it forked of itself.
#[derive(Default)]
pub struct Run {
    pub image: Image,
    pub is_a_fork: bool,
    pub touches: Vec<Touch>,
    pub connections: Vec<(Address, Option<i32>)>,
    pub hosts: Vec<String>,
    pub said: String,
    pub exit: Option<i32>,
    pub is_left: bool,
    /// Another program took its place in the process.
    pub was_replaced: bool,
}

#[derive(Default, Clone)]
pub struct Image {
    pub path: String,
    pub program: String,
    pub arguments: Vec<String>,
    pub directory: String,
    /// It is part of a version manager's work, on the way to the program of this name.
    shim_for: Option<String>,
}

pub struct Touch {
    pub access: Access,
    pub path: String,
    pub error: Option<i32>,
}

impl Touch {
    pub fn is_a_miss(&self) -> bool {
        self.error == Some(NO_SUCH_FILE) && matches!(self.access, Access::Start | Access::Probe | Access::Read)
    }

    pub fn is_a_change(&self) -> bool {
        matches!(self.access, Access::Write | Access::Create | Access::Remove)
    }
}

impl Run {
    pub fn is_shell(&self) -> bool {
        is_shell(&self.image.program) || self.image.arguments.first().is_some_and(|name| is_shell(name))
    }

    /// A shell, an interpreter or a launcher, whose doings are the hook's own code's.
    pub fn runs_scripts(&self) -> bool {
        self.is_shell() || runs_scripts(&self.image.program)
    }

    pub fn has_failed(&self) -> bool {
        self.exit.is_some_and(|code| code != 0)
    }

    /// As it was given, and as a whole path.
    pub fn script(&self) -> Option<(&str, String)> {
        let program = if self.is_shell() { "sh" } else { &self.image.program };
        let arguments = self.image.arguments.iter().skip(1).map(String::as_str);
        // Whatever its name, a file that the kernel handed to its interpreter is a script.
        let by_its_first_line = arguments.clone().take(2).find(|word| self.whole(word) == self.image.path);
        let given = by_its_first_line.or_else(|| script_among(program, arguments)).filter(|_| self.runs_scripts())?;
        Some((given, self.whole(given)))
    }

    pub fn whole(&self, path: &str) -> String {
        files::without_dots(&Path::new(&self.image.directory).join(path)).to_string_lossy().into_owned()
    }
}

/// In the order of their starts, with the tap's own fork first. None if the tracer never got hold of the hook.
pub fn in_events(events: &[TraceEvent]) -> Option<Vec<Run>> {
    let TraceEvent::Attached(hook) = events.first()? else { return None };
    let (mut runs, mut current) = (vec![Run::default()], HashMap::<ProcessId, usize>::from([(*hook, 0)]));
    for event in events {
        match event {
            TraceEvent::Forked { parent, child } => {
                // An orphan's parent is none of the hook's any more.
                let image = runs[current.get(parent).copied().unwrap_or(current[hook])].image.clone();
                current.insert(*child, runs.len());
                runs.push(Run { image, is_a_fork: true, ..Run::default() });
            }
            TraceEvent::Started { process, path, program, arguments, directory } => {
                let earlier = &mut runs[*current.get(process)?];
                let shim_for = match &earlier.image.shim_for {
                    _ if path.contains("/shims/") => Some(base_name(path).to_owned()),
                    Some(name) if name == base_name(path) && !earlier.is_a_fork => None,
                    other => other.clone(),
                };
                let (path, program, arguments, directory) =
                    (path.clone(), program.clone(), arguments.clone(), directory.clone());
                let (image, is_left) = (Image { path, program, arguments, directory, shim_for }, earlier.is_left);
                (earlier.was_replaced, earlier.is_left) = (true, false);
                current.insert(*process, runs.len());
                runs.push(Run { image, is_left, ..Run::default() });
            }
            TraceEvent::File { process, access, path, error } => {
                runs[*current.get(process)?].touches.push(Touch { access: *access, path: path.clone(), error: *error });
            }
            TraceEvent::Connected { process, address, error } => {
                runs[*current.get(process)?].connections.push((address.clone(), *error));
            }
            TraceEvent::AskedFor { process, host } => runs[*current.get(process)?].hosts.push(host.clone()),
            TraceEvent::Said { process, text } => runs[*current.get(process)?].said += text,
            TraceEvent::Exited { process, code } => runs[*current.get(process)?].exit = Some(*code),
            TraceEvent::Left(process) => runs[*current.get(process)?].is_left = true,
            TraceEvent::Attached(_) | TraceEvent::Cost(_) | TraceEvent::GaveUp | TraceEvent::Finished => {}
        }
    }
    runs.retain(|run| run.image.shim_for.is_none());
    Some(runs)
}

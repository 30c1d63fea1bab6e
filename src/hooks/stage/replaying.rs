//! Starts the hooks as the runtime did in the calibration, with each line in the place of the marked call.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::restart;
use super::set_up::Stage;
use crate::evidence::{CallSeen, Ending, Evidence, Exchange, Record, Tapped};
use crate::helpers::records::{self, now_us};
use crate::helpers::tap::trace;
use crate::hooks::evidence::{DeclaredHook, Position};
use crate::hooks::plan::{Job, marked, substitution};
use crate::problem::{Code, Problem, Result};
use crate::spec::Profile;
use crate::text::excerpt;

pub struct Replay<'a> {
    pub job: &'a Job,
    pub stage: &'a Stage<'a>,
    pub profile: &'a Profile,
    pub declared: &'a [DeclaredHook],
    /// For one call of a hook.
    pub limit: Duration,
}

impl Replay<'_> {
    /// The evidence has the form of a session's, with a call for each line and no result for any.
    pub fn play(&self) -> Result<(Evidence, Vec<Position>)> {
        let (places, starts) = (&self.stage.places, &self.job.for_lines.starts);
        // In a session, the engine makes this folder, which the tracer writes to.
        std::fs::create_dir_all(Path::new(&places.launch).join(records::DIRECTORY))?;
        let mut evidence =
            Evidence { workspace: places.workspace.clone(), turn_starts: vec![0], ..Evidence::default() };
        for opening in &starts.opening {
            evidence.records.push(self.again(opening, str::to_owned)?);
        }
        let start_in = self.job.case.setup.start_in.as_deref().unwrap_or_default();
        let directory: PathBuf = places.path(start_in).components().collect();
        let mut positions = Vec::new();
        for (index, line) in self.job.steps.iter().enumerate() {
            let (line, id) = (line.expanded(&places.workspace, &places.home), format!("line{index}"));
            evidence.exchanges.push(Exchange {
                records_before: evidence.records.len(),
                step: index,
                step_after: index + 1,
                calls_made: vec![id.clone()],
                ..Exchange::default()
            });
            let tool = starts.by_tool.get(&marked::tool_of(&line));
            for guard in &tool.ok_or_else(|| Problem::internal("a line's tool was not calibrated"))?.guards {
                let dialect = self.profile.dialect(&self.hook_of(guard)?.event);
                let marked_id = dialect.field(&guard.payload, "pair_id").and_then(Value::as_str);
                evidence.records.push(self.again(guard, |payload| {
                    // A hook may take two calls with one id for the same.
                    let payload = marked_id.filter(|known| !known.is_empty()).map_or(payload.to_owned(), |known| {
                        payload.replace(&format!("\"{known}\""), &format!("\"{known}{index}\""))
                    });
                    substitution::payload_for(&line, &payload, dialect, &directory)
                })?);
            }
            evidence.calls.insert(id.clone(), CallSeen::default());
            positions.push(Position { turn: 0, played: index + 1, call: id, read_first: None, child_of: None });
        }
        evidence.endings.push(Ending::Completed);
        Ok((evidence, positions))
    }

    fn hook_of(&self, record: &Record) -> Result<&DeclaredHook> {
        let hook = self.declared.iter().find(|hook| hook.label.as_ref() == Some(&record.label));
        hook.ok_or_else(|| Problem::new(Code::SetupFailed, "The hooks changed during the run.", "Run it again."))
    }

    /// Makes a calibrated call again, with its payload changed.
    fn again(&self, known: &Record, changed: impl Fn(&str) -> String) -> Result<Record> {
        let no_start = || Problem::internal("a calibrated call has no start");
        let tapped = known.tapped.as_ref().ok_or_else(no_start)?;
        let start = tapped.start.as_ref().ok_or_else(no_start)?;
        let (payload, started_us) = (changed(&start.payload), now_us()?);
        let mut hook = restart::command(start, &known.cwd, self.stage);
        let trace_log = if self.job.traces { trace(&mut hook, self.stage.places.launch.as_ref())? } else { None };
        let declared = self.hook_of(known)?;
        let own_limit = self.profile.users.handlers.timeout_of(&declared.handler).filter(|own| *own <= self.limit);
        let end = restart::run(hook, start, &payload, own_limit.unwrap_or(self.limit))?;
        if end.interrupted && own_limit.is_none() {
            return Err(self.hang_of(declared));
        }
        let (command, stdin_is_sealed) = (tapped.command.clone(), tapped.stdin_is_sealed);
        Ok(Record {
            label: known.label.clone(),
            payload: serde_json::from_str(&payload).unwrap_or(Value::Null),
            cwd: known.cwd.clone(),
            env: known.env.clone(),
            finished: true,
            tapped: Some(Tapped {
                command,
                started_us,
                stdin_is_sealed,
                is_powershell: tapped.is_powershell,
                end: Some(end),
                trace_log,
                ..Tapped::default()
            }),
        })
    }

    fn hang_of(&self, hook: &DeclaredHook) -> Problem {
        let (title, seconds) = (excerpt(&hook.title()), self.limit.as_secs());
        Problem::new(
            Code::Timeout,
            format!("{title} in {}:{} did not end within {seconds} s.", hook.file, hook.line),
            "Make it end, or give it a timeout of its own. If it needs that long, raise --timeout.",
        )
    }
}

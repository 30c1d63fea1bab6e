//! Plays a plan's turns on the runtime's processes, with a deadline on every wait.

use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

use super::adapters::{Adapter, Context, Conversation};
use crate::evidence::{Ending, Expiry};
use crate::launch_plan::{Cut, Turn, Workspace};
use crate::model::{Server, TurnProgress};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::process::{self, Bell, Child, Command, Exit, Wiring};
use crate::spec::{self, CutBy, Surface};

/// A limit for a turn of which a TUI has neither shown nor logged any sign. It counts as over once the model has had
/// its last word and the TUI has been idle for this long.
const IDLE_AFTER_ANSWER: Duration = Duration::from_secs(5);

pub struct Session<'a> {
    driver: Driver<'a>,
    command: Command,
    running: Option<Running>,
}

/// What stays the same throughout a launch.
struct Driver<'a> {
    adapter: &'a dyn Adapter,
    context: &'a Context<'a>,
    model: Option<&'a Server>,
    bell: &'a Bell,
    started: Instant,
}

struct Running {
    child: Child,
    conversation: Option<Box<dyn Conversation>>,
}

impl<'a> Session<'a> {
    pub fn new(
        adapter: &'a dyn Adapter,
        context: &'a Context,
        command: Command,
        model: Option<&'a Server>,
        bell: &'a Bell,
    ) -> Self {
        Self { driver: Driver { adapter, context, model, bell, started: Instant::now() }, command, running: None }
    }

    pub fn play(&mut self) -> Result<Vec<Ending>> {
        let (mut endings, context) = (Vec::new(), self.driver.context);
        match self.play_turns(&mut endings) {
            // A user's hook may be why, and only the evidence can say which.
            Err(problem) if problem.code == Code::Timeout && context.plan.workspace == Workspace::UsersWithHooks => {
                let now = SystemTime::UNIX_EPOCH.elapsed().map_err(Problem::internal)?;
                let at_us = now.as_micros().try_into().map_err(Problem::internal)?;
                endings.push(Ending::OutOfTime(Expiry { at_us, limit_seconds: context.timeout.as_secs() }));
            }
            played => played?,
        }
        Ok(endings)
    }

    fn play_turns(&mut self, endings: &mut Vec<Ending>) -> Result<()> {
        for (index, turn) in self.driver.context.plan.turns.iter().enumerate() {
            if turn.resume {
                self.quit()?;
                self.end();
            }
            if let Some(model) = self.driver.model {
                model.begin_turn(index, turn);
            }
            let running = match &mut self.running {
                Some(running) => {
                    running.conversation.iter_mut().for_each(|conversation| conversation.submit(&turn.prompt));
                    running
                }
                none => none.insert(self.driver.start(&self.command, turn)?),
            };
            let ending = self.driver.await_turn(running, turn)?;
            endings.push(ending);
            if ending == Ending::Endless {
                return Ok(());
            }
        }
        self.quit()
    }

    /// Leaves an interactive session the way a user would, so that its last hooks can fire.
    fn quit(&mut self) -> Result<()> {
        let Some(Running { child, conversation: Some(conversation) }) = &mut self.running else { return Ok(()) };
        if child.exit().is_some() {
            return Ok(());
        }
        conversation.quit();
        loop {
            match child.exit() {
                Some(Exit::Code(0)) => return Ok(()),
                Some(exit) => return Err(self.driver.crashed(exit)),
                None => drop(conversation.poll(self.driver.context, child)),
            }
            self.driver.wait(child, "quit")?;
        }
    }

    /// Ends the current process, whatever its state, and keeps its output in the fixture.
    pub fn end(&mut self) -> Option<Child> {
        let mut child = self.running.take()?.child;
        child.stop();
        let output = child.output();
        for (name, text) in
            [("stdout", output.stdout()), ("stderr", output.stderr()), ("screen", output.screen_text().into())]
        {
            let path = self.driver.context.places.path(&format!("${{launch}}/logs/{name}.log"));
            // Logs are a courtesy, and must not hide the result.
            let _ = std::fs::File::options()
                .create(true)
                .append(true)
                .open(path)
                .and_then(|mut log| log.write_all(text.as_bytes()));
        }
        drop(output);
        Some(child)
    }
}

impl Driver<'_> {
    fn start(&self, common: &Command, turn: &Turn) -> Result<Running> {
        let args = self.adapter.arguments(self.context, [common.args.clone(), turn.args.clone()].concat(), turn);
        if let Some(most) = process::too_long_for_cmd(&common.program, &args) {
            let name = &self.context.contract.name;
            let message =
                format!("{name} starts through a batch file, and its arguments pass cmd.exe's {most} characters.");
            return Err(Problem::new(Code::Unsupported, message, "Name the .exe in its package as the executable."));
        }
        let wiring = match self.context.plan.surface {
            Surface::Headless => Wiring::NoInput,
            Surface::Tui => Wiring::Terminal,
            Surface::AppServer => Wiring::Pipes,
        };
        let conversation = self.adapter.conversation(self.context, turn);
        let child = Child::spawn(&Command { args, ..common.clone() }, wiring, self.bell).map_err(|error| {
            let message = format!("{} could not be started: {}.", self.context.contract.name, error.kind());
            Problem::new(
                Code::RuntimeMissing,
                message,
                "Check that the executable runs, and that its interpreter is on PATH.",
            )
        })?;
        Ok(Running { child, conversation })
    }

    fn progress(&self) -> TurnProgress {
        self.model.map_or(TurnProgress { finished: true, ..TurnProgress::default() }, Server::progress)
    }

    fn await_turn(&self, running: &mut Running, turn: &Turn) -> Result<Ending> {
        let mut cut: Option<CutBy> = None;
        let mut idle_since: Option<Instant> = None;
        loop {
            if let Some(exit) = running.child.exit() {
                running.child.stop();
                return self.ending(running, turn, Some(exit), cut);
            }
            let progress = self.progress();
            if let Some(tool) = &progress.unoffered {
                let message =
                    format!("{} offered the model no {tool} tool that this release knows.", self.context.contract.name);
                return Err(Problem::new(
                    Code::ToolNotCalled,
                    message,
                    "Try without --model, or a newer agent-hook-probe.",
                ));
            }
            if progress.endless {
                return Ok(Ending::Endless);
            }
            // A runtime may retry a refusal for minutes, or wait at a dialog for ever.
            let at_start_up = running.conversation.is_some() && progress.requests == 0;
            if at_start_up || self.context.plan.live {
                self.complaint(&running.child).map_or(Ok(()), Err)?;
            }
            if let Some(due) = turn.cut.as_ref().filter(|due| cut.is_none() && self.is_due(due, &progress)) {
                cut = Some(due.by);
                match (due.by, &mut running.conversation) {
                    (CutBy::Interrupt, Some(conversation)) => conversation.interrupt(&running.child),
                    (CutBy::Interrupt, None) => running.child.interrupt(),
                    (CutBy::Terminate, _) => running.child.terminate(),
                }
            }
            if cut != Some(CutBy::Terminate)
                && let Some(conversation) = &mut running.conversation
            {
                let activity = conversation.poll(self.context, &running.child);
                let answered = progress.requests > 0 && (progress.finished || progress.refused);
                idle_since = (answered && activity.idle).then(|| idle_since.unwrap_or_else(Instant::now));
                if activity.turn_over || idle_since.is_some_and(|since| since.elapsed() > IDLE_AFTER_ANSWER) {
                    return self.ending(running, turn, None, cut);
                }
                if activity.wants_approval {
                    // A real model's command is not ours to approve.
                    let strayed = || {
                        Problem::new(
                            Code::ModelStrayed,
                            "The model asked for more than the canary needs.",
                            "Run it again.",
                        )
                    };
                    self.model.ok_or_else(strayed)?.note_approval();
                    conversation.approve(&running.child);
                }
            }
            self.wait(&running.child, "finish its turn")?;
        }
    }

    fn is_due(&self, cut: &Cut, progress: &TurnProgress) -> bool {
        cut.after_file.as_ref().map_or(progress.stalled, |file| self.context.places.path(file).exists())
    }

    fn ending(&self, running: &Running, turn: &Turn, exit: Option<Exit>, cut: Option<CutBy>) -> Result<Ending> {
        let progress = self.progress();
        let finished = progress.finished || turn.is_command();
        // An interactive session has no business exiting before it is told to.
        let clean = exit.is_none() || (exit == Some(Exit::Code(0)) && running.conversation.is_none());
        let has_only_asked = |sign: &String| finished && running.child.output().everything().contains(sign);
        let clean = clean || self.context.contract.fails_after_asking.as_ref().is_some_and(has_only_asked);
        let planned_exit = matches!(exit, Some(Exit::Code(_))) && running.conversation.is_none();
        if cut.is_some() {
            return Ok(Ending::Cut);
        }
        if progress.refused && (clean || planned_exit) {
            return Ok(Ending::ModelError);
        }
        let plan = self.context.plan;
        // A user's hook can put any words into the runtime's output, so the judge reads that with the hooks' calls in hand.
        if plan.workspace != Workspace::Ours && (clean || planned_exit) {
            return Ok(if finished && clean { Ending::Completed } else { Ending::Early });
        }
        // A hook that is meant to stop a call may well make the runtime complain of that, and one that spoils a case's
        // prompt may make it blame a model that it never asked.
        let never_asked = progress.requests == 0 && !plan.live;
        let planned = |problem: &Problem| {
            plan.may_end_early
                && (problem.code == Code::ToolNotRun || (problem.code == Code::ModelError && never_asked))
        };
        let went_well = finished && clean && !self.context.plan.live;
        let errors = self.context.contract.errors.iter().filter(|known| known.despite_success || !went_well);
        let complaint = spec::recognise(errors, &self.adapter.complaints(self.context, &running.child.output()));
        complaint.filter(|problem| !planned(problem)).map_or(Ok(()), Err)?;
        match exit {
            _ if finished && clean => Ok(Ending::Completed),
            Some(_) if planned_exit && self.context.plan.may_end_early => Ok(Ending::Early),
            Some(exit) if !clean => Err(self.crashed(exit)),
            _ => Ok(Ending::Early),
        }
    }

    fn complaint(&self, child: &Child) -> Option<Problem> {
        let is_ours = self.context.plan.workspace == Workspace::Ours;
        let errors = self.context.contract.errors.iter().filter(|known| is_ours || known.code == Code::StartupDialog);
        spec::recognise(errors, &self.adapter.complaints(self.context, &child.output()))
    }

    fn crashed(&self, exit: Exit) -> Problem {
        Problem::new(
            Code::Crashed,
            format!("{} ended unexpectedly, with {exit}.", self.context.contract.name),
            READ_THE_LOGS,
        )
    }

    fn wait(&self, child: &Child, goal: &str) -> Result<()> {
        if process::cancelled() {
            return Err(Problem::interrupted());
        }
        if self.started.elapsed() > self.context.timeout {
            let message =
                format!("{} did not {goal} within {} s.", self.context.contract.name, self.context.timeout.as_secs());
            let timeout = Problem::new(Code::Timeout, message, format!("Raise --timeout. {READ_THE_LOGS}"));
            return Err(self.complaint(child).unwrap_or(timeout));
        }
        self.bell.wait();
        Ok(())
    }
}

//! The thread that trains for the lab. It takes commands on one channel and publishes snapshots on another, and never
//! blocks on its reader: an unread snapshot is replaced.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::lab_store::LabStore;
use super::rate_limit::RateLimit;
use super::session::Session;
use super::snapshot::Snapshot;
use crate::experiment::Experiment;
use crate::store::{Destination, Entry, Status, delete_run};
use crate::validation::{Cancellation, Error, Result};

/// The longest that the worker trains without checking for commands.
const TIME_SLICE: Duration = Duration::from_millis(20);
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(60);
/// A run is brief until it has taken this long to compute. A brief run is first saved at this age.
const MAX_BRIEF_COMPUTE_TIME: Duration = Duration::from_secs(1);
const FIRST_SAVE_AGE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Command {
    /// Train at this rate, or pause.
    RateLimit(Option<RateLimit>),
    /// One generation or decision.
    Step,
    /// Add this many generations or epochs.
    Extend(u32),
    /// Begin another run with this name. The last one is saved, unless it is this worker's own, brief and unfinished.
    Restart(Box<Experiment>, String),
    /// Save or move the run there.
    Keep(Destination),
    /// Save and end.
    Stop,
}

pub struct Worker {
    commands: Sender<Command>,
    cancellation: Cancellation,
    pub snapshots: Receiver<Snapshot>,
    /// Commands that were refused. Training continues.
    pub input_errors: Receiver<Error>,
    /// Gets one message when the thread ends: where the run is saved. A panic arrives here as an error.
    pub ended: Receiver<Result<Option<PathBuf>>>,
}

impl Worker {
    /// It starts paused. A session that has no directory yet gets one called `name` in the lab's store.
    pub fn spawn(mut session: Session, name: String, store: LabStore) -> Self {
        let ((commands, command_receiver), (error_sender, input_errors)) = (unbounded(), unbounded());
        let ((snapshot_sender, snapshots), (end_sender, ended)) = (bounded(1), bounded(1));
        let cancellation = Cancellation::default();
        session.set_cancellation(cancellation.clone());
        let mut state = WorkerState {
            run: LabRun::new(session, name),
            store,
            rate_limit: None,
            cancellation: cancellation.clone(),
            snapshot_channel: (snapshot_sender, snapshots.clone()),
            error_sender,
            next_work: Instant::now(),
            next_snapshot: Instant::now(),
            command_count: 0,
            restart_count: 0,
        };
        std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| state.run_command_loop(&command_receiver)));
            // The run is unlocked before its end is reported.
            let directory = state.run.session.writer.take().map(|writer| writer.get_directory().to_owned());
            let outcome = outcome
                .unwrap_or_else(|_| Err(Error::Failed("training stopped on an internal error".into())));
            _ = end_sender.send(outcome.map(|()| directory));
        });
        Self { commands, cancellation, snapshots, input_errors, ended }
    }

    /// A worker that has ended ignores it.
    pub fn send(&self, command: Command) {
        if matches!(command, Command::Stop | Command::Restart(..)) {
            self.cancellation.cancel();
        }
        _ = self.commands.send(command);
    }

    /// Waits for the last save, but not past the deadline.
    pub fn join(&self, deadline: Instant) -> Result<Option<PathBuf>> {
        match self.ended.recv_deadline(deadline) {
            Err(RecvTimeoutError::Timeout) => Err(Error::Failed(
                "the last save did not finish in time, so the latest work may be unsaved".into(),
            )),
            outcome => outcome.unwrap_or(Ok(None)),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.send(Command::Stop);
    }
}

/// A session with what decides whether it is saved.
struct LabRun {
    session: Session,
    name: String,
    /// False for a run that was resumed, extended or kept.
    is_disposable: bool,
    start_time: Instant,
    compute_time: Duration,
    save_error: Option<String>,
    training_error: Option<String>,
}

impl LabRun {
    fn new(session: Session, name: String) -> Self {
        let is_disposable = session.writer.is_none();
        Self {
            session,
            name,
            is_disposable,
            start_time: Instant::now(),
            compute_time: Duration::ZERO,
            save_error: None,
            training_error: None,
        }
    }

    fn is_brief(&self) -> bool {
        self.is_disposable && self.compute_time < MAX_BRIEF_COMPUTE_TIME && !self.session.is_finished()
    }

    /// A run is a function of its settings, so one that the store holds in finished form is not saved again.
    fn save(&mut self, store: &LabStore) -> Result<()> {
        let session = &mut self.session;
        let has_progress = session.count_iterations() > 0 || self.compute_time >= MAX_BRIEF_COMPUTE_TIME;
        let saved = if session.writer.is_some() {
            session.save()
        } else if has_progress
            && store.find_identical(&session.experiment, &self.name, Status::Finished).is_none()
        {
            session.save_in(&store.get_destination(&self.name))
        } else {
            session.defer_save();
            Ok(())
        };
        self.save_error = saved.as_ref().err().map(Error::to_string);
        saved
    }

    fn get_save_deadline(&self) -> Option<Instant> {
        let earliest = if self.is_brief() { self.start_time + FIRST_SAVE_AGE } else { self.start_time };
        self.session.get_save_deadline().map(|deadline| deadline.max(earliest))
    }

    fn delete_files(self, store: &LabStore) -> Result<()> {
        let directory = self.session.get_directory().map(PathBuf::from);
        drop(self);
        directory
            .filter(|directory| Entry::read(directory).note.is_empty())
            .map_or(Ok(()), |directory| delete_run(&directory, &store.get_directory()).map(drop))
    }
}

struct WorkerState {
    run: LabRun,
    store: LabStore,
    rate_limit: Option<RateLimit>,
    cancellation: Cancellation,
    snapshot_channel: (Sender<Snapshot>, Receiver<Snapshot>),
    error_sender: Sender<Error>,
    next_work: Instant,
    next_snapshot: Instant,
    command_count: u64,
    restart_count: u64,
}

impl WorkerState {
    fn run_command_loop(&mut self, commands: &Receiver<Command>) -> Result<()> {
        loop {
            let can_train = !self.run.session.is_finished() && self.run.training_error.is_none();
            let next_work = self.rate_limit.filter(|_| can_train).map(|_| self.next_work);
            if next_work.is_none() || self.next_snapshot <= Instant::now() {
                self.publish_snapshot()?;
            }
            let command = match next_work.into_iter().chain(self.run.get_save_deadline()).min() {
                Some(deadline) => commands.recv_deadline(deadline),
                None => commands.recv().map_err(RecvTimeoutError::from),
            };
            match command {
                Ok(Command::Stop) | Err(RecvTimeoutError::Disconnected) => {
                    return self.run.save(&self.store).map_err(|error| {
                        Error::Failed(format!("the latest work of {} is not saved: {error}", self.run.name))
                    });
                }
                Ok(command) => {
                    self.handle_command(command).unwrap_or_else(|error| _ = self.error_sender.send(error));
                    self.command_count += 1;
                    self.next_snapshot = Instant::now();
                }
                Err(RecvTimeoutError::Timeout) if next_work.is_some_and(|time| time <= Instant::now()) => {
                    self.train_at_rate()
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.run.get_save_deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                // The next snapshot reports a failure.
                _ = self.run.save(&self.store);
            }
        }
    }

    fn handle_command(&mut self, command: Command) -> Result<()> {
        let session = &mut self.run.session;
        match command {
            Command::RateLimit(rate_limit) => {
                (self.rate_limit, self.next_work) = (rate_limit, Instant::now())
            }
            Command::Step => self.train(1),
            Command::Extend(count) => {
                session.set_length(session.experiment.count_planned_iterations().saturating_add(count))?;
                self.run.is_disposable = false;
            }
            Command::Restart(experiment, name) => {
                self.cancellation.reset();
                self.restart(*experiment, name)?;
            }
            Command::Keep(destination) => {
                match &mut session.writer {
                    Some(writer) => destination.check().and_then(|()| writer.move_to(&destination))?,
                    None => session.save_in(&destination)?,
                }
                self.run.is_disposable = false;
            }
            Command::Stop => {}
        }
        Ok(())
    }

    fn restart(&mut self, experiment: Experiment, name: String) -> Result<()> {
        let mut session = Session::new(experiment, None)?;
        session.set_cancellation(self.cancellation.clone());
        if !self.run.is_brief() {
            self.run
                .save(&self.store)
                .map_err(|error| Error::Failed(format!("restarting would lose this run: {error}")))?;
        }
        let previous = std::mem::replace(&mut self.run, LabRun::new(session, name));
        self.restart_count += 1;
        if previous.is_brief() { previous.delete_files(&self.store) } else { Ok(()) }
    }

    fn train_at_rate(&mut self) {
        let Some(rate) =
            self.rate_limit.and_then(|limit| limit.get_rate(self.run.session.experiment.get_schema()))
        else {
            return self.train(u64::MAX);
        };
        let count = (rate / 10).max(1);
        self.next_work = Instant::now() + Duration::from_secs(1) * count / rate;
        self.train(count.into());
    }

    fn train(&mut self, max_count: u64) {
        let (start_time, session) = (Instant::now(), &mut self.run.session);
        // Inside the pool, dispatching a generation's jobs wakes no sleeping thread.
        let trained = rayon::scope(|_| session.advance_for(TIME_SLICE, max_count));
        self.run.training_error = trained.err().map(|error| error.to_string());
        self.run.compute_time += start_time.elapsed();
    }

    fn publish_snapshot(&mut self) -> Result<()> {
        let snapshot = Snapshot {
            name: self.run.name.clone(),
            save_error: self.run.save_error.clone(),
            training_error: self.run.training_error.clone(),
            command_count: self.command_count,
            restart_count: self.restart_count,
            ..Snapshot::from_session(&self.run.session)?
        };
        _ = self.snapshot_channel.1.try_recv();
        _ = self.snapshot_channel.0.try_send(snapshot);
        self.next_snapshot = Instant::now() + SNAPSHOT_INTERVAL;
        Ok(())
    }
}

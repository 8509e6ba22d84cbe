//! One run in progress: a learner, and the directory that it is saved in.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::experiment::{
    Assessment, Experiment, FinalResult, Learner, Override, Parent, Source, UNLIMITED_SIZE, create_learner,
};
use crate::store::{
    Curves, Destination, Entry, Journal, PolicySelector, Run, RunState, Status, Summary, Writer,
};
use crate::validation::{Cancellation, Context, Error, Result, bail, ensure};

/// A finished run is tested on this many held-out trials.
pub const TEST_TRIALS: u64 = 1000;
/// The interval between saves grows with their duration, to keep their cost to a fortieth of the run.
const SAVE_INTERVALS: Range<Duration> = Duration::from_secs(1)..Duration::from_secs(20);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// Without a screen, a run stops when its saves have failed for this long.
const RETRY_TIMEOUT: Duration = Duration::from_secs(8);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// What a run can start from.
pub enum Ancestor {
    Run(Box<Run>),
    /// A controller or a rule table.
    File(Source),
}

pub struct Session {
    pub experiment: Arc<Experiment>,
    pub learner: Box<dyn Learner>,
    pub curves: Curves,
    pub result: Option<FinalResult>,
    pub writer: Option<Writer>,
    journal: Journal,
    cancellation: Cancellation,
    /// When the work done since the last save must be saved, if there is any.
    save_deadline: Option<Instant>,
    save_interval: Duration,
}

impl Session {
    /// A run that is not yet saved anywhere.
    pub fn new(mut experiment: Experiment, ancestor: Option<&Ancestor>) -> Result<Self> {
        let mut learner = create_learner(&experiment, None)?;
        experiment.from = match (ancestor, &experiment.from) {
            (None, None) => None,
            (None, Some(Parent { name, .. })) => bail!(
                "from: it began with {name}; pass that to --from, or delete `from` to start from random weights"
            ),
            (Some(Ancestor::Run(run)), _) => {
                let name = run.directory.display().to_string();
                run.check_champion_file()?;
                learner
                    .inherit(&run.create_evaluator(PolicySelector::Chosen)?, Some(&*run.learner))
                    .context(format_args!("--from {name}"))?;
                Some(run.experiment.as_parent(name, run.count_iterations()))
            }
            (Some(Ancestor::File(source)), _) => {
                learner
                    .inherit(&learner.import_policy(source)?, None)
                    .context(format_args!("--from {source}"))?;
                Some(Parent {
                    name: source.to_string(),
                    training: crc32fast::hash(&source.read_bytes(UNLIMITED_SIZE)?),
                })
            }
        };
        let journal = Journal::new(&*learner);
        Ok(Self::from_parts(experiment, learner, Curves::new(&journal.history.columns), journal))
    }

    fn from_parts(
        experiment: Experiment,
        learner: Box<dyn Learner>,
        curves: Curves,
        journal: Journal,
    ) -> Self {
        let (cancellation, save_interval) = (Cancellation::default(), SAVE_INTERVALS.start);
        Self {
            experiment: experiment.into(),
            learner,
            curves,
            result: None,
            writer: None,
            journal,
            cancellation,
            save_deadline: None,
            save_interval,
        }
    }

    /// Also returns a warning if another engine trained the run.
    pub fn resume(directory: &Path) -> Result<(Self, Option<String>)> {
        let (writer, run, journal) = Writer::reopen(directory)?;
        let (curves, warning) = (run.read_curves()?, run.describe_other_engine());
        let mut session = Self {
            result: run.result,
            writer: Some(writer),
            ..Self::from_parts(run.experiment, run.learner, curves, journal)
        };
        session.reopen_if_extended();
        // A save restores the files that follow from the checkpoint. A finished run of another engine is left as it is.
        let is_archived =
            session.is_finished() && warning.is_some() && Entry::read(directory).status == Status::Finished;
        session.save_deadline = (!is_archived).then(Instant::now);
        Ok((session, warning))
    }

    pub fn set_cancellation(&mut self, cancellation: Cancellation) {
        self.learner.set_cancellation(cancellation.clone());
        self.cancellation = cancellation;
    }

    /// Changes how many generations or epochs the run is to have. Any other change would make it a different run.
    pub fn apply_overrides(&mut self, overrides: &[Override]) -> Result<()> {
        let key = self.experiment.get_length_key();
        if overrides.is_empty() {
            return Ok(());
        }
        let changed = self.experiment.with_overrides(overrides)?;
        if let Some((other, _)) = changed.find_difference(&self.experiment) {
            bail!("only {key} can change in a run; for a new {other}, start a run `--from` this one");
        }
        self.set_length(changed.count_planned_iterations())
    }

    pub fn set_length(&mut self, length: u32) -> Result<()> {
        let (done, schema) = (self.count_iterations(), self.experiment.get_schema());
        ensure!(
            length >= done,
            "{}: the run already has {done} {}s; give {done} or more",
            schema.length_key,
            schema.unit
        );
        if length != self.experiment.count_planned_iterations() {
            ensure!(
                !self.learner.has_stopped_early(),
                "{}: `stop_on_success` has ended this run; start another `--from` it",
                schema.length_key
            );
            self.experiment = self.experiment.with_length(length)?.into();
            self.save_deadline = Some(Instant::now());
            self.reopen_if_extended();
        }
        Ok(())
    }

    fn reopen_if_extended(&mut self) {
        let has_work = !self.is_training_over();
        if let Some(result) = self.result.take_if(|_| has_work) {
            self.learner.keep_champion(&result);
        }
    }

    pub fn get_directory(&self) -> Option<&Path> {
        self.writer.as_ref().map(Writer::get_directory)
    }

    pub fn count_iterations(&self) -> u32 {
        self.learner.count_iterations()
    }

    fn is_training_over(&self) -> bool {
        self.count_iterations() >= self.experiment.count_planned_iterations()
            || self.learner.has_stopped_early()
    }

    pub fn is_finished(&self) -> bool {
        self.result.is_some()
    }

    /// One generation or one decision. After the last, it chooses the champion and tests it.
    fn advance(&mut self) -> Result<()> {
        if !self.is_training_over() {
            if let Some(row) = self.learner.advance()? {
                self.curves.push(self.journal.record(&row, &*self.learner));
            }
            if let Some(updated) = self.learner.take_updated_experiment() {
                self.experiment = Experiment {
                    from: self.experiment.from.clone(),
                    ..updated.with_length(self.experiment.count_planned_iterations())?
                }
                .into();
            }
            self.save_deadline.get_or_insert_with(|| Instant::now() + self.save_interval);
        }
        if self.is_training_over() {
            self.result = Some(self.run_final_test()?);
            self.save_deadline = Some(Instant::now());
        }
        Ok(())
    }

    fn run_final_test(&self) -> Result<FinalResult> {
        let learner = &self.learner;
        let assess = |policy| {
            Ok::<_, Error>(Assessment::from_trials(
                &learner.create_evaluator(policy)?.evaluate(0..TEST_TRIALS).context("the final test")?,
            ))
        };
        let (champion, champion_iteration) = learner.choose_policy()?;
        let mut result = FinalResult {
            test: assess(champion.clone())?,
            champion,
            champion_iteration,
            untrained_test: None,
            last_test: None,
        };
        if self.experiment.get_schema().has_baselines {
            let is_last = champion_iteration == Some(self.count_iterations());
            result.untrained_test = Some(assess(learner.get_untrained_policy())?);
            result.last_test = Some(if is_last { result.test } else { assess(learner.get_latest_policy())? });
        }
        Ok(result)
    }

    /// Advances up to `max_count` times, for about as long as `budget` or until it is cancelled.
    pub fn advance_for(&mut self, budget: Duration, max_count: u64) -> Result<()> {
        let deadline = Instant::now() + budget;
        for count in 0..max_count {
            if self.is_finished() || self.cancellation.is_cancelled() {
                break;
            }
            let iterations = self.count_iterations();
            match self.advance() {
                Err(error) if error.is_interrupted() => break,
                advanced => advanced?,
            }
            // A decision takes little longer than reading the clock.
            if (count % 64 == 0 || iterations == 0 || iterations != self.count_iterations())
                && Instant::now() >= deadline
            {
                break;
            }
        }
        Ok(())
    }

    /// Trains and saves until the run is finished or cancelled. `report` is called at short intervals.
    pub fn train_to_end(&mut self, mut report: impl FnMut(&Self) + Send) -> Result<()> {
        let mut failing_since = None;
        loop {
            // Inside the pool, dispatching a generation's jobs wakes no sleeping thread.
            let trained = rayon::scope(|_| self.advance_for(PROGRESS_INTERVAL, u64::MAX));
            report(self);
            let is_over = trained.is_err() || self.is_finished() || self.cancellation.is_cancelled();
            if !is_over && !self.is_save_due() {
                continue;
            }
            match self.save() {
                Ok(()) if is_over => return trained,
                Ok(()) => failing_since = None,
                Err(Error::Io { .. })
                    if !self.cancellation.is_cancelled()
                        && failing_since.get_or_insert_with(Instant::now).elapsed() < RETRY_TIMEOUT =>
                {
                    std::thread::sleep(if is_over { RETRY_INTERVAL } else { Duration::ZERO });
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn summarize(&self) -> Summary {
        Summary::new(&self.experiment, &*self.learner, &self.curves, self.result.as_ref())
    }

    pub fn get_save_deadline(&self) -> Option<Instant> {
        self.save_deadline
    }

    pub fn is_save_due(&self) -> bool {
        self.save_deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    /// Drops the deadline of a run that has no progress to save.
    pub(super) fn defer_save(&mut self) {
        self.save_deadline = None;
    }

    pub fn save_in(&mut self, destination: &Destination) -> Result<()> {
        self.write_run(Some(destination))
    }

    /// Does nothing if there is no unsaved work. After a failure, the next save is due shortly.
    pub fn save(&mut self) -> Result<()> {
        if self.save_deadline.is_some() { self.write_run(None) } else { Ok(()) }
    }

    fn write_run(&mut self, destination: Option<&Destination>) -> Result<()> {
        let start_time = Instant::now();
        let state = RunState {
            experiment: &self.experiment,
            learner: &*self.learner,
            result: self.result.as_ref(),
            summary: self.summarize(),
        };
        let written = match (destination, &mut self.writer) {
            (Some(destination), writer) => {
                Writer::create(destination, state, &mut self.journal).map(|created| *writer = Some(created))
            }
            (None, writer) => writer.as_mut().map_or(Ok(()), |writer| writer.save(state, &mut self.journal)),
        };
        self.save_interval = (start_time.elapsed() * 40).clamp(SAVE_INTERVALS.start, SAVE_INTERVALS.end);
        self.save_deadline = written.is_err().then(|| Instant::now() + RETRY_INTERVAL);
        written
    }
}

//! Trains a sweep's members. Each is an ordinary run, and finished members are skipped.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use crate::experiment::Experiment;
use crate::runner::Session;
use crate::store::{Destination, Entry, Run, Status, is_run};
use crate::validation::{Cancellation, Error, Result, bail, ensure};

/// How often a member that another process is training is checked.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Member {
    pub directory: PathBuf,
    /// Shared by the members that differ only in their seed.
    pub base: Arc<Experiment>,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MemberState {
    Missing,
    Unfinished,
    Finished,
}

impl Member {
    pub(super) fn new(out: &Path, name_prefix: &str, base: &Arc<Experiment>, seed: u64) -> Self {
        Self { directory: out.join(format!("{name_prefix}seed={seed}")), base: base.clone(), seed }
    }

    pub(super) fn get_name_prefix(&self) -> String {
        self.directory
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .rsplit_once("seed=")
            .map_or("", |(prefix, _)| prefix)
            .into()
    }

    fn create_experiment(&self) -> Experiment {
        Experiment { seed: self.seed, ..Experiment::clone(&self.base) }
    }

    /// Refuses a run in its directory that has other settings. Only its length may be shorter.
    fn read_state(&self) -> Result<MemberState> {
        if !is_run(&self.directory) {
            return Ok(MemberState::Missing);
        }
        let (run, name, length) =
            (Run::open(&self.directory)?, self.directory.display(), self.base.count_planned_iterations());
        if let Some((key, [actual, expected])) = run.experiment.find_difference(&self.create_experiment()) {
            bail!("{name} was run with another {key} ({actual}, not {expected}); choose another --out");
        }
        let done = run.count_iterations();
        ensure!(
            done <= length,
            "{name} was run with another {} ({done}, not {length}); choose another --out",
            self.base.get_length_key()
        );
        let is_finished = run.result.is_some()
            && (done == length || run.learner.has_stopped_early())
            && Entry::read(&self.directory).status == Status::Finished;
        Ok(if is_finished { MemberState::Finished } else { MemberState::Unfinished })
    }

    /// `None` if it is finished. Fails with `ResourceBusy` while another process has it.
    fn open_session(&self) -> Result<Option<Session>> {
        match self.read_state()? {
            MemberState::Finished => Ok(None),
            MemberState::Unfinished => {
                let (mut session, _) = Session::resume(&self.directory)?;
                let length = if session.learner.has_stopped_early() {
                    session.experiment.count_planned_iterations()
                } else {
                    self.base.count_planned_iterations()
                };
                session.set_length(length).map(|()| Some(session))
            }
            MemberState::Missing => {
                let mut session = Session::new(self.create_experiment(), None)?;
                match session.save_in(&Destination::Exact(self.directory.clone())) {
                    Err(_) if is_run(&self.directory) => self.open_session(),
                    saved => saved.map(|()| Some(session)),
                }
            }
        }
    }

    /// Trains until it is finished or cancelled, and reports each further fraction of its length.
    fn train(&self, cancellation: &Cancellation, report: &(impl Fn(f64) + Sync)) -> Result<MemberState> {
        let Some(mut session) = self.open_session()? else {
            report(1.0);
            return Ok(MemberState::Finished);
        };
        let mut reported = 0.0;
        session.set_cancellation(cancellation.clone());
        session.train_to_end(|session| {
            let fraction = if session.is_finished() {
                1.0
            } else {
                f64::from(session.count_iterations()) / f64::from(self.base.count_planned_iterations())
            };
            report(fraction - std::mem::replace(&mut reported, fraction));
        })?;
        Ok(if session.is_finished() { MemberState::Finished } else { MemberState::Unfinished })
    }
}

/// A directory that holds other settings is refused. A damaged member fails later, on its own.
pub fn read_states(members: &[Member]) -> Result<Vec<MemberState>> {
    let read_state = |member: &Member| match member.read_state() {
        Err(Error::Failed(_) | Error::Io { .. }) => Ok(MemberState::Unfinished),
        state => state,
    };
    members.par_iter().map(read_state).collect()
}

/// A member that another process is training goes to the back of the queue, until that process is done with it.
///
/// Each worker has a thread pool of its own. In one shared pool, a member that waits for its jobs could steal
/// another whole run, and would neither save nor stop until that was done.
pub fn train_members(
    members: &[Member],
    cancellation: &Cancellation,
    report: impl Fn(f64) + Sync,
) -> Vec<Result<MemberState>> {
    let thread_count = rayon::current_num_threads();
    let worker_count = thread_count.min(members.len()).max(1);
    let (sender, queue) = crossbeam_channel::unbounded();
    (0..members.len()).for_each(|index| _ = sender.send((index, Duration::ZERO)));
    let train_queued = || {
        let mut outcomes = Vec::new();
        for (index, delay) in queue.try_iter().take_while(|_| !cancellation.is_cancelled()) {
            std::thread::sleep(delay);
            match catch_unwind(AssertUnwindSafe(|| members[index].train(cancellation, &report))) {
                Ok(Err(error)) if error.has_io_kind(ErrorKind::ResourceBusy) => {
                    _ = sender.send((index, POLL_INTERVAL))
                }
                outcome => outcomes.push((
                    index,
                    outcome.unwrap_or_else(|_| Err(Error::Failed("it stopped on an internal error".into()))),
                )),
            }
        }
        outcomes
    };
    let run_worker = || {
        rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count / worker_count)
            .build()
            .map_or_else(|_| train_queued(), |pool| pool.install(train_queued))
    };
    let mut outcomes: Vec<Result<MemberState>> = members.iter().map(|_| Ok(MemberState::Missing)).collect();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count).map(|_| scope.spawn(run_worker)).collect();
        for (index, outcome) in workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()) {
            outcomes[index] = outcome;
        }
    });
    outcomes
}

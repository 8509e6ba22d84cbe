//! A run's state at one instant, for screens.

use std::path::PathBuf;
use std::sync::Arc;

use super::session::Session;
use crate::experiment::{Detail, Experiment, PolicyEvaluator};
use crate::store::{Curves, Summary};
use crate::validation::Result;

#[derive(Clone)]
pub struct Snapshot {
    pub experiment: Arc<Experiment>,
    pub summary: Summary,
    pub curves: Curves,
    /// The latest policy, or the chosen one when the run is finished.
    pub champion: PolicyEvaluator,
    pub detail: Detail,
    /// What is being prepared before the first iteration.
    pub preparation: Option<String>,
    /// The name that the lab gives the run, and where it is being saved.
    pub name: String,
    pub directory: Option<PathBuf>,
    /// Why the last save failed. Training continues, and the save is retried.
    pub save_error: Option<String>,
    /// Why training has stopped.
    pub training_error: Option<String>,
    /// How many commands the worker has executed, and how many of those began a new run.
    pub command_count: u64,
    pub restart_count: u64,
}

impl Snapshot {
    /// Grows with every generation or decision, and when the run is finished.
    pub fn get_progress(&self) -> (u32, u64, bool) {
        (
            self.summary.done,
            self.detail.get_robot().map_or(0, |(_, agent)| agent.decisions),
            self.summary.is_finished(),
        )
    }

    pub fn from_session(session: &Session) -> Result<Self> {
        let Session { learner, result, curves, .. } = session;
        let champion =
            result.as_ref().map_or_else(|| learner.get_latest_policy(), |result| result.champion.clone());
        Ok(Self {
            experiment: session.experiment.clone(),
            summary: session.summarize(),
            curves: curves.clone(),
            champion: learner.create_evaluator(champion)?.detach_cancellation(),
            detail: learner.inspect(),
            preparation: learner.describe_preparation(),
            directory: session.get_directory().map(Into::into),
            name: String::new(),
            save_error: None,
            training_error: None,
            command_count: 0,
            restart_count: 0,
        })
    }
}

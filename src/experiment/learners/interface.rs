//! What every learner does, and the types that it exchanges with the store and the screens.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::summary::LearnerSummary;
use crate::action_selection::{Agent, Classifiers, GoalProgress, GoalTaskConfig, SavedAgent};
use crate::evolution::{Archive, EvolutionState};
use crate::experiment::assessment::Assessment;
use crate::experiment::evaluator::PolicyEvaluator;
use crate::experiment::files::source::Source;
use crate::experiment::settings::Experiment;
use crate::validation::{Cancellation, Result, bail};

pub trait Learner: Send + Sync {
    /// The columns of `history.csv`. The first counts generations or epochs.
    fn list_columns(&self) -> Vec<&'static str>;
    /// One generation or one decision. Returns the row of history that this completes. An error changes nothing.
    fn advance(&mut self) -> Result<Option<HistoryRow>>;
    /// The generations or epochs done.
    fn count_iterations(&self) -> u32;
    fn count_training_steps(&self) -> u64;
    fn summarize(&self) -> LearnerSummary;
    fn inspect(&self) -> Detail;
    fn set_cancellation(&mut self, cancellation: Cancellation);

    fn save_state(&self) -> LearnerState;
    /// The state needed to replay the current iteration, if the learner stores it.
    fn take_snapshot(&self) -> Option<LearnerSnapshot>;
    /// The policy after `iteration`, from the last snapshot at or before it.
    fn load_policy(&self, snapshot: LearnerSnapshot, iteration: u32) -> Result<LoadedPolicy>;

    /// The last generation's best, or the current rules.
    fn get_latest_policy(&self) -> PolicyParameters;
    /// A random network, or the initial rules.
    fn get_untrained_policy(&self) -> PolicyParameters;
    /// The best candidate on validation trials, and the iteration that produced it.
    fn choose_policy(&self) -> Result<(PolicyParameters, Option<u32>)>;
    fn create_evaluator(&self, policy: PolicyParameters) -> Result<PolicyEvaluator>;
    /// Reads a controller or a rule table for this learner's task.
    fn import_policy(&self, source: &Source) -> Result<PolicyEvaluator>;
    /// Starts again from a champion, and from the learner that it came from if there is one.
    fn inherit(&mut self, champion: &PolicyEvaluator, parent: Option<&dyn Learner>) -> Result<()>;

    /// The genomes that a run started from this one begins with.
    fn list_ancestors(&self) -> Vec<f32> {
        Vec::new()
    }

    /// Keeps a finished run's champion among the candidates when the run is extended.
    fn keep_champion(&mut self, _: &FinalResult) {}

    fn has_stopped_early(&self) -> bool {
        false
    }

    /// What is being prepared before the first iteration.
    fn describe_preparation(&self) -> Option<String> {
        None
    }

    /// The experiment, once after preparation has added to it.
    fn take_updated_experiment(&mut self) -> Option<Experiment> {
        None
    }

    fn get_training_trials(&self, _iteration: u32) -> Result<Range<u64>> {
        bail!("--training replays the trials of an evolution run's --generation")
    }
}

/// One row of the history. A column that was not measured is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistoryRow(pub Vec<(&'static str, f64)>);

impl HistoryRow {
    pub fn from_cells(cells: impl IntoIterator<Item = (&'static str, Option<f64>)>) -> Self {
        Self(cells.into_iter().filter_map(|(column, value)| Some((column, value?))).collect())
    }

    pub fn get(&self, column: &str) -> Option<f64> {
        self.0.iter().find(|(own, _)| *own == column).map(|(_, value)| *value)
    }
}

/// What a checkpoint holds of a learner. The serialised names here and below belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LearnerState {
    #[serde(rename = "evolution")]
    Evolution(Box<EvolutionState>),
    #[serde(rename = "goal")]
    Goal(Box<GoalState>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalState {
    pub agent: SavedAgent,
    pub progress: GoalProgress,
    /// The evolution of the first skill that has no controller yet.
    pub skill: Option<EvolutionState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LearnerSnapshot {
    #[serde(rename = "genome")]
    Genome(Vec<f32>),
    #[serde(rename = "agent")]
    Agent(Box<SavedAgent>),
}

/// The parameters of a policy to test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PolicyParameters {
    #[serde(rename = "genome")]
    Genome(Vec<f32>),
    /// With the period whose world they are tested in.
    #[serde(rename = "rules")]
    Rules(Classifiers, usize),
}

/// A finished run's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalResult {
    pub champion: PolicyParameters,
    pub champion_iteration: Option<u32>,
    pub test: Assessment,
    /// The same test of the untrained and of the last policy.
    pub untrained_test: Option<Assessment>,
    pub last_test: Option<Assessment>,
}

pub struct LoadedPolicy {
    pub policy: PolicyParameters,
    /// The goal robot in the middle of its training.
    pub agent: Option<(Arc<GoalTaskConfig>, Agent)>,
    /// The training steps after each iteration that had to be trained again, to check against the history.
    pub retrained_steps: Vec<(u32, u64)>,
}

/// A learner's inner state, for screens.
#[derive(Clone)]
pub enum Detail {
    /// The fitnesses run from the best down.
    Population {
        fitnesses: Vec<f64>,
        diversity: f64,
        archive: Option<Arc<Archive>>,
    },
    Robot(Arc<GoalTaskConfig>, Box<Agent>),
}

impl Detail {
    pub fn get_archive(&self) -> Option<&Arc<Archive>> {
        if let Self::Population { archive, .. } = self { archive.as_ref() } else { None }
    }

    pub fn get_robot(&self) -> Option<(&Arc<GoalTaskConfig>, &Agent)> {
        if let Self::Robot(config, agent) = self { Some((config, agent)) } else { None }
    }
}

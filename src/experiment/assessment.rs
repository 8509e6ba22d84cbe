//! The result of testing a champion on many trials.

use serde::{Deserialize, Serialize};

use crate::action_selection::EpisodeResult;
use crate::evolution::{Evaluator, IndexedTrial, TrialOutcome};
use crate::sim::ScalarPose;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrialResult {
    /// x, y and heading.
    pub start: [f64; 3],
    pub success: bool,
    /// For the goal robot, which a contact does not stop: whether it touched anything.
    pub crashed: bool,
    pub steps: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitness: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub descriptor: Vec<f32>,
    /// What the shortest path takes at top speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest_steps: Option<f64>,
}

impl TrialResult {
    /// The trials' indices, from the worst result up.
    pub fn rank_worst_first(results: &[Self]) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..results.len()).collect();
        indices.sort_by(|&a, &b| {
            results[a]
                .get_rank_key()
                .partial_cmp(&results[b].get_rank_key())
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        indices
    }

    /// Lower is worse. A goal that was missed is worse than any that was reached.
    fn get_rank_key(&self) -> (bool, f64) {
        self.fitness.map_or_else(
            || (self.success, -f64::from(self.steps) / self.fewest_steps.unwrap_or(1.0)),
            |fitness| (true, fitness),
        )
    }

    pub(super) fn from_outcome(evaluator: &Evaluator, trial: &IndexedTrial, outcome: TrialOutcome) -> Self {
        let TrialOutcome { fitness, success, crashed, steps, descriptor, .. } = outcome;
        let descriptor = descriptor[..evaluator.task.count_descriptor_values()].to_vec();
        Self {
            start: to_array(trial.trial.start),
            success,
            crashed,
            steps,
            fitness: Some(fitness),
            descriptor,
            coverage: None,
            fewest_steps: None,
        }
    }
}

impl From<EpisodeResult> for TrialResult {
    fn from(EpisodeResult { start, reached, touched, steps, fewest_steps, .. }: EpisodeResult) -> Self {
        let (start, fewest_steps) = (to_array(start), Some(fewest_steps));
        Self {
            start,
            success: reached,
            crashed: touched,
            steps,
            fitness: None,
            descriptor: Vec::new(),
            coverage: None,
            fewest_steps,
        }
    }
}

fn to_array(start: ScalarPose) -> [f64; 3] {
    [start.at.x, start.at.y, start.heading]
}

/// Means over a set of trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// How many trials there were.
    pub trials: usize,
    /// The fraction of trials that succeeded.
    pub success: f64,
    /// The fraction of trials in which the robot touched something.
    pub crashed: f64,
    /// The mean length of a trial.
    pub steps: f64,
    /// For evolved controllers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitness: Option<f64>,
    /// For tasks with a zone: the fraction of the reachable 100 mm squares that the robot entered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// For the goal task: steps taken over the steps that the shortest paths would take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stretch: Option<f64>,
}

impl Assessment {
    pub(crate) fn from_trials(results: &[TrialResult]) -> Self {
        let compute_mean = |value: fn(&TrialResult) -> Option<f64>| {
            results.iter().map(value).sum::<Option<f64>>().map(|total| total / results.len() as f64)
        };
        let steps = compute_mean(|trial| Some(trial.steps.into())).unwrap_or_default();
        Self {
            trials: results.len(),
            success: compute_mean(|trial| Some(u8::from(trial.success).into())).unwrap_or_default(),
            crashed: compute_mean(|trial| Some(u8::from(trial.crashed).into())).unwrap_or_default(),
            steps,
            fitness: compute_mean(|trial| trial.fitness),
            coverage: compute_mean(|trial| trial.coverage),
            stretch: compute_mean(|trial| trial.fewest_steps).map(|fewest| steps / fewest),
        }
    }

    /// The stretch if each trial that missed the goal had gone on for `extra_steps` more.
    pub(crate) fn extend_stretch(&self, extra_steps: f64) -> Option<f64> {
        self.stretch.map(|stretch| stretch * (1.0 + (1.0 - self.success) * extra_steps / self.steps))
    }

    /// Fitness, or for the goal task stretch.
    pub(crate) fn get_headline(&self) -> f64 {
        self.fitness.or(self.stretch).unwrap_or(f64::NAN)
    }
}

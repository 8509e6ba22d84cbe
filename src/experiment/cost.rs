//! Estimates how long an experiment takes to train, so that a sweep can be divided into tasks.

use super::settings::{Experiment, Method};
use crate::action_selection::DECISIONS_PER_EPOCH;
use crate::evolution::Topology;

/// In steps of the maze's MLP-5: one decision of the goal robot, a step without its network, and one weight.
const DECISION_COST: f64 = 300.0;
const STEP_BASE_COST: f64 = 0.3;
const WEIGHT_COST: f64 = 0.012;

impl Experiment {
    /// The training time, in steps of the maze's MLP-5.
    pub(crate) fn estimate_cost(&self) -> f64 {
        match &self.method {
            Method::Evolution { network, evolution } => {
                let last = evolution.plan_trials(evolution.generations.get());
                // Each round of a race costs as much as the first.
                let trial_count = last.indices.end as f64 * f64::from(last.extra_rounds + 1)
                    / f64::from((2 << last.extra_rounds) - 1);
                let weight_count = Topology::new(network, 8).map_or(0, |topology| topology.count_genes());
                evolution.population.get() as f64
                    * trial_count
                    * f64::from(evolution.steps.get())
                    * (STEP_BASE_COST + WEIGHT_COST * weight_count as f64)
            }
            Method::Goal { classifiers, actions, .. } => {
                let skills = actions
                    .skills
                    .values()
                    .filter(|skill| skill.controller.is_none())
                    .filter_map(|skill| Self::from_saved(skill.evolve.clone()?).ok());
                f64::from(classifiers.epochs.get()) * DECISIONS_PER_EPOCH as f64 * DECISION_COST
                    + skills.map(|skill| skill.estimate_cost()).sum::<f64>()
            }
        }
    }
}

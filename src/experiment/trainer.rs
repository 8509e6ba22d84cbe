//! The library's way to evolve controllers for a task written in Rust.

use super::assessment::Assessment;
use super::evaluator::PolicyEvaluator;
use super::files::controller::format_controller;
use super::settings::Experiment;
use crate::evolution::{Controller, Evolution, Generation, Task};
use crate::validation::{Error, Result};

/// A population that evolves on a [`Task`]. As an iterator, it runs one generation for each item.
pub struct Trainer {
    evolution: Evolution,
    error: Option<Error>,
}

impl Trainer {
    /// Takes the arena, robot, network, optimizer and seed from an evolution experiment, and the fitness from `task`.
    pub fn new(experiment: &Experiment, task: impl Task) -> Result<Self> {
        Ok(Self { evolution: experiment.create_evolution(Some(task.into()), None)?, error: None })
    }

    /// Why the iteration ended early. Only a formula in `network.inputs` or `robot.wheel_speeds` can fail.
    pub fn get_error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    fn get_champion(&self) -> Controller {
        let chosen = self.evolution.choose_champion().map(|(controller, _)| controller);
        chosen.unwrap_or_else(|_| self.evolution.create_controller(&self.evolution.state.best_genome))
    }

    /// Tests the champion so far on `trials` held-out trials. If a formula fails, the result has 0 trials.
    pub fn test(&self, trials: u32) -> Assessment {
        let evaluator = PolicyEvaluator::from_controller(
            self.evolution.evaluator.clone(),
            self.get_champion(),
            self.evolution.seed,
        );
        Assessment::from_trials(
            &evaluator.and_then(|evaluator| evaluator.evaluate(0..trials.max(1).into())).unwrap_or_default(),
        )
    }

    /// That champion, in the format of a run's `champion.json`.
    pub fn champion_json(&self) -> String {
        format_controller(&self.get_champion())
    }
}

impl Iterator for Trainer {
    type Item = Generation;

    fn next(&mut self) -> Option<Generation> {
        let evolution = &mut self.evolution;
        let is_finished = evolution.state.last.generation >= evolution.get_settings().generations.get()
            || evolution.has_stopped_early();
        if is_finished {
            return None;
        }
        evolution.advance().map_err(|error| self.error = Some(error)).ok()
    }
}

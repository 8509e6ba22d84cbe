//! Evaluates genomes that come from an external optimizer.

use super::policy::Policy;
use super::threads::{run_interruptibly, run_with_thread_pool};
use super::values::check_matrix;
use crate::evolution::{Controller, Evaluator, MAX_WEIGHT, Topology, TrialOutcome, Trials};
use crate::experiment::{Experiment, list_input_names};
use crate::sim::{Sensor, StreamKind};
use crate::validation::{Cancellation, Context, Result, ensure};

/// Bounds the memory for outcomes. A job is one genome on one trial.
const MAX_JOBS_PER_CHUNK: usize = 1 << 18;
/// The cost of a step apart from the network, in units of one gene's multiplication.
const STEP_COST: f64 = 64.0;
/// About 0.1 s of one core. Shorter work is not interruptible, which saves starting a thread.
const MAX_UNINTERRUPTED_COST: f64 = 1e9;

/// An evolution experiment's task, arenas, robot and network, compiled once.
pub struct Simulator {
    pub(super) evaluator: Evaluator,
    topology: Topology,
    seed: u64,
    trial_count: Trials,
}

/// Each genome's results over its trials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GenomeScores {
    /// The mean fitness.
    pub fitnesses: Vec<f64>,
    /// The mean descriptor: a row of [`Simulator::count_descriptor_values`] values for each genome.
    pub descriptors: Vec<f64>,
    /// The fraction of the trials that succeeded.
    pub success_rates: Vec<f64>,
    /// The total number of steps.
    pub step_counts: Vec<u64>,
}

impl GenomeScores {
    fn push(&mut self, outcomes: &[TrialOutcome], descriptor_length: usize) {
        let compute_mean = |get_value: &dyn Fn(&TrialOutcome) -> f64| {
            outcomes.iter().map(get_value).sum::<f64>() / outcomes.len() as f64
        };
        self.fitnesses.push(compute_mean(&|outcome| outcome.fitness));
        self.descriptors.extend(
            (0..descriptor_length).map(|index| compute_mean(&|outcome| outcome.descriptor[index].into())),
        );
        self.success_rates.push(compute_mean(&|outcome| u8::from(outcome.success).into()));
        self.step_counts.push(outcomes.iter().map(|outcome| u64::from(outcome.steps)).sum());
    }
}

impl Simulator {
    /// Fails for the goal task, which has no neural controller.
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let evolution = run_with_thread_pool(|| experiment.create_evolution(None, None))?;
        let trial_count = evolution.get_settings().trials;
        let (evaluator, topology, seed) = (evolution.evaluator, evolution.topology, evolution.seed);
        Ok(Self { evaluator, topology, seed, trial_count })
    }

    /// The length of a genome.
    pub fn count_genes(&self) -> usize {
        self.topology.count_genes()
    }

    /// The length of a descriptor, which is 0 if the task has none.
    pub fn count_descriptor_values(&self) -> usize {
        self.evaluator.task.count_descriptor_values()
    }

    /// The name of each network input, such as `proximity[2]`.
    pub fn list_input_names(&self) -> Vec<String> {
        list_input_names(&self.evaluator)
    }

    /// The minimum and maximum of each input: 0 and 1 for a proximity or light sensor, and otherwise those of `f32`.
    pub fn list_input_bounds(&self) -> Vec<[f32; 2]> {
        let normalized = [Sensor::PROXIMITY, Sensor::FRONT_PROXIMITY, Sensor::LIGHT_INTENSITY]
            .map(|sensor| Some(sensor.description));
        let labels = self.evaluator.task.input_labels.iter();
        labels
            .map(
                |label| {
                    if normalized.contains(&label.description) { [0.0, 1.0] } else { [f32::MIN, f32::MAX] }
                },
            )
            .collect()
    }

    /// The experiment's network with one genome's weights.
    pub fn create_policy(&self, genome: &[f32]) -> Result<Policy> {
        let (expected, actual) = (self.count_genes(), genome.len());
        ensure!(actual == expected, "genome: expected {expected} genes, got {actual}");
        check_matrix("genome", genome, expected, MAX_WEIGHT)?;
        Ok(Policy::new(Controller::new(self.topology.clone(), genome.to_vec())))
    }

    /// Runs each row of `genomes`, on all cores, on the trials of `kheplab eval --trials TRIAL_COUNT --seed SEED`.
    /// The defaults are the experiment's `evolution.trials` and `seed`.
    ///
    /// A long evaluation polls `should_stop` on the calling thread, and fails with
    /// [`std::io::ErrorKind::Interrupted`] once it returns true.
    pub fn evaluate_genomes(
        &self,
        genomes: &[f32],
        trial_count: Option<u32>,
        seed: Option<u64>,
        should_stop: impl FnMut() -> bool,
    ) -> Result<GenomeScores> {
        let genome_count = check_matrix("genomes", genomes, self.count_genes(), MAX_WEIGHT)?;
        let trial_count = trial_count.map_or(Ok(self.trial_count), Trials::try_from).context("trials")?.get();
        let evaluate = |cancellation| {
            let evaluator = Evaluator { cancellation, ..self.evaluator.clone() };
            run_with_thread_pool(|| {
                self.score_genomes(&evaluator, genomes, trial_count, seed.unwrap_or(self.seed))
            })
        };
        let max_step_count =
            genome_count.max(1) as f64 * f64::from(trial_count) * f64::from(self.evaluator.max_steps.get());
        if max_step_count * (STEP_COST + self.count_genes() as f64) <= MAX_UNINTERRUPTED_COST {
            evaluate(Cancellation::default())
        } else {
            run_interruptibly(evaluate, should_stop)
        }
    }

    fn score_genomes(
        &self,
        evaluator: &Evaluator,
        genomes: &[f32],
        trial_count: u32,
        seed: u64,
    ) -> Result<GenomeScores> {
        let draw_trial = |index| {
            evaluator.cancellation.check().map(|()| evaluator.draw_trial(seed, StreamKind::Test, index))
        };
        let trials = (0..trial_count.into()).map(draw_trial).collect::<Result<Vec<_>>>()?;
        let genomes: Vec<&[f32]> = genomes.chunks(self.count_genes()).collect();
        let mut scores = GenomeScores::default();
        for chunk in genomes.chunks(MAX_JOBS_PER_CHUNK.div_ceil(trials.len())) {
            for outcomes in evaluator.evaluate_genomes(&self.topology, chunk, &trials)?.chunks(trials.len()) {
                scores.push(outcomes, self.count_descriptor_values());
            }
        }
        Ok(scores)
    }
}

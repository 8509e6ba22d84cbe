//! An evolution run, one generation at a time.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::champion::{Champion, Validator, choose_best, is_candidate_generation};
use super::evaluation::evaluator::Evaluator;
use super::evaluation::parallel::run_beside;
use super::evaluation::racing::run_successive_halving;
use super::network::controller::Controller;
use super::network::radial_basis::{RadialUnit, place_radial_units};
use super::network::topology::{NetworkKind, NetworkSettings, Topology};
use super::optimizer::AnyOptimizer;
use super::optimizer::interface::{Archive, Ranking, SearchSpace};
use super::settings::{EvolutionSettings, Initialization};
use super::task::environment::IndexedTrial;
use crate::sim::{Rng, StreamKind, create_stream};
use crate::validation::{Context, Error, Result, ensure};

/// The `fresh` curve tests a generation's best individual on the same trials at this interval.
const HOLDOUT_TRIALS: u64 = 64;
const HOLDOUT_INTERVAL: u32 = 10;

/// One row of the history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// Counted from 1.
    pub generation: u32,
    /// The highest fitness on this generation's training trials.
    pub best: f64,
    /// The population's mean fitness.
    pub mean: f64,
    /// The lowest fitness.
    pub worst: f64,
    /// The best individual's fitness on trials that it was not trained on, as last measured.
    pub fresh: f64,
    /// Training steps so far.
    pub steps: u64,
}

impl Generation {
    /// Whether `fresh` was measured in this generation.
    pub(crate) fn has_holdout(&self) -> bool {
        self.generation == 1 || self.generation.is_multiple_of(HOLDOUT_INTERVAL)
    }
}

/// All that changes during a run. Checkpoints store it, so its serialised names belong to the run format.
/// Random streams are named by generation, so they need no saving.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvolutionState {
    radial_units: Vec<RadialUnit>,
    optimizer: AnyOptimizer,
    pub last: Generation,
    pub best_fitness: f64,
    pub evaluations_to_success: Option<u64>,
    /// The last generation's fitnesses, from the best down.
    pub fitnesses: Vec<f64>,
    /// The last generation's best genome, or before any generation the first individual.
    pub best_genome: Vec<f32>,
    champion: Option<Champion>,
    /// Genomes from a parent run or an earlier format that have yet to be validated.
    candidates: Vec<Vec<f32>>,
}

pub struct Evolution {
    pub evaluator: Evaluator,
    pub topology: Topology,
    space: SearchSpace,
    pub seed: u64,
    pub state: EvolutionState,
    holdout_trials: OnceLock<Vec<IndexedTrial>>,
    validation_trials: OnceLock<Vec<IndexedTrial>>,
}

impl Evolution {
    /// With a saved state, the run continues from it.
    pub fn new(
        evaluator: Evaluator,
        network: &NetworkSettings,
        settings: &EvolutionSettings,
        seed: u64,
        saved: Option<EvolutionState>,
    ) -> Result<Self> {
        let mut topology = Topology::new(network, evaluator.task.inputs.len()).context("network")?;
        settings.check_size(topology.count_genes())?;
        let initial_limits = match settings.initialization {
            Initialization::Uniform => vec![settings.first_weights.get() as f32; topology.count_genes()],
            Initialization::Lecun => topology.list_lecun_limits(),
        };
        let sizes = evaluator.worlds.iter().map(|world| world.arena.get_size());
        let space = SearchSpace {
            settings: settings.clone(),
            initial_limits,
            descriptor_length: evaluator.task.count_descriptor_values(),
            is_descriptor_a_position: evaluator.task.is_descriptor_a_position(),
            arena_size: sizes.fold([0.0; 2], |[x, y], size| [size.x.max(x), size.y.max(y)]),
        };
        let state = match saved {
            Some(state) => state.check_shape(&topology, &space)?,
            None => {
                let mut state = EvolutionState::new(&space, &[], seed)?;
                if topology.kind == NetworkKind::Rbf {
                    let (samples, mut rng) =
                        (evaluator.sample_inputs(seed)?, create_stream(seed, StreamKind::Basis, u64::MAX));
                    state.radial_units = place_radial_units(
                        &samples,
                        topology.count_units(),
                        network.overlap.get() as f32,
                        &mut rng,
                    );
                }
                state
            }
        };
        topology.radial_units.clone_from(&state.radial_units);
        Ok(Self {
            evaluator,
            topology,
            space,
            seed,
            state,
            holdout_trials: OnceLock::new(),
            validation_trials: OnceLock::new(),
        })
    }

    pub fn get_settings(&self) -> &EvolutionSettings {
        &self.space.settings
    }

    /// The genomes that a run started from this one begins with, after its champion.
    pub fn list_ancestors(&self) -> Vec<f32> {
        self.state.optimizer.list_ancestors()
    }

    /// Starts again from a champion, which stays among the candidates, and from other genomes of its shape.
    pub fn inherit(&mut self, champion: &Controller, ancestors: &[f32]) -> Result<()> {
        let describe = |topology: &Topology| {
            let Topology { input_count, activation, output_activation, steepness, .. } = topology;
            format!(
                "{} with {input_count} inputs, {activation} units, {output_activation} outputs and steepness {steepness}",
                topology.get_label()
            )
        };
        let (actual, expected) = (describe(&champion.topology), describe(&self.topology));
        ensure!(
            actual == expected,
            "its network is {actual}, and this experiment's is {expected}; change `network` to match"
        );
        let others = ancestors.chunks(champion.genome.len()).filter(|genome| *genome != champion.genome);
        let genomes: Vec<f32> =
            std::iter::once(&champion.genome[..]).chain(others).flatten().copied().collect();
        self.state = EvolutionState::new(&self.space, &genomes, self.seed)?;
        self.state.radial_units.clone_from(&champion.topology.radial_units);
        self.state.candidates.push(champion.genome.clone());
        self.topology = champion.topology.clone();
        Ok(())
    }

    /// `genome` has this run's number of genes.
    pub fn create_controller(&self, genome: &[f32]) -> Controller {
        Controller::new(self.topology.clone(), genome.to_vec())
    }

    /// The first individual that this seed draws.
    pub fn draw_untrained_genome(&self) -> Vec<f32> {
        self.space.draw_genomes(1, &mut create_learning_stream(self.seed, 0))
    }

    pub fn get_archive(&self) -> Option<&Archive> {
        self.state.optimizer.get_archive()
    }

    pub fn count_evaluations(&self) -> u64 {
        u64::from(self.state.last.generation) * self.get_settings().population.get() as u64
    }

    /// Whether `stop_on_success` has ended the run.
    pub fn has_stopped_early(&self) -> bool {
        self.get_settings().stop_on_success && self.state.evaluations_to_success.is_some()
    }

    /// The root mean square distance of the individuals' genes from the first individual's.
    pub fn measure_diversity(&self) -> f64 {
        let population = self.state.optimizer.ask();
        let pairs = population.iter().zip(population[..self.space.count_genes()].iter().cycle());
        (pairs.map(|(a, b)| f64::from((a - b) * (a - b))).sum::<f64>() / population.len() as f64).sqrt()
    }

    /// On an error, the state is unchanged.
    pub fn advance(&mut self) -> Result<Generation> {
        let generation = self.state.last.generation + 1;
        let plan = self.get_settings().plan_trials(generation);
        let trials = self.evaluator.draw_trials(self.seed, StreamKind::Training, plan.indices);
        let (optimizer, mut rng) = (&*self.state.optimizer, create_learning_stream(self.seed, generation));
        let ranking = run_beside(
            || {
                run_successive_halving(
                    &self.evaluator,
                    &self.topology,
                    optimizer.ask(),
                    &trials,
                    plan.extra_rounds,
                )
            },
            || optimizer.prepare(&self.space, generation, &mut rng),
        )?;
        let best_genome = self.get_genome(ranking.order[0]).to_vec();
        let fitnesses: Vec<f64> =
            ranking.order.iter().map(|&index| ranking.evaluations[index].fitness).collect();
        let mut row = Generation {
            generation,
            best: fitnesses[0],
            mean: ranking.evaluations.iter().map(|evaluation| evaluation.fitness).sum::<f64>()
                / fitnesses.len() as f64,
            worst: fitnesses.iter().copied().fold(f64::INFINITY, f64::min),
            fresh: self.state.last.fresh,
            steps: self.state.last.steps + ranking.step_count,
        };
        if row.has_holdout() {
            let trials = self
                .holdout_trials
                .get_or_init(|| self.draw_fixed_trials(StreamKind::Holdout, HOLDOUT_TRIALS));
            row.fresh = run_successive_halving(&self.evaluator, &self.topology, &best_genome, trials, 0)?
                .evaluations[0]
                .fitness;
        }
        let (champion, solver_index) = self.update_champion(generation, &ranking)?;

        let evaluations_before = self.count_evaluations();
        let state = &mut self.state;
        state.optimizer.tell(&self.space, generation, &ranking, &mut rng);
        state.best_fitness = if generation == 1 { row.best } else { state.best_fitness.max(row.best) };
        state.evaluations_to_success =
            state.evaluations_to_success.or(solver_index.map(|index| evaluations_before + index as u64 + 1));
        state.candidates.clear();
        state.champion = champion;
        state.fitnesses = fitnesses;
        state.best_genome = best_genome;
        state.last = row;
        Ok(row)
    }

    fn get_genome(&self, index: usize) -> &[f32] {
        &self.state.optimizer.ask()[index * self.space.count_genes()..][..self.space.count_genes()]
    }

    /// One trial is enough where they are all alike.
    fn draw_fixed_trials(&self, stream_kind: StreamKind, count: u64) -> Vec<IndexedTrial> {
        self.evaluator.draw_trials(
            self.seed,
            stream_kind,
            0..if self.evaluator.is_deterministic() { 1 } else { count },
        )
    }

    fn create_validator(&self) -> Validator<'_> {
        let count = self.get_settings().validation_trials.get().into();
        let trials =
            self.validation_trials.get_or_init(|| self.draw_fixed_trials(StreamKind::Validation, count));
        Validator { evaluator: &self.evaluator, topology: &self.topology, trials }
    }

    /// The champion after this generation, and the index of an individual that is the first to solve the task.
    fn update_champion(
        &self,
        generation: u32,
        ranking: &Ranking,
    ) -> Result<(Option<Champion>, Option<usize>)> {
        let (validator, stops) = (self.create_validator(), self.get_settings().stop_on_success);
        let (is_deterministic, is_due) =
            (self.evaluator.is_deterministic(), is_candidate_generation(generation));
        let assess = |index: usize| match (is_deterministic, &ranking.evaluations[index]) {
            (true, evaluation) => Ok(Champion {
                genome: self.get_genome(index).to_vec(),
                generation: Some(generation),
                validation_fitness: evaluation.fitness,
                is_solution: evaluation.is_always_successful,
            }),
            (false, _) => validator.validate(self.get_genome(index), Some(generation)),
        };
        let mut candidates = Vec::from_iter(self.choose_validated()?);
        let best = (is_deterministic || is_due).then(|| assess(ranking.order[0])).transpose()?;
        candidates.extend(best.clone());
        if let Some(genome) = self.state.optimizer.recommend().filter(|_| is_due) {
            candidates.push(validator.validate(&genome, Some(generation))?);
        }
        // Validation costs as much as half a generation, so only the fittest successful individual gets it.
        let is_successful = |index: &usize| ranking.evaluations[*index].is_always_successful;
        let contender = match is_deterministic {
            _ if self.state.evaluations_to_success.is_some() => None,
            true => (0..ranking.order.len()).find(is_successful),
            false => ranking.order.iter().copied().find(is_successful).filter(|_| stops || is_due),
        };
        let Some(index) = contender else { return Ok((choose_best(candidates), None)) };
        let assessed = best.filter(|_| index == ranking.order[0]).map_or_else(|| assess(index), Ok)?;
        let solver_index = assessed.is_solution.then_some(index);
        Ok((
            if assessed.is_solution && stops { Some(assessed) } else { choose_best(candidates) },
            solver_index,
        ))
    }

    fn choose_validated(&self) -> Result<Option<Champion>> {
        let pending =
            self.state.candidates.iter().map(|genome| self.create_validator().validate(genome, None));
        Ok(choose_best(self.state.champion.clone().into_iter().chain(pending.collect::<Result<Vec<_>>>()?)))
    }

    /// The best candidate on the validation trials, and the generation that produced it.
    pub fn choose_champion(&self) -> Result<(Controller, Option<u32>)> {
        let (genome, generation) = self.choose_validated()?.map_or_else(
            || (self.state.best_genome.clone(), None),
            |champion| (champion.genome, champion.generation),
        );
        Ok((self.create_controller(&genome), generation))
    }
}

fn create_learning_stream(seed: u64, generation: u32) -> Rng {
    create_stream(seed, StreamKind::Learning, generation.into())
}

impl EvolutionState {
    fn new(space: &SearchSpace, ancestors: &[f32], seed: u64) -> Result<Self> {
        let optimizer = AnyOptimizer::new(space, ancestors, &mut create_learning_stream(seed, 0))?;
        Ok(Self {
            radial_units: Vec::new(),
            best_genome: optimizer.ask()[..space.count_genes()].to_vec(),
            optimizer,
            last: Generation::default(),
            best_fitness: 0.0,
            evaluations_to_success: None,
            fitnesses: Vec::new(),
            champion: None,
            candidates: Vec::new(),
        })
    }

    fn check_shape(self, topology: &Topology, space: &SearchSpace) -> Result<Self> {
        let unit_count = if topology.kind == NetworkKind::Rbf { topology.count_units() } else { 0 };
        for (quantity, actual, expected) in [
            ("genes in a genome", self.best_genome.len(), space.count_genes()),
            (
                "genes in the population",
                self.optimizer.ask().len(),
                space.count_genes() * space.settings.population.get(),
            ),
            ("radial units", self.radial_units.len(), unit_count),
        ] {
            if actual != expected {
                return Err(Error::Failed(format!(
                    "the checkpoint has {actual} {quantity}, and its settings imply {expected}"
                )));
            }
        }
        Ok(self)
    }
}

//! Evolution behind the learner interface.

use std::ops::Range;

use super::interface::{
    Detail, HistoryRow, Learner, LearnerSnapshot, LearnerState, LoadedPolicy, PolicyParameters,
};
use super::summary::LearnerSummary;
use crate::evolution::{Archive, Evaluator, Evolution, EvolutionState, Objective, TaskSpec};
use crate::experiment::evaluator::PolicyEvaluator;
use crate::experiment::files::controller::read_controller;
use crate::experiment::files::source::Source;
use crate::experiment::schema::Series;
use crate::experiment::settings::{Experiment, Method};
use crate::sim::Strictness;
use crate::validation::{Cancellation, Context, Error, Result, bail, ensure};

impl Experiment {
    /// The population of an evolution experiment. `objective` replaces the experiment's own task.
    pub(crate) fn create_evolution(
        &self,
        objective: Option<Objective>,
        saved: Option<EvolutionState>,
    ) -> Result<Evolution> {
        let strictness = if saved.is_some() { Strictness::SavedRun } else { Strictness::NewRun };
        self.create_population(self.compile_task(objective, strictness)?, saved)
    }

    /// Compiles the task and builds the worlds, which is slow for a large arena.
    pub(super) fn compile_task(
        &self,
        objective: Option<Objective>,
        strictness: Strictness,
    ) -> Result<Evaluator> {
        let (Some(network), Some(own_objective)) = (self.get_network(), self.task.get_objective()) else {
            return Err(create_goal_task_error());
        };
        let spec = TaskSpec { objective: objective.unwrap_or(own_objective), inputs: network.inputs.clone() };
        Evaluator::new(spec, &self.arenas, &self.robot, self.get_max_steps(), strictness)
    }

    pub(super) fn create_population(
        &self,
        evaluator: Evaluator,
        saved: Option<EvolutionState>,
    ) -> Result<Evolution> {
        let Method::Evolution { network, evolution } = &self.method else {
            return Err(create_goal_task_error());
        };
        Evolution::new(evaluator, network, evolution, self.seed, saved)
    }
}

fn create_goal_task_error() -> Error {
    Error::Input("the goal task evolves no controller; start from `maze` or `cylinder`".into())
}

impl Learner for Evolution {
    fn list_columns(&self) -> Vec<&'static str> {
        let mut columns = vec![
            "generation",
            Series::BEST.column,
            Series::MEAN.column,
            Series::WORST.column,
            Series::FRESH.column,
            "steps",
        ];
        if self.get_archive().and_then(Archive::compute_score).is_some() {
            columns.extend([Series::ARCHIVE_COVERAGE.column, Series::QD_SCORE.column]);
        }
        columns
    }

    fn advance(&mut self) -> Result<Option<HistoryRow>> {
        let generation = self.state.last.generation + 1;
        let row = Self::advance(self).context(format_args!("generation {generation}"))?;
        let score = self.get_archive().and_then(Archive::compute_score);
        Ok(Some(HistoryRow::from_cells([
            ("generation", Some(generation.into())),
            (Series::BEST.column, Some(row.best)),
            (Series::MEAN.column, Some(row.mean)),
            (Series::WORST.column, Some(row.worst)),
            (Series::FRESH.column, row.has_holdout().then_some(row.fresh)),
            ("steps", Some(row.steps as f64)),
            (Series::ARCHIVE_COVERAGE.column, score.map(|score| score.coverage)),
            (Series::QD_SCORE.column, score.map(|score| score.qd_score)),
        ])))
    }

    fn count_iterations(&self) -> u32 {
        self.state.last.generation
    }

    fn count_training_steps(&self) -> u64 {
        self.state.last.steps
    }

    fn summarize(&self) -> LearnerSummary {
        LearnerSummary::Evolution {
            best_fitness: self.state.best_fitness,
            evaluation_count: Some(self.count_evaluations()),
            evaluations_to_success: self.state.evaluations_to_success,
            archive: self.get_archive().and_then(Archive::compute_score),
        }
    }

    fn inspect(&self) -> Detail {
        Detail::Population {
            fitnesses: self.state.fitnesses.clone(),
            diversity: self.measure_diversity(),
            archive: self.get_archive().cloned().map(Into::into),
        }
    }

    fn set_cancellation(&mut self, cancellation: Cancellation) {
        self.evaluator.cancellation = cancellation;
    }

    fn save_state(&self) -> LearnerState {
        LearnerState::Evolution(self.state.clone().into())
    }

    fn take_snapshot(&self) -> Option<LearnerSnapshot> {
        Some(LearnerSnapshot::Genome(self.state.best_genome.clone()))
    }

    fn load_policy(&self, snapshot: LearnerSnapshot, _: u32) -> Result<LoadedPolicy> {
        let LearnerSnapshot::Genome(genome) = snapshot else {
            return Err(Error::Failed("the snapshot is not a genome".into()));
        };
        Ok(LoadedPolicy {
            policy: PolicyParameters::Genome(genome),
            agent: None,
            retrained_steps: Vec::new(),
        })
    }

    fn get_latest_policy(&self) -> PolicyParameters {
        PolicyParameters::Genome(self.state.best_genome.clone())
    }

    fn get_untrained_policy(&self) -> PolicyParameters {
        PolicyParameters::Genome(self.draw_untrained_genome())
    }

    fn choose_policy(&self) -> Result<(PolicyParameters, Option<u32>)> {
        self.choose_champion()
            .map(|(controller, generation)| (PolicyParameters::Genome(controller.genome), generation))
    }

    fn create_evaluator(&self, policy: PolicyParameters) -> Result<PolicyEvaluator> {
        match policy {
            PolicyParameters::Genome(genome) if genome.len() == self.topology.count_genes() => {
                PolicyEvaluator::from_controller(
                    self.evaluator.clone(),
                    self.create_controller(&genome),
                    self.seed,
                )
            }
            _ => Err(Error::Failed(format!(
                "the saved policy is not a genome of {} genes",
                self.topology.count_genes()
            ))),
        }
    }

    fn import_policy(&self, source: &Source) -> Result<PolicyEvaluator> {
        PolicyEvaluator::from_controller(self.evaluator.clone(), read_controller(source)?, self.seed)
            .context(source)
    }

    fn inherit(&mut self, champion: &PolicyEvaluator, parent: Option<&dyn Learner>) -> Result<()> {
        let Some((_, controller)) = champion.get_controller() else {
            bail!("rules cannot start an evolution run")
        };
        Self::inherit(self, controller, &parent.map(Learner::list_ancestors).unwrap_or_default())
    }

    fn list_ancestors(&self) -> Vec<f32> {
        Self::list_ancestors(self)
    }

    fn has_stopped_early(&self) -> bool {
        Self::has_stopped_early(self)
    }

    fn get_training_trials(&self, generation: u32) -> Result<Range<u64>> {
        ensure!(generation > 0, "--training: generation 0 had no trials; give a --generation from 1");
        Ok(self.get_settings().plan_trials(generation).indices)
    }
}

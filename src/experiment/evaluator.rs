//! A policy together with the conditions to test or replay it in.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::assessment::TrialResult;
use super::files::arena::load_arena;
use super::files::builtin::Kind;
use super::files::source::Source;
use super::recording::{record_agent, record_controller};
use super::trajectory::Trajectory;
use crate::action_selection::{Agent, Classifiers, GoalTaskConfig};
use crate::evolution::{Controller, Evaluator, IndexedTrial, TrialOutcome};
use crate::sim::{Arena, Point, RobotSettings, Sensor, Start, StreamKind, Strictness, Target, World};
use crate::validation::{Cancellation, Error, Result, Steps, ensure};

/// Trials of a controller that one thread takes at a time.
const TRIALS_PER_TASK: u64 = 256;
pub const LARGE_MAZE: &str = "maze-100x100";
pub const LARGE_MAZE_STEPS: Steps = Steps::new(2500);

/// What to change for a test. The rest is as in training.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub arenas: Option<Vec<Arena>>,
    pub robot: Option<RobotSettings>,
    pub steps: Option<Steps>,
    pub seed: Option<u64>,
    pub start: Option<Start>,
}

impl Conditions {
    /// The first paper's test of what was learned in the small maze.
    pub fn for_large_maze() -> Result<Self> {
        let arena = load_arena(&Source::find_in(Kind::Arena, LARGE_MAZE, None)?)?;
        Ok(Self { arenas: Some(vec![arena]), steps: Some(LARGE_MAZE_STEPS), ..Self::default() })
    }
}

#[derive(Clone)]
enum Policy {
    Controller(Evaluator, Controller),
    /// The configuration has one period.
    Rules(Arc<GoalTaskConfig>, Classifiers),
}

#[derive(Clone)]
pub struct PolicyEvaluator {
    policy: Policy,
    seed: u64,
    pub stream_kind: StreamKind,
}

impl PolicyEvaluator {
    pub fn from_controller(evaluator: Evaluator, controller: Controller, seed: u64) -> Result<Self> {
        let (actual, expected) = (controller.count_inputs(), evaluator.task.inputs.len());
        ensure!(
            actual == expected,
            "inputs: the controller has {actual} inputs, and the experiment gives it {expected}"
        );
        Ok(Self { policy: Policy::Controller(evaluator, controller), seed, stream_kind: StreamKind::Test })
    }

    pub fn from_rules(config: &GoalTaskConfig, period: usize, rules: Classifiers) -> Result<Self> {
        config.check_saved_rules(&rules, period)?;
        Ok(Self {
            policy: Policy::Rules(config.extract_period(period).into(), rules),
            seed: config.seed,
            stream_kind: StreamKind::Test,
        })
    }

    pub fn list_worlds(&self) -> &[Arc<World>] {
        match &self.policy {
            Policy::Controller(evaluator, _) => &evaluator.worlds,
            Policy::Rules(config, _) => &config.periods[0].worlds,
        }
    }

    pub fn get_first_world(&self) -> &Arc<World> {
        &self.list_worlds()[0]
    }

    pub fn reads_proximity(&self) -> bool {
        self.get_controller()
            .is_none_or(|(task_evaluator, _)| task_evaluator.task.layout.reads(Sensor::PROXIMITY.name))
    }

    /// Whether the policy or its task reads the light sensors.
    pub fn reads_light(&self) -> bool {
        self.get_first_world().get_requirements().needs_lights
    }

    pub fn get_controller(&self) -> Option<(&Evaluator, &Controller)> {
        if let Policy::Controller(evaluator, controller) = &self.policy {
            Some((evaluator, controller))
        } else {
            None
        }
    }

    pub fn get_rules(&self) -> Option<(&Arc<GoalTaskConfig>, &Classifiers)> {
        if let Policy::Rules(config, rules) = &self.policy { Some((config, rules)) } else { None }
    }

    /// The same conditions, for another genome of this controller's shape.
    pub fn with_genome(&self, genome: &[f32]) -> Self {
        let mut changed = self.clone();
        if let Policy::Controller(_, controller) = &mut changed.policy {
            *controller = Controller::new(controller.topology.clone(), genome.to_vec());
        }
        changed
    }

    pub fn with_conditions(&self, conditions: &Conditions) -> Result<Self> {
        let own_arenas: Vec<Arena> = self.list_worlds().iter().map(|world| world.arena.clone()).collect();
        let mut arenas = conditions.arenas.clone().unwrap_or_else(|| own_arenas.clone());
        if let Some(start) = conditions.start {
            arenas = arenas
                .iter()
                .map(|arena| arena.with_edit(|arena| arena.starts = vec![start]))
                .collect::<Result<_>>()?;
        }
        let robot = conditions.robot.as_ref().unwrap_or(&self.get_first_world().robot);
        let is_new_world = arenas != own_arenas || *robot != self.get_first_world().robot;
        let mut changed = Self { seed: conditions.seed.unwrap_or(self.seed), ..self.clone() };
        match &mut changed.policy {
            Policy::Controller(evaluator, controller) => {
                evaluator.max_steps = conditions.steps.unwrap_or(evaluator.max_steps);
                if is_new_world {
                    let evaluator = Evaluator::new(
                        evaluator.spec.clone(),
                        &arenas,
                        robot,
                        evaluator.max_steps,
                        Strictness::NewRun,
                    )?;
                    return Ok(Self {
                        stream_kind: self.stream_kind,
                        ..Self::from_controller(evaluator, controller.clone(), changed.seed)?
                    });
                }
            }
            Policy::Rules(config, _) => {
                let config = Arc::make_mut(config);
                config.settings.steps = conditions.steps.unwrap_or(config.settings.steps);
                config.seed = changed.seed;
                if is_new_world {
                    let create_world =
                        |arena| self.get_first_world().with_conditions(arena, robot).map(Arc::new);
                    config.periods[0].worlds = arenas.iter().map(create_world).collect::<Result<_>>()?;
                }
            }
        }
        Ok(changed)
    }

    /// This policy under the conditions of another of the same run.
    pub fn with_conditions_of(&self, other: &Self) -> Self {
        let mut changed = other.clone();
        match (&mut changed.policy, &self.policy) {
            (Policy::Controller(_, controller), Policy::Controller(_, own)) => controller.clone_from(own),
            (Policy::Rules(_, rules), Policy::Rules(_, own)) => rules.clone_from(own),
            _ => return self.clone(),
        }
        changed
    }

    /// A copy that the cancellation of its training does not affect.
    pub fn detach_cancellation(mut self) -> Self {
        match &mut self.policy {
            Policy::Controller(evaluator, _) => evaluator.cancellation = Cancellation::default(),
            Policy::Rules(config, _) => Arc::make_mut(config).cancellation = Cancellation::default(),
        }
        self
    }

    /// The goal robot at the start of a trial.
    pub fn create_agent(&self, index: u64) -> Option<(Arc<GoalTaskConfig>, Agent)> {
        self.get_rules()
            .map(|(config, rules)| (config.clone(), config.create_test_agent(rules, self.stream_kind, index)))
    }

    /// Runs the trials with these indices, on every core.
    pub fn evaluate(&self, indices: Range<u64>) -> Result<Vec<TrialResult>> {
        if let Policy::Rules(config, rules) = &self.policy {
            return Ok(config
                .test_rules(rules, self.stream_kind, indices)?
                .into_iter()
                .map(Into::into)
                .collect());
        }
        let start_indices: Vec<u64> = indices.clone().step_by(TRIALS_PER_TASK as usize).collect();
        let parts: Vec<_> = start_indices
            .par_iter()
            .map(|&first| self.evaluate_serially(first..indices.end.min(first + TRIALS_PER_TASK), |_, _| {}))
            .collect();
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// Runs trials on this thread, passing `visit` the arena's index and every position.
    pub fn evaluate_serially(
        &self,
        indices: Range<u64>,
        mut visit: impl FnMut(usize, Point),
    ) -> Result<Vec<TrialResult>> {
        let (evaluator, controller) = match &self.policy {
            Policy::Controller(evaluator, controller) => (evaluator, controller),
            Policy::Rules(config, rules) => {
                return Ok(config
                    .test_serially(rules, self.stream_kind, indices, visit)?
                    .into_iter()
                    .map(Into::into)
                    .collect());
            }
        };
        let trials = evaluator.draw_trials(self.seed, self.stream_kind, indices.clone());
        let has_coverage = evaluator.worlds.iter().all(|world| world.target == Target::Zone);
        let grids: Vec<_> =
            evaluator.worlds.iter().filter(|_| has_coverage).map(|world| world.get_coverage_grid()).collect();
        // For each trial, the square that it is in and the reachable squares that it has entered.
        let mut entered = vec![(usize::MAX, HashSet::new()); trials.len()];
        let outcomes = evaluator.track_positions(controller, &trials, |trial, position| {
            if let Some((grid, reachable)) = grids.get(trial.arena_index) {
                let (square, (current, squares)) =
                    (grid.find_index(position), &mut entered[(trial.index - indices.start) as usize]);
                if std::mem::replace(current, square) != square && reachable[square] {
                    squares.insert(square);
                }
            }
            visit(trial.arena_index, position);
        })?;
        let reachable_counts: Vec<usize> =
            grids.iter().map(|(_, reachable)| reachable.iter().filter(|square| **square).count()).collect();
        let describe =
            |((trial, outcome), (_, squares)): ((&IndexedTrial, TrialOutcome), (usize, HashSet<usize>))| {
                TrialResult {
                    coverage: reachable_counts
                        .get(trial.arena_index)
                        .map(|&total| squares.len() as f64 / total as f64),
                    ..TrialResult::from_outcome(evaluator, trial, outcome)
                }
            };
        Ok(trials.iter().zip(outcomes).zip(entered).map(describe).collect())
    }

    /// As [`Self::record_trajectory`], but a formula that fails is an error.
    pub fn try_record_trajectory(&self, index: u64) -> Result<Trajectory> {
        let mut trajectory = self.record_trajectory(index);
        trajectory.error.take().map_or(Ok(trajectory), |message| Err(Error::Input(message)))
    }

    /// Replays a trial with the code that scored it.
    pub fn record_trajectory(&self, index: u64) -> Trajectory {
        match &self.policy {
            Policy::Controller(evaluator, controller) => record_controller(
                evaluator,
                controller,
                &evaluator.draw_trial(self.seed, self.stream_kind, index),
            ),
            Policy::Rules(config, rules) => {
                record_agent(config, config.create_test_agent(rules, self.stream_kind, index))
            }
        }
    }
}

//! Testing rules: whole episodes without learning, many at once.

use std::ops::Range;

use rayon::prelude::*;

use super::batched::run_in_lanes;
use super::config::GoalTaskConfig;
use super::state::{Agent, Mode};
use crate::action_selection::classifiers::population::Classifiers;
use crate::action_selection::formulas::input::{Input, RobotValue};
use crate::sim::{Point, ScalarPose, SensorSuite, StreamKind};
use crate::validation::Result;

/// The outcome of one test episode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EpisodeResult {
    pub start: ScalarPose,
    pub reached: bool,
    pub touched: bool,
    pub steps: u32,
    /// What the shortest path takes at top speed.
    pub fewest_steps: f64,
    pub total_reward: f64,
    pub decision_count: u64,
}

/// How a set of rules does on the validation starts.
#[derive(Clone, Copy, Debug)]
pub struct ValidationScore {
    /// The steps taken, over those that the shortest paths would take.
    pub stretch: f64,
    /// Rules with a lower cost are preferred. It is the stretch, or minus the mean reward of a decision if the reward
    /// is a formula that does not read the goal. A reward that shapes the way to the goal can be high without arrival.
    pub cost: f64,
}

impl GoalTaskConfig {
    /// An agent about to be tested, without learning, in the first period.
    pub fn create_test_agent(&self, rules: &Classifiers, stream_kind: StreamKind, index: u64) -> Agent {
        Agent::new(self, rules.clone(), Mode::Testing(stream_kind), index)
    }

    pub fn summarize_episode(&self, agent: &Agent) -> EpisodeResult {
        let episode = &agent.episode;
        let fewest_steps = agent.get_world(self).find_shortest_path(&episode.trial).1.max(1.0);
        EpisodeResult {
            start: episode.trial.start,
            reached: episode.reached,
            touched: episode.contacts > 0,
            steps: episode.steps,
            fewest_steps,
            total_reward: episode.total_reward,
            decision_count: agent.decisions,
        }
    }

    /// Runs an agent to the end of its episode. `observe` is called after each step, and after each decision.
    pub fn run_episode(&self, mut agent: Agent, observe: &mut dyn FnMut(&Agent)) -> EpisodeResult {
        while !agent.is_episode_over(self) {
            agent.run_decision(self, &mut *observe);
            observe(&agent);
        }
        self.summarize_episode(&agent)
    }

    /// Runs test episodes on this thread, passing `visit` the arena's index and every position.
    pub fn test_serially(
        &self,
        rules: &Classifiers,
        stream_kind: StreamKind,
        indices: Range<u64>,
        mut visit: impl FnMut(usize, Point),
    ) -> Result<Vec<EpisodeResult>> {
        let (period, mut results) = (&self.periods[0], Vec::new());
        for first_index in indices.clone().take(period.worlds.len()) {
            let pending = (first_index..indices.end).step_by(period.worlds.len());
            let create_agent = |index| self.create_test_agent(rules, stream_kind, index);
            let (world, arena_index) = (period.get_world(first_index), period.get_arena_index(first_index));
            let suite = if world.get_requirements().needs_lights {
                SensorSuite::new(world)
            } else {
                SensorSuite::without_light(world)
            };
            results.extend(run_in_lanes(self, suite, pending, create_agent, |position| {
                visit(arena_index, position)
            })?);
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// As [`Self::test_serially`], on every core.
    pub fn test_rules(
        &self,
        rules: &Classifiers,
        stream_kind: StreamKind,
        indices: Range<u64>,
    ) -> Result<Vec<EpisodeResult>> {
        let share = (indices.end - indices.start).div_ceil(rayon::current_num_threads() as u64).max(1);
        let firsts: Vec<u64> = indices.clone().step_by(share as usize).collect();
        let parts = firsts.par_iter().map(|&first| {
            self.test_serially(rules, stream_kind, first..indices.end.min(first + share), |_, _| {})
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    fn is_reward_independent_of_goal(&self) -> bool {
        use RobotValue::{InTarget, TargetBearing, TargetDistance};
        let reads_goal = |input| matches!(input, Input::Robot(InTarget | TargetBearing | TargetDistance));
        self.reward_formula.as_ref().is_some_and(|formula| !formula.list_inputs().any(reads_goal))
    }

    pub fn validate_rules(&self, period: usize, rules: &Classifiers) -> Result<ValidationScore> {
        let results = self.extract_period(period).test_rules(
            rules,
            StreamKind::Validation,
            0..self.settings.validation_trials.get().into(),
        )?;
        let sum = |value: fn(&EpisodeResult) -> f64| results.iter().map(value).sum::<f64>();
        let stretch = sum(|result| result.steps.into()) / sum(|result| result.fewest_steps);
        let mean_reward = sum(|result| result.total_reward) / sum(|result| result.decision_count as f64);
        Ok(ValidationScore {
            stretch,
            cost: if self.is_reward_independent_of_goal() { -mean_reward } else { stretch },
        })
    }
}

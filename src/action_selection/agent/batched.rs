//! Runs test agents that have the same rules, one in each lane of a simulator.

use std::collections::BTreeMap;

use super::config::GoalTaskConfig;
use super::state::{Agent, Decision};
use super::testing::EpisodeResult;
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::network::activation::Phase;
use crate::sim::{Point, SensorSuite, WHEEL_CHANNELS};
use crate::simd::{LaneMask, iterate_bits, with_fused_arithmetic, zip_inline};
use crate::validation::Result;

const CLASS_COUNT: usize = 16;

/// The action that the rules chose for each message so far.
type ChoiceCache = BTreeMap<Message, Option<usize>>;

/// Runs the `pending` trials, which share the arena of `suite`, and returns each one's index and result.
/// `visit` receives every position.
pub fn run_in_lanes(
    config: &GoalTaskConfig,
    mut suite: SensorSuite,
    mut pending: impl Iterator<Item = u64>,
    create_agent: impl Fn(u64) -> Agent,
    mut visit: impl FnMut(Point),
) -> Result<Vec<(u64, EpisodeResult)>> {
    let (mut agents, mut results) = (Vec::<Agent>::new(), Vec::new());
    let (mut classes, mut choices) = ([0; CLASS_COUNT], ChoiceCache::new());
    loop {
        config.cancellation.check()?;
        let moved = suite.environment.get_selection().lanes;
        for lane in iterate_bits(moved) {
            agents[lane].episode.record_step(&suite, lane);
            visit(agents[lane].episode.robot.get_position());
        }
        for (lane, index) in iterate_bits(!moved).zip(pending.by_ref()) {
            match agents.get_mut(lane) {
                Some(agent) => agent.restart(config, index),
                None => agents.push(create_agent(index)),
            }
            let agent = &agents[lane];
            agent.check_formulas()?;
            suite.environment.restore(lane, &agent.episode.trial, agent.episode.robot);
            classes[0] |= 1 << lane;
        }
        if suite.environment.get_selection().lanes == 0 {
            return Ok(results);
        }
        let ended = advance_agents(config, &mut agents, &mut suite, moved, &mut classes, &mut choices);
        for lane in iterate_bits(ended) {
            let agent = &mut agents[lane];
            // The last decision has yet to be paid.
            agent.perform(Phase::Pay, config);
            agent.check_formulas()?;
            results.push((agent.episode.index, config.summarize_episode(agent)));
        }
        suite.environment.deactivate(ended);
        suite.environment.step();
        suite.environment.observe();
    }
}

/// Completes the step of the `moved` lanes, sets the next wheel speeds, and returns the lanes whose episode is over.
/// The lanes of one of `classes` are handled in a row, so that the processor predicts their branches.
fn advance_agents(
    config: &GoalTaskConfig,
    agents: &mut [Agent],
    suite: &mut SensorSuite,
    moved: LaneMask,
    classes: &mut [LaneMask; CLASS_COUNT],
    choices: &mut ChoiceCache,
) -> LaneMask {
    let mut ended = 0;
    with_fused_arithmetic(
        #[inline(always)]
        || {
            for class in std::mem::take(classes) {
                for lane in iterate_bits(class) {
                    let agent = &mut agents[lane];
                    if moved >> lane & 1 == 1 {
                        agent.finish_step(config, suite.environment.has_collided(lane));
                        if agent.is_episode_over(config) {
                            ended |= 1 << lane;
                            continue;
                        }
                    }
                    for (channel, speed) in zip_inline(WHEEL_CHANNELS, agent.advance_to_step(config, choices))
                    {
                        suite.environment.channels[channel][lane] = speed;
                    }
                    classes[agent.classify()] |= 1 << lane;
                }
            }
        },
    );
    ended
}

impl Agent {
    /// Makes a test agent as `new` would for another trial.
    fn restart(&mut self, config: &GoalTaskConfig, index: u64) {
        (self.phase, self.ticks, self.decisions, self.steps) = (Phase::Start, 0, 0, 0);
        self.decision = Decision::default();
        self.start_episode(config, index);
    }

    /// Runs up to the next motor step, and returns its wheel speeds.
    #[inline(always)]
    fn advance_to_step(&mut self, config: &GoalTaskConfig, choices: &mut ChoiceCache) -> [f32; 2] {
        if self.get_next_phase() != Phase::Act {
            if self.phase == Phase::Act {
                self.perform(Phase::Pay, config);
            }
            self.sense(config);
            self.activation.fired = match choices.get(&self.decision.message) {
                Some(&action) => action,
                None => self.choose_action(config, choices),
            };
        }
        self.phase = Phase::Act;
        self.begin_step(config)
    }

    #[inline(always)]
    fn classify(&self) -> usize {
        (4 * self.activation.fired.unwrap_or(0) + self.decision.motion_state.classify()) % CLASS_COUNT
    }

    #[cold]
    fn choose_action(&mut self, config: &GoalTaskConfig, choices: &mut ChoiceCache) -> Option<usize> {
        self.restart_selection(config);
        self.phase = Phase::Sense;
        while self.get_next_phase() != Phase::Act {
            self.advance_tick(config);
        }
        // Without learning, the choice depends only on the message and on the goals' weights.
        if config.action_set.network.formulas.weights.is_empty() {
            choices.insert(self.decision.message, self.activation.fired);
        }
        self.activation.fired
    }
}

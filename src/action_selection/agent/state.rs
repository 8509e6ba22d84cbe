//! The goal robot, as a state machine that advances one phase at a time. Rules only set links: every action
//! is chosen by the network.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::config::GoalTaskConfig;
use super::episode::{Episode, LastStep, SimulatorCache};
use super::motion::{Context, MotionState};
use crate::action_selection::classifiers::population::Classifiers;
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::classifiers::settings::{DECISIONS_PER_EPOCH, Frame, Reward};
use crate::action_selection::network::activation::{Activation, Phase};
use crate::sim::{Rng, StreamKind, WHEEL_CHANNELS, World, create_stream};
use crate::simd::{Block, with_fused_arithmetic, zip_inline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Learning,
    /// The highest bid wins, with no noise, payments or new rules.
    Testing(StreamKind),
}

/// One auction, the ticks until an action fires, and that action's steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    pub message: Message,
    /// A what-if: these propositions are inverted at the next sensing.
    pub flips: Message,
    /// The actions that the teacher would reward.
    approved: u64,
    /// The distance and bearing error when it began, in mm and degrees.
    initial_errors: (f64, f64),
    /// The argument of each `change()` in the reward, when it began.
    pub baselines: Vec<f32>,
    pub(super) motion_state: MotionState,
    /// The wheels of the last step, and of the next if the action is not over.
    pub wheels: [f32; 2],
    next_wheels: Option<[f32; 2]>,
    pub steps: u32,
    /// Whether the last step was blocked.
    pub touched: bool,
    /// Whether the teacher approved, if it had an opinion.
    pub correct: Option<bool>,
    pub reward: f64,
    pub bred: bool,
}

/// A learning agent between two decisions. Checkpoints store it, so its serialised names belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedAgent {
    period: usize,
    episode: Episode,
    classifiers: Classifiers,
    rng: Rng,
    ticks: u64,
    decisions: u64,
    steps: u64,
}

#[derive(Clone, Debug)]
pub struct Agent {
    simulator: SimulatorCache,
    pub mode: Mode,
    /// The phase last completed.
    pub phase: Phase,
    pub period: usize,
    pub episode: Episode,
    pub decision: Decision,
    pub classifiers: Classifiers,
    pub activation: Activation,
    rng: Rng,
    /// Ticks and decisions begun, and steps made.
    pub ticks: u64,
    pub decisions: u64,
    pub steps: u64,
}

impl Agent {
    /// The first classifiers all encode the first network. Their conditions come from situations at random starts.
    pub fn create_initial_rules(config: &GoalTaskConfig) -> Classifiers {
        let GoalTaskConfig { action_set, settings, seed, .. } = config;
        let mut random = create_stream(*seed, StreamKind::Basis, u64::MAX);
        let mut classifiers = Classifiers::create_empty(action_set.layout, settings);
        let mut agent = Self::new(config, classifiers.clone(), Mode::Testing(StreamKind::Basis), 0);
        for index in 0..settings.rules.get() as u64 {
            agent.start_episode(config, index);
            agent.evaluate_conditions(config);
            let seen =
                agent.episode.compute_message(&action_set.predicates, action_set.layout, settings.frame);
            classifiers.add_initial_rule(
                seen,
                &action_set.first_links,
                settings.first_strength.get(),
                &mut random,
            );
        }
        classifiers
    }

    /// An agent at the start of the trial with this index. The following episodes take the following trials.
    pub fn new(config: &GoalTaskConfig, classifiers: Classifiers, mode: Mode, index: u64) -> Self {
        let mut simulator = SimulatorCache::default();
        let (episode, rng) = Self::draw_episode(config, &mut simulator, mode, 0, index);
        let saved = SavedAgent { period: 0, episode, classifiers, rng, ticks: 0, decisions: 0, steps: 0 };
        let mut agent = Self { mode, simulator, ..Self::from_parts(config, saved) };
        agent.initialize_variables(config);
        agent
    }

    pub(super) fn start_episode(&mut self, config: &GoalTaskConfig, index: u64) {
        (self.episode, self.rng) =
            Self::draw_episode(config, &mut self.simulator, self.mode, self.period, index);
        self.initialize_variables(config);
    }

    #[inline(always)]
    pub fn get_world<'a>(&self, config: &'a GoalTaskConfig) -> &'a Arc<World> {
        config.periods[self.period].get_world(self.episode.index)
    }

    fn from_parts(config: &GoalTaskConfig, saved: SavedAgent) -> Self {
        let SavedAgent { period, episode, classifiers, rng, ticks, decisions, steps } = saved;
        let mut activation = Activation::new(&config.action_set.network, config.settings.scaling);
        activation.wired = Some(config.action_set.first_links.clone());
        let (simulator, decision) = (SimulatorCache::default(), Decision::default());
        Self {
            simulator,
            mode: Mode::Learning,
            phase: Phase::Start,
            period,
            episode,
            decision,
            classifiers,
            activation,
            rng,
            ticks,
            decisions,
            steps,
        }
    }

    pub fn restore(config: &GoalTaskConfig, saved: SavedAgent) -> crate::validation::Result<Self> {
        config.check_saved_rules(&saved.classifiers, saved.period)?;
        let (actual, expected) =
            (saved.episode.variables.len(), config.action_set.network.formulas.variable_names.len());
        crate::validation::ensure!(
            actual == expected,
            "the saved agent has {actual} variables, and its network has {expected}"
        );
        Ok(Self::from_parts(config, saved))
    }

    pub fn save(&self) -> SavedAgent {
        let Self { period, ticks, decisions, steps, .. } = *self;
        SavedAgent {
            period,
            episode: self.episode.clone(),
            classifiers: self.classifiers.clone(),
            rng: self.rng.clone(),
            ticks,
            decisions,
            steps,
        }
    }

    fn draw_episode(
        config: &GoalTaskConfig,
        simulator: &mut SimulatorCache,
        mode: Mode,
        period: usize,
        index: u64,
    ) -> (Episode, Rng) {
        let stream_kind =
            if let Mode::Testing(stream_kind) = mode { stream_kind } else { StreamKind::Training };
        let period = &config.periods[period];
        let (world, trial) = (period.get_world(index), period.draw_trial(config.seed, stream_kind, index));
        (simulator.start_episode(world, index, trial), create_stream(config.seed, stream_kind, !index))
    }

    /// Runs to the end of a decision, calling `on_step` after each motor step.
    #[inline]
    pub fn run_decision(&mut self, config: &GoalTaskConfig, mut on_step: impl FnMut(&Self)) {
        self.run_phases(config, &mut on_step);
    }

    /// It is not generic, as each copy of its inlined phases takes seconds to compile.
    fn run_phases(&mut self, config: &GoalTaskConfig, on_step: &mut dyn FnMut(&Self)) {
        with_fused_arithmetic(
            #[inline(always)]
            || loop {
                self.advance_tick(config);
                match self.phase {
                    Phase::Act => on_step(self),
                    Phase::Pay => break,
                    _ => {}
                }
            },
        );
    }

    pub fn count_epochs(&self) -> u32 {
        let finished = self.decisions - u64::from(!matches!(self.phase, Phase::Start | Phase::Pay));
        (finished / DECISIONS_PER_EPOCH) as u32
    }

    pub fn is_episode_over(&self, config: &GoalTaskConfig) -> bool {
        self.episode.reached
            || self.episode.steps >= config.settings.steps.get()
            || self.episode.error.is_some()
    }

    #[inline(always)]
    pub fn get_next_phase(&self) -> Phase {
        match self.phase {
            Phase::Start | Phase::Pay => Phase::Sense,
            Phase::Select if self.activation.fired.is_none() && !self.activation.is_stuck() => Phase::Input,
            Phase::Act if self.decision.next_wheels.is_some() => Phase::Act,
            phase => phase.next(),
        }
    }

    /// Performs the next phase. Each motor step is an Act phase of its own.
    #[inline(always)]
    pub fn advance(&mut self, config: &GoalTaskConfig) {
        self.perform(self.get_next_phase(), config);
    }

    /// Runs on to the end of a tick, or else performs the next phase. Naming the phases avoids the dispatch between them.
    #[inline(always)]
    pub fn advance_tick(&mut self, config: &GoalTaskConfig) {
        self.advance(config);
        if self.phase == Phase::Input {
            self.perform(Phase::Spread, config);
            self.perform(Phase::Normalise, config);
            self.perform(Phase::Select, config);
        }
    }

    #[inline(always)]
    pub(super) fn perform(&mut self, phase: Phase, config: &GoalTaskConfig) {
        let network = &config.action_set.network;
        match phase {
            Phase::Start | Phase::Sense => {
                self.sense(config);
                self.restart_selection(config);
            }
            Phase::Auction => self.run_auction(config),
            Phase::Rewire => {
                let links = self
                    .classifiers
                    .get_winning_rule()
                    .map_or(&config.action_set.first_links, |rule| &rule.links);
                self.activation.wired.iter_mut().for_each(|wired| wired.copy_from(links));
            }
            Phase::Input => {
                self.ticks += 1;
                self.activation.begin_tick();
                self.activation.apply_inputs(network, &mut |_| {});
            }
            Phase::Spread => self.activation.spread(network, &mut |_| {}),
            Phase::Normalise => self.activation.normalise(&mut |_| {}),
            Phase::Select => self.activation.select(),
            Phase::Act => self.act(config),
            Phase::Pay => self.pay(config),
        }
        self.phase = phase;
    }

    #[inline(always)]
    pub(super) fn sense(&mut self, config: &GoalTaskConfig) {
        let GoalTaskConfig { action_set, settings, .. } = config;
        let period = config.find_period(self.count_epochs());
        if self.is_episode_over(config) || period != self.period {
            self.period = period;
            self.start_episode(config, self.episode.index + 1);
            self.classifiers.break_chain();
        }
        self.decision.steps = 0;
        if !action_set.network.formulas.conditions.is_empty() {
            self.evaluate_conditions(config);
        }
        if !action_set.network.formulas.weights.is_empty() {
            self.evaluate_weights(config);
        }
        self.evaluate_baselines(config);
        let (predicates, sensed) = (&action_set.predicates, action_set.get_sensed_mask());
        let truth = self.episode.compute_message(predicates, sensed, Frame::Robot);
        let decision = &mut self.decision;
        decision.message = match settings.frame {
            Frame::Robot => truth,
            frame => self.episode.compute_message(predicates, sensed, frame),
        };
        decision.message ^= std::mem::take(&mut decision.flips);
        let approves = |(_, when): &(usize, &Message)| **when != 0 && truth & **when == **when;
        decision.approved =
            action_set.correct_when.iter().enumerate().filter(approves).map(|(x, _)| 1 << x).sum();
        if settings.reward == Reward::Progress {
            decision.initial_errors =
                (self.episode.get_goal_distance(), self.episode.get_bearing(Frame::Robot).abs());
        }
        (decision.correct, decision.reward, decision.bred) = (None, 0.0, false);
        decision.motion_state.restart();
        self.decisions += 1;
    }

    #[inline(always)]
    pub(super) fn restart_selection(&mut self, GoalTaskConfig { action_set, .. }: &GoalTaskConfig) {
        self.classifiers.offers.clear();
        self.classifiers.winner = None;
        self.activation.restart();
        let message = self.decision.message;
        self.activation
            .update_facts(&action_set.network, |j| j < action_set.predicates.len() && message >> j & 1 == 1);
    }

    #[inline(always)]
    fn run_auction(&mut self, config: &GoalTaskConfig) {
        let (settings, message, epoch) = (&config.settings, self.decision.message, self.count_epochs() + 1);
        let learning = self.mode == Mode::Learning;
        let noise = if learning { settings.bid_noise.get() } else { 0.0 };
        self.classifiers.run_auction(message, noise, &mut self.rng);
        if learning
            && settings.covering
            && self.classifiers.cover(message, &config.action_set.first_links, settings, epoch, &mut self.rng)
        {
            self.classifiers.run_auction(message, noise, &mut self.rng);
        }
    }

    #[inline(always)]
    fn act(&mut self, config: &GoalTaskConfig) {
        let wheels = self.begin_step(config);
        let suite = self.simulator.get_suite(self.get_world(config), &self.episode);
        // A vector load would stall on a store to one lane.
        for (channel, speed) in zip_inline(WHEEL_CHANNELS, wheels) {
            suite.environment.channels[channel] = Block::splat(speed);
        }
        suite.environment.step();
        suite.environment.observe();
        self.episode.record_step(suite, 0);
        let touched = suite.environment.has_collided(0);
        self.finish_step(config, touched);
    }

    #[inline(always)]
    pub(super) fn begin_step(&mut self, config: &GoalTaskConfig) -> [f32; 2] {
        // Every decision takes a step, if only of standing still, so that an episode always ends.
        let [left, right] = match self.decision.next_wheels {
            Some(wheels) => wheels,
            None => self.plan_step(config).unwrap_or([0.0; 2]),
        };
        let wheels = if config.periods[self.period].wheels_swapped { [right, left] } else { [left, right] };
        self.decision.wheels = wheels;
        wheels
    }

    #[inline(always)]
    pub fn finish_step(&mut self, config: &GoalTaskConfig, touched: bool) {
        self.steps += 1;
        self.decision.steps += 1;
        self.decision.touched = touched;
        self.episode.last_step =
            LastStep { action: self.activation.fired, wheels: self.decision.wheels, touched };
        let formulas = &config.action_set.network.formulas;
        if !formulas.updates.is_empty() {
            self.update_variables(config);
        }
        if !formulas.conditions.is_empty() {
            self.evaluate_conditions(config);
        }
        self.decision.next_wheels = None;
        if !self.is_episode_over(config)
            && let Some(wheels) = self.plan_step(config)
        {
            self.decision.next_wheels = Some(wheels);
        }
    }

    #[inline(always)]
    fn plan_step(&mut self, config: &GoalTaskConfig) -> Option<[f32; 2]> {
        let mut context = Context {
            episode: &self.episode,
            predicates: &config.action_set.predicates,
            frame: config.settings.frame,
            random: &mut self.rng,
        };
        self.decision
            .motion_state
            .compute_wheels(&config.action_set.motions[self.activation.fired?], &mut context)
    }

    #[inline(always)]
    fn pay(&mut self, config: &GoalTaskConfig) {
        let formula_reward = self.evaluate_reward(config);
        let (settings, world, decision) = (&config.settings, self.get_world(config), &mut self.decision);
        let distance = self.episode.get_goal_distance();
        let is_approved = self.activation.fired.is_some_and(|x| decision.approved >> x & 1 == 1);
        decision.correct = (decision.approved != 0).then_some(is_approved);
        decision.reward = match settings.reward {
            Reward::Teacher => f64::from(u8::from(is_approved)),
            Reward::Formula(_) => formula_reward,
            Reward::Progress => {
                let gained = (decision.initial_errors.0 - distance) / world.robot.get_step_length();
                let turned = (decision.initial_errors.1 - self.episode.get_bearing(Frame::Robot).abs())
                    / world.robot.get_step_turn();
                ((gained + turned) / f64::from(decision.steps)).clamp(0.0, 1.0)
            }
        };
        self.episode.memory.attempts += u32::from(decision.motion_state.is_attempt);
        self.episode.memory.record_distance(distance);
        self.episode.total_reward += decision.reward;
        if self.mode == Mode::Learning {
            self.classifiers.assign_credit(decision.reward, settings);
            decision.bred = settings.genetic && self.decisions.is_multiple_of(DECISIONS_PER_EPOCH);
            if decision.bred {
                self.classifiers.breed(
                    settings,
                    (self.decisions / DECISIONS_PER_EPOCH) as u32,
                    &mut self.rng,
                );
            }
        }
    }
}

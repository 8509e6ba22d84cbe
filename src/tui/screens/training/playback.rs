//! The robot that drives in a lab tab while training continues: one fresh trial after another, at a watchable speed.

use std::sync::Arc;

use crate::action_selection::{Agent, Classifiers, GoalTaskConfig};
use crate::experiment::{PolicyEvaluator, StepRecord, Trajectory};
use crate::report::{Layer, Scene};
use crate::sim::Point;

/// Seconds that the end of a trial stays on screen.
const END_PAUSE_SECONDS: f64 = 0.7;
/// Seconds between two changes of the goal robot's rules. Each redraws the list, which costs terminal bandwidth.
const RULE_UPDATE_SECONDS: f64 = 0.5;

/// Four times the robot's own speed at first, and faster later in a long trial, so that 10,000 steps take 22 s.
fn compute_playback_rate(steps: f64) -> f64 {
    40.0 + steps / 6.0
}

pub struct Playback {
    pub trial: u64,
    pub robot: PlaybackSource,
    /// The steps shown, and the seconds since the trial ended.
    steps: f64,
    idle_seconds: f64,
}

pub enum PlaybackSource {
    Controller(Box<Trajectory>),
    Rules(Box<AgentPlayback>),
}

/// The goal robot drives with the learner's rules as they change, so it improves in the middle of a trial.
pub struct AgentPlayback {
    pub config: Arc<GoalTaskConfig>,
    pub agent: Agent,
    trail: Vec<Point>,
    untrained: Vec<Point>,
    rules_age: f64,
}

impl Playback {
    pub fn new(champion: &PolicyEvaluator, trial: u64) -> Self {
        let robot = match champion.create_agent(trial) {
            None => PlaybackSource::Controller(champion.record_trajectory(trial).into()),
            Some((config, agent)) => {
                let (trail, initial_rules) =
                    (vec![agent.episode.trial.start.at], Agent::create_initial_rules(&config));
                let mut untrained = trail.clone();
                let mut record_position = |agent: &Agent| untrained.push(agent.episode.robot.get_position());
                config.run_episode(
                    config.create_test_agent(&initial_rules, champion.stream_kind, trial),
                    &mut record_position,
                );
                PlaybackSource::Rules(
                    AgentPlayback { config, agent, trail, untrained, rules_age: 0.0 }.into(),
                )
            }
        };
        let mut playback = Self { trial, robot, steps: 0.0, idle_seconds: 0.0 };
        playback.advance(1e-3, champion);
        playback
    }

    /// With the whole trial on screen.
    pub fn create_finished(champion: &PolicyEvaluator, trial: u64) -> Self {
        let mut playback = Self::new(champion, trial);
        playback.advance(1e9, champion);
        Self { idle_seconds: 0.0, ..playback }
    }

    /// Advances by `seconds`, and returns whether the next trial is due.
    pub fn advance(&mut self, seconds: f64, champion: &PolicyEvaluator) -> bool {
        self.steps += seconds * compute_playback_rate(self.steps);
        let is_over = match &mut self.robot {
            PlaybackSource::Controller(trajectory) => self.steps >= trajectory.steps.len() as f64,
            PlaybackSource::Rules(playback) => {
                match champion
                    .get_rules()
                    .filter(|(config, _)| config.periods[0].is_same_environment(&playback.config.periods[0]))
                {
                    Some((_, rules)) => playback.advance(self.steps, seconds, rules),
                    // The world has changed, and the new rules do not apply to the old one.
                    None => return true,
                }
            }
        };
        self.idle_seconds += if is_over { seconds } else { 0.0 };
        self.idle_seconds > END_PAUSE_SECONDS
    }

    pub fn get_step_record(&self) -> StepRecord {
        match &self.robot {
            PlaybackSource::Controller(trajectory) => {
                trajectory.steps[(self.steps as usize).min(trajectory.steps.len() - 1)].clone()
            }
            PlaybackSource::Rules(playback) => StepRecord::from_agent(&playback.agent),
        }
    }

    pub fn build_scene(&self) -> Scene<'_> {
        match &self.robot {
            PlaybackSource::Controller(trajectory) => {
                Scene::from_trajectory_at(trajectory, self.steps as usize)
            }
            PlaybackSource::Rules(playback) => {
                let mut scene = Scene::from_agent(&playback.config, &playback.agent, playback.trail.clone());
                scene.paths.push((Layer::Untrained, playback.untrained.clone()));
                scene
            }
        }
    }
}

impl AgentPlayback {
    /// Returns whether the episode is over.
    fn advance(&mut self, until_step: f64, seconds: f64, rules: &Classifiers) -> bool {
        self.rules_age += seconds;
        while !self.agent.is_episode_over(&self.config) && f64::from(self.agent.episode.steps) < until_step {
            if self.rules_age > RULE_UPDATE_SECONDS {
                (self.agent.classifiers, self.rules_age) = (rules.clone(), 0.0);
            }
            self.agent
                .run_decision(&self.config, |agent| self.trail.push(agent.episode.robot.get_position()));
        }
        self.agent.is_episode_over(&self.config)
    }
}

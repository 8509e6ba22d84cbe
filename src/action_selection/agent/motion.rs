//! What an action does with the wheels, over as many steps as it takes.

use std::sync::Arc;

use rand::RngExt;

use super::episode::Episode;
use super::observation::{Predicate, SensorSet};
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::classifiers::settings::Frame;
use crate::sim::Rng;

/// A front sensor over this sees an obstacle.
const OBSTACLE_THRESHOLD: f64 = 900.0;
/// Avoid runs for between a third and all of `INITIAL_RUN_STEPS · 2^attempts` steps, or of `MAX_RUN_STEPS` if that is less.
const INITIAL_RUN_STEPS: u32 = 8;
const MAX_RUN_STEPS: u32 = 400;

/// A controller that an action can hand the wheels to.
pub trait Skill: Send + Sync {
    /// The state that it keeps between steps, as it is when a motion begins.
    fn create_memory(&self) -> Vec<f32>;
    fn compute_wheels(&self, proximity: &[f32; 8], memory: &mut [f32]) -> [f32; 2];
}

pub enum MotorControl {
    Wheels([f32; 2]),
    Skill(Arc<dyn Skill>),
    /// Spins away from the side with the larger readings until the front is clear.
    SpinClear,
    /// Runs straight for a random while, or to the next obstacle. Without it a robot can oscillate at a wall indefinitely.
    Escape,
}

pub struct Motion {
    pub drive: MotorControl,
    pub steps: u32,
    pub growing: bool,
    pub until: Until,
}

/// A motion ends early when any proposition of one set holds, or all of another.
#[derive(Clone, Copy)]
pub struct Until {
    pub any: Message,
    pub all: Message,
}

impl Until {
    #[inline(always)]
    fn is_met(self, episode: &Episode, predicates: &[Predicate], frame: Frame) -> bool {
        let holding = episode.compute_message(predicates, self.any | self.all, frame);
        holding & self.any != 0 || (self.all != 0 && holding & self.all == self.all)
    }
}

/// The progress of an action through its motions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MotionState {
    motion: usize,
    /// Steps left of the motion, once it has begun.
    left: Option<u32>,
    /// The wheels of a spin or an escape.
    wheels: [f32; 2],
    skill_memory: Vec<f32>,
    /// Whether a motion was one that grows with the attempts.
    pub is_attempt: bool,
}

pub struct Context<'a> {
    pub episode: &'a Episode,
    pub predicates: &'a [Predicate],
    pub frame: Frame,
    pub random: &'a mut Rng,
}

impl MotionState {
    pub fn restart(&mut self) {
        (self.motion, self.left, self.is_attempt) = (0, None, false);
    }

    /// Equal for two states of an action if their next steps are likely to take the same branches.
    #[inline(always)]
    pub fn classify(&self) -> usize {
        2 * self.motion + usize::from(self.left == Some(0))
    }

    /// The wheels for the next step, or nothing when the action is over.
    #[inline(always)]
    pub fn compute_wheels(&mut self, motions: &[Motion], context: &mut Context) -> Option<[f32; 2]> {
        loop {
            let motion = motions.get(self.motion)?;
            let left = match (self.left, motion) {
                (Some(left), _) => left,
                (None, Motion { drive: MotorControl::Wheels(_), growing: false, steps, .. }) => *steps,
                (None, _) => self.begin(motion, context.episode, context.random),
            };
            let Context { episode, predicates, frame, .. } = context;
            let wheels = match &motion.drive {
                _ if left == 0 || motion.until.is_met(episode, predicates, *frame) => None,
                MotorControl::Wheels(wheels) => Some(*wheels),
                MotorControl::Skill(skill) => {
                    Some(skill.compute_wheels(&episode.readings.proximity, &mut self.skill_memory))
                }
                drive @ (MotorControl::SpinClear | MotorControl::Escape) => {
                    let is_blocked = episode.get_max_reading(&SensorSet::FRONT) > OBSTACLE_THRESHOLD;
                    (is_blocked == matches!(drive, MotorControl::SpinClear)).then_some(self.wheels)
                }
            };
            if wheels.is_some() {
                self.left = Some(left - 1);
                return wheels;
            }
            (self.motion, self.left) = (self.motion + 1, None);
        }
    }

    /// Returns the motion's length in steps.
    #[inline(never)]
    fn begin(&mut self, motion: &Motion, episode: &Episode, random: &mut Rng) -> u32 {
        let grown = |steps: u32| steps.saturating_mul(1 << episode.memory.attempts.min(20));
        self.is_attempt |= motion.growing;
        match &motion.drive {
            MotorControl::Wheels(_) => {}
            MotorControl::Skill(skill) => self.skill_memory = skill.create_memory(),
            MotorControl::SpinClear => {
                let [left, right] =
                    [0..3, 3..6].map(|sensors| episode.readings.proximity[sensors].iter().sum::<f32>());
                self.wheels = if left > right { [1.0, -1.0] } else { [-1.0, 1.0] };
            }
            MotorControl::Escape => {
                self.wheels = [1.0; 2];
                let most = grown(INITIAL_RUN_STEPS).min(MAX_RUN_STEPS);
                return random.random_range(most / 3..=most);
            }
        }
        if motion.growing { grown(motion.steps) } else { motion.steps }
    }
}

//! One attempt to reach the goal, and its link to the simulator.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::observation::ProgressMemory;
use crate::action_selection::classifiers::rule::Message;
use crate::sim::{Readings, RobotState, SensorSuite, Trial, World};

/// Checkpoints store it, so its serialised names belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub index: u64,
    pub trial: Trial,
    pub robot: RobotState,
    /// What the sensors read where the robot now stands.
    pub readings: Readings,
    pub steps: u32,
    pub reached: bool,
    pub contacts: u32,
    pub memory: ProgressMemory,
    #[serde(default)]
    pub variables: Vec<f32>,
    #[serde(default)]
    pub total_reward: f64,
    #[serde(default)]
    pub last_step: LastStep,
    /// The propositions whose `condition` holds. It is evaluated again before each decision.
    #[serde(skip)]
    pub true_conditions: Message,
    /// The first failure of a formula.
    #[serde(skip)]
    pub error: Option<String>,
}

/// What formulas can read of the last motor step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LastStep {
    pub action: Option<usize>,
    pub wheels: [f32; 2],
    pub touched: bool,
}

impl Episode {
    /// Replaces the trial in lane 0 of `suite`.
    pub fn start(suite: &mut SensorSuite, index: u64, trial: Trial) -> Self {
        let readings = suite.read_at(&trial, RobotState::at_start(&trial));
        let (robot, memory) = (suite.environment.get_state(0), ProgressMemory::from_distance(0.0));
        let mut episode = Self {
            index,
            trial,
            robot,
            readings,
            steps: 0,
            reached: false,
            contacts: 0,
            memory,
            variables: Vec::new(),
            total_reward: 0.0,
            last_step: LastStep::default(),
            true_conditions: 0,
            error: None,
        };
        episode.reset_memory();
        episode
    }

    pub fn reset_memory(&mut self) {
        self.memory = ProgressMemory::from_distance(self.get_goal_distance());
    }

    /// Copies the result of a step from a lane.
    #[inline(always)]
    pub fn record_step(&mut self, suite: &SensorSuite, lane: usize) {
        self.robot = suite.environment.get_state(lane);
        suite.copy_readings(lane, &mut self.readings);
        self.reached = suite.environment.is_in_target(lane);
        self.contacts += u32::from(suite.environment.has_collided(lane));
        self.steps += 1;
    }
}

/// An environment whose lane 0 holds an agent's episode. It is a cache: a clone is empty, and is rebuilt on use.
#[derive(Default)]
pub struct SimulatorCache(Option<Box<SensorSuite>>);

impl SimulatorCache {
    pub fn start_episode(&mut self, world: &Arc<World>, index: u64, trial: Trial) -> Episode {
        self.0.take_if(|suite| !Arc::ptr_eq(&suite.environment.world, world));
        Episode::start(self.0.get_or_insert_with(|| SensorSuite::new(world).into()), index, trial)
    }

    #[inline(always)]
    pub fn get_suite(&mut self, world: &Arc<World>, episode: &Episode) -> &mut SensorSuite {
        self.0.take_if(|suite| !Arc::ptr_eq(&suite.environment.world, world));
        self.0.get_or_insert_with(|| Self::create_suite(world, episode))
    }

    #[cold]
    fn create_suite(world: &Arc<World>, episode: &Episode) -> Box<SensorSuite> {
        let mut suite = SensorSuite::new(world);
        suite.environment.restore(0, &episode.trial, episode.robot);
        suite.into()
    }
}

impl Clone for SimulatorCache {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl std::fmt::Debug for SimulatorCache {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("SimulatorCache")
    }
}

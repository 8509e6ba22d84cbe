//! A recorded trial, step by step.

use std::sync::Arc;

use super::assessment::TrialResult;
use crate::action_selection::Agent;
use crate::sim::{Point, Readings, ScalarPose, Trial, World};

/// What the policy computed during a step.
#[derive(Clone, Debug, PartialEq)]
pub enum PolicyState {
    /// `variables`, `terms` and `fitness` are the values after the step.
    Network { inputs: Vec<f32>, units: Vec<f32>, variables: Vec<f32>, terms: Vec<f32>, fitness: f64 },
    /// The rule is given by its id. A decision's reward is recorded on its last step.
    Choice { action: Option<usize>, rule: Option<u32>, reward: f64 },
}

/// One step, before the move.
#[derive(Clone, Debug, PartialEq)]
pub struct StepRecord {
    pub pose: ScalarPose,
    pub readings: Readings,
    pub wheels: [f32; 2],
    pub policy_state: PolicyState,
}

impl StepRecord {
    /// The goal robot's current state, with the wheels of its last step.
    pub fn from_agent(agent: &Agent) -> Self {
        let (action, rule) =
            (agent.activation.fired, agent.classifiers.get_winning_rule().map(|rule| rule.id));
        Self {
            pose: agent.episode.robot.get_pose(),
            readings: agent.episode.readings,
            wheels: agent.decision.wheels.map(|wheel| wheel.clamp(-1.0, 1.0)),
            policy_state: PolicyState::Choice { action, rule, reward: agent.decision.reward },
        }
    }
}

/// The names of the values in [`PolicyState::Network`].
#[derive(Clone, Debug, Default)]
pub struct ValueNames {
    pub inputs: Vec<String>,
    pub variables: Vec<String>,
    /// The text of each `trial_` call in the task's formulas.
    pub terms: Vec<String>,
}

/// A whole trial, of at least one step.
#[derive(Clone)]
pub struct Trajectory {
    pub world: Arc<World>,
    pub trial: Trial,
    pub steps: Vec<StepRecord>,
    pub names: ValueNames,
    pub result: TrialResult,
    /// Why the trial ended early, if a formula failed.
    pub error: Option<String>,
}

impl Trajectory {
    pub fn list_positions(&self) -> Vec<Point> {
        self.steps.iter().map(|step| step.pose.at).collect()
    }
}

//! Evaluates a network's formulas for a robot. A failure is stored in the episode, and ends it.

use super::config::GoalTaskConfig;
use super::state::Agent;
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::classifiers::settings::Frame;
use crate::action_selection::formulas::input::{Input, RobotValue};
use crate::sim::{FULL_SCALE, StreamKind, create_stream};
use crate::validation::{Error, Result};

impl Agent {
    fn read_input(&self, config: &GoalTaskConfig, input: Input) -> f32 {
        let episode = &self.episode;
        match input {
            Input::Variable(index) => episode.variables.get(index).copied().unwrap_or_default(),
            Input::Baseline(index) => self.decision.baselines.get(index).copied().unwrap_or_default(),
            Input::Fired(action) => (episode.last_step.action == Some(action)).into(),
            Input::Proximity(sensor) => episode.readings.proximity[sensor],
            Input::LightIntensity(sensor) => episode.readings.light[sensor],
            Input::Robot(value) => self.read_robot_value(config, value) as f32,
            Input::Uniform(_) | Input::Proposition(_) | Input::Tick => 0.0,
        }
    }

    fn read_robot_value(&self, config: &GoalTaskConfig, value: RobotValue) -> f64 {
        let episode = &self.episode;
        let position = episode.robot.get_position();
        match value {
            RobotValue::X => position.x,
            RobotValue::Y => position.y,
            RobotValue::Heading => episode.robot.get_direction().angle().rem_euclid(360.0),
            RobotValue::LeftSpeed => episode.last_step.wheels[0].into(),
            RobotValue::RightSpeed => episode.last_step.wheels[1].into(),
            RobotValue::InCollision => episode.last_step.touched.into(),
            RobotValue::GroundReflectance => {
                let mut regions = self.get_world(config).arena.ground_regions.iter();
                let top_region = regions.rfind(|region| region.at.distance(position) < region.radius.get());
                top_region.map_or(1.0, |region| region.reflectance.get())
            }
            RobotValue::InTarget => episode.reached.into(),
            RobotValue::TargetDistance => episode.get_goal_distance(),
            RobotValue::TargetBearing => episode.get_bearing(Frame::Robot),
            RobotValue::TargetProximity => episode.get_goalward_reading() / f64::from(FULL_SCALE),
            RobotValue::BestDistance => episode.memory.best,
            RobotValue::StepIndex => episode.steps.into(),
            RobotValue::DecisionSteps => self.decision.steps.into(),
        }
    }

    fn record_failure<T>(&mut self, result: Result<T>) -> Option<T> {
        let (index, step) = (self.episode.index, self.episode.steps);
        let describe = |error| format!("trial {index}, step {step}: {error}");
        result.map_err(|error| _ = self.episode.error.get_or_insert_with(|| describe(error))).ok()
    }

    /// The failure of a formula in this episode, as an error.
    pub fn check_formulas(&self) -> Result<()> {
        self.episode.error.clone().map_or(Ok(()), |message| Err(Error::Input(message)))
    }

    pub(super) fn initialize_variables(&mut self, config: &GoalTaskConfig) {
        let formulas = &config.action_set.network.formulas;
        if !formulas.variable_names.is_empty() {
            let mut rng = create_stream(config.seed, StreamKind::Formula, self.episode.trial.noise.into());
            let values = formulas.compute_initial_variables(|input| self.read_input(config, input), &mut rng);
            self.episode.variables =
                self.record_failure(values).unwrap_or_else(|| vec![0.0; formulas.variable_names.len()]);
        }
    }

    pub(super) fn update_variables(&mut self, config: &GoalTaskConfig) {
        let formulas = &config.action_set.network.formulas;
        let values =
            formulas.compute_next_variables(&self.episode.variables, |it| self.read_input(config, it));
        if let Some(values) = self.record_failure(values) {
            self.episode.variables = values;
        }
    }

    pub(super) fn evaluate_conditions(&mut self, config: &GoalTaskConfig) {
        let (conditions, mut message) = (&config.action_set.network.formulas.conditions, 0);
        let store = |j, value| message |= Message::from(value != 0.0) << j;
        let outcome = conditions.evaluate(|input| self.read_input(config, input), store);
        self.record_failure(outcome);
        self.episode.true_conditions = message;
    }

    pub(super) fn evaluate_weights(&mut self, config: &GoalTaskConfig) {
        let weights = config.action_set.network.formulas.compute_weights(|it| self.read_input(config, it));
        if let Some(weights) = self.record_failure(weights) {
            self.activation.weights = weights;
        }
    }

    pub(super) fn evaluate_baselines(&mut self, config: &GoalTaskConfig) {
        if let Some(formula) = &config.reward_formula {
            self.decision.baselines = formula.evaluate_baselines(|input| self.read_input(config, input));
        }
    }

    pub(super) fn evaluate_reward(&mut self, config: &GoalTaskConfig) -> f64 {
        let (Some(formula), mut reward) = (&config.reward_formula, 0.0) else { return 0.0 };
        let outcome = formula.evaluate(|input| self.read_input(config, input), |_, value| reward = value);
        self.record_failure(outcome);
        reward.into()
    }
}

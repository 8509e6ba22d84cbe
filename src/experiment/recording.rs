//! Records one trial of either kind of policy, step by step.

use super::assessment::TrialResult;
use super::trajectory::{PolicyState, StepRecord, Trajectory, ValueNames};
use crate::action_selection::{Agent, GoalTaskConfig, Phase};
use crate::evolution::{Controller, ControllerStep, Evaluator, IndexedTrial, TrialOutcome};
use crate::sim::{RobotState, SensorSuite};
use crate::validation::Error;

pub fn record_controller(evaluator: &Evaluator, controller: &Controller, trial: &IndexedTrial) -> Trajectory {
    let world = evaluator.worlds[trial.arena_index].clone();
    let (mut suite, mut steps) = (SensorSuite::new(&world), Vec::new());
    let mut create_record =
        |ControllerStep { state, inputs, units, wheels, variables, reductions, fitness }| StepRecord {
            pose: state.get_pose(),
            readings: suite.read_at(&trial.trial, state),
            wheels,
            policy_state: PolicyState::Network { inputs, units, variables, terms: reductions, fitness },
        };
    let outcome = evaluator.replay(controller, trial, |step| steps.push(create_record(step)));
    if steps.is_empty() {
        let (state, [inputs, units, variables, reductions]) =
            (RobotState::at_start(&trial.trial), Default::default());
        steps.push(create_record(ControllerStep {
            state,
            inputs,
            units,
            wheels: [0.0; 2],
            variables,
            reductions,
            fitness: f64::NAN,
        }));
    }
    let task = &evaluator.task;
    let names = ValueNames {
        inputs: list_input_names(evaluator),
        variables: task.variables.iter().map(|variable| variable.name.clone()).collect(),
        terms: task.reductions.iter().map(|reduction| reduction.text.clone()).collect(),
    };
    let error = outcome.as_ref().err().map(Error::to_string);
    let result = TrialResult::from_outcome(
        evaluator,
        trial,
        outcome.unwrap_or(TrialOutcome { fitness: f64::NAN, ..TrialOutcome::default() }),
    );
    Trajectory { world, trial: trial.trial.clone(), steps, names, result, error }
}

pub fn record_agent(config: &GoalTaskConfig, agent: Agent) -> Trajectory {
    let (trial, mut before, mut steps) =
        (agent.episode.trial.clone(), StepRecord::from_agent(&agent), Vec::<StepRecord>::new());
    let (world, mut error) = (agent.get_world(config).clone(), agent.episode.error.clone());
    let mut record_phase = |agent: &Agent| {
        error.clone_from(&agent.episode.error);
        let after = StepRecord::from_agent(agent);
        if let (Phase::Pay, Some(last)) = (agent.phase, steps.last_mut()) {
            last.policy_state = after.policy_state;
        } else {
            steps.push(StepRecord { pose: before.pose, readings: before.readings, ..after.clone() });
            before = after;
        }
    };
    let result = config.run_episode(agent, &mut record_phase).into();
    Trajectory { world, trial, steps, names: ValueNames::default(), result, error }
}

/// The name of each network input, such as `proximity[2]`.
pub fn list_input_names(evaluator: &Evaluator) -> Vec<String> {
    evaluator.task.input_labels.iter().map(|label| label.name.clone()).collect()
}

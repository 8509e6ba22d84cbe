//! Checks that at least one of a sweep's experiments can start, without building the same worlds twice.

use std::sync::Arc;

use super::goal::{GoalRun, create_worlds, needs_lights};
use crate::experiment::settings::{Experiment, Method};
use crate::sim::Strictness;
use crate::validation::Result;

/// If no experiment has a valid learner, returns the first one's error.
pub fn check_any_learner(experiments: &[Arc<Experiment>]) -> Result<()> {
    check_any(&group_by_worlds(experiments), |group| match group[0].method {
        Method::Evolution { .. } => {
            let evaluator = group[0].compile_task(None, Strictness::NewRun)?;
            check_any(group, |experiment| experiment.create_population(evaluator.clone(), None).map(drop))
        }
        Method::Goal { .. } => {
            let worlds = create_worlds(group[0], Strictness::NewRun)?;
            check_any(group, |experiment| GoalRun::from_worlds(experiment, worlds.clone(), None).map(drop))
        }
    })
}

/// Stops at the first item that passes, and otherwise returns the first error.
fn check_any<T>(items: &[T], check: impl Fn(&T) -> Result<()>) -> Result<()> {
    let mut outcomes = items.iter().map(check);
    match outcomes.next() {
        Some(Err(error)) if !outcomes.any(|outcome| outcome.is_ok()) => Err(error),
        _ => Ok(()),
    }
}

/// Groups the experiments by the settings that decide whether their task and worlds are valid.
/// The robot's speed and noise are not among them.
fn group_by_worlds(experiments: &[Arc<Experiment>]) -> Vec<Vec<&Experiment>> {
    let (mut keys, mut groups) = (Vec::new(), Vec::<Vec<&Experiment>>::new());
    for experiment in experiments {
        let Experiment { task, robot, arenas, .. } = &**experiment;
        let key = (
            (robot.diameter, robot.collision_response, &robot.lasers, &robot.wheel_speeds),
            (task, experiment.get_network().map(|network| &network.inputs), needs_lights(experiment).ok()),
            arenas,
        );
        match keys.iter().position(|other| *other == key) {
            Some(index) => groups[index].push(experiment),
            None => {
                keys.push(key);
                groups.push(vec![experiment]);
            }
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open_experiments(preset: &str, fixed: &[&str], varied: &[&str]) -> Vec<Arc<Experiment>> {
        let open = |setting: &&str| Experiment::open(preset, &[fixed, &[*setting]].concat()).unwrap().into();
        varied.iter().map(open).collect()
    }

    #[test]
    fn worlds_are_built_once_for_each_robot_size_and_arena() {
        for (preset, first, second) in [
            ("maze", "network.hidden=3", "evolution.population=20"),
            ("goal", "actions.parameters.gamma=5", "classifiers.rules=20"),
        ] {
            let varied = [first, "robot.diameter=40", second, "robot.top_speed=20", "arena=goal-wall"];
            let experiments = open_experiments(preset, &[], &varied);
            assert_eq!(group_by_worlds(&experiments).iter().map(Vec::len).collect::<Vec<_>>(), [3, 1, 1]);
        }
    }

    #[test]
    fn one_valid_experiment_passes_and_otherwise_the_first_error_is_returned() {
        let check = |fixed, varied| check_any_learner(&open_experiments("maze", fixed, varied));
        assert!(check(&[], &["robot.diameter=400", "robot.diameter=55"]).is_ok());
        // These share their worlds, and only the first optimizer needs a descriptor.
        let task = ["task={name: a, fitness: trial_last(x)}"];
        assert!(check(&task, &["evolution.optimizer=map-elites", "evolution.optimizer=ga"]).is_ok());
        let error = check(&task, &["evolution.optimizer=map-elites", "robot.diameter=400"]).unwrap_err();
        assert!(error.to_string().contains("descriptor"), "{error}");
    }
}

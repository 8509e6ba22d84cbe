//! Loads an action network as a debug target or as a symbolic world.

use super::files::source::Source;
use super::files::yaml::{from_tree, to_tree};
use super::learners::interface::Detail;
use super::learners::{create_prepared_learner, needs_lights};
use super::load::load_actions;
use super::overrides::Override;
use super::settings::{Actions, Experiment, TaskName};
use crate::action_selection::{DebugTarget, SymbolicWorld};
use crate::validation::{Context, Result, bail, ensure};

/// A robot's network starts learning in the `goal` experiment, and `overrides` are then that experiment's settings.
pub fn load_debug_target(source: &Source, overrides: &[Override]) -> Result<DebugTarget> {
    let actions = load_actions(source)?;
    if !actions.has_robot() {
        return create_symbolic_world(&actions, overrides).map(DebugTarget::from_network);
    }
    let mut tree = to_tree(&actions);
    let (own, others): (Vec<_>, Vec<_>) = overrides.iter().cloned().partition(|change| {
        ["parameters", "goals", "definitions", "variables", "propositions"].contains(&change.get_section())
    });
    own.iter().try_for_each(|change| change.apply(&mut tree))?;
    let has_teacher = actions.actions.iter().any(|action| !action.correct_when.is_empty());
    let reward = (!has_teacher).then(|| Override::new("classifiers.reward", "progress"));
    let all: Vec<Override> =
        [Override::new("actions", tree)].into_iter().chain(reward).chain(others).collect();
    let mut experiment = Experiment::from_preset(TaskName::Goal)?.with_overrides(&all)?;
    let has_custom_lights =
        overrides.iter().any(|change| change.key == "arena" || change.sets_key("arena.lights"));
    if !has_custom_lights && needs_lights(&experiment)? {
        experiment = place_light_at_goal(&experiment)?;
    }
    let Detail::Robot(config, agent) = create_prepared_learner(&experiment)?.inspect() else {
        bail!("an action network needs the goal task")
    };
    Ok(DebugTarget::from_robot(config, *agent))
}

/// The default arena has no light. This one's range is the arena's diagonal.
fn place_light_at_goal(experiment: &Experiment) -> Result<Experiment> {
    let arena = &experiment.arenas[0];
    let range = arena.get_size().x.hypot(arena.get_size().y).ceil();
    let lights = arena.goal.map(|goal| serde_json::json!([{"at": [goal.at.x, goal.at.y], "range": range}]));
    experiment.with_overrides(&[Override::new("arena.lights", lights)])
}

/// Refuses a network that drives a robot.
pub fn load_symbolic_actions(source: &Source) -> Result<Actions> {
    let actions = load_actions(source)?;
    ensure!(
        !actions.has_robot(),
        "{source} drives a robot; vary its parameters with `sweep goal --vary actions.parameters.gamma=A,B`"
    );
    Ok(actions)
}

pub fn create_symbolic_world(actions: &Actions, overrides: &[Override]) -> Result<SymbolicWorld> {
    let mut tree = to_tree(actions);
    for change in overrides {
        // A goal without options is written as its name, which has no key to set.
        if let ["goals", index, _] = change.list_segments().collect::<Vec<_>>()[..]
            && let Some(goal) = tree.pointer_mut(&format!("/goals/{index}")).filter(|goal| goal.is_string())
        {
            *goal = serde_json::json!({"name": goal});
        }
        change.apply(&mut tree)?;
    }
    SymbolicWorld::new(&from_tree::<Actions>(&tree).context("on the command line")?)
}

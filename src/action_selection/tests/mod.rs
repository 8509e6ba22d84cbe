//! Networks and robots for the tests of this module.

mod changing_world;
mod credit;
mod reverse_execution;
mod robot_formulas;
mod spreading;

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::agent::state::Mode;
use super::*;
use crate::experiment::{Detail, Experiment, Kind, Method, Source, create_learner, load_debug_target, yaml};
use crate::sim::StreamKind;
use crate::validation::Result;

fn create_proptest_config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn create_world(text: &str) -> Result<SymbolicWorld> {
    SymbolicWorld::new(&yaml::from_tree::<ActionsFile<()>>(&serde_yaml::from_str(text).unwrap())?)
}

fn create_target(text: &str) -> DebugTarget {
    DebugTarget::from_network(create_world(text).unwrap())
}

fn load_target(name: &str) -> DebugTarget {
    load_debug_target(&Source::find_in(Kind::Actions, name, None).unwrap(), &[]).unwrap()
}

fn load_experiment(name: &str, overrides: &[&str]) -> Experiment {
    let overrides: Vec<_> = overrides.iter().map(|text| text.parse().unwrap()).collect();
    Experiment::load(&Source::find_in(Kind::Experiment, name, None).unwrap(), &overrides).unwrap()
}

fn load_settings() -> ClassifierSettings {
    let Method::Goal { classifiers, .. } = load_experiment("goal", &[]).method else {
        panic!("not a goal task")
    };
    classifiers
}

fn load_config(name: &str, overrides: &[&str]) -> Arc<GoalTaskConfig> {
    let learner = create_learner(&load_experiment(name, overrides), None).unwrap();
    let Detail::Robot(config, _) = learner.inspect() else { panic!("not a goal task") };
    config
}

/// Valid networks of up to eight actions over eight propositions.
fn generate_networks() -> impl Strategy<Value = DebugTarget> {
    let generate_names = |count| {
        proptest::sample::subsequence((0..8).collect::<Vec<u8>>(), count)
            .prop_map(|indices| indices.iter().map(|j| format!("p{j}")).collect::<Vec<_>>())
    };
    let actions = vec([generate_names(0..=2), generate_names(1..=3), generate_names(0..=2)], 2..=8);
    (actions, generate_names(2..=4), generate_names(2..=3)).prop_filter_map("invalid network", |(actions, state, goals)| {
        let describe_action = |(x, [needs, adds, deletes]): (usize, [Vec<String>; 3])| {
            json!({"name": format!("a{x}"), "needs": needs, "adds": adds, "deletes": deletes})
        };
        let actions: Value = actions.into_iter().enumerate().map(describe_action).collect();
        let text = json!({"state": state, "goals": goals, "actions": actions}).to_string();
        create_world(&text).ok().filter(|world| world.get_halt_reason().is_none()).map(DebugTarget::from_network)
    })
}

/// Everything that a target holds, to the last bit.
fn format_state(target: &DebugTarget) -> String {
    let world = target.get_symbolic_world().map(|world| (&world.counts, &world.reached, &world.variables));
    let agent = target.get_robot().map(|(_, agent)| json!(agent.save()));
    format!(
        "{:?}",
        (target.position, target.get_tick(), target.get_phase(), target.get_activation(), world, agent)
    )
}

impl std::fmt::Debug for DebugTarget {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.get_network().actions.fmt(out)
    }
}

fn advance_to_next_tick(target: &mut DebugTarget) -> bool {
    while target.advance() {
        if target.is_end_of(Unit::Tick) {
            return true;
        }
    }
    false
}

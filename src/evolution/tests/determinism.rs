//! Threads, SIMD levels, lanes and checkpoints change no bit of a run.

use fearless_simd::Level;

use super::*;
use crate::sim::Point;
use crate::sim::tests::{create_cluttered_arena, list_simd_levels, trace_rough_wall};
use crate::simd::SimdLevel;

/// Reads every sensor and keeps variables, in two arenas.
fn create_formula_setup(collision_response: &str) -> Setup {
    let task = json!({
        "variables": {"energy": {"initial": "uniform(0.5, 1)", "update": "energy - 0.01 * ground_reflectance"}},
        "termination": "energy < 0",
        "fitness": "trial_mean(exp(-light_distance / 300) + sin(radians(heading))) + trial_any(in_target) \
            - trial_min(min(wall_clearance, cylinder_clearance)) / 100",
        "descriptor": ["trial_last(x)", "trial_last(y)"],
    });
    let arena = json!({
        "generator": {"kind": "maze", "seed": 1}, "lights": [{"range": 600}], "cylinders": [{"at": [500, 500]}],
        "ground_regions": [{"at": [300, 300], "radius": 200, "reflectance": 0.2}],
    });
    let inputs = [
        "proximity",
        "light_intensity",
        "laser_ranges / 200",
        "bumper_left",
        "target_bearing / 180",
        "energy",
    ];
    Setup {
        objective: parse_task(task),
        arenas: vec![
            parse_arena(arena),
            parse_arena(json!({"size": [500, 500], "lights": [{}], "cylinders": [{}, {}]})),
        ],
        robot: json!({"collision_response": collision_response, "motor_noise": 0.1, "lasers": {"angles": [-45, 0, 45, 180], "range_max": 200}}),
        network: json!({"kind": "ctrnn", "hidden": [3, 2], "inputs": inputs}),
        evolution: json!({}),
    }
}

fn list_setups() -> Vec<Setup> {
    let refine = json!({"refine": {"after": 4, "starts": 2, "rounds": 2}});
    let mut setups = vec![
        Setup { evolution: refine, ..Setup::default() },
        Setup {
            arenas: vec![create_cluttered_arena(200)],
            network: json!({"kind": "rbf", "hidden": 10}),
            ..Setup::default()
        },
        Setup {
            arenas: vec![parse_arena(json!({
                "size": [500, 300], "walls": [trace_rough_wall(Point::new(250.0, 150.0))], "cylinders": [{"at": [250, 130]}],
            }))],
            ..Setup::default()
        },
        Setup {
            objective: Cylinder.into(),
            arenas: vec![create_cylinder_arena()],
            network: json!({"kind": "elman"}),
            ..Setup::default()
        },
        Setup {
            objective: FollowWall(Side::Left).into(),
            network: json!({"kind": "elman", "hidden": 7}),
            ..Setup::default()
        },
    ];
    for (optimizer, response) in OptimizerKind::ALL.iter().zip(["block", "terminate", "freeze", "block"]) {
        setups.push(Setup { evolution: json!({"optimizer": optimizer}), ..create_formula_setup(response) });
    }
    setups
}

fn run_with(setup: &Setup, level: Level, thread_count: usize) -> (Vec<Generation>, EvolutionState) {
    let mut evolution = setup.build();
    evolution.evaluator.level = level;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
    (pool.install(|| run_generations(&mut evolution, 6)), evolution.state)
}

#[test]
fn threads_and_simd_levels_change_no_bit() {
    for (index, setup) in list_setups().iter().enumerate() {
        let expected = run_with(setup, SimdLevel::get_active(), 1);
        for (&(name, level), thread_count) in list_simd_levels().iter().zip([3, 1, 2, 4]) {
            assert!(
                run_with(setup, level, thread_count) == expected,
                "setup {index} at {name} on {thread_count} threads"
            );
        }
    }
}

#[test]
fn a_run_that_resumes_after_every_generation_gives_the_same_bits() {
    for (index, setup) in list_setups().iter().enumerate() {
        let (mut uninterrupted, mut resumed) = (setup.build(), setup.build());
        for generation in 1..=6 {
            let saved = rmp_serde::to_vec_named(&resumed.state).unwrap();
            resumed = setup.try_build(Some(rmp_serde::from_slice(&saved).unwrap())).unwrap();
            assert_eq!(resumed.advance().unwrap(), uninterrupted.advance().unwrap());
            assert!(resumed.state == uninterrupted.state, "setup {index}, generation {generation}");
        }
    }
}

/// A replay has a lane of its own and simulates every step, while a batch refills lanes and skips frozen steps.
#[test]
fn a_replay_gives_exactly_the_outcome_of_its_batch() {
    let frozen = Setup {
        objective: parse_task(json!({
            "variables": {"previous_x": {"update": "x"}},
            "fitness": "trial_sum(left_speed^2 + max(proximity)) + trial_mean(previous_x) + step_count",
        })),
        robot: json!({"collision_response": "freeze", "sensor_noise": 0}),
        ..Setup::default()
    };
    for (index, setup) in list_setups().into_iter().chain([frozen]).enumerate() {
        let mut evolution = setup.build();
        run_generations(&mut evolution, 2);
        let (population, trials) =
            (evolution.list_ancestors(), evolution.evaluator.draw_trials(1, StreamKind::Test, 0..9));
        let genomes: Vec<&[f32]> = population.chunks(evolution.topology.count_genes()).take(20).collect();
        let outcomes = evolution.evaluator.evaluate_genomes(&evolution.topology, &genomes, &trials).unwrap();
        assert!(outcomes.iter().any(|outcome| outcome.crashed));
        for (job, outcome) in outcomes.into_iter().enumerate() {
            let controller = evolution.create_controller(genomes[job / trials.len()]);
            assert_eq!(
                replay_trial(&evolution, &controller, &trials[job % trials.len()]).1,
                outcome,
                "setup {index}, job {job}"
            );
        }
    }
}

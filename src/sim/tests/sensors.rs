//! Sensors against the reference ray caster over random arenas, and against values computed from their formulas.

use super::ray_caster::{RayCaster, interpolate, measure_distance};
use super::*;

const LANE_COUNT: usize = 32;
const ARENA_COUNT: u64 = 60;

/// Odd seeds snap the corners to a grid, which gives shared corners, T-junctions and collinear walls.
fn draw_arena(seed: u64) -> Arena {
    let mut rng = create_rng(seed);
    let polyline_count = [0, 1, 3, 8, 20][seed as usize % 5];
    let size = Point::new(
        100.0 * f64::from(rng.random_range(6..12) + polyline_count / 3),
        100.0 * f64::from(rng.random_range(3..8) + polyline_count / 3),
    );
    let snap = |length: f64| if seed % 2 == 1 { (length / 25.0).round() * 25.0 } else { length };
    let draw_near = |rng: &mut Rng, at: Point, reach: f64| {
        let offset = Point::new(rng.random_range(-reach..reach), rng.random_range(-reach..reach));
        Point::new(snap(at.x + offset.x).clamp(0.0, size.x), snap(at.y + offset.y).clamp(0.0, size.y))
    };
    let draw_point =
        |rng: &mut Rng| Point::new(snap(rng.random_range(0.0..size.x)), snap(rng.random_range(0.0..size.y)));
    let (mut walls, mut cylinders, mut lights) = (Vec::new(), Vec::new(), vec![json!({"range": 500})]);
    for _ in 0..polyline_count {
        let first = draw_point(&mut rng);
        let second = draw_near(&mut rng, first, 200.0);
        walls.push(vec![first, second, draw_near(&mut rng, second, 120.0)]);
        // An obstacle close beside a wall is hidden from its other side.
        match rng.random_range(0..3) {
            0 => walls.push(vec![draw_near(&mut rng, first, 30.0), draw_near(&mut rng, second, 30.0)]),
            1 => cylinders.push(json!({"at": draw_near(&mut rng, (first + second) * 0.5, 30.0)})),
            _ => {}
        }
    }
    // Thick, uneven walls along the bottom and in the open, where only chains of segments hide what lies behind them.
    for middle in [12.0, size.y / 2.0].into_iter().filter(|_| seed % 4 == 2) {
        for face in [middle - 8.0, middle + 8.0] {
            let corners = (0..12).map(|index| 45.0 * f64::from((index + 1) / 2));
            walls.push(corners.map(|x| Point::new(x, face + rng.random_range(-3.0..3.0))).collect());
        }
    }
    walls.extend((seed % 14 == 1).then(|| trace_rough_wall(size * 0.5)));
    for _ in 0..seed % 3 {
        cylinders.push(json!({"at": draw_point(&mut rng), "radius": rng.random_range(5.0..40.0)}));
        lights.push(json!({"at": draw_point(&mut rng) * 0.99, "range": rng.random_range(200.0..900.0)}));
    }
    cylinders.extend(vec![json!({"radius": 15}); if polyline_count <= 1 { seed as usize % 4 } else { 0 }]);
    parse_arena(json!({"size": size, "walls": walls, "cylinders": cylinders, "lights": lights}))
}

/// Drives robots at random, and compares every value. At the edge of a shadow, where rounding decides, a value may
/// instead lie among those of poses 0.05 mm away.
/// Returns the fraction of values that `is_stimulated` accepts.
fn compare_with_ray_caster(name: &'static str, tolerance: f64, is_stimulated: fn(f64) -> bool) -> f64 {
    let (mut value_count, mut stimulated_count, mut edge_count) = (0, 0, 0);
    let mut failures = std::collections::BTreeMap::new();
    for seed in 0..ARENA_COUNT {
        let (arena, mut rng) = (draw_arena(seed), create_rng(seed));
        let robot = create_robot(json!({
            "diameter": rng.random_range(20..80), "top_speed": 250,
            "lasers": {"angles": [-90, -30, 0, 45, 180], "range_max": rng.random_range(100..800)},
        }));
        let mut harness = Harness::new(&arena, &robot, &[name]);
        let trials = draw_trials(&harness.environment.world, LANE_COUNT as u64);
        let casters: Vec<RayCaster> = trials.iter().map(|trial| RayCaster::new(&arena, trial)).collect();
        harness.start(&trials);
        for _ in 0..30 {
            for (lane, caster) in casters.iter().enumerate() {
                let pose = harness.get_pose(lane);
                let read_at =
                    |offset: Point| caster.read(name, (pose.at + offset).into(), pose.heading, &robot);
                let (actual, expected) = (harness.read(name, lane), read_at(Point::default()));
                assert_eq!(actual.len(), expected.len());
                for (index, (&actual, &expected)) in actual.iter().zip(&expected).enumerate() {
                    value_count += 1;
                    stimulated_count += usize::from(is_stimulated(expected));
                    if (actual - expected).abs() <= tolerance {
                        continue;
                    }
                    edge_count += 1;
                    let offsets = (0..8).map(|turn| Point::from_degrees(45.0 * f64::from(turn)) * 0.05);
                    let tolerant =
                        caster.with_surface_tolerance(0.1).read(name, pose.at.into(), pose.heading, &robot);
                    let nearby: Vec<f64> =
                        offsets.map(read_at).chain([tolerant]).map(|values| values[index]).collect();
                    if nearby.iter().all(|value| *value > actual + tolerance)
                        || nearby.iter().all(|value| *value < actual - tolerance)
                    {
                        failures.entry(seed).or_insert_with(|| format!("{name}[{index}] is {actual}, expected {expected}, at {pose:?} for diameter {} in {}", robot.diameter, json!([arena, trials[lane]])));
                    }
                }
            }
            harness.drive(|| [(); 2].map(|()| rng.random_range(-0.2..1.0)));
        }
    }
    assert!(failures.is_empty(), "the first failure of each seed: {failures:#?}");
    assert!(
        edge_count * 500 < value_count,
        "{edge_count} of {value_count} values lie at the edge of a shadow"
    );
    stimulated_count as f64 / value_count as f64
}

#[test]
fn proximity_matches_the_ray_caster() {
    assert!(compare_with_ray_caster("proximity", 1e-3, |reading| reading > 0.1) > 0.05);
}

#[test]
fn light_intensity_matches_the_ray_caster() {
    assert!(compare_with_ray_caster("light_intensity", 1e-3, |intensity| intensity > 0.1) > 0.05);
}

#[test]
fn light_distance_matches_the_ray_caster() {
    assert!(compare_with_ray_caster("light_distance", 0.01, |distance| distance < 500.0) > 0.2);
}

#[test]
fn laser_ranges_match_the_ray_caster() {
    assert!(compare_with_ray_caster("laser_ranges", 0.05, |range| range < 100.0) > 0.1);
}

#[test]
fn wall_clearance_matches_the_ray_caster() {
    assert!(compare_with_ray_caster("wall_clearance", 0.01, |gap| gap > 45.0) > 0.1);
}

#[test]
fn cylinder_clearance_matches_the_ray_caster() {
    assert!(compare_with_ray_caster("cylinder_clearance", 0.01, |gap| gap < 200.0) > 0.1);
}

/// Straight moves of up to 100 mm, each sampled at 200 points.
#[test]
fn arrival_is_detected_along_the_move_and_needs_a_line_of_sight() {
    let (mut arrival_count, mut crossing_count, mut hidden_count) = (0, 0, 0);
    let robot = create_robot(json!({"diameter": 30, "top_speed": 1000}));
    for seed in 0..ARENA_COUNT {
        let mut rng = create_rng(seed);
        let radius = if seed % 2 == 0 { 25.0 } else { 120.0 };
        let arena = draw_arena(seed).with_edit(|file| {
            file.zone = serde_json::from_value(json!({"radius": radius})).unwrap();
        });
        let arena = arena.unwrap();
        let mut harness = Harness::new(&arena, &robot, &["in_target"]);
        let trials = draw_trials(&harness.environment.world, 64);
        let casters: Vec<RayCaster> = trials.iter().map(|trial| RayCaster::new(&arena, trial)).collect();
        harness.start(&trials);
        for _ in 0..40 {
            let turn = rng.random_range(0.0..0.8);
            harness.drive(|| [-turn, turn]);
            let origins: Vec<[f64; 2]> = (0..64).map(|lane| harness.get_pose(lane).at.into()).collect();
            harness.drive(|| [rng.random_range(0.3..1.0); 2]);
            for (lane, (from, caster)) in origins.into_iter().zip(&casters).enumerate() {
                let (to, centre) = (harness.get_pose(lane).at.into(), trials[lane].target.unwrap().at.into());
                let get_depth = |point| radius - measure_distance(point, centre);
                let samples = (0..=200).map(|index| interpolate(from, to, f64::from(index) / 200.0));
                let inside: Vec<[f64; 2]> = samples.filter(|point| get_depth(*point) > -0.5).collect();
                let is_visible = |point: &&[f64; 2]| caster.can_see_past_walls(**point, centre);
                let visible_count = inside.iter().filter(is_visible).count();
                let has_entered = get_depth(from) < 0.0 && inside.iter().any(|point| get_depth(*point) > 0.5);
                let has_arrived = harness.read("in_target", lane) == [1.0];
                if visible_count == 0 {
                    assert!(!has_arrived, "seed {seed}: false arrival at {centre:?} from {from:?} to {to:?}");
                    hidden_count += usize::from(!inside.is_empty());
                } else if visible_count == inside.len() && (has_entered || get_depth(to) > 0.5) {
                    assert!(has_arrived, "seed {seed}: missed arrival at {centre:?} from {from:?} to {to:?}");
                    arrival_count += 1;
                    crossing_count += usize::from(get_depth(to) < 0.0);
                }
            }
        }
    }
    assert!(
        arrival_count > 500 && crossing_count > 50 && hidden_count > 50,
        "{arrival_count} arrivals, {crossing_count} crossings, {hidden_count} hidden targets"
    );
}

#[test]
fn resetting_a_lane_changes_no_reading_of_another() {
    let (arena, robot) = (create_cluttered_arena(300), create_robot(json!({})));
    let mut harness = Harness::new(&arena, &robot, &["proximity"]);
    for trials in draw_trials(&harness.environment.world, 1700).chunks(17) {
        harness.start(&trials[..16]);
        let expected: Vec<_> = (1..16).map(|lane| harness.read("proximity", lane)).collect();
        harness.start(&trials[16..]);
        assert_eq!((1..16).map(|lane| harness.read("proximity", lane)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn objects_behind_a_wall_change_no_reading() {
    let divider = json!([[250, 0], [250, 300]]);
    let read = |file: Value| {
        let names = ["proximity", "light_intensity", "cylinder_clearance"];
        let mut harness = Harness::new(&parse_arena(file), &create_robot(json!({})), &names);
        harness.start(&[create_trial_at(213.0, 150.0, 0.0)]);
        names.map(|name| harness.read(name, 0))
    };
    let occupied = json!({
        "size": [600, 300], "walls": [divider, [[252, 185], [290, 250]]],
        "cylinders": [{"at": [264, 150]}], "lights": [{"at": [330, 120]}],
    });
    assert_eq!(read(occupied), read(json!({"size": [600, 300], "walls": [divider]})));
}

#[test]
fn sensor_noise_is_uniform_and_independent() {
    let (arena, trial) = (parse_arena(json!({"size": [400, 400]})), create_trial_at(340.0, 200.0, 0.0));
    let robot = create_robot(json!({"sensor_noise": 0.05}));
    // Sensors 2 and 3 face a wall from a gap that keeps them clear of 0 and 1.
    let noiseless = RayCaster::new(&arena, &trial).read("proximity", [340.0, 200.0], 0.0, &robot)[2];
    let mut harness = Harness::new(&arena, &robot, &["proximity"]);
    harness.start(&[trial]);
    let draw_errors = |_| {
        harness.drive(|| [0.0; 2]);
        [2, 3].map(|sensor| (harness.read("proximity", 0)[sensor] - noiseless) / 0.05)
    };
    let errors: Vec<[f64; 2]> = (0..50_000).map(draw_errors).collect();
    let get_mean =
        |term: &dyn Fn(usize) -> f64| (1..errors.len()).map(term).sum::<f64>() / errors.len() as f64;
    assert!(errors.as_flattened().iter().all(|error| error.abs() <= 1.001));
    assert!(get_mean(&|step| errors[step][0]).abs() < 0.01);
    assert!((get_mean(&|step| errors[step][0].powi(2)) - 1.0 / 3.0).abs() < 0.01);
    assert!(get_mean(&|step| errors[step][0] * errors[step][1]).abs() < 0.01, "two sensors are correlated");
    assert!(get_mean(&|step| errors[step][0] * errors[step - 1][0]).abs() < 0.01, "two steps are correlated");
}

#[test]
fn a_light_is_brightest_for_the_sensor_that_faces_it() {
    let arena = parse_arena(json!({"size": [600, 600], "lights": [{"at": [400, 300]}]}));
    let mut harness = Harness::new(&arena, &create_robot(json!({"sensor_noise": 0.1})), &["light_intensity"]);
    harness.start(&[create_trial_at(300.0, 300.0, -12.0)]);
    let readings =
        harness.read("light_intensity", 0).into_iter().map(|it| to_light_reading(it as f32).round());
    // 500 - 450 · 0.6 · cos(1.5 · angle), at 60°, 31°, 0°, 24° and 55°.
    assert_eq!(readings.collect::<Vec<_>>(), [500.0, 314.0, 230.0, 282.0, 465.0, 500.0, 500.0, 500.0]);
}

#[test]
fn bumpers_report_the_side_of_the_contact() {
    let names = ["bumper_left", "bumper_right", "in_collision"];
    let mut harness =
        Harness::new(&parse_arena(json!({"size": [400, 400]})), &create_robot(json!({})), &names);
    for (x, heading, speed, expected) in [
        (363.0, -30.0, 1.0, [1.0, 0.0, 1.0]),
        (363.0, 30.0, 1.0, [0.0, 1.0, 1.0]),
        (363.0, 170.0, -1.0, [0.0, 0.0, 1.0]),
        (355.0, 30.0, 1.0, [0.0, 0.0, 0.0]),
    ] {
        harness.start(&[create_trial_at(x, 200.0, heading)]);
        harness.drive(|| [speed; 2]);
        assert_eq!(names.map(|name| harness.read(name, 0)[0]), expected, "x {x}, heading {heading}");
    }
}

#[test]
fn the_last_ground_region_lies_on_top() {
    let regions = json!([
        {"at": [200, 200], "radius": 100, "reflectance": 0.5}, {"at": [280, 200], "radius": 50, "reflectance": 0},
    ]);
    let arena = parse_arena(json!({"size": [400, 400], "ground_regions": regions}));
    let mut harness = Harness::new(&arena, &create_robot(json!({})), &["ground_reflectance"]);
    harness.start(&[99.0, 101.0, 231.0, 331.0].map(|x| create_trial_at(x, 200.0, 0.0)));
    assert_eq!([0, 1, 2, 3].map(|lane| harness.read("ground_reflectance", lane)[0]), [1.0, 0.5, 0.0, 1.0]);
}

#[test]
fn pose_and_target_are_in_millimetres_and_degrees() {
    let file = json!({"size": [900, 900], "goal": {"at": [400, 500]}, "starts": [{"at": [100, 100], "heading": -30}]});
    let names = ["x", "y", "heading", "target_distance", "target_bearing"];
    let mut harness = Harness::new(&parse_arena(file), &create_robot(json!({})), &names);
    harness.start(&draw_trials(&harness.environment.world, 1));
    for (name, expected) in names.into_iter().zip([100.0, 100.0, 330.0, 500.0, 83.130_1]) {
        let actual = harness.read(name, 0)[0];
        assert!((actual - expected).abs() < 1e-3, "{name} is {actual}, expected {expected}");
    }
}

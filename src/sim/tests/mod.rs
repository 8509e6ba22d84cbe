//! The simulator against independent answers, and the fixtures that other modules' tests share.

mod arena_files;
mod images;
mod motion;
mod ray_caster;
mod sensors;
mod trials;

use std::io::Write;
use std::sync::{Arc, LazyLock};

use fearless_simd::Level;
use rand::RngExt;
use serde_json::{Value, json};

use super::*;
use crate::simd::SimdLevel;
use crate::validation::Result;

pub fn parse_arena(file: Value) -> Arena {
    serde_json::from_value(file).unwrap()
}

/// A robot of 70 mm at 80 mm/s, without noise, that obstacles block. `overrides` replaces some of those keys.
pub fn create_robot(overrides: Value) -> RobotSettings {
    let defaults = json!({
        "diameter": 70, "wheel_base": 53, "top_speed": 80, "sensor_noise": 0, "motor_noise": 0,
        "collision_response": "block",
    });
    serde_json::from_value(merge_keys(defaults, overrides)).unwrap()
}

pub fn merge_keys(mut defaults: Value, overrides: Value) -> Value {
    for (key, value) in overrides.as_object().unwrap() {
        defaults[key] = value.clone();
    }
    defaults
}

/// Short walls at any angle and 20 cylinders, in a room of 2 x 2 m.
pub fn create_cluttered_arena(wall_count: usize) -> Arena {
    let mut rng = create_rng(7);
    let mut draw_point = || Point::new(rng.random_range(100.0..1900.0), rng.random_range(100.0..1900.0));
    let create_wall = |from: Point, other: Point| [from, from + (other - from) * 0.05];
    let walls: Vec<_> = (0..wall_count).map(|_| create_wall(draw_point(), draw_point())).collect();
    let cylinders: Vec<_> = (0..20).map(|_| json!({"at": draw_point()})).collect();
    parse_arena(json!({"size": [2000, 2000], "walls": walls, "cylinders": cylinders}))
}

/// A wall of 120 uneven segments, as traced from an image. A robot beside it has dozens of them in range.
pub fn trace_rough_wall(middle: Point) -> Vec<Point> {
    let mut rng = create_rng(3);
    (-60..=60).map(|index| middle + Point::new(2.5 * f64::from(index), rng.random_range(-3.0..3.0))).collect()
}

pub fn create_rng(seed: u64) -> Rng {
    create_stream(seed, StreamKind::Analysis, 0)
}

/// The levels that this processor has. Each other level is reported once, past the test harness's output capture.
pub fn list_simd_levels() -> &'static [(SimdLevel, Level)] {
    static LEVELS: LazyLock<Vec<(SimdLevel, Level)>> = LazyLock::new(|| {
        for level in SimdLevel::ALL.iter().filter(|level| level.detect().is_none()) {
            _ = writeln!(std::io::stderr(), "skipped: SIMD level {level}, which this processor lacks");
        }
        SimdLevel::ALL.iter().filter_map(|&level| Some((level, level.detect()?))).collect()
    });
    &LEVELS
}

#[track_caller]
pub fn assert_error_contains<T>(result: Result<T, impl std::fmt::Display>, expected: &str) {
    let Err(error) = result else { panic!("expected an error that contains `{expected}`") };
    assert!(error.to_string().contains(expected), "expected `{expected}` in: {error}");
}

fn build_world(arena: &Arena, robot: &RobotSettings, target: Target) -> Result<World> {
    World::new(arena, robot, TaskRequirements::new(target), Strictness::NewRun)
}

fn draw_trials(world: &World, count: u64) -> Vec<Trial> {
    (0..count).map(|index| world.draw_trial(1, StreamKind::Test, index, index)).collect()
}

fn create_trial_at(x: f64, y: f64, heading: f64) -> Trial {
    Trial::from_pose(ScalarPose { at: Point::new(x, y), heading })
}

/// An environment with some sensors, whose values are read by name.
struct Harness {
    environment: Environment,
    channels: Vec<(&'static str, std::ops::Range<usize>)>,
}

impl Harness {
    fn new(arena: &Arena, robot: &RobotSettings, sensor_names: &[&'static str]) -> Self {
        let mut layout = ChannelLayout::new(TaskRequirements::new(Target::None));
        let request = |&name: &&'static str| {
            let sensor = SENSORS.iter().find(|sensor| sensor.name == name).unwrap();
            (name, layout.request(sensor, robot, Timing::BeforeMove))
        };
        let channels = sensor_names.iter().map(request).collect();
        let world = World::new(arena, robot, layout.requirements, Strictness::SavedRun).unwrap();
        Self {
            environment: Environment::new(Arc::new(world), layout.into(), SimdLevel::get_active()),
            channels,
        }
    }

    /// Starts one trial in each lane, and reads the sensors.
    fn start(&mut self, trials: &[Trial]) {
        for (lane, trial) in trials.iter().enumerate() {
            self.environment.restore(lane, trial, RobotState::at_start(trial));
        }
        self.environment.observe();
    }

    /// Drives for one step, and reads the sensors.
    fn drive(&mut self, mut get_wheel_speeds: impl FnMut() -> [f32; 2]) {
        for lane in crate::simd::iterate_bits(self.environment.get_selection().lanes) {
            for (channel, speed) in WHEEL_CHANNELS.into_iter().zip(get_wheel_speeds()) {
                self.environment.channels[channel][lane] = speed;
            }
        }
        self.environment.step();
        self.environment.observe();
    }

    fn read(&self, name: &str, lane: usize) -> Vec<f64> {
        let (_, channels) = self.channels.iter().find(|(other, _)| *other == name).unwrap();
        self.environment.channels[channels.clone()].iter().map(|block| block[lane].into()).collect()
    }

    fn get_pose(&self, lane: usize) -> ScalarPose {
        self.environment.get_state(lane).get_pose()
    }
}

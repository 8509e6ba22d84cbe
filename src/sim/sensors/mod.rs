//! Sensors, one kind in each file. A sensor fills its channels only if something reads them.

mod bumper;
mod clearance;
mod ground;
mod lane_occlusion;
mod laser;
mod light;
mod line_of_sight;
pub(super) mod occlusion;
mod pose;
mod proximity;
mod sensor;
pub(super) mod target;

pub use light::to_light_reading;
pub use proximity::{FULL_SCALE, SENSOR_ANGLES, Sensors};
pub use sensor::Sensor;

/// Every name that formulas and `network.inputs` can read from the simulator.
pub static SENSORS: [&Sensor; 16] = [
    &proximity::PROXIMITY,
    &light::LIGHT_INTENSITY,
    &laser::LASER_RANGES,
    &bumper::BUMPER_LEFT,
    &bumper::BUMPER_RIGHT,
    &bumper::IN_COLLISION,
    &ground::GROUND_REFLECTANCE,
    &pose::X,
    &pose::Y,
    &pose::HEADING,
    &clearance::WALL_CLEARANCE,
    &clearance::CYLINDER_CLEARANCE,
    &light::LIGHT_DISTANCE,
    &target::IN_TARGET,
    &target::TARGET_DISTANCE,
    &target::TARGET_BEARING,
];

impl Sensor {
    pub const PROXIMITY: &Self = &proximity::PROXIMITY;
    pub const FRONT_PROXIMITY: &Self = &proximity::FRONT_PROXIMITY;
    pub const LIGHT_INTENSITY: &Self = &light::LIGHT_INTENSITY;
    pub const X: &Self = &pose::X;
    pub const Y: &Self = &pose::Y;
}

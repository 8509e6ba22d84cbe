//! The `robot` section of an experiment.

use serde::{Deserialize, Serialize};

use crate::formula::Formula;
use crate::sim::arena::model::{Heading, Range};
use crate::validation::{Fraction, Result, bounded, choice, ensure};

pub const STEP_SECONDS: f64 = 0.1;
const MAX_LASERS: usize = 360;

bounded!(
    /// The diameter of the body or the distance between the wheels, in mm.
    Diameter: f64 = 20.0 => 500.0
);
bounded!(
    /// A wheel's speed at full power, in mm/s.
    TopSpeed: f64 = 1.0 => 2000.0
);
choice!(
    /// What happens when the robot touches an obstacle.
    CollisionResponse as "collision response" {
        /// The trial ends.
        Terminate = "terminate",
        /// The robot stays at its last free position, and still turns.
        Block = "block",
        /// The move is completed, and the robot never moves or turns again.
        Freeze = "freeze",
    }
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lasers {
    /// Degrees from the heading, positive on the left.
    pub angles: Vec<Heading>,
    pub range_max: Range,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobotSettings {
    pub diameter: Diameter,
    pub wheel_base: Diameter,
    pub top_speed: TopSpeed,
    /// Uniform, as a fraction of the proximity sensors' full scale.
    pub sensor_noise: Fraction,
    /// Uniform, as a fraction of each wheel's speed.
    pub motor_noise: Fraction,
    pub collision_response: CollisionResponse,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lasers: Option<Lasers>,
    /// The left and right wheel. Without it the network's outputs drive the wheels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wheel_speeds: Option<Vec<Formula>>,
}

impl RobotSettings {
    pub fn validate(&self) -> Result<()> {
        let laser_count = self.lasers.as_ref().map_or(1, |lasers| lasers.angles.len());
        ensure!(
            (1..=MAX_LASERS).contains(&laser_count),
            "robot.lasers.angles: it lists {laser_count} angles; give 1 to {MAX_LASERS}"
        );
        let formula_count = self.wheel_speeds.as_ref().map_or(2, Vec::len);
        ensure!(
            formula_count == 2,
            "robot.wheel_speeds: it lists {formula_count} formulas; give [LEFT, RIGHT]"
        );
        Ok(())
    }

    pub fn with_min_diameter(&self) -> Self {
        Self { diameter: Diameter::new(20.0), ..self.clone() }
    }

    pub fn get_radius(&self) -> f64 {
        self.diameter.get() / 2.0
    }

    /// The distance of a step at top speed, in mm.
    pub fn get_step_length(&self) -> f64 {
        self.top_speed.get() * STEP_SECONDS
    }

    /// The rotation of a step on the spot at top speed, in degrees.
    pub fn get_step_turn(&self) -> f64 {
        (2.0 * self.get_step_length() / self.wheel_base.get()).to_degrees()
    }
}

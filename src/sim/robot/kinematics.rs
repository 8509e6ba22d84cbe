//! Differential drive along exact arcs.

use super::settings::{CollisionResponse, RobotSettings};
use crate::simd::Lanes;
use crate::simd::math::evaluate_polynomial;

/// Half the turn of a substep, in radians, up to which the short and the long series are exact in `f32`.
const MAX_SHORT_HALF_TURN: f64 = 0.2;
const MAX_LONG_HALF_TURN: f64 = 1.0;

/// Each robot's position in mm, and its heading as a unit vector.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pose<L> {
    /// Rightwards from the left wall.
    pub x: L,
    /// Upwards from the bottom wall.
    pub y: L,
    /// The cosine of the heading.
    pub cos: L,
    /// The sine of the heading.
    pub sin: L,
}

impl<L: Lanes> Pose<L> {
    #[inline(always)]
    pub(crate) fn from_array([x, y, cos, sin]: [L; 4]) -> Self {
        Self { x, y, cos, sin }
    }

    /// Converts a vector of the arena to the robot's frame: ahead, and to the left.
    #[inline(always)]
    pub(crate) fn to_robot_frame(self, x: L, y: L) -> [L; 2] {
        [x.mul_add(self.cos, y * self.sin), y.mul_add(self.cos, -(x * self.sin))]
    }

    #[inline(always)]
    pub(crate) fn rotate(&mut self, cos: L, sin: L) {
        let rotated_cos = self.cos.mul_add(cos, -(self.sin * sin));
        self.sin = self.sin.mul_add(cos, self.cos * sin);
        self.cos = rotated_cos;
    }

    /// Follows an arc that turns by 2h. Its chord has length `arc · sin(h)/h` and points half way through the turn.
    #[inline(always)]
    pub(crate) fn follow_arc(&mut self, arc: L, h: L, kinematics: &Kinematics) {
        let square = h * h;
        let (sinc, cos) = if kinematics.needs_long_series {
            (
                evaluate_polynomial(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]),
                evaluate_polynomial(
                    square,
                    [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0],
                ),
            )
        } else {
            (
                evaluate_polynomial(square, [1.0, -1.0 / 6.0, 1.0 / 120.0]),
                evaluate_polynomial(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0]),
            )
        };
        let (chord, sin) = (arc * sinc, h * sinc);
        // One Newton step keeps the heading a unit vector despite rounding.
        let scale = self.cos.mul_add(self.cos, self.sin * self.sin).mul_add(-0.5, 1.5);
        self.cos = self.cos * scale;
        self.sin = self.sin * scale;
        self.rotate(cos, sin);
        self.x = chord.mul_add(self.cos, self.x);
        self.y = chord.mul_add(self.sin, self.y);
        self.rotate(cos, sin);
    }
}

/// The constants of motion that follow from a robot's settings.
#[derive(Clone, Copy, Debug)]
pub struct Kinematics {
    pub radius: f32,
    /// Collisions are checked after each substep. None is long enough to jump a wall.
    pub substep_count: u32,
    pub max_substep_length: f64,
    /// The distance of a substep per unit of left + right, in mm.
    pub advance: f32,
    /// Half the turn of a substep per unit of right - left, in radians.
    pub half_turn: f32,
    needs_long_series: bool,
    /// Noise amplitudes per unit of a draw from ±2^31.
    pub sensor_noise: f32,
    pub motor_noise: f32,
}

impl From<&RobotSettings> for Kinematics {
    fn from(robot: &RobotSettings) -> Self {
        let max_length = robot.get_step_length() * (1.0 + robot.motor_noise.get());
        let max_half_turn = max_length / robot.wheel_base.get();
        // A frozen robot stays where its move ends, so the move need only end in contact with any wall that it meets.
        let (length_limit, turn_limit) = match robot.collision_response {
            CollisionResponse::Freeze => (1.9 * robot.get_radius(), MAX_LONG_HALF_TURN),
            CollisionResponse::Terminate | CollisionResponse::Block => {
                (robot.get_radius() / 2.0, MAX_SHORT_HALF_TURN)
            }
        };
        let substeps = (max_length / length_limit).max(max_half_turn / turn_limit).ceil();
        let scale_noise = |fraction: f64| (fraction / f64::from(1_u32 << 31)) as f32;
        Self {
            radius: robot.get_radius() as f32,
            substep_count: substeps as u32,
            max_substep_length: max_length / substeps,
            advance: (robot.get_step_length() / substeps / 2.0) as f32,
            half_turn: (robot.get_step_length() / substeps / robot.wheel_base.get() / 2.0) as f32,
            needs_long_series: max_half_turn / substeps > MAX_SHORT_HALF_TURN,
            sensor_noise: scale_noise(robot.sensor_noise.get()),
            motor_noise: scale_noise(robot.motor_noise.get()),
        }
    }
}

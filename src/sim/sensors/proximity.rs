//! The eight infrared proximity sensors.

use fearless_simd::Simd;

use super::sensor::Sensor;
use crate::sim::robot::batch::{GAP, NO_OBSTACLE, RobotBatch};
use crate::sim::robot::collision::DENSE_SLOT_COUNT;
use crate::sim::robot::kinematics::Pose;
use crate::sim::world::World;
use crate::simd::{Block, Cursor, LaneMask, Lanes, Selection, VectorCursor, dispatch, zip_inline};

/// The direction of each sensor's peak response, in degrees from the heading, numbered from the left.
pub const SENSOR_ANGLES: [f64; 8] = [72.0, 43.0, 12.0, -12.0, -43.0, -72.0, -167.5, 167.5];
/// What the robot's converter shows for a reading of 1.
pub const FULL_SCALE: f32 = 1023.0;

/// A sensor on the left, its mirror image, and the cosine and sine of its angle. The rear pair is last.
pub(super) const SENSOR_PAIRS: [(usize, usize, f32, f32); 4] = [
    (0, 5, 0.309_017, 0.951_056_54),
    (1, 4, 0.731_353_7, 0.681_998_4),
    (2, 3, 0.978_147_6, 0.207_911_69),
    (7, 6, -0.976_296, 0.216_439_62),
];
/// Odd multipliers that turn one random word per step into a draw for each sensor.
const NOISE_MIXERS: [u32; 8] =
    [0x9e37_79b1, 0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f, 0x1656_67b1, 0x7feb_352d, 0x846c_a68b, 0x2c1b_3c6d];

pub const PROXIMITY: Sensor = Sensor {
    is_device: true,
    count_values: |_| 8,
    require: |requirements| requirements.needs_occlusion = true,
    ..Sensor::new(
        "proximity",
        "infrared proximity, from 0 (nothing) to 1 (a reading of 1023)",
        read_proximity::<8>,
    )
};
pub const FRONT_PROXIMITY: Sensor = Sensor { count_values: |_| 6, read: read_proximity::<6>, ..PROXIMITY };

/// Which distance sensors a controller reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensors {
    /// Numbers 0 to 5.
    Front,
    /// All eight.
    All,
}

impl Sensors {
    #[inline(always)]
    pub(crate) const fn count(self) -> usize {
        match self {
            Self::Front => 6,
            Self::All => 8,
        }
    }
}

/// reading = clamp((range - gap - falloff (1 - cos angle)) / slope, 0, 1)², in mm, fitted to a real Khepera.
#[derive(Clone, Copy)]
struct Response {
    /// The factor of the cosine.
    gain: f32,
    per_gap: f32,
    offset: f32,
}

const WALL: Response = Response::new(World::PROXIMITY_RANGE, 48.0, 20.5);
const CYLINDER: Response = Response::new(31.0, 91.0, 16.0);

/// An obstacle's response at angle a from the heading is `sideways + ahead cos a + left sin a`.
#[derive(Clone, Copy)]
struct Lobe<L> {
    sideways: L,
    ahead: L,
    left: L,
}

impl<L: Lanes> Lobe<L> {
    /// Raises the responses of a sensor on the left and of its mirror image to this obstacle's.
    #[inline(always)]
    fn raise_responses(self, [on_left, on_right]: [L; 2], cos: f32, sin: f32) -> [L; 2] {
        let shared = self.ahead.mul_add(cos, self.sideways);
        [
            on_left.max_non_negative(self.left.mul_add(sin, shared)),
            on_right.max_non_negative(self.left.mul_add(-sin, shared)),
        ]
    }
}

impl Response {
    const fn new(range: f32, falloff: f32, slope: f32) -> Self {
        Self { gain: falloff / slope, per_gap: -1.0 / slope, offset: (range - falloff) / slope }
    }

    /// The nearest point lies along `direction` in the robot's frame. `weight` scales that vector to length `gain`.
    #[inline(always)]
    fn create_lobe<L: Lanes>(self, gap: L, [ahead, left]: [L; 2], weight: L) -> Lobe<L> {
        Lobe { sideways: gap.mul_add(self.per_gap, self.offset), ahead: ahead * weight, left: left * weight }
    }

    #[inline(always)]
    fn create_obstacle_lobe<L: Lanes>(self, pose: Pose<L>, [dx, dy, distance, gap]: [L; 4]) -> Lobe<L> {
        self.create_lobe(gap, pose.to_robot_frame(dx, dy), gap.splat(self.gain) / distance)
    }
}

fn read_proximity<const COUNT: usize>(
    world: &World,
    robots: &mut RobotBatch,
    selection: Selection,
    output: &mut [Block],
) {
    let Some(output) = output.first_chunk_mut::<COUNT>() else { return };
    dispatch!(selection.level, simd => compute_readings(simd, world, robots, selection.lanes, output));
}

/// A robot seldom has two obstacles in range, so one loop serves the arena's sides and the nearer of the first two
/// obstacles. The responses stay in `output` until the noise is added.
#[inline(always)]
fn compute_readings<S: Simd, const COUNT: usize>(
    simd: S,
    world: &World,
    robots: &RobotBatch,
    lanes: LaneMask,
    output: &mut [Block; COUNT],
) {
    let RobotBatch { pose, scan, noise, .. } = robots;
    let (response, slots, other_slots) = match scan.walls.is_empty() {
        true => (CYLINDER, &scan.cylinders[..], &[][..]),
        false => (WALL, &scan.walls[..], &scan.cylinders[..]),
    };
    const { assert!(DENSE_SLOT_COUNT == 2, "the first loop reads two slots in every vector") };
    let (first, second) = (slots.first().unwrap_or(&NO_OBSTACLE), slots.get(1));
    let ([width, height], gain) = (world.size, WALL.gain);
    for cursor in VectorCursor::iterate(simd, lanes) {
        let (pose, mut nearer) = (Pose::from_array(cursor.load_all(pose)), cursor.load_all(&first.fields));
        if let Some(second) = second {
            let (other, gap) = (cursor.load_all(&second.fields), nearer[GAP]);
            for (field, value) in zip_inline(nearer.iter_mut(), other) {
                *field = other[GAP].if_less(gap, value, *field);
            }
        }
        let lobes = [
            WALL.create_lobe(
                cursor.load(&scan.sides[0].fields[GAP]),
                [pose.cos, -pose.sin],
                pose.x.if_less(width / 2.0, -gain, gain),
            ),
            WALL.create_lobe(
                cursor.load(&scan.sides[1].fields[GAP]),
                [pose.sin, pose.cos],
                pose.y.if_less(height / 2.0, -gain, gain),
            ),
            response.create_obstacle_lobe(pose, nearer),
        ];
        for &(on_left, on_right, cos, sin) in &SENSOR_PAIRS[..COUNT / 2] {
            let mut responses = [cursor.splat(0.0); 2];
            for lobe in lobes {
                responses = lobe.raise_responses(responses, cos, sin);
            }
            cursor.store(&mut output[on_left], responses[0]);
            cursor.store(&mut output[on_right], responses[1]);
        }
    }
    let with_both = second.map_or(0, |second| first.lanes & second.lanes & lanes);
    if with_both != 0 || slots.len() > DENSE_SLOT_COUNT || !other_slots.is_empty() {
        for (index, slot) in slots.iter().chain(other_slots).enumerate() {
            let response = if index < slots.len() { response } else { CYLINDER };
            let lanes =
                if index < slots.len().min(DENSE_SLOT_COUNT) { with_both } else { slot.lanes & lanes };
            for cursor in VectorCursor::iterate(simd, lanes) {
                let lobe = response.create_obstacle_lobe(
                    Pose::from_array(cursor.load_all(pose)),
                    cursor.load_all(&slot.fields),
                );
                for &(on_left, on_right, cos, sin) in &SENSOR_PAIRS[..COUNT / 2] {
                    let responses = [cursor.load(&output[on_left]), cursor.load(&output[on_right])];
                    let raised = lobe.raise_responses(responses, cos, sin);
                    cursor.store(&mut output[on_left], raised[0]);
                    cursor.store(&mut output[on_right], raised[1]);
                }
            }
        }
    }
    let amplitude = world.kinematics.sensor_noise;
    for cursor in VectorCursor::iterate(simd, lanes) {
        let noise = cursor.load(noise);
        for (cell, mixer) in zip_inline(output.iter_mut(), NOISE_MIXERS) {
            let response = cursor.load(cell).min_non_negative(1.0);
            let noisy = noise.scramble(mixer).mul_add(amplitude, response * response);
            cursor.store(cell, noise.splat(0.0).max_non_negative(noisy).min_non_negative(1.0));
        }
    }
}

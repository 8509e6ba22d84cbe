//! Ambient light sensors, with the formula of Michel's simulator. Walls and cylinders cast shadows.

use fearless_simd::Simd;

use super::line_of_sight::{WallShadow, select_by_cylinder, update_distant_obstacles};
use super::proximity::SENSOR_PAIRS;
use super::sensor::Sensor;
use crate::sim::robot::batch::RobotBatch;
use crate::sim::robot::kinematics::Pose;
use crate::sim::world::World;
use crate::simd::math::norm;
use crate::simd::{Block, Cursor, LaneMask, Lanes, Selection, SimdVector, VectorCursor, for_each_vector};

pub const LIGHT_INTENSITY: Sensor = Sensor {
    is_device: true,
    count_values: |_| 8,
    require: |requirements| requirements.needs_lights = true,
    ..Sensor::new(
        "light_intensity",
        "ambient light, from 0 (a reading of 500) to 1 (a reading of 50)",
        read_intensities,
    )
};
pub const LIGHT_DISTANCE: Sensor = Sensor {
    require: |requirements| {
        requirements.needs_lights = true;
        requirements.needs_unlimited_sight = true;
    },
    ..Sensor::new(
        "light_distance",
        "mm to the nearest light in sight, or the arena's diagonal",
        read_distance,
    )
};

/// The robot's converter shows 500 in the dark, down to 50.
pub fn to_light_reading(intensity: f32) -> f64 {
    500.0 - 450.0 * f64::from(intensity)
}

/// x, y and range of the light with this index. Random lights come first.
#[inline(always)]
fn load_light<S: Simd>(
    world: &World,
    robots: &RobotBatch,
    cursor: VectorCursor<S>,
    index: usize,
) -> [SimdVector<S>; 3] {
    match index.checked_sub(robots.random_lights.len()).map(|fixed| world.fixed_lights[fixed]) {
        Some([x, y, range]) => [cursor.splat(x), cursor.splat(y), cursor.splat(range)],
        None => cursor.load_all(&robots.random_lights[index].fields),
    }
}

/// `hidden` where an obstacle stands between the robot and the point at `offset` from it, and otherwise `value`.
#[inline(always)]
fn select_by_shadows<S: Simd>(
    robots: &RobotBatch,
    cursor: VectorCursor<S>,
    offset: [SimdVector<S>; 2],
    hidden: f32,
    mut value: SimdVector<S>,
) -> SimdVector<S> {
    let Some(obstacles) = &robots.distant else { return value };

    let (x, y) = (cursor.load(&robots.pose[0]), cursor.load(&robots.pose[1]));
    for wall in cursor.filter_slots(&obstacles.walls, LaneMask::MAX) {
        value =
            WallShadow::new(cursor.load_all(&wall.fields), x, y).select(offset[0], offset[1], hidden, value);
    }
    for cylinder in
        cursor.filter_slots(robots.random_cylinders.iter().chain(&obstacles.cylinders), LaneMask::MAX)
    {
        let [centre_x, centre_y, radius] = cursor.load_all(&cylinder.fields);
        let centre = [centre_x - x, centre_y - y];
        let shaded = select_by_cylinder(centre, radius, offset, hidden, value);
        // A light inside a cylinder is mounted on it.
        value = norm(centre[0] - offset[0], centre[1] - offset[1]).if_less(radius, value, shaded);
    }
    value
}

/// Each light within its range and 60° adds (1 - distance / range) cos(1.5 angle), up to a total of 1.
fn read_intensities(world: &World, robots: &mut RobotBatch, selection: Selection, output: &mut [Block]) {
    update_distant_obstacles(world, robots, selection);
    for_each_vector!(selection, |cursor| {
        let pose = Pose::from_array(cursor.load_all(&robots.pose));
        let mut intensities = [cursor.splat(0.0); 8];
        for index in 0..world.arena.lights.len() {
            let [x, y, range] = load_light(world, robots, cursor, index);
            let (dx, dy) = (x - pose.x, y - pose.y);
            let distance = norm(dx, dy);
            if distance.less_bits(range) == 0 {
                continue;
            }
            let strength =
                select_by_shadows(robots, cursor, [dx, dy], 0.0, (-distance / range + 1.0).max(0.0));
            let [ahead, left] = pose.to_robot_frame(dx / distance, dy / distance);
            for (on_left, on_right, cos, sin) in SENSOR_PAIRS {
                for (sensor, sin) in [(on_left, sin), (on_right, -sin)] {
                    // cos(1.5 a) = (2 cos a - 1) √((1 + cos a) / 2), which is 0 at 60°.
                    let cosine = ahead.mul_add(cos, left * sin).max(0.5);
                    let gain = cosine.mul_add(2.0, -1.0) * cosine.mul_add(0.5, 0.5).sqrt();
                    intensities[sensor] = strength.mul_add(gain, intensities[sensor]).min(1.0);
                }
            }
        }
        cursor.store_all(output, intensities);
    });
}

fn read_distance(world: &World, robots: &mut RobotBatch, selection: Selection, output: &mut [Block]) {
    update_distant_obstacles(world, robots, selection);
    let diagonal = world.get_diagonal();
    for_each_vector!(selection, |cursor| {
        let mut nearest = cursor.splat(diagonal);
        for index in 0..world.arena.lights.len() {
            let [x, y, _] = load_light(world, robots, cursor, index);
            let offset = [x - cursor.load(&robots.pose[0]), y - cursor.load(&robots.pose[1])];
            nearest =
                nearest.min(select_by_shadows(robots, cursor, offset, diagonal, norm(offset[0], offset[1])));
        }
        cursor.store(&mut output[0], nearest);
    });
}

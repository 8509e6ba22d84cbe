//! The goal or zone: whether the robot has arrived, and where the target lies.

use fearless_simd::Simd;

use super::sensor::Sensor;
use crate::sim::geometry::{Point, Segment};
use crate::sim::robot::batch::RobotBatch;
use crate::sim::robot::kinematics::Pose;
use crate::sim::world::{Target, TaskRequirements, World};
use crate::simd::math::{atan2, norm};
use crate::simd::{Cursor, LaneMask, Lanes, VectorCursor, for_each_vector, iterate_bits};

pub const IN_TARGET: Sensor = Sensor {
    require,
    ..Sensor::new(
        "in_target",
        "1 if the last move touched the goal or zone, else 0",
        |_, robots, _, output| output[0] = robots.in_target,
    )
};
pub const TARGET_DISTANCE: Sensor = Sensor {
    require,
    ..Sensor::new(
        "target_distance",
        "mm between the centres of the robot and the goal or zone",
        |_, robots, selection, output| {
            for_each_vector!(selection, |cursor| {
                let ([x, y, ..], [target_x, target_y, _]) =
                    (cursor.load_all(&robots.pose), cursor.load_all(&robots.target));
                cursor.store(&mut output[0], norm(target_x - x, target_y - y));
            });
        },
    )
};
pub const TARGET_BEARING: Sensor = Sensor {
    require,
    ..Sensor::new(
        "target_bearing",
        "degrees to the goal or zone, from -180 to 180, positive on the left",
        |_, robots, selection, output| {
            for_each_vector!(selection, |cursor| {
                let (pose, [x, y, _]) =
                    (Pose::from_array(cursor.load_all(&robots.pose)), cursor.load_all(&robots.target));
                let [ahead, left] = pose.to_robot_frame(x - pose.x, y - pose.y);
                cursor.store(&mut output[0], atan2(left, ahead) * 1_f32.to_degrees());
            });
        },
    )
};

fn require(requirements: &mut TaskRequirements) {
    requirements.uses_any_target |= matches!(requirements.target, Target::None | Target::Cylinder);
}

/// Sets `in_target` where the last substep passed inside the target with its centre in sight. With `is_continuation`,
/// it keeps what earlier substeps of the step found.
#[inline(always)]
pub fn detect_arrivals<S: Simd>(
    simd: S,
    world: &World,
    robots: &mut RobotBatch,
    lanes: LaneMask,
    is_continuation: bool,
) {
    // A chord with both ends outside a disc cuts it only if an end is within √(r² + (length / 2)²) of the centre.
    let margin = (world.kinematics.max_substep_length as f32 / 2.0).powi(2) + 0.1;
    let (mut near, mut inside, retained) = (0, 0, f32::from(is_continuation));
    for cursor in VectorCursor::iterate(simd, lanes) {
        let [x, y, radius] = cursor.load_all(&robots.target);
        let (dx, dy) = (cursor.load(&robots.pose[0]) - x, cursor.load(&robots.pose[1]) - y);
        let (square, certain) = (dx.mul_add(dx, dy * dy), cursor.load(&robots.certain_arrival_square));
        let earlier = cursor.load(&robots.in_target) * retained;
        cursor.store(&mut robots.in_target, square.if_less(certain, 1.0, earlier));
        inside |= cursor.to_block_mask(square.less_bits(certain));
        near |= cursor.to_block_mask(square.less_bits(radius.mul_add(radius, margin)));
    }
    near &= !inside;
    let uncertain = (near | robots.near_target) & !inside & lanes;
    robots.near_target = robots.near_target & !lanes | near & lanes;
    if uncertain != 0 {
        test_chords(world, robots, uncertain);
    }
}

#[inline(never)]
fn test_chords(world: &World, robots: &mut RobotBatch, lanes: LaneMask) {
    for lane in iterate_bits(lanes) {
        let target = RobotBatch::unpack_disc(&robots.target, lane);
        let from =
            Point::new(robots.previous_position[0][lane].into(), robots.previous_position[1][lane].into());
        let to = robots.get_state(lane).get_position();
        let nearest = Segment { from, to }.find_nearest_point(target.at);
        let has_arrived = |point: Point| {
            target.signed_distance(point) < 0.0 && world.obstacles.has_line_of_sight(point, target.at)
        };
        if has_arrived(to) || (nearest != from && has_arrived(nearest)) {
            robots.in_target[lane] = 1.0;
        }
    }
}

//! Contact sensors. Each bumper covers the quarter of the body from straight ahead to one side.

use super::occlusion::find_nearer_side;
use super::sensor::Sensor;
use crate::sim::robot::batch::{GAP, RobotBatch};
use crate::sim::robot::kinematics::Pose;
use crate::sim::robot::settings::CollisionResponse;
use crate::sim::world::World;
use crate::simd::{Block, Cursor, Lanes, Selection, for_each_vector, iterate_bits};

pub const BUMPER_LEFT: Sensor = Sensor {
    is_device: true,
    ..Sensor::new(
        "bumper_left",
        "1 on contact within 90 degrees to the left of the heading, else 0",
        |world, robots, selection, output| read_bumper(world, robots, selection, output, 1.0),
    )
};
pub const BUMPER_RIGHT: Sensor = Sensor {
    is_device: true,
    ..Sensor::new(
        "bumper_right",
        "1 on contact within 90 degrees to the right of the heading, else 0",
        |world, robots, selection, output| read_bumper(world, robots, selection, output, -1.0),
    )
};
pub const IN_COLLISION: Sensor =
    Sensor::new("in_collision", "1 if the last move touched an obstacle, else 0", |_, robots, _, output| {
        output[0] = Block::ZERO;
        for lane in iterate_bits(robots.collided) {
            output[0][lane] = 1.0;
        }
    });

/// `side` is 1 for the left bumper and -1 for the right.
fn read_bumper(world: &World, robots: &RobotBatch, selection: Selection, output: &mut [Block], side: f32) {
    let (scan, [width, height]) = (&robots.scan, world.size);
    // A blocked robot stays at its last free position, up to one substep from the obstacle.
    let is_frozen = world.robot.collision_response == CollisionResponse::Freeze;
    let max_gap = if is_frozen { 0.0 } else { world.kinematics.max_substep_length as f32 };
    let (mut pressed, lanes) = (0, selection.lanes & robots.collided);
    for_each_vector!(Selection { lanes, ..selection }, |cursor| {
        let (pose, zero) = (Pose::from_array(cursor.load_all(&robots.pose)), cursor.splat(0.0));
        macro_rules! test_contact {
            ($dx:expr, $dy:expr, $gap:expr) => {
                let [ahead, left] = pose.to_robot_frame($dx, $dy);
                pressed |=
                    cursor.to_block_mask($gap.less_bits(max_gap) & !ahead.min(left * side).less_bits(0.0));
            };
        }
        test_contact!(find_nearer_side(pose.x, width), zero, cursor.load(&scan.sides[0].fields[GAP]));
        test_contact!(zero, find_nearer_side(pose.y, height), cursor.load(&scan.sides[1].fields[GAP]));
        for nearest in cursor.filter_slots(scan.walls.iter().chain(&scan.cylinders), lanes) {
            let [dx, dy, _, gap] = cursor.load_all(&nearest.fields);
            test_contact!(dx, dy, gap);
        }
    });
    output[0] = Block::ZERO;
    for lane in iterate_bits(pressed & lanes) {
        output[0][lane] = 1.0;
    }
}

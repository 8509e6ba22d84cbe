//! Laser range finders at the robot's centre.

use super::line_of_sight::{WallShadow, update_distant_obstacles};
use super::sensor::Sensor;
use crate::sim::robot::batch::RobotBatch;
use crate::sim::robot::kinematics::Pose;
use crate::sim::world::World;
use crate::simd::{Block, Cursor, Lanes, Selection, for_each_vector, zip_inline};

pub const LASER_RANGES: Sensor = Sensor {
    is_device: true,
    count_values: |robot| robot.lasers.as_ref().map_or(0, |lasers| lasers.angles.len()),
    ..Sensor::new(
        "laser_ranges",
        "mm from the robot's centre, or range_max where nothing is hit",
        read_lasers,
    )
};

fn read_lasers(world: &World, robots: &mut RobotBatch, selection: Selection, output: &mut [Block]) {
    update_distant_obstacles(world, robots, selection);
    // Rays are cast three at a time, which keeps them in registers while each wall is prepared once.
    let (triples, rest) = world.laser_directions.as_chunks::<3>();
    for (directions, output) in triples.iter().zip(output.chunks_mut(3)) {
        cast_rays(world, robots, selection, directions, output);
    }
    for (direction, output) in rest.iter().zip(output[3 * triples.len()..].chunks_mut(1)) {
        cast_rays(world, robots, selection, &[*direction], output);
    }
}

fn cast_rays<const COUNT: usize>(
    world: &World,
    robots: &RobotBatch,
    selection: Selection,
    directions: &[[f32; 2]; COUNT],
    output: &mut [Block],
) {
    let (Some(obstacles), Some(lasers)) = (&robots.distant, &world.robot.lasers) else { return };
    let (range, [width, height], lanes) = (lasers.range_max.get() as f32, world.size, selection.lanes);
    for_each_vector!(selection, |cursor| {
        let pose = Pose::from_array(cursor.load_all(&robots.pose));
        let (one, mut rays) = (cursor.splat(1.0), [pose; COUNT]);
        // The nearest hit has the largest inverse distance.
        let mut inverses = [cursor.splat(1e-9); COUNT];
        let (left, right, bottom, top) =
            (-one / pose.x, one / (-pose.x + width), -one / pose.y, one / (-pose.y + height));
        for ((ray, inverse), &[cos, sin]) in zip_inline(zip_inline(&mut rays, &mut inverses), directions) {
            ray.rotate(cursor.splat(cos), cursor.splat(sin));
            // The accumulator is the second operand, so a NaN from a robot on the border is dropped.
            for side in [ray.cos * left, ray.cos * right, ray.sin * bottom, ray.sin * top] {
                *inverse = inverse.if_less(side, side, *inverse);
            }
        }
        for wall in cursor.filter_slots(&obstacles.walls, lanes) {
            let shadow = WallShadow::new(cursor.load_all(&wall.fields), pose.x, pose.y);
            for (ray, inverse) in zip_inline(rays.iter(), &mut inverses) {
                *inverse = inverse.max(shadow.intersect(ray.cos, ray.sin));
            }
        }
        let mut ranges = inverses;
        for distance in &mut ranges {
            *distance = (one / *distance).min(range);
        }
        for cylinder in cursor.filter_slots(robots.random_cylinders.iter().chain(&obstacles.cylinders), lanes)
        {
            let [centre_x, centre_y, radius] = cursor.load_all(&cylinder.fields);
            for (ray, distance) in zip_inline(rays.iter(), &mut ranges) {
                let [ahead, aside] = ray.to_robot_frame(centre_x - pose.x, centre_y - pose.y);
                let square = radius.mul_add(radius, -(aside * aside));
                let hit = (ahead - square.max(0.0).sqrt()).max(0.0);
                *distance = cursor.splat(0.0).if_less(square.min(ahead), distance.min(hit), *distance);
            }
        }
        cursor.store_all(output, ranges);
    });
}

//! Moves a batch of robots for one substep, and stops those that collide.

use fearless_simd::Simd;

use super::batch::RobotBatch;
use super::kinematics::Pose;
use super::settings::CollisionResponse;
use crate::sim::world::World;
use crate::simd::{Block, Cursor, LaneMask, Lanes, VectorCursor, iterate_bits, zip_inline};

/// Odd multipliers that turn one random word per step into a draw for each wheel.
const NOISE_MIXERS: [u32; 2] = [0x297a_2d39, 0xed5a_d4bb];

/// `stopped` is 1 in the lanes that keep their position.
#[inline(always)]
pub fn move_robots<S: Simd>(
    cursors: impl Iterator<Item = VectorCursor<S>>,
    world: &World,
    robots: &mut RobotBatch,
    [left, right]: [&Block; 2],
    stopped: &Block,
) {
    let kinematics = world.kinematics;
    let is_frozen = world.robot.collision_response == CollisionResponse::Freeze;
    let has_stopped = robots.collided != 0;
    for cursor in cursors {
        let mut wheels = [cursor.load(left), cursor.load(right)];
        if kinematics.motor_noise > 0.0 {
            for (wheel, mixer) in zip_inline(wheels.iter_mut(), NOISE_MIXERS) {
                *wheel =
                    *wheel * cursor.load(&robots.noise).scramble(mixer).mul_add(kinematics.motor_noise, 1.0);
            }
        }
        let before = Pose::from_array(cursor.load_all(&robots.pose));
        let mut pose = before;
        pose.follow_arc(
            (wheels[0] + wheels[1]) * kinematics.advance,
            (wheels[1] - wheels[0]) * kinematics.half_turn,
            &kinematics,
        );
        if has_stopped {
            let stopped = cursor.load(stopped);
            pose.x = stopped.if_less(0.5, pose.x, before.x);
            pose.y = stopped.if_less(0.5, pose.y, before.y);
            if is_frozen {
                pose.cos = stopped.if_less(0.5, pose.cos, before.cos);
                pose.sin = stopped.if_less(0.5, pose.sin, before.sin);
            }
        }
        cursor.store_all(&mut robots.previous_position, [before.x, before.y]);
        cursor.store_all(&mut robots.pose, [pose.x, pose.y, pose.cos, pose.sin]);
    }
}

/// Unless they freeze, the `blocked` robots return to their last position. Returns the lanes that did.
#[inline(never)]
pub fn stop_robots(
    world: &World,
    robots: &mut RobotBatch,
    blocked: LaneMask,
    stopped: &mut Block,
) -> LaneMask {
    let is_frozen = world.robot.collision_response == CollisionResponse::Freeze;
    robots.collided |= blocked;
    for lane in iterate_bits(blocked) {
        stopped[lane] = 1.0;
        if !is_frozen {
            robots.pose[0][lane] = robots.previous_position[0][lane];
            robots.pose[1][lane] = robots.previous_position[1][lane];
        }
    }
    if is_frozen { 0 } else { blocked }
}

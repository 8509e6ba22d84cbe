//! The gap from the robot's body to the nearest wall or cylinder in sight, at any distance.

use super::sensor::Sensor;
use crate::sim::arena::obstacles::Obstacle;
use crate::sim::geometry::Segment;
use crate::sim::robot::batch::RobotBatch;
use crate::sim::world::{TaskRequirements, World};
use crate::simd::{Block, Selection, iterate_bits};

pub const WALL_CLEARANCE: Sensor = Sensor {
    require,
    ..Sensor::new(
        "wall_clearance",
        "mm from the body to the nearest wall in sight",
        |world, robots, selection, output| {
            read_clearance(world, robots, selection, &mut output[0], Kind::Wall)
        },
    )
};
pub const CYLINDER_CLEARANCE: Sensor = Sensor {
    require,
    ..Sensor::new(
        "cylinder_clearance",
        "mm from the body to the nearest cylinder in sight, or the arena's diagonal",
        |world, robots, selection, output| {
            read_clearance(world, robots, selection, &mut output[0], Kind::Cylinder)
        },
    )
};

/// In the order of `Scan::clearances`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Wall,
    Cylinder,
}

fn require(requirements: &mut TaskRequirements) {
    requirements.needs_occlusion = true;
    requirements.needs_unlimited_clearance = true;
}

/// The scan covers a small arena wholly. In a large one, gaps beyond its horizon are searched for lane by lane.
fn read_clearance(world: &World, robots: &RobotBatch, selection: Selection, output: &mut Block, kind: Kind) {
    *output = robots.scan.clearances[kind as usize];
    if world.horizon < world.get_diagonal() {
        for lane in iterate_bits(selection.lanes) {
            if output[lane] >= world.horizon {
                output[lane] = search_clearance(world, robots, lane, kind);
            }
        }
    }
}

fn search_clearance(world: &World, robots: &RobotBatch, lane: usize, kind: Kind) -> f32 {
    let position = robots.get_state(lane).get_position();
    let random = robots
        .random_cylinders
        .iter()
        .map(|cylinder| Obstacle::Cylinder(RobotBatch::unpack_disc(&cylinder.fields, lane)));
    let is_match = |obstacle: &Obstacle| {
        let ray = Segment { from: position, to: obstacle.find_nearest_point(position) };
        obstacle.is_wall() == (kind == Kind::Wall)
            && world.obstacles.find_blockers(ray.from, ray.to).next().is_none()
            && !random.clone().any(|cylinder| cylinder.blocks(ray))
    };
    let fixed = match kind {
        Kind::Wall => world.obstacles.iterate_by_distance(position).find(is_match).into_iter().collect(),
        Kind::Cylinder => {
            world.arena.list_fixed_cylinders().map(Obstacle::Cylinder).filter(is_match).collect::<Vec<_>>()
        }
    };
    let others = world
        .obstacles
        .bounds
        .list_sides()
        .map(Obstacle::Wall)
        .into_iter()
        .chain(random.clone())
        .filter(is_match);
    let gaps = others
        .chain(fixed)
        .map(|obstacle| (obstacle.measure_distance(position) - world.robot.get_radius()) as f32);
    gaps.fold(world.get_diagonal(), f32::min)
}

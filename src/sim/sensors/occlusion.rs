//! Hides each nearby obstacle whose nearest point lies behind another obstacle.
//!
//! A gap is hidden by taking a maximum. A selection would compile to a masked store, which is slow on AMD processors.

use fearless_simd::Simd;

use super::lane_occlusion::LaneOcclusion;
use super::line_of_sight::{WallShadow, select_by_cylinder};
use crate::sim::arena::occlusion::{OcclusionPairs, SIDE_COUNT};
use crate::sim::robot::batch::{GAP, RobotBatch, Scan};
use crate::sim::robot::neighbourhood::{FAR, HIDDEN, Neighbourhood};
use crate::sim::world::World;
use crate::simd::{
    Block, Cursor, LaneMask, Lanes, Selection, SimdVector, VectorCursor, dispatch, for_each_vector,
    run_outlined,
};

/// With more walls than this in range of a vector's robots, it is faster to take the robots one at a time.
const MAX_SHARED_WALLS: usize = 28;

/// Marks the hidden points of `robots.scan`, and recomputes the clearances without them.
#[inline]
pub fn apply_occlusion(world: &World, robots: &mut RobotBatch, selection: Selection) {
    let unrestricted = if world.can_random_cylinders_occlude {
        LaneMask::MAX
    } else {
        robots.nearby.lanes_with_any_occlusion
    };
    let mut listed = robots.nearby.lanes_with_side_occlusion;
    if robots.nearby.lanes_with_pairs != 0 {
        // One wall hides another only where both are within the horizon.
        let mut with_wall = 0;
        for wall in &robots.scan.walls {
            listed |= with_wall & wall.lanes & robots.nearby.lanes_with_pairs;
            with_wall |= wall.lanes;
        }
    }
    let [listed, unrestricted] = [listed & !unrestricted, unrestricted]
        .map(|lanes| Selection { lanes: lanes & selection.lanes, ..selection });
    if listed.lanes != 0 {
        test_listed_pairs(world, robots, listed);
    }
    if unrestricted.lanes != 0 {
        test_all_pairs(world, robots, unrestricted, selection.lanes);
    }
}

/// Sets the points of `scan.sides`, hides the sides that are hidden from the whole cell, and returns the robots' position.
#[inline(always)]
fn locate_sides<S: Simd>(
    world: &World,
    pose: &[Block; 4],
    nearby: &Neighbourhood,
    scan: &mut Scan,
    cursor: VectorCursor<S>,
) -> [SimdVector<S>; 2] {
    let position = [cursor.load(&pose[0]), cursor.load(&pose[1])];
    for (axis, side) in scan.sides.iter_mut().enumerate() {
        cursor.store(&mut side.fields[axis], find_nearer_side(position[axis], world.size[axis]));
        let gap = cursor.load(&side.fields[GAP]).max(cursor.load(&nearby.min_side_gaps[axis]));
        cursor.store(&mut side.fields[GAP], gap);
    }
    position
}

/// The offset from a coordinate to the nearer of 0 and `length`.
#[inline(always)]
pub fn find_nearer_side<L: Lanes>(coordinate: L, length: f32) -> L {
    coordinate.if_less(length / 2.0, -coordinate, -coordinate + length)
}

/// The clearances stay as they are, since a wall that hides another is the nearer of the two.
fn test_listed_pairs(world: &World, robots: &mut RobotBatch, selection: Selection) {
    let RobotBatch { pose, scan, nearby, .. } = robots;
    for_each_vector!(selection, |cursor| {
        let [x, y] = locate_sides(world, pose, nearby, scan, cursor);
        let (occluders, sides, walls) = (&nearby.walls[..], &mut scan.sides, &mut scan.walls[..]);
        for (occluder, target) in OcclusionPairs::unite(&nearby.occlusion_pairs[cursor.list_lanes()]) {
            let is_side = target < SIDE_COUNT;
            let (slots, index) = std::hint::select_unpredictable(
                is_side,
                (&mut sides[..], target),
                (&mut *walls, target.wrapping_sub(SIDE_COUNT)),
            );
            let (Some(occluder), Some(target)) = (occluders.get(occluder), slots.get_mut(index)) else {
                continue;
            };
            let [dx, dy, _, visible] = cursor.load_all(&target.fields);
            let shadow = WallShadow::new(cursor.load_all(&occluder.fields), x, y);
            cursor.store(
                &mut target.fields[GAP],
                visible.max(shadow.select(dx, dy, HIDDEN, cursor.splat(FAR))),
            );
        }
    });
}

/// `active` has every lane whose scan must stay valid.
#[inline(never)]
fn test_all_pairs(world: &World, robots: &mut RobotBatch, selection: Selection, active: LaneMask) {
    dispatch!(selection.level, simd => test_all_pairs_with(simd, world, robots, selection.lanes, active));
}

#[inline(always)]
fn test_all_pairs_with<S: Simd>(
    simd: S,
    world: &World,
    robots: &mut RobotBatch,
    lanes: LaneMask,
    active: LaneMask,
) {
    let RobotBatch { pose, scan, nearby, random_cylinders, .. } = robots;
    let (radius, mut lane_occlusion) = (world.kinematics.radius, LaneOcclusion::new());
    for cursor in VectorCursor::iterate(simd, lanes) {
        let [x, y] = locate_sides(world, pose, nearby, scan, cursor);
        macro_rules! hide_behind {
            (|$point:ident| $min_gap:expr) => {
                for slots in [&mut scan.sides[..], &mut scan.walls] {
                    for nearest in cursor.filter_slots(slots, lanes) {
                        let [dx, dy, _, gap] = cursor.load_all(&nearest.fields);
                        let $point = [dx, dy];
                        cursor.store(&mut nearest.fields[GAP], gap.max($min_gap));
                    }
                }
                for nearest in cursor.filter_slots(&mut scan.cylinders, lanes) {
                    let [dx, dy, distance, gap] = cursor.load_all(&nearest.fields);
                    let scale = ((gap + radius) / distance).min(1.0);
                    let $point = [dx * scale, dy * scale];
                    cursor.store(&mut nearest.fields[GAP], gap.max($min_gap));
                }
            };
        }
        let no_limit = cursor.splat(FAR);
        if scan.walls.len() > MAX_SHARED_WALLS
            && cursor.filter_slots(&scan.walls, lanes).count() > MAX_SHARED_WALLS
        {
            for lane in cursor.list_lanes().filter(|lane| lanes >> lane & 1 == 1) {
                let position = [pose[0][lane], pose[1][lane]];
                run_outlined(
                    simd,
                    #[inline(always)]
                    || lane_occlusion.hide_points(cursor, lane, position, radius, nearby, scan),
                );
            }
        } else {
            for (index, wall) in nearby.walls.iter().enumerate() {
                // A wall beyond the horizon can hide nothing that is within it.
                if cursor.holds_any(scan.walls[index].lanes & lanes) {
                    let shadow = WallShadow::new(cursor.load_all(&wall.fields), x, y);
                    hide_behind!(|point| shadow.select(point[0], point[1], HIDDEN, no_limit));
                }
            }
        }
        for cylinder in cursor.filter_slots(random_cylinders.iter().chain(&nearby.cylinders), lanes) {
            let [centre_x, centre_y, cylinder_radius] = cursor.load_all(&cylinder.fields);
            let centre = [centre_x - x, centre_y - y];
            hide_behind!(|point| select_by_cylinder(centre, cylinder_radius, point, HIDDEN, no_limit));
        }
        // The other lanes of the vector are overwritten too, so their slots count here.
        let mut clearances = [cursor.splat(world.horizon); 2];
        for nearest in cursor.filter_slots(scan.sides.iter().chain(&scan.walls), active) {
            clearances[0] = clearances[0].min(cursor.load(&nearest.fields[GAP]));
        }
        for nearest in cursor.filter_slots(&scan.cylinders, active) {
            clearances[1] = clearances[1].min(cursor.load(&nearest.fields[GAP]));
        }
        cursor.store_all(&mut scan.clearances, clearances);
    }
}

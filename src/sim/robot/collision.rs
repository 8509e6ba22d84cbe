//! Finds the nearest point of each nearby obstacle, and the robots that overlap one.

use fearless_simd::Simd;

use super::batch::{GAP, RobotBatch, Scan};
use crate::sim::world::World;
use crate::simd::math::norm;
use crate::simd::{Cursor, LaneMask, Lanes, Selection, VectorCursor};

/// This many walls and cylinders are scanned in every vector, even one in which no lane has them. The proximity sensors
/// rely on that.
pub const DENSE_SLOT_COUNT: usize = 2;

/// Updates `robots.scan`, without occlusion, and returns the selected robots that overlap an obstacle.
#[inline(always)]
pub fn scan_obstacles<S: Simd>(simd: S, world: &World, robots: &mut RobotBatch, lanes: LaneMask) -> LaneMask {
    if !robots.nearby.is_uniform {
        robots.update_neighbourhood(world, Selection { level: simd.level(), lanes });
    }
    (scan_walls(simd, world, robots, lanes) | scan_cylinders(simd, world, robots, lanes)) & lanes
}

/// Covers the arena's sides too. Returns the lanes that overlap a wall.
#[inline(always)]
fn scan_walls<S: Simd>(simd: S, world: &World, robots: &mut RobotBatch, lanes: LaneMask) -> LaneMask {
    let RobotBatch { pose: [xs, ys, ..], nearby, scan, .. } = robots;
    let Scan { walls, sides: [x_side, y_side], clearances: [wall_clearance, _], .. } = scan;
    let (radius, horizon, [width, height]) = (world.kinematics.radius, world.horizon, world.size);
    let (is_uniform, mut overlapping) = (nearby.is_uniform, 0);
    let dense_count = nearby.walls.len().min(DENSE_SLOT_COUNT);
    let ((dense_walls, sparse_walls), (dense_points, sparse_points)) =
        (nearby.walls.split_at(dense_count), walls.split_at_mut(dense_count));
    let mut within_horizon = [0; DENSE_SLOT_COUNT];
    for cursor in VectorCursor::iterate(simd, lanes) {
        let (x, y) = (cursor.load(xs), cursor.load(ys));
        let (gap_x, gap_y) = (x.min(-x + width) - radius, y.min(-y + height) - radius);
        cursor.store(&mut x_side.fields[GAP], gap_x);
        cursor.store(&mut y_side.fields[GAP], gap_y);
        let mut clearance = gap_x.min(gap_y).min(horizon);
        for (index, mask) in within_horizon.iter_mut().enumerate() {
            if index < dense_count {
                let point = locate_wall(
                    cursor.rewind_if(is_uniform).load_all(&dense_walls[index].fields),
                    x,
                    y,
                    radius,
                );
                cursor.store_all(&mut dense_points[index].fields, point);
                clearance = clearance.min(point[GAP]);
                *mask |= cursor.to_block_mask(point[GAP].less_bits(horizon));
            }
        }
        cursor.store(wall_clearance, clearance);
        overlapping |= cursor.to_block_mask(clearance.less_bits(0.0));
    }
    for (nearest, mask) in dense_points.iter_mut().zip(within_horizon) {
        nearest.lanes = nearest.lanes & !lanes | mask & lanes;
    }
    for (wall, nearest) in sparse_walls.iter().zip(sparse_points) {
        let mut mask = 0;
        for cursor in VectorCursor::iterate(simd, wall.lanes & lanes) {
            let point = locate_wall(
                cursor.rewind_if(is_uniform).load_all(&wall.fields),
                cursor.load(xs),
                cursor.load(ys),
                radius,
            );
            cursor.store_all(&mut nearest.fields, point);
            cursor.store(wall_clearance, cursor.load(wall_clearance).min(point[GAP]));
            mask |= cursor.to_block_mask(point[GAP].less_bits(horizon));
        }
        nearest.lanes = nearest.lanes & !lanes | mask & lanes;
    }
    if !sparse_walls.is_empty() {
        for cursor in VectorCursor::iterate(simd, lanes) {
            overlapping |= cursor.to_block_mask(cursor.load(wall_clearance).less_bits(0.0));
        }
    }
    overlapping
}

/// Returns the lanes that overlap a cylinder.
#[inline(always)]
fn scan_cylinders<S: Simd>(simd: S, world: &World, robots: &mut RobotBatch, lanes: LaneMask) -> LaneMask {
    let RobotBatch { pose: [xs, ys, ..], nearby, random_cylinders, scan, .. } = robots;
    let Scan { cylinders, clearances: [_, cylinder_clearance], .. } = scan;
    let (radius, horizon, mut overlapping) = (world.kinematics.radius, world.horizon, 0);
    for (index, (cylinder, nearest)) in
        random_cylinders.iter().chain(&nearby.cylinders).zip(cylinders).enumerate()
    {
        nearest.lanes = cylinder.lanes;
        for cursor in
            VectorCursor::iterate(simd, if index < DENSE_SLOT_COUNT { lanes } else { cylinder.lanes & lanes })
        {
            let [centre_x, centre_y, cylinder_radius] = cursor.load_all(&cylinder.fields);
            let (dx, dy) = (centre_x - cursor.load(xs), centre_y - cursor.load(ys));
            let distance = norm(dx, dy);
            let gap = distance - (cylinder_radius + radius);
            cursor.store_all(&mut nearest.fields, [dx, dy, distance, gap]);
            let clearance = if index == 0 { cursor.splat(horizon) } else { cursor.load(cylinder_clearance) };
            cursor.store(cylinder_clearance, clearance.min(gap));
            overlapping |= cursor.to_block_mask(gap.less_bits(0.0));
        }
    }
    overlapping
}

/// The fields of a `NearestPoint` for a robot at (x, y).
#[inline(always)]
fn locate_wall<L: Lanes>(
    [from_x, from_y, unit_x, unit_y, length]: [L; 5],
    x: L,
    y: L,
    radius: f32,
) -> [L; 4] {
    let (dx, dy) = (x - from_x, y - from_y);
    let along = dx.mul_add(unit_x, dy * unit_y).max(0.0).min(length);
    let (dx, dy) = (along.mul_add(unit_x, -dx), along.mul_add(unit_y, -dy));
    let distance = norm(dx, dy);
    [dx, dy, distance, distance - radius]
}

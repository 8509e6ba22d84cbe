//! Rays against walls and cylinders.

use crate::sim::geometry::CONTACT_TOLERANCE;
use crate::sim::robot::batch::RobotBatch;
use crate::sim::robot::neighbourhood::Neighbourhood;
use crate::sim::world::World;
use crate::simd::{Lanes, Selection};

const TOLERANCE: f32 = CONTACT_TOLERANCE as f32;

/// A wall as seen from the robots' centres, prepared so that testing a ray takes no division.
#[derive(Clone, Copy)]
pub struct WallShadow<L> {
    /// The wall's normal and its first end, both over the signed distance to its line.
    normal: [L; 2],
    start: [L; 2],
    length: L,
    /// A ray whose end has a larger `intersect` value ends behind the wall.
    threshold: L,
}

impl<L: Lanes> WallShadow<L> {
    #[inline(always)]
    pub fn new([from_x, from_y, unit_x, unit_y, length]: [L; 5], x: L, y: L) -> Self {
        let (dx, dy) = (from_x - x, from_y - y);
        let offset = dx.mul_add(unit_y, -(dy * unit_x));
        let scale = x.splat(1.0) / offset.abs().if_less(1e-6, 1e-6, offset);
        let threshold = scale.abs().mul_add(TOLERANCE, 1.0);
        Self {
            normal: [unit_y * scale, -(unit_x * scale)],
            start: [dx * scale, dy * scale],
            length,
            threshold,
        }
    }

    /// 1/t if the ray t·(dx, dy) hits the wall for some t > 0, and otherwise at most 0.
    #[inline(always)]
    pub fn intersect(&self, dx: L, dy: L) -> L {
        let inverse = dx.mul_add(self.normal[0], dy * self.normal[1]);
        // The distance of the hit along the wall, over t.
        let along = dy.mul_add(self.start[0], -(dx * self.start[1]));
        along.min(self.length.mul_add(inverse, -along)).if_less(0.0, 0.0, inverse)
    }

    /// `hidden` where the wall stands between the robot and the point at (dx, dy), and otherwise `visible`.
    #[inline(always)]
    pub fn select(&self, dx: L, dy: L, hidden: f32, visible: L) -> L {
        self.threshold.if_less(self.intersect(dx, dy), hidden, visible)
    }
}

/// As [`WallShadow::select`], for a cylinder whose centre is at `centre` from the robot.
#[inline(always)]
pub fn select_by_cylinder<L: Lanes>(
    centre: [L; 2],
    radius: L,
    [dx, dy]: [L; 2],
    hidden: f32,
    visible: L,
) -> L {
    let fraction =
        (centre[0].mul_add(dx, centre[1] * dy) / dx.mul_add(dx, dy.mul_add(dy, 1e-12))).clamp(0.0, 1.0);
    let (miss_x, miss_y) = (fraction.mul_add(dx, -centre[0]), fraction.mul_add(dy, -centre[1]));
    let inner_radius = (radius - TOLERANCE).max(0.0);
    miss_x.mul_add(miss_x, miss_y * miss_y).if_less(inner_radius * inner_radius, hidden, visible)
}

/// Loads the obstacles that lasers and light can meet.
pub fn update_distant_obstacles(world: &World, robots: &mut RobotBatch, selection: Selection) {
    let index = world.get_distant_index();
    robots.distant.get_or_insert_with(|| Neighbourhood::new(index).into()).update(
        index,
        &robots.pose,
        selection,
    );
}

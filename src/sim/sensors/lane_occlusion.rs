//! Occlusion by walls for one robot at a time, with a wall in each lane of a vector.
//!
//! Beside a finely traced outline, the robots of a vector have many walls in range between them, but each has few.

use fearless_simd::Simd;

use super::line_of_sight::WallShadow;
use crate::sim::robot::batch::{GAP, NearestPoint, Scan};
use crate::sim::robot::neighbourhood::{FAR, HIDDEN, NO_WALL, Neighbourhood};
use crate::simd::{Cursor, Lanes, SimdVector, VectorCursor, zip_inline};

/// Buffers that one robot after another reuses.
pub struct LaneOcclusion<S: Simd> {
    /// The slots of the robot's walls within the horizon.
    slot_indices: Vec<usize>,
    shadows: Vec<WallShadow<SimdVector<S>>>,
}

impl<S: Simd> LaneOcclusion<S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { slot_indices: Vec::new(), shadows: Vec::new() }
    }

    /// Hides the points of `scan` that lie behind a wall for the robot in `lane`, whose centre is at `position`.
    #[inline(always)]
    pub fn hide_points(
        &mut self,
        cursor: VectorCursor<S>,
        lane: usize,
        position: [f32; 2],
        radius: f32,
        nearby: &Neighbourhood,
        scan: &mut Scan,
    ) {
        let has_lane = |nearest: &NearestPoint| nearest.lanes >> lane & 1 == 1;
        self.slot_indices.resize(scan.walls.len(), 0);
        let mut count = 0;
        for (index, nearest) in scan.walls.iter().enumerate() {
            // A filter would mispredict its branch.
            self.slot_indices[count] = index;
            count += usize::from(has_lane(nearest));
        }
        self.slot_indices.truncate(count);
        if count == 0 {
            return;
        }
        self.shadows.clear();
        for indices in self.slot_indices.chunks(SimdVector::<S>::LEN) {
            let mut walls = [cursor.splat(0.0); NO_WALL.len()];
            for (field, values) in walls.iter_mut().enumerate() {
                *values = cursor.splat(NO_WALL[field]);
                for (wall_lane, &index) in zip_inline(0.., indices) {
                    values.set(wall_lane, nearby.walls[index].fields[field][lane]);
                }
            }
            self.shadows.push(WallShadow::new(walls, cursor.splat(position[0]), cursor.splat(position[1])));
        }
        for nearest in &mut scan.sides {
            self.hide_point(cursor, lane, nearest, 1.0);
        }
        for &index in &self.slot_indices {
            self.hide_point(cursor, lane, &mut scan.walls[index], 1.0);
        }
        for nearest in scan.cylinders.iter_mut().filter(|nearest| has_lane(nearest)) {
            let [_, _, distance, gap] = &nearest.fields;
            let scale = ((gap[lane] + radius) / distance[lane]).min(1.0);
            self.hide_point(cursor, lane, nearest, scale);
        }
    }

    /// The point to test is the offset in `nearest` times `scale`.
    #[inline(always)]
    fn hide_point(&self, cursor: VectorCursor<S>, lane: usize, nearest: &mut NearestPoint, scale: f32) {
        let (dx, dy) = (nearest.fields[0][lane] * scale, nearest.fields[1][lane] * scale);
        let mut min_gaps = cursor.splat(FAR);
        for shadow in &self.shadows {
            min_gaps = shadow.select(cursor.splat(dx), cursor.splat(dy), HIDDEN, min_gaps);
        }
        let (gap, is_hidden) = (&mut nearest.fields[GAP][lane], cursor.splat(0.0).less_bits(min_gaps) != 0);
        *gap = f32::from_bits(std::hint::select_unpredictable(is_hidden, HIDDEN.to_bits(), gap.to_bits()));
    }
}

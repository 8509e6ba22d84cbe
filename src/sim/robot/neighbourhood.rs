//! The obstacles of each robot's cell, transposed so that one slot holds one obstacle for every lane.

use crate::sim::arena::occlusion::{Occlusion, OcclusionPairs, SIDE_COUNT};
use crate::sim::arena::spatial_index::{Cell, PackedCylinder, PackedWall, SpatialIndex};
use crate::simd::math::round;
use crate::simd::{
    BLOCK_LANES, Block, Cursor, LaneMask, Lanes, Selection, Slot, VectorCursor, dispatch, iterate_bits,
    zip_inline,
};

/// The position of the obstacle in an unused slot, in mm.
pub const FAR: f32 = -1e6;
/// The gap to an obstacle that is out of sight, in mm.
pub const HIDDEN: f32 = -FAR;
pub const NO_WALL: PackedWall = [FAR, FAR, 1.0, 0.0, 0.0];
const NO_CYLINDER: PackedCylinder = [FAR, FAR, 0.0];

#[derive(Clone, Debug)]
pub struct Neighbourhood {
    pub walls: Vec<Slot<5>>,
    pub cylinders: Vec<Slot<3>>,
    pub occlusion_pairs: [OcclusionPairs; BLOCK_LANES],
    /// For each side, `HIDDEN` where it is hidden from the whole cell, and otherwise `FAR`.
    pub min_side_gaps: [Block; SIDE_COUNT],
    /// The lanes that have any `occlusion_pairs`.
    pub lanes_with_pairs: LaneMask,
    /// The lanes in which a wall may hide a side of the arena.
    pub lanes_with_side_occlusion: LaneMask,
    /// The lanes in which any obstacle may hide any other.
    pub lanes_with_any_occlusion: LaneMask,
    /// Whether every lane has the same obstacles, because the grid has one cell.
    pub is_uniform: bool,
    /// The index of each lane's cell, or -1.
    cell_indices: Block,
}

impl Neighbourhood {
    pub fn new(index: &SpatialIndex) -> Self {
        let mut neighbourhood = Self {
            walls: Vec::new(),
            cylinders: Vec::new(),
            occlusion_pairs: [OcclusionPairs::NONE; BLOCK_LANES],
            min_side_gaps: [Block::splat(FAR); SIDE_COUNT],
            lanes_with_pairs: 0,
            lanes_with_side_occlusion: 0,
            lanes_with_any_occlusion: 0,
            is_uniform: index.grid.count_cells() == 1,
            cell_indices: Block::splat(-1.0),
        };
        if neighbourhood.is_uniform {
            let cell = index.get_cell(0);
            neighbourhood.walls.extend(cell.walls.iter().map(|&wall| Slot::new(wall, LaneMask::MAX)));
            neighbourhood.cylinders.extend(cell.cylinders.iter().map(|&disc| Slot::new(disc, LaneMask::MAX)));
            (0..BLOCK_LANES).for_each(|lane| neighbourhood.load_occlusion(lane, cell));
        }
        neighbourhood
    }

    /// Loads the obstacles again for each selected robot that has left its cell.
    #[inline]
    pub fn update(&mut self, index: &SpatialIndex, pose: &[Block; 4], selection: Selection) {
        if !self.is_uniform {
            self.reload(index, pose, selection);
        }
    }

    fn reload(&mut self, index: &SpatialIndex, pose: &[Block; 4], Selection { level, lanes }: Selection) {
        let mut indices = Block::ZERO;
        let moved = dispatch!(level, simd => {
            let (scale, columns, rows) =
                (1.0 / index.grid.cell as f32, index.grid.columns as f32, index.grid.rows as f32);
            let mut moved = 0;
            for cursor in VectorCursor::iterate(simd, lanes) {
                // A robot on the border between two cells may use either.
                let column = round(cursor.load(&pose[0]).mul_add(scale, -0.5).clamp(0.0, columns - 1.0));
                let row = round(cursor.load(&pose[1]).mul_add(scale, -0.5).clamp(0.0, rows - 1.0));
                let current = row.mul_add(columns, column);
                let change = (current - cursor.load(&self.cell_indices)).abs();
                moved |= cursor.to_block_mask(cursor.splat(0.0).less_bits(change));
                cursor.store(&mut indices, current);
            }
            moved & lanes
        });
        for lane in iterate_bits(moved) {
            let cell = index.get_cell(indices[lane] as u32 as usize);
            self.cell_indices[lane] = indices[lane];
            load_lane(&mut self.walls, lane, &cell.walls, NO_WALL);
            load_lane(&mut self.cylinders, lane, &cell.cylinders, NO_CYLINDER);
            self.load_occlusion(lane, cell);
        }
    }

    #[inline(always)]
    fn load_occlusion(&mut self, lane: usize, cell: &Cell) {
        let Occlusion { pairs, hidden_sides, is_unrestricted } = cell.occlusion;
        self.occlusion_pairs[lane] = pairs;
        for (min_gap, is_hidden) in zip_inline(self.min_side_gaps.iter_mut(), hidden_sides) {
            min_gap[lane] = [FAR, HIDDEN][usize::from(is_hidden)];
        }
        set_bit(&mut self.lanes_with_pairs, lane, pairs != OcclusionPairs::NONE);
        set_bit(&mut self.lanes_with_side_occlusion, lane, cell.occlusion.involves_sides());
        set_bit(&mut self.lanes_with_any_occlusion, lane, is_unrestricted);
    }
}

#[inline(always)]
fn set_bit(mask: &mut LaneMask, lane: usize, value: bool) {
    *mask = *mask & !(1 << lane) | LaneMask::from(value) << lane;
}

#[inline(always)]
fn load_lane<const FIELDS: usize>(
    slots: &mut Vec<Slot<FIELDS>>,
    lane: usize,
    obstacles: &[[f32; FIELDS]],
    padding: [f32; FIELDS],
) {
    if slots.len() < obstacles.len() {
        slots.resize(obstacles.len(), Slot::new(padding, 0));
    }
    let (used, unused) = slots.split_at_mut(obstacles.len());
    for (slot, obstacle) in zip_inline(used.iter_mut(), obstacles) {
        for (field, value) in zip_inline(slot.fields.iter_mut(), obstacle) {
            field[lane % BLOCK_LANES] = *value;
        }
        slot.lanes |= 1 << lane;
    }
    // Moving one coordinate far away is enough to empty a slot.
    for slot in unused.iter_mut().take_while(|slot| slot.lanes != 0) {
        slot.fields[0][lane % BLOCK_LANES] = FAR;
        slot.lanes &= !(1 << lane);
    }
}

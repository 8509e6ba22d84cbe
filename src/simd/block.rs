//! Blocks of lanes in memory, and iteration over their vectors.
//!
//! One simulation step is a long dependency chain. Split into short stages that each loop over a block, the
//! iterations are independent, so the processor overlaps them.

use std::ops::{Deref, Index, IndexMut, Range};

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::lanes::{LaneMask, Lanes, iterate_bits};
use super::scalar::Scalar;
use super::vector::SimdVector;

pub const BLOCK_LANES: usize = LaneMask::BITS as usize;
/// The lane count of the widest vector. No vector spans two groups.
pub const GROUP_LANES: usize = 16;

/// One value for each robot of a batch.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Block([f32; BLOCK_LANES]);

impl Block {
    pub const ZERO: Self = Self::splat(0.0);

    pub const fn splat(value: f32) -> Self {
        Self([value; BLOCK_LANES])
    }
}

impl Index<usize> for Block {
    type Output = f32;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f32 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Block {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f32 {
        &mut self.0[lane]
    }
}

/// One object for each of some lanes, with a block for each of its fields.
#[derive(Clone, Debug)]
pub struct Slot<const FIELDS: usize> {
    pub fields: [Block; FIELDS],
    /// The lanes that have the object.
    pub lanes: LaneMask,
}

impl<const FIELDS: usize> Slot<FIELDS> {
    pub fn new(fields: [f32; FIELDS], lanes: LaneMask) -> Self {
        Self { fields: fields.map(Block::splat), lanes }
    }
}

/// The lanes that a stage must compute, and the SIMD level to use. Other lanes may be overwritten.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub level: Level,
    pub lanes: LaneMask,
}

/// Adds every lane that can share a vector with one of `lanes`.
#[inline]
pub fn widen_to_groups(lanes: LaneMask) -> LaneMask {
    (mark_runs(lanes, GROUP_LANES) >> (GROUP_LANES - 1)) * ((1 << GROUP_LANES) - 1)
}

/// The last bit of each aligned run of `length` bits that holds one of `lanes`. The addition carries into that bit.
#[inline(always)]
fn mark_runs(lanes: LaneMask, length: usize) -> LaneMask {
    let last_bits = (LaneMask::MAX / ((1 << length) - 1)) << (length - 1);
    (((lanes & !last_bits) + !last_bits) | lanes) & last_bits
}

/// As `Iterator::zip`, for loops within a stage. Without link-time optimisation, that one is not inlined.
#[inline(always)]
pub fn zip_inline<A, B>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B>,
) -> impl Iterator<Item = (A, B)> {
    let (mut first, mut second) = (first.into_iter(), second.into_iter());
    std::iter::from_fn(
        #[inline(always)]
        move || Some((first.next()?, second.next()?)),
    )
}

/// Reads and writes one vector of a storage cell.
pub trait Cursor: Copy {
    type Lanes: Lanes;
    type Cell;

    fn splat(self, value: f32) -> Self::Lanes;
    fn load(self, cell: &Self::Cell) -> Self::Lanes;
    fn store(self, cell: &mut Self::Cell, value: Self::Lanes);
}

/// For a single robot, whose cells are plain numbers.
#[derive(Clone, Copy)]
pub struct ScalarCursor;

impl Cursor for ScalarCursor {
    type Lanes = Scalar;
    type Cell = f32;

    #[inline(always)]
    fn splat(self, value: f32) -> Scalar {
        Scalar(value)
    }

    #[inline(always)]
    fn load(self, cell: &f32) -> Scalar {
        Scalar(*cell)
    }

    #[inline(always)]
    fn store(self, cell: &mut f32, value: Scalar) {
        *cell = value.0;
    }
}

#[derive(Clone, Copy)]
pub struct VectorCursor<S> {
    simd: S,
    first_lane: usize,
}

impl<S: Simd> VectorCursor<S> {
    const LEN: usize = S::f32s::LEN;

    /// The mask has no effect on a valid `index`, and lets the compiler remove bounds checks.
    #[inline(always)]
    pub fn new(simd: S, index: usize) -> Self {
        Self { simd, first_lane: (index * Self::LEN) & (BLOCK_LANES - Self::LEN) }
    }

    #[inline(always)]
    pub fn count_vectors(_: S) -> usize {
        BLOCK_LANES / Self::LEN
    }

    /// The vectors that hold any of `lanes`.
    #[inline(always)]
    pub fn iterate(simd: S, lanes: LaneMask) -> impl Iterator<Item = Self> + Clone {
        iterate_bits(mark_runs(lanes, Self::LEN)).map(move |lane| Self::new(simd, lane / Self::LEN))
    }

    /// The vectors up to the last that holds one of `lanes`. This loop is cheaper than that of [`Self::iterate`].
    #[inline(always)]
    pub fn iterate_prefix(simd: S, lanes: LaneMask) -> impl Iterator<Item = Self> + Clone {
        let lane_count = BLOCK_LANES - lanes.leading_zeros() as usize;
        // With a known bound the compiler would unroll every loop eightfold, and overflow the instruction cache.
        (0..std::hint::black_box(lane_count.div_ceil(Self::LEN))).map(move |index| Self::new(simd, index))
    }

    /// With `is_uniform`, the first vector: where all lanes are equal, reading only that one saves cache space.
    #[inline(always)]
    pub fn rewind_if(self, is_uniform: bool) -> Self {
        Self { first_lane: self.first_lane & usize::from(is_uniform).wrapping_sub(1), ..self }
    }

    #[inline(always)]
    pub fn list_lanes(self) -> Range<usize> {
        self.first_lane..self.first_lane + Self::LEN
    }

    /// The slots that have an object for any of `lanes` in this vector.
    #[inline(always)]
    pub fn filter_slots<T: Deref<Target = Slot<FIELDS>>, const FIELDS: usize>(
        self,
        slots: impl IntoIterator<Item = T>,
        lanes: LaneMask,
    ) -> impl Iterator<Item = T> {
        slots.into_iter().filter(move |slot| self.holds_any(slot.lanes & lanes))
    }

    #[inline(always)]
    pub fn holds_any(self, lanes: LaneMask) -> bool {
        lanes & self.to_block_mask((1 << Self::LEN) - 1) != 0
    }

    /// Converts a mask of this vector's lanes to a mask of the block's lanes.
    #[inline(always)]
    pub fn to_block_mask(self, mask: LaneMask) -> LaneMask {
        mask << self.first_lane
    }

    #[inline(always)]
    pub fn load_all<const N: usize>(self, blocks: &[Block; N]) -> [SimdVector<S>; N] {
        let mut values = [self.splat(0.0); N];
        for (value, block) in zip_inline(values.iter_mut(), blocks) {
            *value = self.load(block);
        }
        values
    }

    #[inline(always)]
    pub fn store_all<const N: usize>(self, blocks: &mut [Block], values: [SimdVector<S>; N]) {
        for (block, value) in zip_inline(blocks[..N].iter_mut(), values) {
            self.store(block, value);
        }
    }
}

impl<S: Simd> Cursor for VectorCursor<S> {
    type Lanes = SimdVector<S>;
    type Cell = Block;

    #[inline(always)]
    fn splat(self, value: f32) -> SimdVector<S> {
        SimdVector(S::f32s::splat(self.simd, value))
    }

    #[inline(always)]
    fn load(self, block: &Block) -> SimdVector<S> {
        SimdVector(S::f32s::from_slice(self.simd, &block.0[self.first_lane..][..Self::LEN]))
    }

    #[inline(always)]
    fn store(self, block: &mut Block, value: SimdVector<S>) {
        value.0.store_slice(&mut block.0[self.first_lane..][..Self::LEN]);
    }
}

/// Runs the body, compiled for the selection's SIMD level, for each vector that holds a selected lane.
/// Every function that the body calls on lanes must be `#[inline(always)]`.
macro_rules! for_each_vector {
    ($selection:expr, |$cursor:ident| $body:expr) => {{
        let $crate::simd::Selection { level, lanes } = $selection;
        $crate::simd::dispatch!(level, simd => {
            for $cursor in $crate::simd::VectorCursor::iterate(simd, lanes) {
                $body;
            }
        })
    }};
}

pub(crate) use for_each_vector;

//! Arithmetic on many robots at once, with the same bits at every SIMD level.

mod block;
mod lanes;
mod level;
pub mod math;
mod scalar;
mod vector;

pub(crate) use block::for_each_vector;
pub use block::{
    BLOCK_LANES, Block, Cursor, GROUP_LANES, ScalarCursor, Selection, Slot, VectorCursor, widen_to_groups,
    zip_inline,
};
pub use lanes::{LaneMask, Lanes, Operand, iterate_bits};
pub(crate) use level::dispatch;
pub use level::{SimdLevel, run_outlined, with_fused_arithmetic};
pub use vector::SimdVector;

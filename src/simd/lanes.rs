//! Arithmetic on one robot or on many at once, with the same bits either way.
//!
//! Only correctly rounded operations are provided. Every method is `inline(always)`, because code must be
//! inlined into a dispatched function to be compiled for its vector level.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A set of lanes, lane 0 in the lowest bit.
pub type LaneMask = u64;

/// Either lanes, or a number that stands for the same value in every lane.
pub trait Operand<L>: Copy {
    /// This value as lanes like `like`.
    fn widen(self, like: L) -> L;
}

impl<L: Lanes> Operand<L> for f32 {
    #[inline(always)]
    fn widen(self, like: L) -> L {
        like.splat(self)
    }
}

impl<L: Lanes> Operand<L> for L {
    #[inline(always)]
    fn widen(self, _: L) -> L {
        self
    }
}

/// One `f32` for each of several robots. The usual operators work lane by lane, also with a number on the right.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
    + Neg<Output = Self>
{
    /// The number of lanes.
    const LEN: usize;

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self;
    /// The value in one lane.
    fn get(&self, lane: usize) -> f32;
    /// Changes one lane.
    fn set(&mut self, lane: usize, value: f32);
    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self;
    /// The smaller value.
    fn min(self, other: impl Operand<Self>) -> Self;
    /// The larger value.
    fn max(self, other: impl Operand<Self>) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// `then` in the lanes where `self < limit`, and `otherwise` in the rest.
    fn if_less(
        self,
        limit: impl Operand<Self>,
        then: impl Operand<Self>,
        otherwise: impl Operand<Self>,
    ) -> Self;
    /// The lanes where `self < limit`.
    fn less_bits(self, limit: impl Operand<Self>) -> LaneMask;

    /// The value limited to `min..=max`.
    #[inline(always)]
    fn clamp(self, min: f32, max: f32) -> Self {
        self.max(min).min(max)
    }

    /// As `max`, where `self` is not negative. Integer instructions leave the floating-point units free.
    #[doc(hidden)]
    fn max_non_negative(self, other: impl Operand<Self>) -> Self;
    /// As `min`, where neither value is negative.
    #[doc(hidden)]
    fn min_non_negative(self, other: impl Operand<Self>) -> Self;
    /// The next state of a xorshift generator whose 32 bits are stored in each lane.
    #[doc(hidden)]
    fn xorshift(self) -> Self;
    /// The lane's bits times an odd number, as a signed integer: uniform over ±2^31.
    #[doc(hidden)]
    fn scramble(self, odd: u32) -> Self;
    /// The lane's lowest bits moved into the exponent field.
    #[doc(hidden)]
    fn low_bits_as_exponent(self) -> Self;
}

macro_rules! xorshift {
    ($bits:expr) => {{
        let mut bits = $bits;
        bits ^= bits << 13u32;
        bits ^= bits >> 17u32;
        bits ^ (bits << 5u32)
    }};
}

pub(super) use xorshift;

/// The indices of the set bits, in ascending order.
#[inline(always)]
pub fn iterate_bits(mut bits: LaneMask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

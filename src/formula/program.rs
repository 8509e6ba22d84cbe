//! Compiled formulas, and their interpreter. Each instruction processes a whole block, which amortises its dispatch.

use fearless_simd::{Level, Simd};

use crate::simd::{Block, Cursor, LaneMask, Lanes, VectorCursor, dispatch, math};

/// The index of a block among those that a program runs on.
pub type Register = usize;

/// Comparisons give 0 or 1. Any value other than 0 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Copy,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Atan2,
    Floor,
    Min,
    Max,
    /// The maximum of the registers from the first operand to the second, which hold no NaN.
    MaxOfRange,
    Less,
    LessOrEqual,
    Equal,
    IsTrue,
    IsFalse,
    /// The second operand where the first is true, and otherwise the third.
    Select,
    /// Reports lanes in which the first operand is NaN or infinite. The result is the index of the check's label.
    Check,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub operation: Operation,
    pub operands: [Register; 3],
    pub result: Register,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) instructions: Vec<Instruction>,
    /// The key of the formula behind each `Check`.
    pub(super) labels: Vec<String>,
}

/// A formula gave NaN or infinity.
#[derive(Debug)]
pub struct NonFinite<'a> {
    pub key: &'a str,
    pub lanes: LaneMask,
}

impl Program {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// Computes every lane, and stops at the first check that fails in one of the `checked` lanes.
    #[inline(never)]
    pub fn run(&self, level: Level, registers: &mut [Block], checked: LaneMask) -> Option<NonFinite<'_>> {
        dispatch!(level, simd => self.interpret(simd, registers, checked))
    }

    #[inline(always)]
    fn interpret<S: Simd>(
        &self,
        simd: S,
        registers: &mut [Block],
        checked: LaneMask,
    ) -> Option<NonFinite<'_>> {
        let vectors = 0..VectorCursor::count_vectors(simd);
        for &Instruction { operation, operands, result } in &self.instructions {
            macro_rules! compute {
                (|$($name:ident),+| $value:expr) => {
                    for index in vectors.clone() {
                        let cursor = VectorCursor::new(simd, index);
                        let [$($name),+, ..] = operands;
                        $(let $name = cursor.load(&registers[$name]);)+
                        cursor.store(&mut registers[result], $value);
                    }
                };
            }
            match operation {
                Operation::Copy => compute!(|a| a),
                Operation::Add => compute!(|a, b| a + b),
                Operation::Subtract => compute!(|a, b| a - b),
                Operation::Multiply => compute!(|a, b| a * b),
                Operation::Divide => compute!(|a, b| a / b),
                Operation::Power => compute!(|a, b| map_lanes(a, b, libm::powf)),
                Operation::Negate => compute!(|a| -a),
                Operation::Abs => compute!(|a| a.abs()),
                Operation::Sqrt => compute!(|a| a.sqrt()),
                Operation::Exp => compute!(|a| math::exp(a)),
                Operation::Log => compute!(|a| map_lanes(a, a, |a, _| libm::logf(a))),
                Operation::Sin => compute!(|a| math::shifted_sin(a, 0.0)),
                Operation::Cos => compute!(|a| math::shifted_sin(a, 1.0)),
                Operation::Tanh => compute!(|a| a.splat(-2.0) / (math::exp(a + a) + 1.0) + 1.0),
                Operation::Atan2 => compute!(|a, b| math::atan2(a, b)),
                Operation::Floor => compute!(|a| math::floor(a)),
                // Hardware minima treat NaN differently on each architecture. These always propagate it.
                Operation::Min => {
                    compute!(|a, b| a.if_less(b, a, a.abs().if_less(f32::INFINITY, b, b.if_less(a, b, a))))
                }
                Operation::Max => {
                    compute!(|a, b| b.if_less(a, a, a.abs().if_less(f32::INFINITY, b, a.if_less(b, b, a))))
                }
                Operation::Less => compute!(|a, b| a.if_less(b, 1.0, get_zero_unless_nan(a, b))),
                Operation::LessOrEqual => {
                    compute!(|a, b| a.if_less(b, 1.0, b.if_less(a, 0.0, get_zero_unless_nan(a, b) + 1.0)))
                }
                Operation::Equal => {
                    compute!(|a, b| a.if_less(b, 0.0, b.if_less(a, 0.0, get_zero_unless_nan(a, b) + 1.0)))
                }
                Operation::IsTrue => compute!(|a| a.splat(0.0).if_less(a.abs(), 1.0, a.abs())),
                Operation::IsFalse => compute!(|a| a.splat(0.0).if_less(a.abs(), 0.0, a + 1.0)),
                Operation::Select => {
                    compute!(|a, b, c| a.splat(0.0).if_less(a.abs(), b, a.abs().if_less(1.0, c, a)))
                }
                Operation::MaxOfRange => {
                    for cursor in vectors.clone().map(|index| VectorCursor::new(simd, index)) {
                        let mut maximum = cursor.load(&registers[operands[1]]);
                        for block in &registers[operands[0]..operands[1]] {
                            maximum = maximum.max(cursor.load(block));
                        }
                        cursor.store(&mut registers[result], maximum);
                    }
                }
                Operation::Check => {
                    let mut finite = 0;
                    for cursor in vectors.clone().map(|index| VectorCursor::new(simd, index)) {
                        finite |= cursor.to_block_mask(
                            cursor.load(&registers[operands[0]]).abs().less_bits(f32::INFINITY),
                        );
                    }
                    if checked & !finite != 0 {
                        return Some(NonFinite { key: &self.labels[result], lanes: checked & !finite });
                    }
                }
            }
        }
        None
    }
}

/// A comparison with NaN gives NaN, so that `if(sqrt(-1) > 0, 1, 0)` is reported.
#[inline(always)]
fn get_zero_unless_nan<L: Lanes>(a: L, b: L) -> L {
    let magnitude = a.abs() + b.abs();
    a.splat(-1.0).if_less(magnitude, 0.0, magnitude)
}

/// For the rare functions that have no vector implementation. `libm` gives the same bits on every platform.
#[inline(always)]
fn map_lanes<L: Lanes>(mut a: L, b: L, function: fn(f32, f32) -> f32) -> L {
    for lane in 0..L::LEN {
        a.set(lane, function(a.get(lane), b.get(lane)));
    }
    a
}

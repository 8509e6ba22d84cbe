//! The forward pass, for one robot or a block of them. It covers equations 1 to 4 of the first paper.
//!
//! Each part has a short loop, whose iterations the processor overlaps.

use std::f32::consts::LOG2_E;

use super::plan::{ForwardPlan, LayerPlan, MAX_SOURCES, Origin, Sum, Tile};
use super::topology::{Activation, MAX_WEIGHT, NetworkKind, OutputActivation, Topology};
use crate::simd::math::{exp2, logistic, signed_logistic, tanh};
use crate::simd::{Cursor, Lanes, zip_inline};

/// The storage that a forward pass reads and writes.
pub struct Buffers<'a, Cell> {
    pub weights: &'a [Cell],
    /// The hidden units' values are left at its front.
    pub memory: &'a mut [Cell],
    pub inputs: &'a [Cell],
    pub outputs: &'a mut [Cell],
}

/// A function that is passed by name is not inlined, and so runs without vector instructions.
macro_rules! inline {
    ($function:ident) => {
        #[inline(always)]
        |sum| $function(sum)
    };
}

/// `plan` is that of `topology`.
#[inline(always)]
pub fn compute_outputs<C: Cursor>(
    topology: &Topology,
    plan: &ForwardPlan,
    cursors: impl Iterator<Item = C> + Clone,
    buffers: Buffers<C::Cell>,
) where
    C::Cell: Copy,
{
    let Buffers { mut weights, memory, inputs, outputs } = buffers;
    let Ok(outputs) = <&mut [C::Cell; 2]>::try_from(outputs) else { return };
    if topology.is_recurrent() {
        memory.copy_within(..plan.unit_count, plan.unit_count);
    }
    for LayerPlan { sums, units } in &plan.layers {
        for (tile, sum) in sums {
            macro_rules! sum_units {
                ($first:expr, $width:literal) => {{
                    let (tile, sources) = split_tile::<_, $width>(sum, $first, memory, inputs);
                    sum_tile(cursors.clone(), sum.has_biases, weights, sources, tile)
                }};
            }
            weights = match *tile {
                Tile::One(first) => sum_units!(first, 1),
                Tile::Four(first) => sum_units!(first, 4),
                Tile::Five(first) => sum_units!(first, 5),
            }
        }
        if topology.kind == NetworkKind::Ctrnn {
            let ((rates, rest), (front, potentials)) =
                (weights.split_at(units.len()), memory.split_at_mut(2 * plan.unit_count + units.start));
            integrate_potentials(cursors.clone(), rates, potentials, &mut front[units.clone()]);
            weights = rest;
        }
        if units.end < plan.unit_count {
            activate_units(cursors.clone(), topology.activation, &mut memory[units.clone()]);
        }
    }
    let units = &mut memory[plan.last_units.clone()];
    if topology.kind == NetworkKind::Rbf {
        compute_radial_exponents(topology, cursors.clone(), inputs, units);
        sum_outputs(cursors.clone(), None, weights, units, outputs, inline!(exp2));
        return map_outputs(
            cursors,
            outputs,
            #[inline(always)]
            |sum| sum.clamp(-1.0, 1.0),
        );
    }
    let Some((biases, rows)) = weights.split_first_chunk() else { return };
    match topology.activation {
        _ if units.is_empty() => {
            for (index, sources) in inputs.chunks(MAX_SOURCES).enumerate() {
                weights = sum_tile(cursors.clone(), index == 0, weights, sources, outputs);
            }
        }
        Activation::Logistic => {
            sum_outputs(cursors.clone(), Some(biases), rows, units, outputs, inline!(logistic))
        }
        Activation::Tanh => sum_outputs(cursors.clone(), Some(biases), rows, units, outputs, inline!(tanh)),
        Activation::Relu => {
            sum_outputs(cursors.clone(), Some(biases), rows, units, outputs, inline!(rectify))
        }
    }
    match topology.output_activation {
        OutputActivation::Logistic => map_outputs(cursors, outputs, inline!(signed_logistic)),
        OutputActivation::Tanh => map_outputs(cursors, outputs, inline!(tanh)),
    }
}

/// Activates the last layer on the way, so that this arithmetic overlaps the loads of the weights.
#[inline(always)]
fn sum_outputs<C: Cursor>(
    cursors: impl Iterator<Item = C>,
    biases: Option<&[C::Cell; 2]>,
    weights: &[C::Cell],
    units: &mut [C::Cell],
    outputs: &mut [C::Cell; 2],
    activate: impl Fn(C::Lanes) -> C::Lanes,
) {
    for cursor in cursors {
        let mut sums = match biases {
            Some([left, right]) => [cursor.load(left), cursor.load(right)],
            None => [cursor.splat(0.0); 2],
        };
        for (unit, row) in zip_inline(units.iter_mut(), weights.as_chunks::<2>().0) {
            let value = activate(cursor.load(unit));
            cursor.store(unit, value);
            for (sum, weight) in zip_inline(sums.iter_mut(), row) {
                *sum = value.mul_add(cursor.load(weight), *sum);
            }
        }
        for (output, sum) in zip_inline(outputs.iter_mut(), sums) {
            cursor.store(output, sum);
        }
    }
}

#[inline(always)]
fn map_outputs<C: Cursor>(
    cursors: impl Iterator<Item = C>,
    outputs: &mut [C::Cell; 2],
    activate: impl Fn(C::Lanes) -> C::Lanes,
) {
    for cursor in cursors {
        for output in &mut *outputs {
            cursor.store(output, activate(cursor.load(output)));
        }
    }
}

/// The upper bound keeps a recurrent layer finite.
#[inline(always)]
fn rectify<L: Lanes>(sum: L) -> L {
    sum.splat(0.0).max_non_negative(sum).min_non_negative(MAX_WEIGHT)
}

/// The cells of a tile, and the sources of its `sum`, which lie before or after it if they are in memory.
#[inline(always)]
fn split_tile<'a, Cell, const WIDTH: usize>(
    Sum { origin, sources, .. }: &Sum,
    first_unit: usize,
    memory: &'a mut [Cell],
    inputs: &'a [Cell],
) -> (&'a mut [Cell; WIDTH], &'a [Cell]) {
    let (earlier, rest) = memory.split_at_mut(first_unit);
    let (tile, later) = rest.split_first_chunk_mut().expect("the memory holds every tile of its plan");
    let sources = match origin {
        Origin::Inputs => &inputs[sources.clone()],
        Origin::Memory if sources.start < first_unit => &earlier[sources.clone()],
        Origin::Memory => &later[sources.start - first_unit - WIDTH..][..sources.len()],
    };
    (tile, sources)
}

/// Returns the weights that follow this sum's.
#[inline(always)]
fn sum_tile<'a, C: Cursor, const WIDTH: usize>(
    cursors: impl Iterator<Item = C>,
    has_biases: bool,
    weights: &'a [C::Cell],
    sources: &[C::Cell],
    tile: &mut [C::Cell; WIDTH],
) -> &'a [C::Cell] {
    let biases = weights.first_chunk::<WIDTH>().filter(|_| has_biases);
    let (rows, rest) = weights[usize::from(has_biases) * WIDTH..].split_at(sources.len() * WIDTH);
    let rows = &rows.as_chunks::<WIDTH>().0[..sources.len()];
    for cursor in cursors {
        let mut sums = [cursor.splat(0.0); WIDTH];
        for (sum, initial) in zip_inline(sums.iter_mut(), biases.unwrap_or(tile)) {
            *sum = cursor.load(initial);
        }
        // Unrolled with early exits, a source costs one comparison in place of a loop's four instructions.
        macro_rules! add_sources {
            ($($index:literal)+) => {'unrolled: {
                const { assert!([$($index),+].len() == MAX_SOURCES) };
                $(
                    let Some(source) = sources.get($index) else { break 'unrolled };
                    let value = cursor.load(source);
                    for (sum, weight) in zip_inline(sums.iter_mut(), &rows[$index]) {
                        *sum = value.mul_add(cursor.load(weight), *sum);
                    }
                )+
            }};
        }
        add_sources!(0 1 2 3 4 5 6 7 8 9 10 11);
        for (unit, sum) in zip_inline(tile.iter_mut(), sums) {
            cursor.store(unit, sum);
        }
    }
    rest
}

#[inline(always)]
fn activate_units<C: Cursor>(
    cursors: impl Iterator<Item = C> + Clone,
    activation: Activation,
    units: &mut [C::Cell],
) {
    macro_rules! apply {
        (|$sum:ident| $value:expr) => {
            for unit in units {
                for cursor in cursors.clone() {
                    let $sum = cursor.load(unit);
                    cursor.store(unit, $value);
                }
            }
        };
    }
    match activation {
        Activation::Logistic => apply!(|sum| logistic(sum)),
        Activation::Tanh => apply!(|sum| tanh(sum)),
        Activation::Relu => apply!(|sum| rectify(sum)),
    }
}

/// One Euler step: potential += (sum - potential) / time constant. The potential replaces the sum.
#[inline(always)]
fn integrate_potentials<C: Cursor>(
    cursors: impl Iterator<Item = C> + Clone,
    rates: &[C::Cell],
    potentials: &mut [C::Cell],
    sums: &mut [C::Cell],
) {
    for ((sum, potential), rate) in sums.iter_mut().zip(potentials).zip(rates) {
        for cursor in cursors.clone() {
            let previous = cursor.load(potential);
            let next = (cursor.load(sum) - previous).mul_add(cursor.load(rate), previous);
            cursor.store(potential, next);
            cursor.store(sum, next);
        }
    }
}

/// The base-2 logarithm of unit = e^-(distance / width)².
#[inline(always)]
fn compute_radial_exponents<C: Cursor>(
    topology: &Topology,
    cursors: impl Iterator<Item = C> + Clone,
    inputs: &[C::Cell],
    units: &mut [C::Cell],
) {
    for (unit, radial) in units.iter_mut().zip(&topology.radial_units) {
        let factor = -LOG2_E / (radial.width * radial.width);
        for cursor in cursors.clone() {
            let mut square = cursor.splat(0.0);
            for (input, &centre) in inputs.iter().zip(&radial.centre) {
                let difference = cursor.load(input) - centre;
                square = difference.mul_add(difference, square);
            }
            cursor.store(unit, square * factor);
        }
    }
}

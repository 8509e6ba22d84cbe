//! A network with one genome's weights.

use super::forward::{Buffers, compute_outputs};
use super::plan::ForwardPlan;
use super::topology::Topology;
use crate::simd::{ScalarCursor, with_fused_arithmetic};

/// An evolved or imported neural controller.
#[derive(Clone, Debug, PartialEq)]
pub struct Controller {
    pub(crate) topology: Topology,
    pub(crate) genome: Vec<f32>,
    plan: ForwardPlan,
    weights: Vec<f32>,
}

impl Controller {
    /// `genome` has `topology.count_genes()` genes.
    pub(crate) fn new(topology: Topology, genome: Vec<f32>) -> Self {
        let (plan, mut weights) = (ForwardPlan::new(&topology), vec![0.0; genome.len()]);
        plan.convert_genes(&genome, &mut weights, |cell, weight| *cell = weight);
        Self { topology, genome, plan, weights }
    }

    /// The number of inputs that [`Self::compute_outputs`] takes.
    pub fn count_inputs(&self) -> usize {
        self.topology.input_count
    }

    /// The state that a controller keeps between steps, as it is at the start of a trial.
    pub fn create_memory(&self) -> Vec<f32> {
        vec![0.0; self.topology.count_memory_cells()]
    }

    /// One step. `inputs` has [`Self::count_inputs`] values, and `memory` comes from [`Self::create_memory`].
    pub fn compute_outputs(&self, inputs: &[f32], memory: &mut [f32]) -> [f32; 2] {
        let mut outputs = [0.0; 2];
        let buffers = Buffers { weights: &self.weights, memory, inputs, outputs: &mut outputs };
        with_fused_arithmetic(
            #[inline(always)]
            || compute_outputs(&self.topology, &self.plan, std::iter::once(ScalarCursor), buffers),
        );
        outputs
    }
}

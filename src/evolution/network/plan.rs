//! Compiles a topology to the weighted sums of its forward pass, and converts a genome to the weights that they read.
//!
//! Each layer has its tiles' weights, transposed, and then its time genes. The outputs' weights come last.

use std::ops::Range;

use super::topology::{Layer, NetworkKind, Topology};

/// The most sources of one `Sum`. Its loop is unrolled this far.
pub const MAX_SOURCES: usize = 12;

/// A hidden layer. Ranges are of the network's memory.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerPlan {
    pub sums: Vec<(Tile, Sum)>,
    pub units: Range<usize>,
}

/// Adds weighted sources to a tile. It reads a row of biases if it has them, and then a row for each source.
#[derive(Clone, Debug, PartialEq)]
pub struct Sum {
    /// Without biases, it continues the sums that the tile holds.
    pub has_biases: bool,
    pub origin: Origin,
    pub sources: Range<usize>,
}

/// Units that are summed together in registers, with the index of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tile {
    One(usize),
    Four(usize),
    Five(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Inputs,
    Memory,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForwardPlan {
    /// Empty for an RBF network, whose units have no weights.
    pub layers: Vec<LayerPlan>,
    /// The units that feed the outputs. It is empty if the inputs do.
    pub last_units: Range<usize>,
    pub unit_count: usize,
    /// For each weight, the index of its gene.
    gene_indices: Vec<usize>,
    /// The weights that come from time genes.
    time_indices: Vec<usize>,
    /// Scaling each weight by the steepness saves scaling each sum.
    gain: f32,
}

impl ForwardPlan {
    pub fn new(topology: &Topology) -> Self {
        let (is_radial, gene_count) = (topology.kind == NetworkKind::Rbf, topology.count_genes());
        let mut plan = Self {
            layers: Vec::new(),
            last_units: 0..0,
            unit_count: topology.count_units(),
            gene_indices: Vec::with_capacity(gene_count),
            time_indices: Vec::new(),
            gain: if is_radial { 1.0 } else { topology.steepness },
        };
        // The weights of each source to the two outputs start at `first_gene + index * stride`.
        let (mut sources, mut first_gene, mut stride) = ((Origin::Inputs, 0..topology.input_count), 0, 2);
        for layer in topology.list_layers() {
            if !is_radial {
                plan.add_layer(topology, layer, sources);
            }
            plan.last_units = layer.first_unit..layer.first_unit + layer.width;
            sources = (Origin::Memory, plan.last_units.clone());
            (first_gene, stride) = (layer.first_gene + layer.genes_per_unit - 2, layer.genes_per_unit);
        }
        if !is_radial {
            plan.gene_indices.extend(gene_count - 2..gene_count);
        }
        for first in (first_gene..).step_by(stride).take(sources.1.len()) {
            plan.gene_indices.extend(first..first + 2);
        }
        plan
    }

    /// sum = bias + weights · context + weights · sources, added in that order.
    fn add_layer(&mut self, topology: &Topology, layer: Layer, sources: (Origin, Range<usize>)) {
        let units = layer.first_unit..layer.first_unit + layer.width;
        let first_context = self.unit_count + units.start;
        let context = (Origin::Memory, first_context..first_context + layer.context_count);
        let locate =
            |unit: usize, offset| layer.first_gene + (unit - units.start) * layer.genes_per_unit + offset;
        let time_offset = layer.get_time_offset();
        let (mut sums, mut first) = (Vec::new(), units.start);
        while first < units.end {
            let (tile, width) = match units.end - first {
                1..=3 => (Tile::One(first), 1),
                4 | 8 | 12 => (Tile::Four(first), 4),
                _ => (Tile::Five(first), 5),
            };
            let context_offsets = 1 + layer.input_count..time_offset;
            for offset in [0].into_iter().chain(context_offsets).chain(1..=layer.input_count) {
                self.gene_indices.extend((first..first + width).map(|unit| locate(unit, offset)));
            }
            sums.extend(
                split_into_sums([context.clone(), sources.clone()]).into_iter().map(|sum| (tile, sum)),
            );
            first += width;
        }
        if topology.kind == NetworkKind::Ctrnn {
            self.time_indices.extend(self.gene_indices.len()..self.gene_indices.len() + layer.width);
            self.gene_indices.extend(units.clone().map(|unit| locate(unit, time_offset)));
        }
        self.layers.push(LayerPlan { sums, units });
    }

    /// A time gene g stands for a time constant of 1 + g² steps, and becomes its reciprocal.
    #[inline]
    pub fn convert_genes<Cell>(
        &self,
        genome: &[f32],
        cells: &mut [Cell],
        set_weight: impl Fn(&mut Cell, f32),
    ) {
        let gain = self.gain;
        for (cell, &gene_index) in cells.iter_mut().zip(&self.gene_indices) {
            set_weight(cell, genome[gene_index] * gain);
        }
        for &index in &self.time_indices {
            let gene = genome[self.gene_indices[index]];
            set_weight(&mut cells[index], 1.0 / (1.0 + gene * gene));
        }
    }
}

fn split_into_sums(groups: impl IntoIterator<Item = (Origin, Range<usize>)>) -> Vec<Sum> {
    let (mut sums, mut has_biases) = (Vec::new(), true);
    for (origin, group) in groups {
        for first in group.clone().step_by(MAX_SOURCES) {
            let sources = first..group.end.min(first + MAX_SOURCES);
            sums.push(Sum { has_biases: std::mem::take(&mut has_biases), origin, sources });
        }
    }
    sums
}

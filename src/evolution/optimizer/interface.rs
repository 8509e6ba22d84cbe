//! What every optimizer does: it is asked for genomes, and told their fitness and descriptors.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evolution::network::topology::MAX_WEIGHT;
use crate::evolution::settings::{EvolutionSettings, Sigma};
use crate::evolution::task::compiled::MAX_DESCRIPTOR_LENGTH;
use crate::sim::{Rng, StreamKind, create_stream};

/// A few microseconds of breeding, which is the least that is worth passing to another thread.
const GENES_PER_CHUNK: usize = 1024;

/// Values beyond the task's own are 0.
pub type Descriptor = [f32; MAX_DESCRIPTOR_LENGTH];

/// One individual's means over its trials.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evaluation {
    pub fitness: f64,
    pub descriptor: Descriptor,
    pub is_always_successful: bool,
}

pub struct Ranking {
    /// In the order of the genomes.
    pub evaluations: Vec<Evaluation>,
    /// Indices from the fittest down. Those that survived more rounds of a race come first.
    pub order: Vec<usize>,
    pub step_count: u64,
}

/// All that stays fixed during a search.
#[derive(Clone, Debug)]
pub struct SearchSpace {
    pub settings: EvolutionSettings,
    /// For each gene, the limit of its initial value.
    pub initial_limits: Vec<f32>,
    pub descriptor_length: usize,
    /// Whether the descriptor is an x and a y, which the width and height of the largest arena then bound.
    pub is_descriptor_a_position: bool,
    pub arena_size: [f64; 2],
}

impl SearchSpace {
    pub fn count_genes(&self) -> usize {
        self.initial_limits.len()
    }

    pub fn draw_genomes(&self, count: usize, rng: &mut Rng) -> Vec<f32> {
        self.initial_limits
            .iter()
            .cycle()
            .take(count * self.count_genes())
            .map(|limit| rng.random_range(-1.0..1.0_f32) * limit)
            .collect()
    }

    /// The `ancestors`, repeated as needed, or random genomes if there are none.
    pub fn create_population(&self, ancestors: &[f32], rng: &mut Rng) -> Vec<f32> {
        let size = self.settings.population.get();
        match ancestors {
            [] => self.draw_genomes(size, rng),
            _ => ancestors.iter().copied().cycle().take(size * self.count_genes()).collect(),
        }
    }
}

pub trait Optimizer: Sync {
    /// The genomes to evaluate next, laid end to end.
    fn ask(&self) -> &[f32];

    /// Makes those random draws of the next `tell` that do not depend on fitness, while the genomes are evaluated.
    fn prepare(&self, _space: &SearchSpace, _generation: u32, _rng: &mut Rng) {}

    /// `generation` is that of the genomes just evaluated, counted from 1.
    fn tell(&mut self, space: &SearchSpace, generation: u32, ranking: &Ranking, rng: &mut Rng);

    /// A genome that is expected to be better than those evaluated.
    fn recommend(&self) -> Option<Vec<f32>> {
        None
    }

    /// The genomes that a run started from this one should begin with, the best first.
    fn list_ancestors(&self) -> Vec<f32> {
        self.ask().to_vec()
    }

    fn get_archive(&self) -> Option<&Archive> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchiveEntry {
    pub genome: Vec<f32>,
    pub fitness: f64,
    pub descriptor: Descriptor,
}

impl ArchiveEntry {
    pub fn new(genome: &[f32], evaluation: &Evaluation) -> Self {
        Self { genome: genome.to_vec(), fitness: evaluation.fitness, descriptor: evaluation.descriptor }
    }
}

/// Individuals that an optimizer keeps for their behaviour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    pub entries: Vec<ArchiveEntry>,
    /// For an archive with one entry in each cell.
    pub grid: Option<ArchiveGrid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchiveGrid {
    pub bins: Vec<usize>,
    pub bounds: Vec<[f64; 2]>,
    pub qd_score_offset: f64,
}

impl ArchiveGrid {
    /// A value outside the bounds falls in the nearest bin.
    pub fn find_bin(&self, descriptor: &Descriptor, axis: usize) -> usize {
        let ([low, high], bins) = (self.bounds[axis], self.bins[axis]);
        (((f64::from(descriptor[axis]) - low) / (high - low) * bins as f64) as usize).min(bins - 1)
    }

    pub fn find_cell(&self, descriptor: &Descriptor) -> usize {
        (0..self.bins.len()).fold(0, |cell, axis| cell * self.bins[axis] + self.find_bin(descriptor, axis))
    }

    pub fn count_cells(&self) -> usize {
        self.bins.iter().fold(1, |count, &bins| count.saturating_mul(bins))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchiveScore {
    /// The fraction of the cells that hold an elite.
    pub coverage: f64,
    pub qd_score: f64,
}

impl Archive {
    pub fn compute_score(&self) -> Option<ArchiveScore> {
        self.grid.as_ref().map(|grid| ArchiveScore {
            coverage: self.entries.len() as f64 / grid.count_cells() as f64,
            qd_score: self.entries.iter().map(|entry| entry.fitness - grid.qd_score_offset).sum(),
        })
    }
}

/// Calls `breed` on all threads, with each child's index and genes. The children of a chunk share a random stream, so
/// the number of threads has no effect.
pub fn breed_in_parallel(
    population: &mut [f32],
    gene_count: usize,
    rng: &mut Rng,
    breed: impl Fn(usize, &mut [f32], &mut Rng) + Sync,
) {
    let (seed, chunk_size) = (rng.random(), GENES_PER_CHUNK.div_ceil(gene_count));
    population.par_chunks_mut(chunk_size * gene_count).enumerate().for_each(|(chunk_index, chunk)| {
        let mut rng = create_stream(seed, StreamKind::Learning, chunk_index as u64);
        for (index, child) in (chunk_index * chunk_size..).zip(chunk.chunks_mut(gene_count)) {
            breed(index, child, &mut rng);
        }
    });
}

/// Adds Gaussian noise to every gene, with one standard deviation drawn log-uniformly for the whole genome.
pub fn perturb(genome: &mut [f32], [min_sigma, max_sigma]: [Sigma; 2], rng: &mut Rng) {
    let sigma = (min_sigma.get() * libm::pow(max_sigma.get() / min_sigma.get(), rng.random())) as f32;
    for gene in genome {
        *gene = (*gene + sigma * rng.sample::<f32, _>(StandardNormal)).clamp(-MAX_WEIGHT, MAX_WEIGHT);
    }
}

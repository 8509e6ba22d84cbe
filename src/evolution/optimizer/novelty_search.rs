//! Lehman and Stanley, "Abandoning Objectives: Evolution through the Search for Novelty Alone" (2011): selection
//! by the distance from a descriptor to its nearest neighbours. Fitness plays no part. The topology is fixed.

use rand::RngExt;
use rayon::prelude::*;
use rstar::RTree;
use serde::{Deserialize, Serialize};

use super::interface::{
    Archive, ArchiveEntry, Descriptor, Optimizer, Ranking, SearchSpace, breed_in_parallel, perturb,
};
use crate::evolution::settings::MAX_TOTAL_GENES;
use crate::evolution::task::compiled::MAX_DESCRIPTOR_LENGTH;
use crate::sim::Rng;
use crate::validation::{Result, ensure};

const MAX_ARCHIVE_SIZE: usize = 100_000;
const MAX_NEIGHBOURS: usize = 1000;
/// Fewer would take less time than waking a thread.
const MIN_CANDIDATES_PER_THREAD: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoveltySearch {
    population: Vec<f32>,
    /// The most novel individuals so far, which compete with their offspring.
    parents: Vec<ArchiveEntry>,
    archive: Archive,
}

impl NoveltySearch {
    pub fn new(space: &SearchSpace, ancestors: &[f32], rng: &mut Rng) -> Result<Self> {
        let settings = space.settings.novelty_search.unwrap_or_default();
        let (size, gene_count) =
            (settings.archive_limit.get().max(settings.parents.get()), space.count_genes());
        ensure!(
            size <= MAX_ARCHIVE_SIZE && size * gene_count <= MAX_TOTAL_GENES,
            "archive_limit: it keeps {size} networks of {gene_count} weights; the limits are {MAX_ARCHIVE_SIZE} networks and {MAX_TOTAL_GENES} weights"
        );
        ensure!(settings.neighbours.get() <= MAX_NEIGHBOURS, "neighbours: the limit is {MAX_NEIGHBOURS}");
        ensure!(
            settings.min_sigma <= settings.max_sigma,
            "min_sigma {} is above max_sigma {}",
            settings.min_sigma,
            settings.max_sigma
        );
        Ok(Self {
            population: space.create_population(ancestors, rng),
            parents: Vec::new(),
            archive: Archive::default(),
        })
    }
}

/// For each candidate, the summed distance to its nearest neighbours among the candidates and the archive.
/// The tree is slower with axes that do not vary, so `LENGTH` should be as small as the descriptor allows.
fn measure_novelty<const LENGTH: usize>(
    candidates: &[ArchiveEntry],
    archive: &[ArchiveEntry],
    neighbour_count: usize,
) -> Vec<f64> {
    // In f64, the squares of any finite descriptors stay finite.
    let widen =
        |descriptor: &Descriptor| -> [f64; LENGTH] { std::array::from_fn(|axis| descriptor[axis].into()) };
    let tree =
        RTree::bulk_load(candidates.iter().chain(archive).map(|entry| widen(&entry.descriptor)).collect());
    let measure = |entry: &ArchiveEntry| {
        // The nearest point is the candidate itself.
        let neighbours = tree
            .nearest_neighbor_iter_with_distance_2(widen(&entry.descriptor))
            .skip(1)
            .take(neighbour_count);
        neighbours.map(|(_, square)| square.sqrt()).sum()
    };
    candidates.par_iter().with_min_len(MIN_CANDIDATES_PER_THREAD).map(measure).collect()
}

impl Optimizer for NoveltySearch {
    fn ask(&self) -> &[f32] {
        &self.population
    }

    fn tell(&mut self, space: &SearchSpace, generation: u32, ranking: &Ranking, rng: &mut Rng) {
        let settings = space.settings.novelty_search.unwrap_or_default();
        if generation.is_multiple_of(settings.restart_every.get()) {
            *self = Self {
                population: space.create_population(&[], rng),
                parents: Vec::new(),
                archive: Archive::default(),
            };
            return;
        }
        let offspring = self.population.chunks(space.count_genes()).zip(&ranking.evaluations);
        let mut candidates: Vec<ArchiveEntry> =
            offspring.map(|(genome, evaluation)| ArchiveEntry::new(genome, evaluation)).collect();
        candidates.append(&mut self.parents);
        let archive = &mut self.archive.entries;
        let measure = if space.descriptor_length <= 2 {
            measure_novelty::<2>
        } else {
            measure_novelty::<MAX_DESCRIPTOR_LENGTH>
        };
        let novelty = measure(&candidates, archive, settings.neighbours.get());
        for entry in &candidates[..ranking.order.len()] {
            if !rng.random_bool(settings.archive_rate.get()) {
                continue;
            }
            if archive.len() >= settings.archive_limit.get() {
                archive.swap_remove(rng.random_range(0..archive.len() as u32) as usize);
            }
            archive.push(entry.clone());
        }
        let mut ranked: Vec<(f64, ArchiveEntry)> = novelty.into_iter().zip(candidates).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.parents = ranked.into_iter().take(settings.parents.get()).map(|(_, entry)| entry).collect();
        breed_in_parallel(&mut self.population, space.count_genes(), rng, |_, child, rng| {
            child.copy_from_slice(
                &self.parents[rng.random_range(0..self.parents.len() as u32) as usize].genome,
            );
            perturb(child, [settings.min_sigma, settings.max_sigma], rng);
        });
    }

    fn get_archive(&self) -> Option<&Archive> {
        Some(&self.archive)
    }
}

//! Mouret and Clune, "Illuminating search spaces by mapping elites" (2015): MAP-Elites keeps the fittest individual
//! in each cell of a grid over the descriptor. The line step is that of Vassiliades and Mouret (2018).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::interface::{
    Archive, ArchiveEntry, ArchiveGrid, Optimizer, Ranking, SearchSpace, breed_in_parallel, perturb,
};
use crate::evolution::settings::{MAX_TOTAL_GENES, MapElitesSettings};
use crate::sim::Rng;
use crate::validation::{Result, ensure};

const MAX_CELLS: usize = 1_000_000;
const MAX_TOURNAMENT: usize = 1000;
const DEFAULT_CELL_COUNT: f64 = 2500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapElites {
    population: Vec<f32>,
    archive: Archive,
    entry_by_cell: BTreeMap<usize, usize>,
    /// For each entry, how often its cell has supplied a parent.
    parent_counts: Vec<u32>,
}

fn create_grid(settings: &MapElitesSettings, space: &SearchSpace) -> Result<ArchiveGrid> {
    let length = space.descriptor_length;
    let mut bins: Vec<usize> = settings.bins.iter().map(|bins| bins.get()).collect();
    let mut bounds: Vec<[f64; 2]> =
        settings.bounds.iter().map(|range| range.map(|limit| limit.get())).collect();
    if bins.is_empty() {
        bins = vec![libm::pow(DEFAULT_CELL_COUNT, 1.0 / length as f64).round() as usize; length];
    }
    if bounds.is_empty() && space.is_descriptor_a_position {
        bounds = space.arena_size.map(|side| [0.0, side]).to_vec();
    }
    ensure!(
        bins.len() == length,
        "bins: it lists {} counts, and the descriptor has {length} values",
        bins.len()
    );
    ensure!(
        bounds.len() == length,
        "bounds: it lists {} ranges, and the descriptor has {length} values; give a [LOW, HIGH] for each",
        bounds.len()
    );
    ensure!(
        bounds.iter().all(|[low, high]| low < high),
        "bounds: each range is [LOW, HIGH] with LOW below HIGH"
    );
    Ok(ArchiveGrid { bins, bounds, qd_score_offset: settings.qd_score_offset.get() })
}

impl MapElites {
    pub fn new(space: &SearchSpace, ancestors: &[f32], rng: &mut Rng) -> Result<Self> {
        let settings = space.settings.map_elites.clone().unwrap_or_default();
        let grid = create_grid(&settings, space)?;
        let (cell_count, gene_count) = (grid.count_cells(), space.count_genes());
        ensure!(
            cell_count <= MAX_CELLS && cell_count * gene_count <= MAX_TOTAL_GENES,
            "bins: the archive has {cell_count} cells of {gene_count} weights; the limits are {MAX_CELLS} cells and {MAX_TOTAL_GENES} weights"
        );
        ensure!(
            settings.min_sigma <= settings.max_sigma,
            "min_sigma {} is above max_sigma {}",
            settings.min_sigma,
            settings.max_sigma
        );
        ensure!(settings.tournament.get() <= MAX_TOURNAMENT, "tournament: the limit is {MAX_TOURNAMENT}");
        let archive = Archive { entries: Vec::new(), grid: Some(grid) };
        Ok(Self {
            population: space.create_population(ancestors, rng),
            archive,
            entry_by_cell: BTreeMap::new(),
            parent_counts: Vec::new(),
        })
    }

    fn insert_population(&mut self, gene_count: usize, ranking: &Ranking) {
        let Archive { entries, grid: Some(grid) } = &mut self.archive else { return };
        for (genome, evaluation) in self.population.chunks(gene_count).zip(&ranking.evaluations) {
            match self.entry_by_cell.entry(grid.find_cell(&evaluation.descriptor)) {
                Entry::Vacant(cell) => {
                    cell.insert(entries.len());
                    entries.push(ArchiveEntry::new(genome, evaluation));
                    self.parent_counts.push(0);
                }
                Entry::Occupied(cell) if evaluation.fitness > entries[*cell.get()].fitness => {
                    entries[*cell.get()] = ArchiveEntry::new(genome, evaluation)
                }
                Entry::Occupied(_) => {}
            }
        }
    }
}

impl Optimizer for MapElites {
    fn ask(&self) -> &[f32] {
        &self.population
    }

    fn tell(&mut self, space: &SearchSpace, _: u32, ranking: &Ranking, rng: &mut Rng) {
        let settings = space.settings.map_elites.clone().unwrap_or_default();
        self.insert_population(space.count_genes(), ranking);
        let entries = &self.archive.entries;
        let draw_entry = |rng: &mut Rng| rng.random_range(0..entries.len() as u32) as usize;
        let choose_parent = |_| {
            let candidates = (0..settings.tournament.get()).map(|_| draw_entry(rng));
            let parent = candidates.min_by_key(|&index| self.parent_counts[index]).unwrap_or(0);
            self.parent_counts[parent] = self.parent_counts[parent].saturating_add(1);
            parent
        };
        let parents: Vec<usize> = (0..ranking.order.len()).map(choose_parent).collect();
        breed_in_parallel(&mut self.population, space.count_genes(), rng, |index, child, rng| {
            child.copy_from_slice(&entries[parents[index]].genome);
            if settings.line_sigma.get() > 0.0 {
                let step = settings.line_sigma.get() as f32 * rng.sample::<f32, _>(StandardNormal);
                for (gene, other) in child.iter_mut().zip(&entries[draw_entry(rng)].genome) {
                    *gene += step * (other - *gene);
                }
            }
            perturb(child, [settings.min_sigma, settings.max_sigma], rng);
        });
    }

    fn list_ancestors(&self) -> Vec<f32> {
        let mut entries: Vec<&ArchiveEntry> = self.archive.entries.iter().collect();
        entries.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        entries.into_iter().flat_map(|entry| entry.genome.iter().copied()).collect()
    }

    fn get_archive(&self) -> Option<&Archive> {
        Some(&self.archive)
    }
}

//! Slušný, Vidnerová and Neruda, "Behavior Emergence in Autonomous Robot Control by Means of Feedforward and
//! Recurrent Neural Networks": a genetic algorithm with elitism, roulette selection, crossover and additive mutation.

use std::sync::OnceLock;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::interface::{Optimizer, Ranking, SearchSpace};
use crate::evolution::network::topology::MAX_WEIGHT;
use crate::evolution::settings::Refinement;
use crate::sim::{Rng, draw_normal};

/// While refining, at most one individual in this many is a parent.
const MIN_SELECTION_RATIO: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GeneticAlgorithm {
    population: Vec<f32>,
    /// The best offspring of earlier starts.
    reserve: Vec<f32>,
    /// A run that starts from ancestors never restarts from random weights.
    has_ancestors: bool,
    #[serde(skip)]
    draws: OnceLock<BreedingDraws>,
}

/// The draws follow from the seed and the generation, so they are no part of the state.
impl PartialEq for GeneticAlgorithm {
    fn eq(&self, other: &Self) -> bool {
        self.population == other.population
            && self.reserve == other.reserve
            && self.has_ancestors == other.has_ancestors
    }
}

/// Every random choice in breeding one generation.
#[derive(Clone, Debug, Default)]
struct BreedingDraws {
    /// For each child, whether it has two parents.
    is_crossed: Vec<bool>,
    /// The parents of each child in turn.
    parents: Vec<ParentDraw>,
    /// For each gene of each child with two parents, whether the second gives it.
    crossover_masks: Vec<bool>,
    /// Indices among the children's genes, and the changes to them.
    mutations: Vec<(usize, f32)>,
}

#[derive(Clone, Copy, Debug)]
enum ParentDraw {
    /// A fraction of the roulette wheel.
    Roulette(f64),
    Rank(u32),
}

impl BreedingDraws {
    fn new(space: &SearchSpace, generation: u32, rng: &mut Rng) -> Self {
        let (settings, gene_count) = (&space.settings, space.count_genes());
        let (size, refinement) = (settings.population.get(), settings.get_refinement(generation));
        let draw_parent = |rng: &mut Rng| match refinement {
            None => ParentDraw::Roulette(rng.random()),
            Some(refine) => {
                let ratio = MIN_SELECTION_RATIO.max(1 << refine.rounds.get());
                ParentDraw::Rank(rng.random_range(0..size.div_ceil(ratio) as u32))
            }
        };
        let mut draws = Self::default();
        for _ in settings.elites.get().min(size - 1)..size {
            draws.parents.push(draw_parent(rng));
            let is_crossed = rng.random_bool(settings.crossover.get());
            draws.is_crossed.push(is_crossed);
            if is_crossed {
                draws.parents.push(draw_parent(rng));
                for first_gene in (0..gene_count).step_by(64) {
                    let (bits, count) = (rng.random::<u64>(), (gene_count - first_gene).min(64));
                    draws.crossover_masks.extend((0..count).map(|index| bits >> index & 1 == 1));
                }
            }
        }
        let (rate, sigma) = refinement.map_or((settings.mutation_rate, settings.mutation_size), |refine| {
            (refine.mutation_rate, refine.mutation_size)
        });
        draws.mutations =
            draw_mutations(draws.is_crossed.len() * gene_count, rate.get(), sigma.get() as f32, rng);
        draws
    }
}

impl GeneticAlgorithm {
    pub fn new(space: &SearchSpace, ancestors: &[f32], rng: &mut Rng) -> Self {
        Self {
            population: space.create_population(ancestors, rng),
            reserve: Vec::new(),
            has_ancestors: !ancestors.is_empty(),
            draws: OnceLock::new(),
        }
    }

    /// The next generation, with the elites first.
    fn breed(&self, gene_count: usize, ranking: &Ranking, draws: &BreedingDraws) -> Vec<f32> {
        let get_genome = |index: usize| &self.population[index * gene_count..][..gene_count];
        let totals = accumulate_fitness(ranking.evaluations.iter().map(|evaluation| evaluation.fitness));
        let find_parent = |draw: &ParentDraw| match *draw {
            ParentDraw::Roulette(fraction) => spin_roulette(&totals, fraction),
            ParentDraw::Rank(rank) => ranking.order[rank as usize],
        };
        // In a loop of their own, the searches overlap.
        let mut parents =
            draws.parents.iter().map(find_parent).collect::<Vec<_>>().into_iter().map(get_genome);
        let mut next = Vec::with_capacity(self.population.len());
        for &elite in &ranking.order[..ranking.order.len() - draws.is_crossed.len()] {
            next.extend_from_slice(get_genome(elite));
        }
        let (first_child, mut masks) = (next.len(), draws.crossover_masks.chunks(gene_count));
        for &is_crossed in &draws.is_crossed {
            let first = parents.next().unwrap_or_default();
            match is_crossed.then(|| parents.next().zip(masks.next())).flatten() {
                None => next.extend_from_slice(first),
                Some((second, mask)) => next.extend(
                    first
                        .iter()
                        .zip(second)
                        .zip(mask)
                        .map(|((&own, &other), &is_other)| if is_other { other } else { own }),
                ),
            }
        }
        for &(index, change) in &draws.mutations {
            let gene = &mut next[first_child + index];
            *gene = (*gene + change).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
        next
    }

    /// At the end of each start its best offspring are set aside, and they all return when refinement begins.
    fn restart_if_due(&mut self, space: &SearchSpace, refine: Refinement, generation: u32, rng: &mut Rng) {
        let (after, starts, size) =
            (refine.after.get(), refine.starts.get(), space.settings.population.get());
        let start_length = after / starts;
        if generation == after {
            self.population.truncate(self.population.len() - self.reserve.len());
            self.population.append(&mut self.reserve);
        } else if generation.is_multiple_of(start_length) && generation < start_length * starts {
            self.reserve.extend(&self.population[..size / starts as usize * space.count_genes()]);
            self.population = space.draw_genomes(size, rng);
        }
    }
}

impl Optimizer for GeneticAlgorithm {
    fn ask(&self) -> &[f32] {
        &self.population
    }

    fn prepare(&self, space: &SearchSpace, generation: u32, rng: &mut Rng) {
        // After a cancelled evaluation the same draws are made again, which advances `rng` as `tell` expects.
        _ = self.draws.set(BreedingDraws::new(space, generation, rng));
    }

    fn tell(&mut self, space: &SearchSpace, generation: u32, ranking: &Ranking, rng: &mut Rng) {
        let draws = self.draws.take().unwrap_or_else(|| BreedingDraws::new(space, generation, rng));
        self.population = self.breed(space.count_genes(), ranking, &draws);
        if let Some(refine) = space.settings.refine.filter(|_| !self.has_ancestors) {
            self.restart_if_due(space, refine, generation, rng);
        }
    }

    fn list_ancestors(&self) -> Vec<f32> {
        [&self.reserve[..], &self.population].concat()
    }
}

/// Running totals of fitness, offset so that no term is negative.
fn accumulate_fitness(fitnesses: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let offset = fitnesses.clone().fold(0.0, f64::min);
    let add = |total: &mut f64, fitness: f64| {
        *total += fitness - offset + f64::EPSILON;
        Some(*total)
    };
    fitnesses.scan(0.0, add).collect()
}

/// A binary search, since each generation draws from one set of totals many times.
fn spin_roulette(totals: &[f64], fraction: f64) -> usize {
    let draw = fraction * totals[totals.len() - 1];
    totals.partition_point(|&total| total <= draw).min(totals.len() - 1)
}

/// The gaps between mutated genes are geometric, so only those genes cost a random draw.
fn draw_mutations(gene_count: usize, rate: f64, sigma: f32, rng: &mut Rng) -> Vec<(usize, f32)> {
    if rate == 0.0 {
        return Vec::new();
    }
    let (gap_scale, mut remaining) = (1.0 / libm::log1p(-rate) as f32, 0..gene_count);
    let draw_next = || {
        let index = remaining.nth((libm::logf(1.0 - rng.random::<f32>()) * gap_scale) as usize)?;
        Some((index, draw_normal(rng) * sigma))
    };
    std::iter::from_fn(draw_next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{StreamKind, create_stream};

    #[test]
    fn roulette_selects_in_proportion_to_fitness() {
        let (totals, mut rng) =
            (accumulate_fitness([1.0, 0.0, 3.0].into_iter()), create_stream(1, StreamKind::Analysis, 0));
        let mut counts = [0_i32; 3];
        for _ in 0..40_000 {
            counts[spin_roulette(&totals, rng.random())] += 1;
        }
        assert!((counts[0] - 10_000).abs() < 300 && counts[1] == 0, "{counts:?}");
    }

    #[test]
    fn mutation_changes_the_given_fraction_of_genes() {
        let mut genes = vec![0.0; 100_000];
        for (index, change) in
            draw_mutations(genes.len(), 0.1, 1.0, &mut create_stream(1, StreamKind::Analysis, 0))
        {
            genes[index] += change;
        }
        let changed_count = genes.iter().filter(|gene| **gene != 0.0).count();
        assert!(changed_count.abs_diff(10_000) < 300, "{changed_count}");
    }
}

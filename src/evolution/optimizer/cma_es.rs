//! Hansen, "The CMA Evolution Strategy: A Tutorial" (2016): the (μ/μ_w, λ)-CMA-ES with positive weights.
//!
//! nalgebra is built without `std`, so it uses plain loops and `libm`, and every platform gets the same bits.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::interface::{Optimizer, Ranking, SearchSpace, breed_in_parallel};
use crate::evolution::network::topology::MAX_WEIGHT;
use crate::sim::Rng;
use crate::validation::{Result, ensure};

/// The eigendecomposition takes time in proportion to the cube of the genes.
const MAX_GENES: usize = 600;
/// The distribution is reset when its widest axis leaves this range, or its axes differ by more than this ratio.
const WIDTH_RANGE: std::ops::Range<f64> = 1e-9..1e4;
const MAX_AXIS_RATIO: f64 = 1e7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CmaEs {
    population: Vec<f32>,
    mean: Vec<f64>,
    sigma: f64,
    /// C, and its eigenvectors B, by column.
    covariance: Vec<f64>,
    axes: Vec<f64>,
    /// D: the square roots of C's eigenvalues.
    scales: Vec<f64>,
    sigma_path: Vec<f64>,
    covariance_path: Vec<f64>,
    /// Updates since the distribution was last reset.
    update_count: u32,
}

/// The tutorial's default parameters.
struct Rates {
    weights: Vec<f64>,
    mu_eff: f64,
    c_sigma: f64,
    d_sigma: f64,
    c_c: f64,
    c_1: f64,
    c_mu: f64,
}

impl Rates {
    fn new(n: f64, lambda: usize) -> Self {
        let raw: Vec<f64> =
            (1..=lambda / 2).map(|rank| libm::log((lambda as f64 + 1.0) / 2.0 / rank as f64)).collect();
        let total: f64 = raw.iter().sum();
        let weights: Vec<f64> = raw.iter().map(|weight| weight / total).collect();
        let mu_eff = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let c_1 = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        Self {
            weights,
            mu_eff,
            c_sigma,
            d_sigma: 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma,
            c_c: (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n),
            c_1,
            c_mu: (2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0) * (n + 2.0) + mu_eff)).min(1.0 - c_1),
        }
    }
}

impl CmaEs {
    /// The mean starts at the first ancestor, or at a random genome.
    pub fn new(space: &SearchSpace, ancestors: &[f32], rng: &mut Rng) -> Result<Self> {
        let n = space.count_genes();
        ensure!(n <= MAX_GENES, "the network has {n} weights; the limit for this optimizer is {MAX_GENES}");
        let start = ancestors.get(..n).map_or_else(|| space.draw_genomes(1, rng), <[f32]>::to_vec);
        let mut optimizer = Self::centred_at(start.into_iter().map(f64::from).collect(), space);
        optimizer.sample(space, rng);
        Ok(optimizer)
    }

    fn centred_at(mean: Vec<f64>, space: &SearchSpace) -> Self {
        let n = mean.len();
        let identity = DMatrix::<f64>::identity(n, n).as_slice().to_vec();
        Self {
            population: Vec::new(),
            mean,
            sigma: space.settings.cma_es.unwrap_or_default().sigma.get(),
            covariance: identity.clone(),
            axes: identity,
            scales: vec![1.0; n],
            sigma_path: vec![0.0; n],
            covariance_path: vec![0.0; n],
            update_count: 0,
        }
    }

    /// x = m + σ B D z
    fn sample(&mut self, space: &SearchSpace, rng: &mut Rng) {
        let n = self.mean.len();
        let axes = DMatrix::from_column_slice(n, n, &self.axes);
        self.population.resize(n * space.settings.population.get(), 0.0);
        breed_in_parallel(&mut self.population, n, rng, |_, child, rng| {
            let step = &axes
                * DVector::from_iterator(
                    n,
                    self.scales.iter().map(|scale| scale * rng.sample::<f64, _>(StandardNormal)),
                );
            for ((gene, mean), step) in child.iter_mut().zip(&self.mean).zip(&step) {
                *gene = ((mean + self.sigma * step) as f32).clamp(-MAX_WEIGHT, MAX_WEIGHT);
            }
        });
    }

    fn update(&mut self, order: &[usize]) {
        let n = self.mean.len();
        let dimension = n as f64;
        let Rates { weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu } = Rates::new(dimension, order.len());
        let get_step = |&index: &usize| {
            DVector::from_fn(n, |gene, _| {
                (f64::from(self.population[index * n + gene]) - self.mean[gene]) / self.sigma
            })
        };
        let steps: Vec<DVector<f64>> = order[..weights.len()].iter().map(get_step).collect();
        let mean_step =
            steps.iter().zip(&weights).fold(DVector::zeros(n), |sum, (step, weight)| sum + step * *weight);
        self.update_count += 1;

        let axes = DMatrix::from_column_slice(n, n, &self.axes);
        let whitened =
            &axes * axes.tr_mul(&mean_step).component_div(&DVector::from_column_slice(&self.scales));
        let advance = |path: &[f64], rate: f64, step: &DVector<f64>| {
            DVector::from_column_slice(path) * (1.0 - rate) + step * (rate * (2.0 - rate) * mu_eff).sqrt()
        };
        let sigma_path = advance(&self.sigma_path, c_sigma, &whitened);
        let expected_norm =
            dimension.sqrt() * (1.0 - 1.0 / (4.0 * dimension) + 1.0 / (21.0 * dimension * dimension));
        let warm_up = (1.0 - libm::pow(1.0 - c_sigma, 2.0 * f64::from(self.update_count))).sqrt();
        // h_σ stalls the covariance path while the step size is growing fast.
        let h_sigma =
            f64::from(sigma_path.norm() / warm_up < (1.4 + 2.0 / (dimension + 1.0)) * expected_norm);
        let covariance_path = advance(&self.covariance_path, c_c, &(&mean_step * h_sigma));

        let mut covariance = DMatrix::from_column_slice(n, n, &self.covariance);
        covariance.ger(
            c_1,
            &covariance_path,
            &covariance_path,
            1.0 - c_1 - c_mu + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c),
        );
        for (step, weight) in steps.iter().zip(&weights) {
            covariance.ger(c_mu * weight, step, step, 1.0);
        }
        for (mean, step) in self.mean.iter_mut().zip(&mean_step) {
            *mean += self.sigma * step;
        }
        self.sigma *= libm::exp((c_sigma / d_sigma * (sigma_path.norm() / expected_norm - 1.0)).min(1.0));
        self.sigma_path = sigma_path.as_slice().to_vec();
        self.covariance_path = covariance_path.as_slice().to_vec();
        self.covariance = covariance.as_slice().to_vec();
        // C changes slowly, so it is decomposed only every few generations.
        if self.update_count.is_multiple_of((0.5 / (dimension * (c_1 + c_mu))).ceil() as u32) {
            let eigen = covariance.symmetric_eigen();
            self.axes = eigen.eigenvectors.as_slice().to_vec();
            self.scales = eigen.eigenvalues.iter().map(|value| value.max(0.0).sqrt()).collect();
        }
    }

    fn is_degenerate(&self) -> bool {
        let widest = self.scales.iter().copied().fold(0.0, f64::max);
        !WIDTH_RANGE.contains(&(self.sigma * widest))
            || self.scales.iter().any(|scale| scale * MAX_AXIS_RATIO < widest)
    }
}

impl Optimizer for CmaEs {
    fn ask(&self) -> &[f32] {
        &self.population
    }

    fn tell(&mut self, space: &SearchSpace, _: u32, ranking: &Ranking, rng: &mut Rng) {
        self.update(&ranking.order);
        if self.is_degenerate() {
            *self = Self::centred_at(std::mem::take(&mut self.mean), space);
        }
        self.sample(space, rng);
    }

    fn recommend(&self) -> Option<Vec<f32>> {
        Some(self.mean.iter().map(|&gene| gene as f32).collect())
    }
}

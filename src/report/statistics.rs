//! Statistics for small samples of runs, which give the same answers as SciPy's defaults.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// With no ties, p is exact if either sample has at most this many values.
const MAX_EXACT_SIZE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Description {
    pub n: usize,
    pub mean: f64,
    /// With n - 1 degrees of freedom, so a single value has none.
    pub sd: Option<f64>,
    pub min: f64,
    pub max: f64,
    pub median: f64,
    /// Student's 95% confidence interval for the mean.
    pub interval: Option<[f64; 2]>,
}

pub fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn compute_standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = compute_mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    (values.len() > 1 && mean.is_finite()).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

pub fn sort_values(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// With linear interpolation.
pub fn compute_quantile(sorted: &[f64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    if below == above { below } else { below + (above - below) * position.fract() }
}

/// There must be at least one value.
pub fn describe_sample(values: &[f64]) -> Description {
    let (values, n) = (sort_values(values.iter().copied()), values.len());
    let (mean, sd) = (compute_mean(&values), compute_standard_deviation(&values));
    let margin = sd
        .zip(StudentsT::new(0.0, 1.0, n as f64 - 1.0).ok())
        .map(|(sd, t)| t.inverse_cdf(0.975) * sd / (n as f64).sqrt());
    Description {
        n,
        mean,
        sd,
        min: values[0],
        max: values[n - 1],
        median: compute_quantile(&values, 0.5),
        interval: margin.map(|margin| [mean - margin, mean + margin]),
    }
}

/// The minimum two-sided p that samples of these sizes can give, which is when they do not overlap.
pub fn compute_min_p(first_size: usize, second_size: usize) -> f64 {
    let list_ranks = |ranks: std::ops::Range<usize>| ranks.map(|rank| rank as f64).collect::<Vec<_>>();
    run_mann_whitney(&list_ranks(0..first_size), &list_ranks(first_size..first_size + second_size)).p
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MannWhitney {
    /// The pairs in which the first sample's value is larger, a tie counting half.
    pub u: f64,
    /// Two-sided.
    pub p: f64,
    /// Cliff's delta: 1 if the first sample is always larger, -1 if it is always smaller.
    pub effect: f64,
}

pub fn run_mann_whitney(first: &[f64], second: &[f64]) -> MannWhitney {
    let others = sort_values(second.iter().copied());
    let count_doubled_wins =
        |value: &f64| others.partition_point(|x| x < value) + others.partition_point(|x| x <= value);
    let u = first.iter().map(count_doubled_wins).sum::<usize>() as f64 / 2.0;
    let (pairs, all) =
        ((first.len() * second.len()) as f64, sort_values(first.iter().chain(second).copied()));
    let ties: f64 = all.chunk_by(|a, b| a == b).map(|same| (same.len().pow(3) - same.len()) as f64).sum();
    let (smaller_size, n) = (first.len().min(second.len()), all.len() as f64);
    let tail = if ties == 0.0 && smaller_size <= MAX_EXACT_SIZE {
        compute_exact_tail(smaller_size, all.len() - smaller_size, u.min(pairs - u) as usize)
    } else {
        let sd = (pairs / 12.0 * (n + 1.0 - ties / (n * (n - 1.0)))).sqrt();
        0.5 * libm::erfc(((u - pairs / 2.0).abs() - 0.5) / sd / std::f64::consts::SQRT_2)
    };
    MannWhitney { u, p: (2.0 * tail).min(1.0), effect: 2.0 * u / pairs - 1.0 }
}

/// P(U ≤ u). The orderings with each U are the coefficients of Π (1 - q^(n+i)) / (1 - q^i), for i from 1 to m.
fn compute_exact_tail(m: usize, n: usize, u: usize) -> f64 {
    let (mut counts, mut orderings) = (vec![0_i128; u + 1], 1.0);
    counts[0] = 1;
    for i in 1..=m {
        (n + i..=u).rev().for_each(|power| counts[power] -= counts[power - n - i]);
        (i..=u).for_each(|power| counts[power] += counts[power - i]);
        orderings *= (n + i) as f64 / i as f64;
    }
    counts.iter().map(|&count| count as f64).sum::<f64>() / orderings
}

/// Holm's correction for making several tests.
pub fn apply_holm_correction(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut corrected, mut floor) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, test) in order.into_iter().enumerate() {
        floor = floor.max(p[test] * (p.len() - rank) as f64);
        corrected[test] = floor.min(1.0);
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made by `tests/data/scipy_answers.py`.
    #[derive(serde::Deserialize)]
    struct Answer {
        a: Vec<f64>,
        b: Vec<f64>,
        u: f64,
        p: f64,
        median: f64,
        sd: Option<f64>,
        interval: Option<[f64; 2]>,
    }

    #[test]
    fn results_match_scipy() {
        let lines = include_str!("../../tests/data/scipy-answers.jsonl").lines();
        for Answer { a, b, u, p, median, sd, interval } in
            lines.map(|line| serde_json::from_str(line).unwrap())
        {
            let (test, own) = (run_mann_whitney(&a, &b), describe_sample(&a));
            assert!(test.u == u && (test.p - p).abs() < 1e-12, "{a:?} {b:?}: {test:?}, not {u} {p}");
            assert!(
                (own.median - median).abs() < 1e-12
                    && (own.sd.unwrap_or(-1.0) - sd.unwrap_or(-1.0)).abs() < 1e-12
            );
            assert_eq!(own.interval.is_some(), a.len() > 1, "{a:?}");
            for (actual_end, expected_end) in
                own.interval.into_iter().flatten().zip(interval.into_iter().flatten())
            {
                assert!(
                    (actual_end - expected_end).abs() <= 1e-6 * sd.unwrap(),
                    "{a:?}: {actual_end}, not {expected_end}"
                );
            }
        }
    }

    #[test]
    fn the_interval_covers_the_true_mean_in_95_percent_of_samples() {
        use crate::sim::{StreamKind, create_stream};
        let mut rng = create_stream(1, StreamKind::Analysis, 0);
        for size in [3, 5, 10, 30] {
            let covers_mean = |_: &u32| {
                let sample: Vec<f64> =
                    (0..size).map(|_| rand::RngExt::sample(&mut rng, rand_distr::StandardNormal)).collect();
                describe_sample(&sample).interval.is_some_and(|[low, high]| low <= 0.0 && 0.0 <= high)
            };
            let coverage = (0..4000).filter(covers_mean).count() as f64 / 4000.0;
            assert!((coverage - 0.95).abs() < 0.012, "size {size}: coverage {coverage}");
        }
    }

    #[test]
    fn holm_correction_scales_by_rank_and_is_monotonic() {
        assert_eq!(apply_holm_correction(&[0.25, 0.015625, 0.1875, 0.875]), [0.5625, 0.0625, 0.5625, 0.875]);
    }
}

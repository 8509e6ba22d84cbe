//! A named curve with a band, for text charts and SVG figures.

use super::statistics::{compute_mean, compute_standard_deviation};
use crate::experiment::Series;
use crate::store::{Curves, Span};

#[derive(Clone, Debug)]
pub struct Line {
    pub name: String,
    pub points: Vec<Span>,
}

impl Line {
    /// The band spans the values that downsampling has merged.
    pub fn from_run(curves: &Curves, series: Series, max_points: usize) -> Self {
        Self { name: series.label.into(), points: curves.compute_spans(series, max_points) }
    }

    /// The band is one standard deviation either side of the mean. A run that stopped early keeps its last value.
    pub fn from_group(name: &str, runs: &[&Curves], series: Series, max_points: usize) -> Self {
        let lines: Vec<Vec<Span>> = runs
            .iter()
            .map(|curves| curves.compute_spans(series, max_points))
            .filter(|points| !points.is_empty())
            .collect();
        let longest = lines.iter().max_by_key(|points| points[points.len() - 1].iteration as u64);
        let merge_at = |&Span { iteration, .. }: &Span| {
            let values: Vec<f64> = lines.iter().map(|points| interpolate_mean(points, iteration)).collect();
            let (mean, deviation) =
                (compute_mean(&values), compute_standard_deviation(&values).unwrap_or(0.0));
            Span { iteration, low: mean - deviation, mean, high: mean + deviation }
        };
        Self {
            name: format!("{name} (n = {})", runs.len()),
            points: longest.into_iter().flatten().map(merge_at).collect(),
        }
    }

    pub fn scale_x(mut self, factor: f64) -> Self {
        self.points.iter_mut().for_each(|point| point.iteration *= factor);
        self
    }
}

fn interpolate_mean(points: &[Span], iteration: f64) -> f64 {
    let index = points.partition_point(|point| point.iteration < iteration);
    let (before, after) = (points[index.saturating_sub(1)], points[index.min(points.len() - 1)]);
    let fraction = if after.iteration > before.iteration {
        (iteration - before.iteration) / (after.iteration - before.iteration)
    } else {
        1.0
    };
    before.mean + (after.mean - before.mean) * fraction
}

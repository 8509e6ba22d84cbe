//! A history downsampled for drawing. Each bucket keeps its lowest and highest value, so no peak is lost,
//! and memory stays constant however long the run.

use crate::experiment::Series;

const MAX_BUCKETS: usize = 1024;

/// The measured values of one column in a range of rows.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bucket {
    low: f64,
    high: f64,
    sum: f64,
    iteration_sum: f64,
    count: u32,
}

impl Bucket {
    const EMPTY: Self =
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY, sum: 0.0, iteration_sum: 0.0, count: 0 };

    fn merge(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            iteration_sum: self.iteration_sum + other.iteration_sum,
            count: self.count + other.count,
        }
    }
}

/// One point of a downsampled curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The mean of the generations or epochs at which its values were measured.
    pub iteration: f64,
    pub low: f64,
    pub mean: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq)]
struct Column {
    name: String,
    buckets: Vec<Bucket>,
    /// The last value measured.
    latest: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curves {
    columns: Vec<Column>,
    /// Each bucket but the last covers 2^this rows.
    doubling_count: u32,
    row_count: u32,
}

impl Curves {
    pub fn new(names: &[impl ToString]) -> Self {
        Self {
            columns: names
                .iter()
                .map(|name| Column { name: name.to_string(), buckets: Vec::new(), latest: None })
                .collect(),
            ..Self::default()
        }
    }

    pub fn count_rows(&self) -> u32 {
        self.row_count
    }

    /// NaN marks a value that was not measured.
    pub fn push(&mut self, row: &[f64]) {
        if (self.row_count >> self.doubling_count) as usize == MAX_BUCKETS {
            for column in &mut self.columns {
                column.buckets = column.buckets.chunks(2).map(|pair| pair[0].merge(pair[1])).collect();
            }
            self.doubling_count += 1;
        }
        let index = (self.row_count >> self.doubling_count) as usize;
        self.row_count += 1;
        for (column, &value) in self.columns.iter_mut().zip(row) {
            column.buckets.resize(index + 1, Bucket::EMPTY);
            if !value.is_nan() {
                let single = Bucket {
                    low: value,
                    high: value,
                    sum: value,
                    iteration_sum: self.row_count.into(),
                    count: 1,
                };
                column.buckets[index] = column.buckets[index].merge(single);
                column.latest = Some(value);
            }
        }
    }

    fn find_column(&self, series: Series) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == series.column)
    }

    pub fn get_latest(&self, series: Series) -> Option<f64> {
        self.find_column(series)?.latest
    }

    /// Those of `series` that have been measured at least once.
    pub fn select_measured(&self, series: &[Series]) -> Vec<Series> {
        series.iter().copied().filter(|series| self.get_latest(*series).is_some()).collect()
    }

    /// The curve's measured values, merged into at most `count` spans.
    pub fn compute_spans(&self, series: Series, count: usize) -> Vec<Span> {
        let buckets: Vec<Bucket> = self
            .find_column(series)
            .iter()
            .flat_map(|column| &column.buckets)
            .copied()
            .filter(|bucket| bucket.count > 0)
            .collect();
        let count = count.min(buckets.len());
        let create_span = |index: usize| {
            let merged = buckets[index * buckets.len() / count..(index + 1) * buckets.len() / count]
                .iter()
                .copied()
                .fold(Bucket::EMPTY, Bucket::merge);
            let total = f64::from(merged.count);
            Span {
                iteration: merged.iteration_sum / total,
                low: merged.low,
                mean: merged.sum / total,
                high: merged.high,
            }
        };
        (0..count).map(create_span).collect()
    }

    /// One value for each span. Where lower is better it is the worst, so that a regression shows.
    pub fn compute_sparkline(&self, series: Series, count: usize) -> Vec<f64> {
        self.compute_spans(series, count)
            .iter()
            .map(|span| if series.is_lower_better { span.high } else { span.mean })
            .collect()
    }

    pub fn compute_means(&self, series: Series, count: usize) -> Vec<f64> {
        self.compute_spans(series, count).iter().map(|span| span.mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn downsampling_keeps_a_single_peak_and_skips_unmeasured_rows() {
        let mut curves = Curves::new(&["best", "fresh"]);
        for generation in 1..=100_000 {
            curves.push(&[
                if generation == 54_321 { 9.0 } else { 1.0 },
                if generation == 700 { 3.0 } else { f64::NAN },
            ]);
        }
        let highs: Vec<f64> = curves.compute_spans(Series::BEST, 10).iter().map(|span| span.high).collect();
        assert_eq!(highs, [1., 1., 1., 1., 1., 9., 1., 1., 1., 1.]);
        assert_eq!(
            curves.compute_spans(Series::FRESH, 10),
            [Span { iteration: 700.0, low: 3.0, mean: 3.0, high: 3.0 }]
        );
        assert!(curves.columns[0].buckets.len() <= MAX_BUCKETS);
    }
}

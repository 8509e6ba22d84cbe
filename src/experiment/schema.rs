//! What each learner declares about its results, so that no screen or report needs to know which one it has.

use crate::validation::choice;

choice!(
    /// The number that represents a run in a comparison.
    Metric as "metric" {
        Fitness = "fitness",
        Stretch = "stretch",
        Success = "success",
        Crashed = "crashed",
        Coverage = "coverage",
        BestFitness = "best-fitness",
        EvaluationsToSuccess = "evaluations-to-success",
        QdScore = "qd-score",
        ArchiveCoverage = "archive-coverage",
    }
);

impl Metric {
    /// What it measures, and of which controller.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Fitness => "the champion's fitness on fresh trials",
            Self::Stretch => "the champion's stretch on fresh trials",
            Self::Success => "the champion's success rate on fresh trials",
            Self::Crashed => "the champion's collision rate on fresh trials",
            Self::Coverage => "the champion's coverage on fresh trials",
            Self::BestFitness => Series::BEST.description,
            Self::EvaluationsToSuccess => "evaluations until the task was solved",
            Self::QdScore => Series::QD_SCORE.description,
            Self::ArchiveCoverage => Series::ARCHIVE_COVERAGE.description,
        }
    }

    /// The curve that follows it during training.
    pub fn get_series(self) -> Option<Series> {
        match self {
            Self::Fitness => Some(Series::FRESH),
            Self::Stretch => Some(Series::STRETCH),
            Self::BestFitness => Some(Series::BEST),
            Self::QdScore => Some(Series::QD_SCORE),
            Self::ArchiveCoverage => Some(Series::ARCHIVE_COVERAGE),
            Self::Success | Self::Crashed | Self::Coverage | Self::EvaluationsToSuccess => None,
        }
    }
}

/// What kind of number a curve holds, which decides its format and its scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Fitness,
    /// A sum over an archive, with no upper limit.
    Score,
    Fraction,
    /// A path's length over the shortest.
    PathRatio,
    StepCount,
}

/// One curve of a history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    /// Its column in `history.csv`.
    pub column: &'static str,
    pub label: &'static str,
    /// What it measures, and of which controller.
    pub description: &'static str,
    pub is_lower_better: bool,
    pub quantity: Quantity,
}

impl Series {
    pub const BEST: Self = Self::new("best", "best", "best fitness on training trials");
    pub const MEAN: Self = Self::new("mean", "mean", "mean fitness on training trials");
    pub const WORST: Self = Self::new("worst", "worst", "worst fitness on training trials");
    pub const FRESH: Self = Self::new("fresh", "fresh", "fresh-trial fitness of each generation's best");
    pub const ARCHIVE_COVERAGE: Self = Self {
        quantity: Quantity::Fraction,
        ..Self::new("archive_coverage", "coverage", "fraction of the archive's cells filled")
    };
    pub const QD_SCORE: Self =
        Self { quantity: Quantity::Score, ..Self::new("qd_score", "QD score", "QD score of the archive") };
    pub const CORRECT_RATE: Self = Self {
        quantity: Quantity::Fraction,
        ..Self::new("correct_rate", "correct rate", "correct, of the judged decisions")
    };
    pub const CORRECT_RATE_ALL: Self = Self {
        quantity: Quantity::Fraction,
        ..Self::new("correct_rate_all", "correct, of all", "correct, of all decisions")
    };
    pub const REWARD: Self =
        Self { quantity: Quantity::Fraction, ..Self::new("reward", "reward", "mean reward of a decision") };
    pub const STEPS_TO_GOAL: Self = Self {
        is_lower_better: true,
        quantity: Quantity::StepCount,
        ..Self::new("steps_to_goal", "steps to goal", "steps of a training episode")
    };
    pub const STRETCH: Self = Self {
        is_lower_better: true,
        quantity: Quantity::PathRatio,
        ..Self::new("stretch", "stretch", "stretch of each epoch's rules, validation starts")
    };

    const fn new(column: &'static str, label: &'static str, description: &'static str) -> Self {
        Self { column, label, description, is_lower_better: false, quantity: Quantity::Fitness }
    }
}

/// Curves that share an axis.
#[derive(Debug)]
pub struct ChartSpec {
    /// What a pane that shows it is titled with.
    pub subject: &'static str,
    pub axis_label: &'static str,
    pub series: &'static [Series],
}

#[derive(Debug)]
pub struct Schema {
    /// What one row of the history is, in full and in short.
    pub unit: &'static str,
    pub short_unit: &'static str,
    /// What one call of `Learner::advance` does, and the rates per second at which the lab offers it.
    pub advance_unit: &'static str,
    pub rates: [u32; 7],
    /// The settings that give a run's length and a trial's.
    pub length_key: &'static str,
    pub steps_key: &'static str,
    /// A chart is shown if the history has its first curve.
    pub charts: &'static [ChartSpec],
    /// A pane with room for fewer charts shows sparklines. At least 1.
    pub min_chart_count: usize,
    /// The curves of a small pane, the most important first.
    pub sparklines: &'static [Series],
    /// The curve and the final result that runs are judged by.
    pub headline: Series,
    pub metric: Metric,
    /// Whether a result is shown beside those of the untrained and the latest policy.
    pub has_baselines: bool,
}

impl Schema {
    pub const EVOLUTION: Self = Self {
        unit: "generation",
        short_unit: "gen",
        advance_unit: "generations",
        rates: [1, 2, 4, 8, 20, 50, 200],
        length_key: "evolution.generations",
        steps_key: "evolution.steps",
        charts: &[
            ChartSpec {
                subject: "fitness",
                axis_label: "fitness",
                series: &[Series::BEST, Series::FRESH, Series::MEAN, Series::WORST],
            },
            ChartSpec {
                subject: "archive",
                axis_label: "archive coverage",
                series: &[Series::ARCHIVE_COVERAGE],
            },
            ChartSpec { subject: "archive", axis_label: "QD score", series: &[Series::QD_SCORE] },
        ],
        min_chart_count: 1,
        sparklines: &[
            Series::ARCHIVE_COVERAGE,
            Series::QD_SCORE,
            Series::BEST,
            Series::MEAN,
            Series::WORST,
            Series::FRESH,
        ],
        headline: Series::FRESH,
        metric: Metric::Fitness,
        has_baselines: false,
    };

    pub const GOAL: Self = Self {
        unit: "epoch",
        short_unit: "epoch",
        advance_unit: "decisions",
        rates: [1, 10, 100, 2000, 5000, 20_000, 100_000],
        length_key: "classifiers.epochs",
        steps_key: "classifiers.steps",
        charts: &[
            ChartSpec {
                subject: "learning",
                axis_label: "per decision",
                series: &[Series::REWARD, Series::CORRECT_RATE, Series::CORRECT_RATE_ALL],
            },
            ChartSpec {
                subject: "learning",
                axis_label: "stretch on validation starts",
                series: &[Series::STRETCH],
            },
            ChartSpec {
                subject: "learning",
                axis_label: "steps of a training episode",
                series: &[Series::STEPS_TO_GOAL],
            },
        ],
        min_chart_count: 2,
        sparklines: &[Series::CORRECT_RATE, Series::STRETCH, Series::STEPS_TO_GOAL, Series::REWARD],
        headline: Series::STRETCH,
        metric: Metric::Stretch,
        has_baselines: true,
    };

    pub fn find_chart(&self, series: Series) -> Option<&'static ChartSpec> {
        self.charts.iter().find(|chart| chart.series.contains(&series))
    }

    /// Such as `Archive and fitness by generation`, for a pane that shows these curves.
    pub fn format_title(&self, series: &[Series]) -> String {
        let charts = series.iter().filter_map(|&series| self.find_chart(series));
        let mut subjects: Vec<&str> = charts.map(|chart| chart.subject).collect();
        subjects.dedup();
        let subject =
            if subjects.is_empty() { self.charts[0].subject.into() } else { subjects.join(" and ") };
        format!("{}{} by {}", subject[..1].to_uppercase(), &subject[1..], self.unit)
    }

    pub fn list_series(&self) -> impl Iterator<Item = Series> {
        self.charts.iter().flat_map(|chart| chart.series).copied()
    }
}

//! What a learner adds to a run's summary, as data and as text.

use serde::{Deserialize, Serialize};

use crate::action_selection::Recovery;
use crate::evolution::ArchiveScore;
use crate::experiment::format::{format_number, format_percent, format_recovery};
use crate::experiment::schema::{Metric, Schema};

/// The part of a run's summary that its learner adds. The names are also fields of the commands' JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LearnerSummary {
    Evolution {
        best_fitness: f64,
        evaluation_count: Option<u64>,
        evaluations_to_success: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        archive: Option<ArchiveScore>,
    },
    Goal {
        correct_rate: Option<f64>,
        correct_rate_all: Option<f64>,
        recoveries: Vec<Recovery>,
    },
}

impl LearnerSummary {
    pub fn get_schema(&self) -> &'static Schema {
        match self {
            Self::Evolution { .. } => &Schema::EVOLUTION,
            Self::Goal { .. } => &Schema::GOAL,
        }
    }

    /// A run that never solved its task took infinitely many evaluations.
    pub fn get_metric(&self, metric: Metric) -> Option<f64> {
        let Self::Evolution { best_fitness, evaluations_to_success, archive, .. } = self else { return None };
        match metric {
            Metric::BestFitness => Some(*best_fitness),
            Metric::EvaluationsToSuccess => {
                Some(evaluations_to_success.map_or(f64::INFINITY, |count| count as f64))
            }
            Metric::QdScore => archive.map(|score| score.qd_score),
            Metric::ArchiveCoverage => archive.map(|score| score.coverage),
            _ => None,
        }
    }

    pub fn list_recoveries(&self) -> &[Recovery] {
        if let Self::Goal { recoveries, .. } = self { recoveries } else { &[] }
    }

    /// Labels and sentences.
    pub fn list_facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        match self {
            Self::Evolution { best_fitness, evaluations_to_success, archive, .. } => {
                facts.push((
                    "best",
                    format!("fitness {} in training, which rewards luck", format_number(*best_fitness)),
                ));
                facts.extend(
                    evaluations_to_success.map(|count| ("solved", format!("after {count} evaluations"))),
                );
                facts.extend(archive.map(|score| {
                    (
                        "archive",
                        format!(
                            "coverage {:.1}%, QD score {}",
                            100.0 * score.coverage,
                            format_number(score.qd_score)
                        ),
                    )
                }));
            }
            Self::Goal { correct_rate, correct_rate_all, recoveries } => {
                let of_all = correct_rate_all
                    .map_or(String::new(), |rate| format!(", {} of all", format_percent(rate)));
                facts.extend(correct_rate.map(|rate| {
                    (
                        "correct",
                        format!("in the last epoch, {} of judged decisions{of_all}", format_percent(rate)),
                    )
                }));
                facts.extend(recoveries.iter().map(|recovery| ("change", format_recovery(recovery))));
            }
        }
        facts
    }
}

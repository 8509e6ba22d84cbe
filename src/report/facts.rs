//! A run's summary as text, the same on the command line and in the lab.

use crate::experiment::format::{format_assessment, format_number};
use crate::experiment::{Schema, Series};
use crate::store::{Curves, Summary};

/// The latest value of each main curve.
pub fn format_latest_values(schema: &Schema, curves: &Curves) -> String {
    let format_value =
        |series: &Series| Some(format!("{} {}", series.label, format_number(curves.get_latest(*series)?)));
    schema.sparklines.iter().filter_map(format_value).collect::<Vec<_>>().join("  ")
}

/// Labels and values.
pub fn list_facts(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary { task, learner, arena, seed, done, planned, training_steps, .. } = summary;
    let unit = summary.get_schema().unit;
    let mut facts = vec![
        ("task", format!("{task}, {learner} in {arena}, seed {seed}")),
        ("trained", format!("{done} of {planned} {unit}s, {training_steps} steps")),
    ];
    facts.extend(summary.details.list_facts().into_iter().filter(|_| *done > 0));
    facts.extend(
        summary
            .champion_iteration
            .map(|iteration| ("champion", format!("from {unit} {iteration}, the best on validation trials"))),
    );
    facts.extend(summary.test.map(|test| ("fresh", format_assessment(&test))));
    let last_test = summary.last_test.filter(|_| summary.champion_iteration != Some(*done));
    facts.extend(last_test.map(|test| ("last", format!("{unit} {done}: {}", format_assessment(&test)))));
    facts.extend(summary.before.map(|test| ("untrained", format_assessment(&test))));
    facts
}

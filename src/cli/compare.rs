//! `compare`: statistics over runs.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::arguments::{TestArgs, collect_runs};
use super::console::{Console, print_notice};
use crate::evolution::Trials;
use crate::experiment::{Assessment, Metric};
use crate::report::{Comparison, Format, Sample};
use crate::runner::TEST_TRIALS;
use crate::store::{PolicySelector, Run};
use crate::validation::{Error, Result, ensure};

#[derive(Args)]
pub struct Compare {
    /// Runs, or directories of runs such as sweeps
    #[arg(value_name = "PATH", required = true)]
    names: Vec<PathBuf>,
    /// What to judge by [default: fitness, or stretch for the goal task]
    #[arg(long, ignore_case = true)]
    metric: Option<Metric>,
    /// How to write the tables
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,
    /// With csv, which holds one table: the tests in place of the groups
    #[arg(long)]
    tests: bool,
    /// Test each run again, on this many trials
    #[arg(long, value_name = "N")]
    trials: Option<Trials>,
    #[command(flatten)]
    test_args: TestArgs,
}

impl Compare {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let is_json = console.json || self.format == Format::Json;
        ensure!(
            !console.json || matches!(self.format, Format::Text | Format::Json),
            "--json and --format {} contradict each other",
            self.format
        );
        ensure!(
            !(is_json && self.tests),
            "--tests has no effect on JSON, which holds both the groups and the tests"
        );
        let comparison =
            compare_runs(&collect_runs(&self.names, console)?, &self.test_args, self.trials, self.metric)?;
        if is_json {
            return console.print_json(&comparison);
        }
        print_comparison(
            &comparison,
            self.format,
            if self.tests { Tables::Tests } else { Tables::All },
            console,
        )
    }
}

/// Which tables of a comparison to print.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tables {
    All,
    Tests,
}

pub fn print_comparison(
    comparison: &Comparison,
    format: Format,
    tables: Tables,
    console: &mut Console,
) -> Result<()> {
    let (groups, tests) = (comparison.build_group_table(format), comparison.build_test_table(format));
    console.print_line(if tables == Tables::Tests { &tests } else { &groups }.render(format))?;
    if tables == Tables::All && !tests.is_empty() && format != Format::Csv {
        console.print_line(format_args!("\n{}", tests.render(format)))?;
    }
    if format != Format::Text {
        comparison.warnings.iter().for_each(print_notice);
        return Ok(());
    }
    console.print_line("\nci is Student's 95% confidence interval for the mean.")?;
    if !tests.is_empty() {
        console.print_line("Mann-Whitney tests: p_holm under 0.05 is significant, and effect runs from -1 (a is lower) to 1.")?;
    }
    comparison.warnings.iter().try_for_each(|warning| console.print_line(warning))
}

/// Unfinished and damaged runs are left out, and named.
pub fn compare_runs(
    directories: &[PathBuf],
    test_args: &TestArgs,
    trials: Option<Trials>,
    metric: Option<Metric>,
) -> Result<Comparison> {
    let outcomes: Vec<_> =
        directories.par_iter().map(|directory| read_sample(directory, test_args, trials)).collect();
    let (mut samples, mut warnings) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(sample) => samples.push(sample),
            Err(Error::Failed(reason)) => warnings.push(format!("Left out: {reason}.")),
            Err(error) => return Err(error),
        }
    }
    Comparison::new(&samples, metric, warnings)
}

fn read_sample(directory: &Path, test_args: &TestArgs, trials: Option<Trials>) -> Result<Sample> {
    let sample = Sample::read(directory)?;
    if test_args.list_given_flags().is_empty() && trials.is_none() {
        return Ok(sample);
    }
    let run = Run::open(directory)?;
    run.check_champion_file()?;
    let (tested, evaluator) = run.experiment.apply_test_overrides(
        &run.create_evaluator(PolicySelector::Chosen)?,
        &test_args.collect_overrides(&run.experiment)?,
    )?;
    test_args.override_args.check_target(evaluator.get_first_world().target)?;
    let results = evaluator.evaluate(0..trials.map_or(TEST_TRIALS, |trials| trials.get().into()))?;
    Ok(sample.with_test(&tested, Assessment::from_trials(&results)))
}

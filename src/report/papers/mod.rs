//! Both papers' published results beside ours.

mod published;
mod rendering;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

pub use self::published::NETWORKS;
use self::published::{EXAMPLES, Published, TABLE_1};
pub use self::rendering::draw_before_and_after;
use super::statistics::{
    Description, apply_holm_correction, compute_mean, describe_sample, run_mann_whitney,
};
use crate::experiment::{
    Assessment, Conditions, Experiment, FinalResult, Metric, PolicyEvaluator, Series, TaskName,
};
use crate::store::{Curves, PolicySelector, Run};
use crate::validation::{Error, Result};

const LARGE_MAZE_TRIALS: u64 = 200;

struct MeasuredRun {
    experiment: Experiment,
    result: FinalResult,
    best_fitness: Option<f64>,
    curves: Curves,
    /// A maze champion in the large maze, and any other in its own arena.
    champion: PolicyEvaluator,
    untrained: PolicyEvaluator,
    large_maze: Option<Assessment>,
}

#[derive(Serialize)]
struct Cell {
    task: String,
    network: String,
    paper: Published,
    best_fitness: Description,
    fresh_fitness: Description,
    fresh_success: f64,
    /// Runs whose champion succeeds in most fresh trials.
    succeeded: usize,
    /// Against MLP-5 on fresh trials, with Holm's correction within the task.
    p_against_mlp5: Option<f64>,
    coverage: Option<f64>,
    large_maze_coverage: Option<f64>,
    large_maze_success: Option<f64>,
    large_maze_crashed: Option<f64>,
}

#[derive(Serialize)]
struct GoalResult {
    runs: usize,
    paper_steps: [[f64; 2]; 2],
    steps_before: f64,
    steps_after: f64,
    stretch_before: f64,
    stretch_after: f64,
    success: f64,
    /// In the last epoch: of the judged decisions, and of all decisions as the paper defines it.
    correct_rate: f64,
    correct_rate_all: f64,
    /// The mean over the runs in each tenth of training.
    correct_rate_curve: Vec<f64>,
}

#[derive(Serialize)]
pub struct Reproduction {
    /// Settings that are not the defaults.
    changes: Vec<String>,
    table_1: Vec<Cell>,
    goal: GoalResult,
    #[serde(skip)]
    groups: Vec<Vec<MeasuredRun>>,
}

fn measure_run(directory: &Path) -> Result<MeasuredRun> {
    let run = Run::open(directory)?;
    let result = run
        .result
        .clone()
        .ok_or_else(|| Error::Failed(format!("{} is not finished", directory.display())))?;
    let (mut champion, mut large_maze) = (run.create_evaluator(PolicySelector::Chosen)?, None);
    if run.experiment.is_task(TaskName::Maze) {
        champion = champion.with_conditions(&Conditions::for_large_maze()?)?;
        large_maze = Some(Assessment::from_trials(&champion.evaluate(0..LARGE_MAZE_TRIALS)?));
    }
    let best_fitness = run.learner.summarize().get_metric(Metric::BestFitness);
    let (curves, untrained) = (run.read_curves()?, run.create_evaluator(PolicySelector::Untrained)?);
    Ok(MeasuredRun {
        experiment: run.experiment,
        result,
        best_fitness,
        curves,
        champion,
        untrained,
        large_maze,
    })
}

fn collect_values(runs: &[MeasuredRun], value: impl Fn(&MeasuredRun) -> Option<f64>) -> Vec<f64> {
    runs.iter().filter_map(value).collect()
}

fn compute_average(runs: &[MeasuredRun], value: impl Fn(&MeasuredRun) -> Option<f64>) -> Option<f64> {
    Some(collect_values(runs, value)).filter(|values| !values.is_empty()).map(|values| compute_mean(&values))
}

impl Reproduction {
    /// `groups` are the runs of each cell of Table 1 in order, and then the goal runs.
    pub fn new(groups: &[Vec<PathBuf>], changes: Vec<String>) -> Result<Self> {
        let groups = groups
            .iter()
            .map(|runs| runs.par_iter().map(|run| measure_run(run)).collect())
            .collect::<Result<Vec<Vec<_>>>>()?;
        let list_fresh_fitnesses = |runs: &[MeasuredRun]| collect_values(runs, |run| run.result.test.fitness);
        let mut p_values = Vec::new();
        for task in groups[..TABLE_1.len()].chunks(NETWORKS.len()) {
            let raw: Vec<f64> = task[1..]
                .iter()
                .map(|runs| run_mann_whitney(&list_fresh_fitnesses(runs), &list_fresh_fitnesses(&task[0])).p)
                .collect();
            p_values.extend(std::iter::once(None).chain(apply_holm_correction(&raw).into_iter().map(Some)));
        }
        let create_cell =
            |((runs, paper), p_against_mlp5): ((&Vec<MeasuredRun>, Published), Option<f64>)| Cell {
                task: runs[0].experiment.task.get_name().into(),
                network: runs[0].experiment.get_learner_label(),
                paper,
                best_fitness: describe_sample(&collect_values(runs, |run| run.best_fitness)),
                fresh_fitness: describe_sample(&list_fresh_fitnesses(runs)),
                fresh_success: compute_mean(&collect_values(runs, |run| Some(run.result.test.success))),
                succeeded: runs.iter().filter(|run| run.result.test.success > 0.5).count(),
                p_against_mlp5,
                coverage: compute_average(runs, |run| run.result.test.coverage),
                large_maze_coverage: compute_average(runs, |run| run.large_maze?.coverage),
                large_maze_success: compute_average(runs, |run| Some(run.large_maze?.success)),
                large_maze_crashed: compute_average(runs, |run| Some(run.large_maze?.crashed)),
            };
        let runs = &groups[TABLE_1.len()];
        let average_goal_runs =
            |value: &dyn Fn(&MeasuredRun) -> Option<f64>| compute_average(runs, value).unwrap_or(f64::NAN);
        let average_decile = |i: usize| {
            compute_average(runs, |run| run.curves.compute_means(Series::CORRECT_RATE, 10).get(i).copied())
        };
        let goal = GoalResult {
            runs: runs.len(),
            paper_steps: EXAMPLES,
            steps_before: average_goal_runs(&|run| Some(run.result.untrained_test?.steps)),
            steps_after: average_goal_runs(&|run| Some(run.result.test.steps)),
            stretch_before: average_goal_runs(&|run| run.result.untrained_test?.stretch),
            stretch_after: average_goal_runs(&|run| run.result.test.stretch),
            success: average_goal_runs(&|run| Some(run.result.test.success)),
            correct_rate: average_goal_runs(&|run| run.curves.get_latest(Series::CORRECT_RATE)),
            correct_rate_all: average_goal_runs(&|run| run.curves.get_latest(Series::CORRECT_RATE_ALL)),
            correct_rate_curve: (0..10).filter_map(average_decile).collect(),
        };
        Ok(Self {
            changes,
            table_1: groups.iter().zip(TABLE_1).zip(p_values).map(create_cell).collect(),
            goal,
            groups,
        })
    }
}

//! A run's directory, read into memory.

use std::path::{Path, PathBuf};

use super::policy::Policy;
use super::threads::run_with_thread_pool;
use crate::experiment::{Assessment, Experiment};
use crate::store::{PolicySelector, Run, find_run_directories, is_run};
use crate::validation::{Result, ensure};

/// A run of any format as of its last checkpoint. It keeps no file open.
#[derive(Debug)]
pub struct SavedRun {
    /// The settings that it was trained with.
    pub experiment: Experiment,
    /// The columns of `history.csv` with their names. NaN marks a value that was not measured.
    pub history: Vec<(String, Vec<f64>)>,
    /// The champion's test, once the run has finished.
    pub test: Option<Assessment>,
    /// The network chosen on validation trials, or `None` for the goal task. An edited `champion.json` is an error.
    pub champion: Result<Option<Policy>>,
}

impl SavedRun {
    /// The run may be unfinished, and another process may be writing it.
    pub fn open(directory: &Path) -> Result<Self> {
        ensure!(is_run(directory), "expected the directory of a run, got {}", directory.display());
        run_with_thread_pool(|| Self::read(directory))
    }

    fn read(directory: &Path) -> Result<Self> {
        let run = Run::open(directory)?;
        let history = run.read_history()?;
        let read_column = |(index, name): (usize, &String)| {
            (name.clone(), history.iterate_rows().map(|row| row[index]).collect())
        };
        Ok(Self {
            history: history.columns.iter().enumerate().map(read_column).collect(),
            test: run.result.as_ref().map(|result| result.test),
            champion: load_champion(&run),
            experiment: run.experiment,
        })
    }
}

fn load_champion(run: &Run) -> Result<Option<Policy>> {
    if run.experiment.get_network().is_none() {
        return Ok(None);
    }
    run.check_champion_file()?;
    let evaluator = run.create_evaluator(PolicySelector::Chosen)?;
    Ok(evaluator.get_controller().map(|(_, controller)| Policy::new(controller.clone())))
}

/// The runs at or below `directory`, such as a sweep's members, in the order of `kheplab list`.
pub fn find_runs(directory: &Path) -> Result<Vec<PathBuf>> {
    ensure!(directory.is_dir(), "expected a directory of runs, got {}", directory.display());
    Ok(find_run_directories(directory))
}

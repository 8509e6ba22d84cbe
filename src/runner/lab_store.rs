//! The lab's own directory of runs. Nothing in it is replaced, so it is kept small by never saving a run twice.

use std::path::{Path, PathBuf};

use super::session::Session;
use crate::experiment::Experiment;
use crate::store::{Destination, Entry, LAB_DIRECTORY, Run, Status, list_numbered_paths};

#[derive(Clone, Debug)]
pub struct LabStore {
    pub runs: PathBuf,
}

impl LabStore {
    pub(super) fn get_directory(&self) -> PathBuf {
        self.runs.join(LAB_DIRECTORY)
    }

    pub fn contains(&self, run: &Path) -> bool {
        run.parent().is_some_and(|parent| parent == self.get_directory())
    }

    pub(super) fn get_destination(&self, name: &str) -> Destination {
        Destination::Numbered(self.get_directory().join(name))
    }

    /// A run under this name with this status, whose settings all equal the experiment's.
    pub(super) fn find_identical(
        &self,
        experiment: &Experiment,
        name: &str,
        status: Status,
    ) -> Option<PathBuf> {
        let (stem, settings) = (self.get_directory().join(name), experiment.list_settings());
        let entry_count = std::fs::read_dir(self.get_directory()).map_or(0, Iterator::count);
        let is_identical = |directory: &PathBuf| {
            directory.is_dir()
                && !directory.is_symlink()
                && Entry::read(directory).status == status
                && Run::open(directory).is_ok_and(|run| {
                    run.describe_other_engine().is_none() && run.experiment.list_settings() == settings
                })
        };
        list_numbered_paths(&stem, "").take(2 * entry_count).find(is_identical)
    }

    /// An unfinished run of the same experiment that an earlier lab saved.
    pub fn resume_identical(&self, experiment: &Experiment, name: &str) -> Option<Session> {
        Some(Session::resume(&self.find_identical(experiment, name, Status::Stopped)?).ok()?.0)
    }
}

//! The directory of a new run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::entry::is_run;
use super::files::{
    CREATION_MARKER, DATA_FILES, LOCK, is_temporary_file, list_file_names, list_numbered_paths,
};
use crate::validation::{IoContext, Result, ensure};

#[derive(Clone, Debug)]
pub enum Destination {
    /// This directory, which must be new or empty.
    Exact(PathBuf),
    /// This directory, or if it exists the same with a numeric suffix.
    Numbered(PathBuf),
}

impl Destination {
    pub fn get_path(&self) -> &Path {
        let (Self::Exact(directory) | Self::Numbered(directory)) = self;
        directory
    }

    pub(super) fn get_parent(&self) -> &Path {
        self.get_path().parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Refuses a directory that holds anything, or that lies in a run, where no list would show it.
    pub fn check(&self) -> Result<()> {
        let (directory, name) = (self.get_path(), self.get_path().display());
        let existing_parent =
            self.get_parent().ancestors().find_map(|parent| Path::new(".").join(parent).canonicalize().ok());
        ensure!(
            !existing_parent.unwrap_or_default().ancestors().any(is_run),
            "{name} would be inside another run; choose another directory"
        );
        if matches!(self, Self::Numbered(_)) || directory.symlink_metadata().is_err() {
            return Ok(());
        }
        ensure!(
            !is_run(directory),
            "{name} already holds a run; `kheplab resume` continues it, or choose another --out"
        );
        let names = list_file_names(directory);
        let is_own = |name: &String| {
            DATA_FILES.contains(&&**name)
                || [LOCK, CREATION_MARKER].contains(&&**name)
                || is_temporary_file(name)
        };
        let is_abandoned = directory.join(CREATION_MARKER).exists() && names.iter().all(is_own);
        ensure!(
            directory.is_dir() && (names.is_empty() || is_abandoned),
            "{name} already exists and is not an empty directory; choose another --out"
        );
        Ok(())
    }

    /// Renames `source` to this destination, and returns its new path.
    pub(super) fn move_directory_here(&self, source: &Path) -> Result<PathBuf> {
        let (parent, may_rename) = (self.get_parent(), matches!(self, Self::Numbered(_)));
        fs::create_dir_all(parent).io_context("create", parent)?;
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        let mut candidates =
            list_numbered_paths(self.get_path(), "").filter(|path| !(may_rename && exists(path)));
        loop {
            let directory = candidates.next().unwrap_or_default();
            // A rename never replaces a directory that holds anything, so two processes cannot take one name.
            match fs::rename(source, &directory) {
                Ok(()) => {
                    // Not every filesystem can sync a directory.
                    _ = File::open(parent).and_then(|parent| parent.sync_all());
                    return Ok(directory);
                }
                Err(_) if may_rename && exists(&directory) => {}
                Err(error) => return self.check().and(Err(error).io_context("create", &directory)),
            }
        }
    }
}

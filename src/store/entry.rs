//! A run's status and summary, read without opening the run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::checkpoint::read_body;
use super::files::{CHECKPOINT, CREATION_MARKER, EXPERIMENT, HISTORY, MANIFEST, NOTE, SNAPSHOTS};
use super::lock::is_locked;
use super::manifest::{Manifest, Summary, has_manifest, read_document};
use super::migration::format_1;
use super::run::Run;
use crate::validation::{Result, choice, sanitize_text};

choice!(
    /// Whether a run is being written, and whether it is intact.
    Status as "status" {
        Running = "running",
        Stopped = "stopped",
        Finished = "finished",
        Damaged = "damaged",
    }
);

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub directory: PathBuf,
    pub status: Status,
    /// Or the error message of a damaged run.
    pub summary: Result<Summary, String>,
    pub note: String,
    pub saved: SystemTime,
}

impl Entry {
    pub fn read(directory: &Path) -> Self {
        // The lock comes first, or a run that finishes in between would look stopped.
        let is_locked = is_locked(directory);
        let saved = read_save_time(directory);
        let summary = read_checked_summary(directory, saved).map_err(|error| error.to_string());
        let status = match &summary {
            Err(_) => Status::Damaged,
            Ok(summary) if summary.is_finished() => Status::Finished,
            Ok(_) if is_locked => Status::Running,
            Ok(_) => Status::Stopped,
        };
        let note = sanitize_text(
            String::from_utf8_lossy(&fs::read(directory.join(NOTE)).unwrap_or_default()).trim(),
        );
        Self { directory: directory.into(), status, summary, note, saved }
    }

    /// Its path below `root`, or else its own name.
    pub fn format_relative_name(&self, root: &Path) -> String {
        let below = self.directory.strip_prefix(root).ok().filter(|path| !path.as_os_str().is_empty());
        sanitize_text(&below.unwrap_or(&self.directory).to_string_lossy())
    }
}

/// Decodes the run only if its files disagree with the manifest. A file that is older than the manifest is not read.
/// One with the same time is, because an edit can follow a save within one tick of the file system's clock.
fn read_checked_summary(directory: &Path, saved: SystemTime) -> Result<Summary> {
    let manifest = Manifest::read(directory)?;
    let is_intact = |name: &str, length: Option<u64>, is_content_valid: &dyn Fn() -> bool| {
        fs::metadata(directory.join(name)).is_ok_and(|file| {
            length.is_none_or(|length| length == file.len())
                && (file.modified().is_ok_and(|time| time < saved) || is_content_valid())
        })
    };
    let has_same_settings = || match manifest.experiment_checksum {
        Some(checksum) => {
            fs::read(directory.join(EXPERIMENT)).is_ok_and(|bytes| crc32fast::hash(&bytes) == checksum)
        }
        None => read_document(directory).is_ok_and(|old| format_1::read_settings(directory, &old).is_ok()),
    };
    let is_consistent =
        is_intact(CHECKPOINT, Some(manifest.checkpoint_length), &|| read_body(directory).is_ok())
            && is_intact(EXPERIMENT, manifest.experiment_length, &has_same_settings)
            && is_intact(SNAPSHOTS, Some(manifest.lengths.snapshots), &|| true)
            && (manifest.format == 1 || is_intact(HISTORY, Some(manifest.lengths.history), &|| true));
    if !is_consistent {
        Run::read_experiment(directory)?;
    }
    Ok(manifest.summary)
}

pub fn read_save_time(directory: &Path) -> SystemTime {
    fs::metadata(directory.join(MANIFEST)).and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A run has a manifest. One that has lost it is still recognised by its checkpoint's checksum, so that it can be repaired.
pub fn is_run(directory: &Path) -> bool {
    let has_other_files = || {
        [SNAPSHOTS, EXPERIMENT].iter().all(|name| directory.join(name).is_file())
            && !directory.join(CREATION_MARKER).exists()
    };
    has_manifest(directory) || (has_other_files() && read_body(directory).is_ok())
}

//! Writing a run. The append-only files go first, then the checkpoint that commits them, then the files that follow from it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::checkpoint::{Checkpoint, Lengths};
use super::destination::Destination;
use super::files::{
    CHAMPION, CHECKPOINT, CREATION_MARKER, EXPERIMENT, HISTORY, LOCK, MANIFEST, SNAPSHOTS, append_durably,
    create_damage_error, list_numbered_paths, move_to_backup, remove_data_files, remove_if_present,
    remove_temporary_files, write_atomically, write_json,
};
use super::history::{CsvMirror, History};
use super::lock::Lock;
use super::manifest::{Manifest, Summary};
use super::run::{Run, get_champion_file, is_champion_edited};
use super::{FORMAT, snapshots};
use crate::evolution::ControllerFile;
use crate::experiment::{Experiment, FinalResult, HistoryRow, Learner, to_yaml};
use crate::sim::ENGINE;
use crate::validation::{IoContext, Result};

/// The rows and snapshots that have yet to reach the disk.
pub struct Journal {
    pub history: History,
    snapshots: Vec<u8>,
}

impl Journal {
    /// For a new run.
    pub fn new(learner: &dyn Learner) -> Self {
        let columns = learner.list_columns().into_iter().map(String::from).collect();
        let mut journal =
            Self { history: History { columns, cells: Vec::new() }, snapshots: snapshots::SIGNATURE.into() };
        journal.record_snapshot(learner);
        journal
    }

    /// Returns the row's cells.
    pub fn record(&mut self, row: &HistoryRow, learner: &dyn Learner) -> &[f64] {
        self.record_snapshot(learner);
        let start = self.history.cells.len();
        self.history.push(row);
        &self.history.cells[start..]
    }

    fn record_snapshot(&mut self, learner: &dyn Learner) {
        if let Some(snapshot) = learner.take_snapshot() {
            snapshots::append_frame(&mut self.snapshots, learner.count_iterations(), &snapshot);
        }
    }
}

/// What a save writes, besides the journal.
pub struct RunState<'a> {
    pub experiment: &'a Experiment,
    pub learner: &'a dyn Learner,
    pub result: Option<&'a FinalResult>,
    pub summary: Summary,
}

pub struct Writer {
    directory: PathBuf,
    lock: Lock,
    /// These four are as the last checkpoint has them.
    lengths: Lengths,
    history_checksum: u32,
    engines: Vec<(u32, u32)>,
    champion: Option<ControllerFile>,
    /// The iterations done when this writer was opened.
    first_iteration: u32,
    /// The settings in `experiment.yaml`, as JSON, and that file's length and checksum.
    written_settings: Option<(String, u64, u32)>,
    /// A run of an earlier format, whose snapshots the first save converts.
    unmigrated: Option<Box<Run>>,
    csv: CsvMirror,
}

impl Writer {
    fn lock_directory(directory: &Path) -> Result<Self> {
        Ok(Self {
            directory: directory.into(),
            lock: Lock::acquire(directory)?,
            lengths: Lengths::default(),
            history_checksum: 0,
            engines: vec![(0, ENGINE)],
            champion: None,
            first_iteration: 0,
            written_settings: None,
            unmigrated: None,
            csv: CsvMirror::default(),
        })
    }

    /// The run is assembled in a hidden directory and then renamed, so it is never seen incomplete.
    /// On failure nothing is left behind, and the journal is unchanged.
    pub fn create(destination: &Destination, state: RunState, journal: &mut Journal) -> Result<Self> {
        destination.check()?;
        let is_in_place = matches!(destination, Destination::Exact(directory) if directory.exists());
        let mut writer =
            if is_in_place { Self::lock_in_place(destination)? } else { Self::lock_draft(destination)? };
        let mut copy = Journal { history: journal.history.clone(), snapshots: journal.snapshots.clone() };
        let created = remove_data_files(&writer.directory)
            .and_then(|()| writer.save(state, &mut copy))
            .and_then(|()| match is_in_place {
                true => remove_if_present(&writer.directory.join(CREATION_MARKER)),
                false => writer.move_to(destination),
            });
        if let Err(error) = created {
            let directory = writer.directory.clone();
            _ = remove_data_files(&directory);
            drop(writer);
            _ = [LOCK, CREATION_MARKER].map(|name| remove_if_present(&directory.join(name)));
            _ = (!is_in_place).then(|| fs::remove_dir(directory));
            return Err(error);
        }
        *journal = copy;
        Ok(writer)
    }

    fn lock_in_place(destination: &Destination) -> Result<Self> {
        let marker = destination.get_path().join(CREATION_MARKER);
        fs::write(&marker, "").io_context("write in", destination.get_path())?;
        let writer = Self::lock_directory(destination.get_path())?;
        // Another process may have completed a run here since the last check.
        destination.check().inspect_err(|_| _ = remove_if_present(&marker)).map(|()| writer)
    }

    /// The draft's name follows from the run's, so that the next attempt reuses a draft that a kill left behind.
    fn lock_draft(destination: &Destination) -> Result<Self> {
        let (parent, name) =
            (destination.get_parent(), destination.get_path().file_name().unwrap_or_default());
        fs::create_dir_all(parent).io_context("create", parent)?;
        let stem = parent.join(format!(".new-{:08x}", crc32fast::hash(name.as_encoded_bytes())));
        let mut drafts = list_numbered_paths(&stem, "").filter(|draft| !draft.is_symlink());
        loop {
            let draft = drafts.next().unwrap_or_default();
            fs::create_dir_all(&draft).io_context("write in", parent)?;
            match Self::lock_directory(&draft) {
                Err(error) if error.has_io_kind(ErrorKind::NotFound) => {}
                Err(error)
                    if error.has_io_kind(ErrorKind::ResourceBusy)
                        && matches!(destination, Destination::Numbered(_)) => {}
                locked => return locked,
            }
        }
    }

    /// Locks an existing run that has no other writer.
    pub fn reopen(directory: &Path) -> Result<(Self, Run, Journal)> {
        Run::open_for_repair(directory)?;
        let mut writer = Self::lock_directory(directory)?;
        // Another writer may have saved between that check and the lock.
        let run = Run::open_for_repair(directory)?;
        remove_temporary_files(directory)?;
        remove_if_present(&directory.join(CREATION_MARKER))?;
        let mut journal = Journal {
            history: History { columns: run.columns.clone(), cells: Vec::new() },
            snapshots: Vec::new(),
        };
        if run.format == FORMAT {
            writer.lengths = run.lengths;
            writer.history_checksum = run.history_checksum;
        } else {
            journal.history = run.read_history()?;
            writer.unmigrated = Some(Run::open_for_repair(directory)?.into());
        }
        writer.engines.clone_from(&run.engines);
        writer.champion = get_champion_file(&*run.learner, run.result.as_ref());
        writer.first_iteration = run.count_iterations();
        Ok((writer, run, journal))
    }

    pub fn get_directory(&self) -> &Path {
        &self.directory
    }

    pub fn move_to(&mut self, destination: &Destination) -> Result<()> {
        destination.move_directory_here(&self.directory).map(|directory| self.directory = directory)
    }

    /// On failure the run on disk is still valid, and the save can be repeated.
    pub fn save(
        &mut self,
        RunState { experiment, learner, result, summary }: RunState,
        journal: &mut Journal,
    ) -> Result<()> {
        let directory = self.directory.clone();
        self.lock.renew(&directory)?;
        if let Some(run) = &self.unmigrated {
            let converted = run.convert_snapshots()?;
            write_atomically(&directory.join(SNAPSHOTS), &converted)?;
            self.lengths.snapshots = converted.len() as u64;
            self.unmigrated = None;
        }
        let champion = get_champion_file(learner, result);
        if champion.is_none() || champion != self.champion {
            self.remove_stale_champion_file()?;
        }
        if summary.done > self.first_iteration
            && self.engines.last().is_none_or(|(_, engine)| *engine != ENGINE)
        {
            self.engines.push((self.first_iteration, ENGINE));
        }
        let rows = journal.history.encode();
        let mut hasher = crc32fast::Hasher::new_with_initial(self.history_checksum);
        hasher.update(&rows);
        let checkpoint = Checkpoint {
            format: FORMAT,
            engines: self.engines.clone(),
            settings: serde_json::to_string(experiment).map_err(std::io::Error::from)?,
            columns: journal.history.columns.clone(),
            state: learner.save_state(),
            result: result.cloned(),
            lengths: Lengths {
                history: append_durably(&directory.join(HISTORY), self.lengths.history, &rows)?,
                snapshots: append_durably(
                    &directory.join(SNAPSHOTS),
                    self.lengths.snapshots,
                    &journal.snapshots,
                )?,
            },
            history_checksum: hasher.finalize(),
        };
        let bytes = checkpoint.encode();
        write_atomically(&directory.join(CHECKPOINT), &bytes)?;

        let Checkpoint { lengths, history_checksum, settings, columns, .. } = checkpoint;
        (self.lengths, self.history_checksum, self.champion) = (lengths, history_checksum, champion);
        journal.snapshots.clear();
        let new_rows =
            History { columns: columns.clone(), cells: std::mem::take(&mut journal.history.cells) };
        let read_history = || {
            fs::read(directory.join(HISTORY))
                .map(|bytes| History::decode(columns, &bytes))
                .map_err(|error| create_damage_error(HISTORY, error))
        };
        self.csv.update(&directory, &new_rows, read_history)?;
        if self.written_settings.as_ref().is_none_or(|(written, ..)| *written != settings) {
            let (text, path) = (to_yaml(experiment), directory.join(EXPERIMENT));
            if fs::read(&path).is_ok_and(|old| has_comments(&old, text.as_bytes())) {
                move_to_backup(&path)?;
            }
            write_atomically(&path, text.as_bytes())?;
            self.written_settings = Some((settings, text.len() as u64, crc32fast::hash(text.as_bytes())));
        }
        if let Some(champion) = self.champion.as_ref().filter(|_| !directory.join(CHAMPION).exists()) {
            write_json(&directory.join(CHAMPION), champion)?;
        }
        let engine = self.engines.first().map_or(ENGINE, |(_, engine)| *engine);
        let (experiment_length, experiment_checksum) =
            self.written_settings.as_ref().map(|(_, length, checksum)| (*length, *checksum)).unzip();
        write_json(
            &directory.join(MANIFEST),
            &Manifest {
                format: FORMAT,
                engine,
                summary,
                lengths,
                checkpoint_length: bytes.len() as u64,
                experiment_length,
                experiment_checksum,
            },
        )
    }

    /// Removes a `champion.json` that is out of date, unless the user has edited it.
    fn remove_stale_champion_file(&self) -> Result<()> {
        let path = self.directory.join(CHAMPION);
        if is_champion_edited(&self.directory, self.champion.as_ref()) {
            move_to_backup(&path)
        } else {
            remove_if_present(&path)
        }
    }
}

/// Whether the `old` settings file has more comment signs than the `new` one, in which they occur only inside strings.
/// A run whose file has other settings does not open, so comments are all that a user can have added.
fn has_comments(old: &[u8], new: &[u8]) -> bool {
    let count_signs = |text: &[u8]| text.iter().filter(|&&byte| byte == b'#').count();
    count_signs(old) > count_signs(new)
}

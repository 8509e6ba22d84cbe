//! Where a tab's experiment comes from, and a watcher of its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::experiment::{Experiment, Kind, Override, Setting, Source};
use crate::validation::Result;

/// Files are polled, because lab servers keep them on network drives that send no notifications.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Clone)]
enum Base {
    File(Source),
    Run(Arc<Experiment>),
}

/// An experiment, and the changes made to it on the command line and by keys.
#[derive(Clone)]
pub struct ExperimentSpec {
    base: Base,
    overrides: Vec<Override>,
}

impl ExperimentSpec {
    pub fn new(source: Source, overrides: Vec<Override>) -> Self {
        Self { base: Base::File(source), overrides }
    }

    pub fn from_name(name: &str) -> Result<Self> {
        Ok(Self::new(Source::find(Kind::Experiment, name)?, Vec::new()))
    }

    /// A built-in experiment, whatever files the working directory holds.
    pub fn from_preset(name: &str) -> Result<Self> {
        Ok(Self::new(Source::find_in(Kind::Experiment, name, None)?, Vec::new()))
    }

    /// The run's name, followed by each changed setting that it does not already show.
    pub(super) fn format_descriptive_name(&self, run_name: &str) -> String {
        const MAX_VALUE_LENGTH: usize = 20;
        let changes = self
            .overrides
            .iter()
            .filter(|change| !["seed", "network.kind", "network.hidden"].contains(&&*change.key))
            .take(4);
        let keep_plain = |text: &str| {
            text.chars()
                .filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c))
                .take(MAX_VALUE_LENGTH)
                .collect::<String>()
        };
        changes.fold(run_name.into(), |name, change| {
            let value = change.value.to_string();
            format!(
                "{name},{}={}",
                keep_plain(change.list_segments().last().unwrap_or_default()),
                keep_plain(value.rsplit('/').next().unwrap_or_default())
            )
        })
    }

    pub(super) fn from_run(experiment: Arc<Experiment>) -> Self {
        Self { base: Base::Run(experiment), overrides: Vec::new() }
    }

    pub(super) fn with_override(&self, change: Override) -> Self {
        // A new arena also replaces changes to the old one.
        let is_replaced =
            |old: &&Override| old.key == change.key || old.key.starts_with(&format!("{}.", change.key));
        let mut overrides: Vec<Override> =
            self.overrides.iter().filter(|old| !is_replaced(old)).cloned().collect();
        overrides.push(change);
        Self { base: self.base.clone(), overrides }
    }

    /// Reads the files again, and returns the experiment with its run's name.
    pub(super) fn load(&self) -> Result<(Experiment, String)> {
        let (experiment, stem) = match &self.base {
            Base::File(source) => (Experiment::load(source, &self.overrides)?, source.get_stem()),
            Base::Run(experiment) => (
                Experiment { from: None, ..experiment.with_overrides(&self.overrides)? },
                experiment.task.get_name().into(),
            ),
        };
        let name = experiment.format_run_name(&stem);
        Ok((experiment, name))
    }

    pub(super) fn create_watcher(&self, experiment: &Experiment) -> FileWatcher {
        let own = if let Base::File(source) = &self.base { source.get_path() } else { None };
        let files = own
            .map(|path| (Kind::Experiment, path.to_owned()))
            .into_iter()
            .chain(experiment.origin.files.clone());
        let files = files.map(|(kind, path)| WatchedFile {
            kind,
            known: read_stamp(&path),
            last_seen: read_stamp(&path),
            path,
        });
        FileWatcher {
            settings: experiment.list_settings(),
            files: files.collect(),
            next_poll: Instant::now(),
        }
    }
}

type Stamp = Option<(SystemTime, u64)>;

fn read_stamp(path: &Path) -> Stamp {
    std::fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

struct WatchedFile {
    kind: Kind,
    path: PathBuf,
    known: Stamp,
    last_seen: Stamp,
}

pub(super) struct FileWatcher {
    /// The settings when they were last loaded.
    pub settings: Vec<Setting>,
    files: Vec<WatchedFile>,
    next_poll: Instant,
}

impl FileWatcher {
    /// A file that has changed and then stayed unchanged for one poll, so that an editor has finished writing it.
    pub fn poll_saved_file(&mut self, now: Instant) -> Option<(Kind, PathBuf)> {
        if now < self.next_poll {
            return None;
        }
        self.next_poll = now + POLL_INTERVAL;
        self.files.iter_mut().find_map(|file| {
            let is_stable = std::mem::replace(&mut file.last_seen, read_stamp(&file.path)) == file.last_seen;
            let is_new = is_stable && std::mem::replace(&mut file.known, file.last_seen) != file.last_seen;
            is_new.then(|| (file.kind, file.path.clone()))
        })
    }

    pub fn get_deadline(&self) -> Option<Instant> {
        (!self.files.is_empty()).then_some(self.next_poll)
    }
}

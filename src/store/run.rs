//! Reading a run, which another process may still be writing.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::checkpoint::{Checkpoint, Lengths};
use super::curves::Curves;
use super::files::{CHAMPION, CHECKPOINT, EXPERIMENT, HISTORY, HISTORY_CSV, SNAPSHOTS, create_damage_error};
use super::history::History;
use super::manifest::{Manifest, has_manifest, read_document};
use super::migration::{format_1, migrate_manifest, migrate_settings};
use super::snapshots::{self, find_snapshot, has_signature, read_range};
use crate::evolution::ControllerFile;
use crate::experiment::yaml::{self, to_tree};
use crate::experiment::{
    Experiment, FinalResult, Learner, LearnerSnapshot, LoadedPolicy, PolicyEvaluator, PolicyParameters,
    Source, UNLIMITED_SIZE, create_learner, read_controller, to_yaml,
};
use crate::sim::ENGINE;
use crate::validation::{Context, Error, Result, bail, ensure};

/// Which of a run's policies is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicySelector {
    /// The one chosen on validation trials.
    Chosen,
    Untrained,
    /// After this many generations or epochs.
    After(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    /// Allows `experiment.yaml` to be missing, since the next save writes it.
    Repair,
}

pub struct Run {
    pub directory: PathBuf,
    pub experiment: Experiment,
    /// As of the last checkpoint.
    pub learner: Box<dyn Learner>,
    pub result: Option<FinalResult>,
    pub(super) format: u32,
    pub(super) engines: Vec<(u32, u32)>,
    pub(super) columns: Vec<String>,
    pub(super) lengths: Lengths,
    pub(super) history_checksum: u32,
    /// They stay open, so that a run that is replaced in the meantime is not mixed with its successor.
    history_file: Option<File>,
    snapshots_file: File,
}

impl Run {
    pub fn open(directory: &Path) -> Result<Self> {
        Manifest::read(directory)
            .and_then(|_| Self::read(directory, Purpose::Read))
            .context(directory.display())
    }

    /// Needs none of the files that the next save derives from the checkpoint.
    pub(super) fn open_for_repair(directory: &Path) -> Result<Self> {
        // A manifest of a later format is not damage, and must not be overwritten.
        let manifest =
            has_manifest(directory).then(|| read_document(directory).and_then(migrate_manifest)).transpose();
        manifest.and_then(|_| Self::read(directory, Purpose::Repair)).context(directory.display())
    }

    fn read(directory: &Path, purpose: Purpose) -> Result<Self> {
        let skips_experiment_file = purpose == Purpose::Repair && !directory.join(EXPERIMENT).exists();
        let checkpoint = Checkpoint::read(directory)?;
        let mut experiment = decode_settings(&checkpoint)?;
        let length =
            if skips_experiment_file { None } else { check_experiment_file(directory, &experiment)? };
        let (history_file, snapshots_file) = open_data_files(directory, &checkpoint)?;
        let Checkpoint { format, engines, columns, state, result, lengths, history_checksum, .. } =
            checkpoint;
        let learner = create_learner(&experiment, Some(state))
            .map_err(|error| create_damage_error(CHECKPOINT, error))?;
        if let Some(length) = length.filter(|&length| length >= learner.count_iterations()) {
            experiment = experiment.with_length(length)?;
        }
        Ok(Self {
            directory: directory.into(),
            experiment,
            learner,
            result,
            format,
            engines,
            columns,
            lengths,
            history_checksum,
            history_file,
            snapshots_file,
        })
    }

    /// Checks the run's files and returns its settings, at less cost than opening it.
    pub fn read_experiment(directory: &Path) -> Result<Experiment> {
        let checkpoint = Checkpoint::read(directory)?;
        let experiment = decode_settings(&checkpoint)?;
        check_experiment_file(directory, &experiment)?;
        open_data_files(directory, &checkpoint).map(|_| experiment)
    }

    /// The generations or epochs done.
    pub fn count_iterations(&self) -> u32 {
        self.learner.count_iterations()
    }

    /// A warning, if replays may differ from what was trained.
    pub fn describe_other_engine(&self) -> Option<String> {
        let (_, engine) = self.engines.iter().find(|(_, engine)| *engine != ENGINE)?;
        Some(format!(
            "{} was trained by engine {engine} and this is engine {ENGINE}: replays may differ in detail",
            self.directory.display()
        ))
    }

    pub fn read_history(&self) -> Result<History> {
        if self.format == 1 {
            let text = self
                .history_file
                .as_ref()
                .and_then(|file| read_range(file, 0, file.metadata().ok()?.len()).ok());
            return Ok(format_1::read_history(
                &text.unwrap_or_default(),
                &self.experiment,
                &self.columns,
                self.count_iterations(),
            ));
        }
        let bytes =
            self.history_file.as_ref().map(|file| read_range(file, 0, self.lengths.history)).transpose();
        let bytes = bytes.map_err(|error| self.describe_damage(HISTORY, error))?.unwrap_or_default();
        if crc32fast::hash(&bytes) != self.history_checksum {
            return Err(self.describe_damage(HISTORY, "its checksum is wrong"));
        }
        Ok(History::decode(self.columns.clone(), &bytes))
    }

    pub fn read_curves(&self) -> Result<Curves> {
        self.read_history().map(|history| history.to_curves())
    }

    pub fn load_champion(&self, selector: PolicySelector) -> Result<PolicyParameters> {
        match (selector, &self.result) {
            (PolicySelector::Chosen, Some(result)) => Ok(result.champion.clone()),
            (PolicySelector::Chosen, None) => self.learner.choose_policy().map(|(policy, _)| policy),
            (PolicySelector::Untrained, _) => Ok(self.learner.get_untrained_policy()),
            (PolicySelector::After(iteration), _) => self.load_policy(iteration).map(|loaded| loaded.policy),
        }
    }

    pub fn create_evaluator(&self, selector: PolicySelector) -> Result<PolicyEvaluator> {
        self.learner.create_evaluator(self.load_champion(selector)?)
    }

    /// Fails if the user has edited `champion.json`, since the run's own champion would be used in its place.
    pub fn check_champion_file(&self) -> Result<()> {
        let (champion, path) =
            (get_champion_file(&*self.learner, self.result.as_ref()), self.directory.join(CHAMPION));
        ensure!(
            champion.is_none() || !is_champion_edited(&self.directory, champion.as_ref()),
            "{0} is not the champion that the run chose; to use the file, add `--controller {0}`, and to use the run's own, rename the file",
            path.display()
        );
        Ok(())
    }

    /// The policy after an iteration. One that has to be trained again must repeat the history, step for step.
    pub fn load_policy(&self, iteration: u32) -> Result<LoadedPolicy> {
        let (unit, done, name) =
            (self.experiment.get_schema().unit, self.count_iterations(), self.directory.display());
        ensure!(iteration <= done, "{name} has no {unit} {iteration}; give 0 to {done}");
        let loaded = self.learner.load_policy(self.read_snapshot(iteration)?, iteration).context(&name)?;
        if let Some((first, _)) = loaded.retrained_steps.first() {
            let history = self.read_history()?;
            if loaded
                .retrained_steps
                .iter()
                .any(|&(iteration, steps)| history.get_cell(iteration, "steps") != Some(steps as f64))
            {
                bail!(
                    "{name} does not store {unit} {iteration}, and this engine does not repeat its training; the last one stored before it is {}",
                    first - 1
                );
            }
        }
        Ok(loaded)
    }

    fn read_snapshot(&self, iteration: u32) -> Result<LearnerSnapshot> {
        let file = &self.snapshots_file;
        // An interrupted migration leaves converted snapshots beside a format 1 checkpoint.
        let found = match (self.format, has_signature(file)) {
            (1, false) => format_1::read_snapshot(file, &self.learner.get_latest_policy(), iteration),
            (1, true) => file.metadata().and_then(|metadata| find_snapshot(file, metadata.len(), iteration)),
            _ => find_snapshot(file, self.lengths.snapshots, iteration),
        };
        found.map_err(|error| self.describe_damage(SNAPSHOTS, error))
    }

    /// The contents of `snapshots.bin` in the present format.
    pub(super) fn convert_snapshots(&self) -> Result<Vec<u8>> {
        let mut bytes = snapshots::SIGNATURE.to_vec();
        for iteration in (0..=self.count_iterations())
            .step_by(format_1::get_snapshot_interval(&self.learner.get_latest_policy()))
        {
            snapshots::append_frame(&mut bytes, iteration, &self.read_snapshot(iteration)?);
        }
        Ok(bytes)
    }

    fn describe_damage(&self, file: &str, reason: impl std::fmt::Display) -> Error {
        create_damage_error(file, reason).with_context(self.directory.display())
    }
}

fn decode_settings(checkpoint: &Checkpoint) -> Result<Experiment> {
    let settings =
        serde_json::from_str(&checkpoint.settings).map_err(|error| create_damage_error(CHECKPOINT, error))?;
    Experiment::from_saved(settings).map_err(|error| create_damage_error(CHECKPOINT, error))
}

/// The history and the snapshots. A run of format 1 opens without its history.
fn open_data_files(
    directory: &Path,
    Checkpoint { format, lengths, .. }: &Checkpoint,
) -> Result<(Option<File>, File)> {
    let open = |name: &str, min_length: u64| {
        let check_length = |file| {
            if *format == 1 && has_signature(&file) {
                Ok(file)
            } else {
                read_range(&file, min_length, 0).map(|_| file)
            }
        };
        File::open(directory.join(name))
            .and_then(check_length)
            .map_err(|error| create_damage_error(name, error))
    };
    let history =
        if *format == 1 { open(HISTORY_CSV, 0).ok() } else { Some(open(HISTORY, lengths.history)?) };
    Ok((history, open(SNAPSHOTS, lengths.snapshots)?))
}

/// `experiment.yaml` must agree with the checkpoint, except that it may give the run another length, which is returned.
fn check_experiment_file(directory: &Path, saved: &Experiment) -> Result<Option<u32>> {
    let describe = |reason: &dyn std::fmt::Display| {
        create_damage_error(
            EXPERIMENT,
            format_args!("{reason}; if you remove it, `kheplab resume` writes it again"),
        )
    };
    let text = Source::File(directory.join(EXPERIMENT))
        .read_text(UNLIMITED_SIZE)
        .map_err(|error| describe(&error))?;
    if text == to_yaml(saved) {
        return Ok(None);
    }
    let written = yaml::parse(&text)
        .and_then(|settings| Experiment::from_saved(migrate_settings(settings)))
        .map_err(|error| describe(&error))?;
    let [written_skills, saved_skills] =
        [&written, saved].map(|experiment| to_tree(experiment)["actions"]["skills"].clone());
    let is_edited = |(name, skill): &(&String, &Value)| {
        !skill["controller"].is_null() && skill["controller"] != saved_skills[name]["controller"]
    };
    let edited_skill = written_skills
        .as_object()
        .into_iter()
        .flatten()
        .find(is_edited)
        .map(|(name, _)| format!("skill {name}"));
    match written.find_difference(saved).map(|(key, _)| key).or(edited_skill) {
        Some(key) => {
            Err(describe(&format_args!("its settings are not those that the run was made with ({key})")))
        }
        None => Ok(Some(written.count_planned_iterations())),
    }
}

pub(super) fn get_champion_file(
    learner: &dyn Learner,
    result: Option<&FinalResult>,
) -> Option<ControllerFile> {
    learner
        .create_evaluator(result?.champion.clone())
        .ok()?
        .get_controller()
        .map(|(_, controller)| controller.into())
}

/// Whether there is a `champion.json` that holds something other than `expected`.
pub(super) fn is_champion_edited(directory: &Path, expected: Option<&ControllerFile>) -> bool {
    let path = directory.join(CHAMPION);
    path.exists()
        && (expected.is_none()
            || read_controller(&Source::File(path))
                .ok()
                .map(|controller| ControllerFile::from(&controller))
                .as_ref()
                != expected)
}

//! `run.json`: all that a list of runs needs, in one small file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checkpoint::Lengths;
use super::curves::Curves;
use super::files::{MANIFEST, create_damage_error};
use super::migration;
use crate::experiment::{Assessment, Experiment, FinalResult, Learner, LearnerSummary, Schema};
use crate::validation::Result;

const SPARKLINE_POINTS: usize = 20;
const MAX_MANIFEST_SIZE: u64 = 1 << 20;

/// A run's progress and results. The serialised names belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub task: String,
    pub learner: String,
    pub arena: String,
    pub seed: u64,
    /// Generations or epochs.
    pub done: u32,
    pub planned: u32,
    pub training_steps: u64,
    pub details: LearnerSummary,
    /// Set once the run is finished: the tests of the champion, of the untrained policy and of the last one.
    pub test: Option<Assessment>,
    pub before: Option<Assessment>,
    pub last_test: Option<Assessment>,
    pub champion_iteration: Option<u32>,
    /// Of the schema's headline curve.
    pub sparkline: Vec<f32>,
    pub max_fitness: Option<f64>,
}

impl Summary {
    pub fn new(
        experiment: &Experiment,
        learner: &dyn Learner,
        curves: &Curves,
        result: Option<&FinalResult>,
    ) -> Self {
        let sparkline = curves.compute_sparkline(experiment.get_schema().headline, SPARKLINE_POINTS);
        Self {
            task: experiment.task.get_name().into(),
            learner: experiment.get_learner_label(),
            arena: experiment.get_arena_label(),
            seed: experiment.seed,
            done: learner.count_iterations(),
            planned: experiment.count_planned_iterations(),
            training_steps: learner.count_training_steps(),
            details: learner.summarize(),
            test: result.map(|result| result.test),
            before: result.and_then(|result| result.untrained_test),
            last_test: result.and_then(|result| result.last_test),
            champion_iteration: result.and_then(|result| result.champion_iteration),
            sparkline: sparkline
                .into_iter()
                .map(|value| value.clamp(f32::MIN.into(), f32::MAX.into()) as f32)
                .collect(),
            max_fitness: experiment.get_max_fitness(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.test.is_some()
    }

    pub fn get_schema(&self) -> &'static Schema {
        self.details.get_schema()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The engine that began the run.
    pub engine: u32,
    pub summary: Summary,
    pub lengths: Lengths,
    pub checkpoint_length: u64,
    /// Of `experiment.yaml`. Format 1 has neither.
    pub experiment_length: Option<u64>,
    pub experiment_checksum: Option<u32>,
}

fn read_bytes(directory: &Path) -> std::io::Result<Vec<u8>> {
    let (path, mut bytes) = (directory.join(MANIFEST), Vec::with_capacity(4096));
    // Opening a named pipe would block.
    if path.metadata()?.is_file() {
        File::open(path)?.take(MAX_MANIFEST_SIZE).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Whether the directory's `run.json` is a manifest, of any format.
pub fn has_manifest(directory: &Path) -> bool {
    #[derive(Deserialize)]
    struct Signature {
        #[serde(rename = "format")]
        _format: u32,
        #[serde(rename = "engine")]
        _engine: u32,
        #[serde(rename = "summary")]
        _summary: serde::de::IgnoredAny,
    }

    read_bytes(directory).is_ok_and(|bytes| serde_json::from_slice::<Signature>(&bytes).is_ok())
}

pub fn read_document(directory: &Path) -> Result<Value> {
    let bytes = read_bytes(directory).map_err(|error| create_damage_error(MANIFEST, error))?;
    serde_json::from_slice(&bytes).map_err(|error| create_damage_error(MANIFEST, error))
}

impl Manifest {
    pub fn read(directory: &Path) -> Result<Self> {
        let document = migration::migrate_manifest(read_document(directory)?)?;
        serde_json::from_value(document).map_err(|error| create_damage_error(MANIFEST, error))
    }
}

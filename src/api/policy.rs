//! A neural controller that runs outside the simulator's own loop.

use std::path::Path;

use super::values::{check_matrix, parse_json};
use crate::evolution::{Controller, ControllerFile};
use crate::experiment::yaml::from_tree;
use crate::experiment::{Kind, Source, format_controller, read_controller};
use crate::store::{is_run_file, write_atomically};
use crate::validation::{Result, ensure};

/// A network with its weights, and the recurrent state of each robot that it drives.
#[derive(Clone, Debug)]
pub struct Policy {
    controller: Controller,
    /// One for each robot, from the first step after a reset.
    memories: Vec<Vec<f32>>,
}

impl Policy {
    pub(super) fn new(controller: Controller) -> Self {
        Self { controller, memories: Vec::new() }
    }

    /// Reads a file that `--controller` accepts, such as a run's `champion.json`.
    pub fn open(path: &Path) -> Result<Self> {
        read_controller(&Source::find(Kind::Controller, path)?).map(Self::new)
    }

    /// Reads the output of [`Self::to_json`].
    pub fn from_json(json: &str) -> Result<Self> {
        Controller::try_from(&from_tree::<ControllerFile>(&parse_json(json)?)?).map(Self::new)
    }

    /// The network in the format of `champion.json`, without its recurrent state.
    pub fn to_json(&self) -> String {
        format_controller(&self.controller)
    }

    /// Writes [`Self::to_json`] atomically. It refuses to replace a file of a run.
    pub fn save(&self, path: &Path) -> Result<()> {
        ensure!(!is_run_file(path), "path: {} is a file of a run; choose another path", path.display());
        write_atomically(path, self.to_json().as_bytes())
    }

    /// The length of one observation.
    pub fn count_inputs(&self) -> usize {
        self.controller.count_inputs()
    }

    /// The genes, in the order that [`super::Simulator::evaluate_genomes`] takes.
    pub fn get_genome(&self) -> &[f32] {
        &self.controller.genome
    }

    /// One step: two outputs for each row of `observations`. Each row has its own recurrent state.
    pub fn compute_actions(&mut self, observations: &[f32]) -> Result<Vec<f32>> {
        let row_count = check_matrix("observations", observations, self.count_inputs(), f32::MAX)?;
        self.check_row_count("observations", row_count)?;
        self.memories.resize_with(row_count, || self.controller.create_memory());
        let rows = observations.chunks(self.count_inputs()).zip(&mut self.memories);
        Ok(rows.flat_map(|(inputs, memory)| self.controller.compute_outputs(inputs, memory)).collect())
    }

    /// Clears the recurrent state of the rows where `mask` is true, or without a mask of all rows.
    pub fn reset(&mut self, mask: Option<&[bool]>) -> Result<()> {
        let Some(mask) = mask else {
            self.memories.clear();
            return Ok(());
        };
        self.check_row_count("mask", mask.len())?;
        for (memory, _) in self.memories.iter_mut().zip(mask).filter(|(_, is_selected)| **is_selected) {
            memory.fill(0.0);
        }
        Ok(())
    }

    fn check_row_count(&self, name: &str, actual: usize) -> Result<()> {
        let expected = self.memories.len();
        ensure!(
            expected == 0 || actual == expected || !self.controller.topology.is_recurrent(),
            "{name}: expected {expected} rows, as the recurrent state has, got {actual}; call reset() to change the number"
        );
        Ok(())
    }
}

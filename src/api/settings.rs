//! An experiment's settings as JSON, for hosts in other languages.

use std::path::Path;

use super::values::parse_json;
use crate::experiment::yaml::to_tree;
use crate::experiment::{Experiment, Kind, Loader, Override, Source, TaskName};
use crate::validation::{Context, Result};

impl Experiment {
    /// As [`Self::open`], but each override is a dotted key and its value as JSON.
    pub fn open_with_json(name: &Path, overrides: &[(String, String)]) -> Result<Self> {
        let parse_override =
            |(key, json): &(String, String)| Ok(Override::new(key, parse_json(json).context(key)?));
        let overrides: Vec<Override> = overrides.iter().map(parse_override).collect::<Result<_>>()?;
        let mut loader = Loader::open(&Source::find(Kind::Experiment, name)?)?;
        loader.override_label = "overrides";
        loader.load_strictly(&overrides)
    }

    /// Every setting, with the arenas in full.
    pub fn to_json(&self) -> String {
        to_tree(self).to_string()
    }

    /// Reads the output of [`Self::to_json`].
    pub fn from_json(json: &str) -> Result<Self> {
        Self::from_saved(parse_json(json)?)
    }
}

/// The names of the built-in experiments that evolve a neural controller.
pub fn list_evolution_presets() -> Vec<&'static str> {
    let is_evolution = |name: &&str| {
        Source::find_in(Kind::Experiment, name, None)
            .and_then(|source| source.read_tree(Kind::Experiment))
            .is_ok_and(|tree| tree["task"] != TaskName::Goal.as_str())
    };
    Kind::Experiment.list_names().filter(is_evolution).collect()
}

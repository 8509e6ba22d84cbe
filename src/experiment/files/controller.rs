//! Reading and writing a neural controller's file.

use serde_json::Value;

use super::builtin::Kind;
use super::source::{MAX_DATA_SIZE, Source};
use super::yaml::{from_tree, to_tree};
use crate::evolution::{Controller, ControllerFile};
use crate::validation::{Context, Error, Result, ensure};

/// Numerical libraries and spreadsheets may write 8 as `8.0`.
pub(super) fn to_whole_number(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// A policy of either kind, as JSON or YAML.
pub(super) fn read_document(source: &Source) -> Result<Value> {
    if source.get_path().is_none() || source.has_extension(&["yaml", "yml"]) {
        return source.read_tree(Kind::Controller);
    }
    let mut document: Value = serde_json::from_str(&source.read_text(MAX_DATA_SIZE)?)
        .map_err(|error| Error::Input(format!("it is not valid JSON: {error}")))?;
    if let Some(count) = document["inputs"].as_f64().and_then(to_whole_number) {
        document["inputs"] = count.into();
    }
    Ok(document)
}

pub fn read_controller(source: &Source) -> Result<Controller> {
    let read = || {
        let document = if source.has_extension(&["csv"]) { Value::Null } else { read_document(source)? };
        ensure!(
            !document.is_null() && document["kind"] != "classifiers",
            "it holds rules for the goal task, and this experiment needs a neural network"
        );
        Controller::try_from(&from_tree::<ControllerFile>(&document)?)
    };
    read().context(source)
}

/// In the format of `champion.json`.
pub fn format_controller(controller: &Controller) -> String {
    format!("{:#}\n", to_tree(&ControllerFile::from(controller)))
}

//! Brings the documents of an earlier format up to the present one, in memory.
//!
//! A new format adds one entry to `STEPS`. Steps work on untyped documents, so that no later change to a type affects them.

pub mod format_1;

use std::path::Path;

use serde_json::Value;

use super::FORMAT;
use super::checkpoint::Checkpoint;
use super::files::{CHECKPOINT, MANIFEST, create_damage_error};
use crate::validation::{Error, Result};

/// From one format to the next.
struct Step {
    checkpoint: fn(&Path, Value) -> Result<Value>,
    manifest: fn(Value) -> Value,
    /// It leaves settings of a later format unchanged.
    settings: fn(&mut Value),
}

const STEPS: [Step; FORMAT as usize - 1] = [Step {
    checkpoint: format_1::migrate_checkpoint,
    manifest: format_1::migrate_manifest,
    settings: format_1::migrate_settings,
}];

fn list_steps(format: u64, file: &str) -> Result<&'static [Step]> {
    let index = format.checked_sub(1).ok_or_else(|| create_damage_error(file, "it names no format"))?;
    STEPS.get(index as usize..).ok_or_else(|| {
        Error::Failed(format!(
            "it is in format {format}, and this kheplab reads up to format {FORMAT}; install a newer kheplab"
        ))
    })
}

pub fn migrate_checkpoint(directory: &Path, format: u32, body: &[u8]) -> Result<Checkpoint> {
    let steps = list_steps(format.into(), CHECKPOINT)?;
    let document = decode_document(body).map_err(|error| create_damage_error(CHECKPOINT, error))?;
    let document =
        steps.iter().try_fold(document, |document, step| (step.checkpoint)(directory, document))?;
    serde_json::from_value(document).map_err(|error| create_damage_error(CHECKPOINT, error))
}

pub fn migrate_manifest(document: Value) -> Result<Value> {
    let steps = list_steps(document["format"].as_u64().unwrap_or(0), MANIFEST)?;
    Ok(steps.iter().fold(document, |document, step| (step.manifest)(document)))
}

pub fn migrate_settings(mut settings: Value) -> Value {
    STEPS.iter().for_each(|step| (step.settings)(&mut settings));
    settings
}

fn decode_document(mut bytes: &[u8]) -> std::io::Result<Value> {
    rmpv::decode::read_value(&mut bytes).map(|value| convert_to_json("", value)).map_err(Into::into)
}

fn convert_to_json(key: &str, value: rmpv::Value) -> Value {
    match value {
        // Format 1 stores the state of a noise generator in the bits of a float, which may be a NaN.
        rmpv::Value::F32(state) if key == "noise" => state.to_bits().into(),
        rmpv::Value::F32(number) => f64::from(number).into(),
        rmpv::Value::F64(number) => number.into(),
        rmpv::Value::Integer(number) => number.as_u64().map_or_else(|| number.as_i64().into(), Value::from),
        rmpv::Value::Boolean(boolean) => boolean.into(),
        rmpv::Value::String(text) => text.into_str().into(),
        rmpv::Value::Array(items) => items.into_iter().map(|item| convert_to_json("", item)).collect(),
        rmpv::Value::Map(entries) => entries
            .into_iter()
            .filter_map(|(key, value)| key.as_str().map(|key| (key.to_owned(), convert_to_json(key, value))))
            .collect(),
        rmpv::Value::Nil | rmpv::Value::Binary(_) | rmpv::Value::Ext(..) => Value::Null,
    }
}

//! Checks of the matrices and JSON that callers pass.

use serde_json::Value;

use crate::validation::{Error, Result, bail, ensure};

/// Returns the number of rows. Every value must be a number within ±`limit`.
pub fn check_matrix(name: &str, values: &[f32], column_count: usize, limit: f32) -> Result<usize> {
    ensure!(
        values.len().is_multiple_of(column_count),
        "{name}: expected rows of {column_count} values, got {} values",
        values.len()
    );
    let is_valid = |value: &f32| value.abs() <= limit;
    // A fold with no early exit is vectorised.
    if values.iter().fold(0_u32, |invalid, value| invalid | u32::from(!is_valid(value))) != 0
        && let Some(index) = values.iter().position(|value| !is_valid(value))
    {
        let (row, column) = (index / column_count, index % column_count);
        let range = if limit < f32::MAX { format!(" from -{limit} to {limit}") } else { String::new() };
        bail!("{name}[{row}, {column}]: expected a finite number{range}, got {}", values[index]);
    }
    Ok(values.len() / column_count)
}

pub fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| Error::Input(format!("invalid JSON: {error}")))
}

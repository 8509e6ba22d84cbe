//! The axes that every drawing of an archive shares.

use crate::evolution::Archive;

/// The ranges of the first two descriptors: the grid's bounds, or else from the origin to the farthest entry.
pub fn compute_axis_ranges(archive: &Archive) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| match &archive.grid {
        Some(grid) => grid.bounds.get(axis).copied().unwrap_or([0.0, 1.0]),
        None => {
            let values = archive.entries.iter().map(|entry| f64::from(entry.descriptor[axis]));
            [values.clone().fold(0.0, f64::min), values.fold(1e-6, f64::max)]
        }
    })
}

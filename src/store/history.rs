//! A run's history. `history.bin` holds its rows as little-endian `f64`s, with NaN for a value that was not measured.
//! `history.csv` is a copy for people and other programs, and is never read back.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use super::curves::Curves;
use super::files::{HISTORY_CSV, move_to_backup, write_atomically};
use crate::experiment::HistoryRow;
use crate::validation::{IoContext, Result};

#[derive(Clone, Debug, Default)]
pub struct History {
    pub columns: Vec<String>,
    /// Row after row.
    pub cells: Vec<f64>,
}

impl History {
    pub fn decode(columns: Vec<String>, bytes: &[u8]) -> Self {
        Self { columns, cells: bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect() }
    }

    pub fn encode(&self) -> Vec<u8> {
        self.cells.iter().flat_map(|cell| cell.to_le_bytes()).collect()
    }

    pub fn push(&mut self, row: &HistoryRow) {
        self.cells.extend(self.columns.iter().map(|column| row.get(column).unwrap_or(f64::NAN)));
    }

    pub fn iterate_rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.columns.len().max(1))
    }

    /// `iteration` counts from 1.
    pub fn get_cell(&self, iteration: u32, column: &str) -> Option<f64> {
        let index = self.columns.iter().position(|own| own == column)?;
        self.iterate_rows()
            .nth(iteration.checked_sub(1)? as usize)
            .map(|row| row[index])
            .filter(|cell| !cell.is_nan())
    }

    pub fn to_curves(&self) -> Curves {
        let mut curves = Curves::new(&self.columns);
        self.iterate_rows().for_each(|row| curves.push(row));
        curves
    }

    /// The rows as CSV, with no header.
    fn format_rows(&self) -> String {
        let format_cell = |cell: &f64| if cell.is_nan() { String::new() } else { cell.to_string() };
        self.iterate_rows()
            .map(|row| row.iter().map(format_cell).collect::<Vec<_>>().join(",") + "\n")
            .collect()
    }
}

/// Keeps `history.csv` equal to the history.
#[derive(Default)]
pub struct CsvMirror {
    /// The file's length and modification time after the last write.
    file_stamp: Option<(u64, SystemTime)>,
}

impl CsvMirror {
    /// Appends `new_rows`, or writes the whole history if anything else has touched the file.
    pub fn update(
        &mut self,
        directory: &Path,
        new_rows: &History,
        read_history: impl FnOnce() -> Result<History>,
    ) -> Result<()> {
        let path = directory.join(HISTORY_CSV);
        let read_stamp = || fs::metadata(&path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        if self.file_stamp.take().is_some_and(|file_stamp| Some(file_stamp) == read_stamp()) {
            let appended = File::options()
                .append(true)
                .open(&path)
                .and_then(|mut file| file.write_all(new_rows.format_rows().as_bytes()));
            appended.io_context("write", &path)?;
        } else {
            let history = read_history()?;
            let text = history.columns.join(",") + "\n" + &history.format_rows();
            let existing = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).replace('\r', "");
            if !text.starts_with(&existing) {
                move_to_backup(&path)?;
            }
            write_atomically(&path, text.as_bytes())?;
        }
        self.file_stamp = read_stamp();
        Ok(())
    }
}

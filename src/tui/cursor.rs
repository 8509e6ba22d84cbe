//! An index in a list that scrolls.

use std::ops::Range;

use super::keys::{Action, MoveDirection};

const PAGE_SIZE: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor(pub usize);

impl Cursor {
    /// The list may have shrunk since the cursor last moved.
    pub fn clamp_to(self, length: usize) -> usize {
        self.0.min(length.saturating_sub(1))
    }

    /// Ignores actions that are not movements.
    pub fn apply_action(&mut self, action: Action, length: usize) {
        let index = self.clamp_to(length);
        self.0 = match action {
            Action::Move(MoveDirection::Up) => index.saturating_sub(1),
            Action::Move(MoveDirection::Down) => index + 1,
            Action::PageUp => index.saturating_sub(PAGE_SIZE),
            Action::PageDown => index + PAGE_SIZE,
            Action::First => 0,
            Action::Last => length,
            _ => index,
        };
        self.0 = self.clamp_to(length);
    }

    /// The entries to show on `row_count` rows, with the cursor near the middle.
    pub fn get_window(self, length: usize, row_count: usize) -> Range<usize> {
        let first = self.0.saturating_sub(row_count / 2).min(length.saturating_sub(row_count));
        first..length.min(first + row_count)
    }
}

//! One file for each pane. A pane is a pure function of its arguments.

pub mod activation;
pub mod archive;
pub mod arena;
pub mod curves;
pub mod flows;
pub mod ledger;
pub mod links;
pub mod population;
pub mod rules;
pub mod sensors;
pub mod timeline;
pub mod values;
pub mod world;

use ratatui::layout::{Constraint, Layout, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Arena,
    Sensors,
    Units,
    Inputs,
    Terms,
    Archive,
    World,
    Rewiring,
    Outflows,
    LevelChart,
    Curves,
    Population,
    Rules,
    Activation,
    Links,
    ActivationBreakdown,
    Timeline,
    Facts,
    Runs,
}

/// Splits an area into columns in these proportions, which add up to 79 to give them exactly at 80x24.
pub fn split_columns<const N: usize>(area: Rect, weights: [u16; N]) -> [Rect; N] {
    Layout::horizontal(weights.map(Constraint::Fill)).areas(area)
}

/// Likewise into rows, of which there are 20 at 80x24.
pub fn split_rows<const N: usize>(area: Rect, weights: [u16; N]) -> [Rect; N] {
    Layout::vertical(weights.map(Constraint::Fill)).areas(area)
}

/// Splits off `height` rows at the top.
pub fn split_top(area: Rect, height: usize) -> [Rect; 2] {
    Layout::vertical([Constraint::Length(height.min(area.height.into()) as u16), Constraint::Fill(1)])
        .areas(area)
}

/// The area of a pane that is hidden until it has the focus.
pub const HIDDEN: Rect = Rect::ZERO;

/// Whether a screen has room for its secondary panes.
pub fn is_large(area: Rect) -> bool {
    area.width >= 115 && area.height >= 30
}

/// Splits off `width` columns on the right.
pub fn split_right(area: Rect, width: usize) -> [Rect; 2] {
    Layout::horizontal([Constraint::Fill(1), Constraint::Length(width.min(area.width.into()) as u16)])
        .areas(area)
}

/// Splits off `height` rows at the bottom.
pub fn split_bottom(area: Rect, height: usize) -> [Rect; 2] {
    split_top(area, usize::from(area.height).saturating_sub(height))
}

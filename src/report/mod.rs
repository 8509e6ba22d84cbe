//! Presents results: drawings in text and SVG, tables, statistics and sentences.

pub mod archive;
pub mod c_source;
mod canvas;
mod chart;
mod comparison;
pub mod diagnosis;
pub mod facts;
pub mod figures;
mod glyphs;
mod heat_map;
mod line;
pub mod listing;
pub mod papers;
pub mod records;
mod scene;
mod statistics;
mod table;
mod weights;

pub use canvas::{Canvas, Layer};
pub use chart::Chart;
pub use comparison::{Comparison, Sample, find_differing_keys};
pub use glyphs::Glyphs;
pub use heat_map::HeatMap;
pub use line::Line;
pub use scene::{Scene, View};
pub use statistics::compute_mean;
pub use table::{Format, Table};

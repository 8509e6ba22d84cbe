//! Arenas: their files, and the structures that are derived from their geometry.

pub mod free_space;
mod generator;
pub mod grid_choice;
pub mod import;
pub mod model;
pub mod obstacles;
pub mod occlusion;
mod outline;
mod parse;
mod room;
pub mod shortest_paths;
pub mod spatial_index;
mod text_map;
mod visibility;

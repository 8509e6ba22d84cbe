//! Neural networks: their shapes, their evaluation and their file format.

pub mod controller;
pub mod file;
pub mod forward;
pub mod plan;
pub mod radial_basis;
pub mod topology;

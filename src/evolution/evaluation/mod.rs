//! Running genomes on trials, on every core and at the widest SIMD level.

pub mod evaluator;
pub mod kernel;
pub mod parallel;
pub mod racing;

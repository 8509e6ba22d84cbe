//! The goal robot: a network and a classifier system that drive the simulator.

pub mod action_set;
mod batched;
pub mod config;
pub mod episode;
mod formula_inputs;
pub mod learner;
pub mod motion;
pub mod observation;
pub mod recovery;
pub mod state;
pub mod testing;

//! The robot: its settings, its state in a batch, its motion and its collisions.

pub mod batch;
pub mod collision;
pub mod kinematics;
pub mod motion;
pub mod neighbourhood;
pub mod settings;

//! Reading and writing experiments, arenas, action networks and policies.

pub mod arena;
pub mod builtin;
pub mod controller;
pub mod emit;
pub mod rules;
pub mod source;
pub mod table;
mod text_map;
pub mod yaml;

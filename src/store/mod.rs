//! The run directory: written so that a crash at any moment leaves it valid, and read while it is being written.

mod catalogue;
mod checkpoint;
mod curves;
mod deletion;
mod destination;
mod entry;
mod files;
mod history;
mod lock;
mod manifest;
mod migration;
mod naming;
mod run;
mod snapshots;
mod writer;

pub use catalogue::{find_run, find_run_directories, list_runs, sort_naturally};
pub use curves::{Curves, Span};
pub use deletion::delete_run;
pub use destination::Destination;
pub use entry::{Entry, Status, is_run};
pub use files::{list_numbered_paths, write_atomically, write_note};
pub use manifest::Summary;
pub use naming::{LAB_DIRECTORY, check_run_directory, check_run_name, is_run_file};
pub use run::{PolicySelector, Run};
pub use writer::{Journal, RunState, Writer};

/// Incremented when the layout of a run changes. `migration` then gains a step, so that every earlier format still opens.
pub const FORMAT: u32 = 2;

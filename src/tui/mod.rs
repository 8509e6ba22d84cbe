//! The lab: tabs of screens, each a set of panes, on a terminal that may be slow or may disconnect.

mod app;
mod cursor;
mod dialog;
mod event_loop;
mod events;
mod frame;
mod job;
mod keys;
mod pane_writer;
mod panes;
mod screen;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

pub use app::InitialScreen;
pub use event_loop::open;
pub use screens::ExperimentSpec;

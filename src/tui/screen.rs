//! What every screen of the lab does.

use std::any::Any;
use std::time::{Duration, Instant};

use crossbeam_channel::Select;
use ratatui::layout::Rect;

use super::dialog::Dialog;
use super::keys::{Action, Scope};
use super::pane_writer::PaneWriter;
use super::panes::Pane;
use super::screens::ExperimentSpec;
use super::theme::TextStyle;
use crate::runner::{Session, Worker};
use crate::validation::Result;

/// The shortest time between two frames of an animation.
pub const FRAME_INTERVAL: Duration = Duration::from_millis(67);

pub trait Screen: Any {
    fn get_scope(&self) -> Scope;

    /// One line that says what the robot is trying to do, or what the screen is for.
    fn describe_purpose(&self) -> String;

    /// What its tab is called, if not by the tab's own name.
    fn get_tab_name(&self) -> Option<String> {
        None
    }

    /// For the top line, the most important last: the first are dropped if there is no room.
    fn list_status_fields(&self) -> Vec<String>;

    /// A sentence for the bottom border, for as long as it applies.
    fn get_status_message(&self) -> Option<(String, TextStyle)> {
        None
    }

    /// The panes, in the order that Tab visits them. Each area includes the pane's top and left border.
    /// A pane with an empty area is hidden until it has the focus, and then fills the screen.
    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)>;

    fn draw(&self, pane: Pane, writer: &mut PaneWriter);

    fn handle_action(&mut self, action: Action, focus: Pane) -> Result<Response>;

    /// Processes pending messages and elapsed time. It is called only while the screen is visible, with no dialog over it.
    fn update(&mut self, now: Instant) -> Result<Response>;

    /// Whether Esc has something to stop, before it would close the screen.
    fn is_busy(&self) -> bool {
        false
    }

    /// When `update` is next due, if nothing arrives before.
    fn get_deadline(&self) -> Option<Instant>;

    /// Adds the channels that `update` drains.
    fn register_receivers<'a>(&'a self, _: &mut Select<'a>) {}

    /// The worker that must be stopped before leaving.
    fn get_worker(&self) -> Option<&Worker> {
        None
    }
}

/// What a screen asks the application to do.
pub enum Response {
    None,
    ShowMessage(String),
    ShowDialog(Dialog),
    Open(Box<dyn Screen>),
    /// Open a screen in the stepper's tab.
    OpenStepper(Box<dyn Screen>),
    /// Resume this run in its task's tab.
    Resume(Box<Session>),
    /// Start this experiment in its task's tab.
    Start(Box<ExperimentSpec>),
}

/// Measures the time between frames.
#[derive(Clone, Copy)]
pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Seconds since the last call. Time spent paused or hidden does not count.
    pub fn take_elapsed_seconds(&mut self, now: Instant) -> f64 {
        now.saturating_duration_since(std::mem::replace(&mut self.0, now))
            .min(2 * FRAME_INTERVAL)
            .as_secs_f64()
    }

    pub fn get_next_frame_time(self) -> Instant {
        self.0 + FRAME_INTERVAL
    }
}

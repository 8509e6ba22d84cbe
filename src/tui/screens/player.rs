//! Playing at a chosen speed.

use std::time::Instant;

use crate::action_selection::Direction;
use crate::tui::screen::Clock;

const SPEEDS: [u32; 9] = [1, 2, 5, 10, 20, 50, 100, 1000, 10_000];

pub struct Player {
    /// An index in the table of speeds.
    speed_index: usize,
    clock: Option<Clock>,
    /// The part of a step that is already due.
    pending_steps: f64,
}

impl Player {
    /// Paused, at about `per_second` steps a second.
    pub fn new(per_second: u32) -> Self {
        Self {
            speed_index: SPEEDS.partition_point(|&speed| speed < per_second),
            clock: None,
            pending_steps: 0.0,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.clock.is_some()
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        (self.clock, self.pending_steps) = (is_playing.then(Clock::start), 0.5);
    }

    pub fn change_speed(&mut self, direction: Direction) {
        self.speed_index = match direction {
            Direction::Forward => (self.speed_index + 1).min(SPEEDS.len() - 1),
            Direction::Back => self.speed_index.saturating_sub(1),
        };
    }

    /// The steps that are due since the last call.
    pub fn take_due_steps(&mut self, now: Instant) -> u64 {
        self.pending_steps += self.clock.as_mut().map_or(0.0, |clock| clock.take_elapsed_seconds(now))
            * f64::from(SPEEDS[self.speed_index]);
        let whole = self.pending_steps.floor();
        self.pending_steps -= whole;
        whole as u64
    }

    pub fn get_deadline(&self) -> Option<Instant> {
        self.clock.map(Clock::get_next_frame_time)
    }

    pub fn describe(&self) -> String {
        format!("{}/s, {}", SPEEDS[self.speed_index], if self.is_playing() { "playing" } else { "paused" })
    }
}

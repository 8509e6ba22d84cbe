//! Moving the cursor. A seek runs in time slices, so that a key press can cancel it.

use std::time::{Duration, Instant};

use super::Stepper;
use crate::action_selection::{DebugTarget, Direction, Unit};

const TIME_SLICE: Duration = Duration::from_millis(15);
/// While the stepper is idle, snapshots are stored up to this tick, so that later seeks are fast.
const MAX_PREFETCH_TICKS: u64 = 1_000_000;
pub const MAX_PREFETCH_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeekRequest {
    Steps(Direction, Unit, u64),
    Tick(u64),
    Breakpoint(Direction),
}

impl Stepper {
    /// Runs `seek_request` for one time slice, and returns a status message if it hit a breakpoint or found none.
    pub(super) fn run_seek(&mut self) -> Option<String> {
        let (start_time, budget) = (Instant::now(), self.timeline.get_current().estimate_phase_budget());
        let mut status_message = None;
        while let Some(seek_request) = self.seek_request.filter(|_| start_time.elapsed() < TIME_SLICE) {
            let (timeline, breakpoints) = (&mut self.timeline, &self.breakpoints);
            let (origin, find_breakpoint) = (timeline.get_current().position, |target: &DebugTarget| {
                breakpoints.iter().copied().find(|&it| target.is_at_breakpoint(it))
            });
            let arrived = match seek_request {
                SeekRequest::Tick(tick) => timeline.seek_tick(tick, budget),
                SeekRequest::Breakpoint(direction) => {
                    let ends_trial = |target: &DebugTarget| {
                        target.get_trial().is_some() && target.is_end_of(Unit::Episode)
                    };
                    timeline.seek_match(direction, budget, |target| {
                        find_breakpoint(target).is_some() || ends_trial(target)
                    })
                }
                SeekRequest::Steps(direction, unit, _) => {
                    let stops_at_breakpoints = self.player.is_playing();
                    timeline.seek_match(direction, budget, |target| {
                        target.is_end_of(unit) || (stops_at_breakpoints && find_breakpoint(target).is_some())
                    })
                }
            };
            let (current, is_stuck) =
                (timeline.get_current(), !arrived && timeline.get_current().position == origin);
            let breakpoint = find_breakpoint(current).filter(|_| {
                arrived && (self.player.is_playing() || matches!(seek_request, SeekRequest::Breakpoint(_)))
            });
            status_message = match (breakpoint, seek_request) {
                (Some(breakpoint), _) => {
                    Some(format!("Breakpoint: {}.", current.describe_breakpoint(breakpoint)))
                }
                (None, SeekRequest::Breakpoint(_)) if arrived => {
                    Some("The trial ends here, and no breakpoint was hit.".into())
                }
                (None, SeekRequest::Breakpoint(_)) if is_stuck => {
                    Some("No breakpoint is hit that way.".into())
                }
                _ => None,
            };
            if is_stuck || breakpoint.is_some() {
                self.player.set_playing(false);
            }
            self.seek_request = match seek_request {
                _ if is_stuck || breakpoint.is_some() => None,
                SeekRequest::Steps(direction, unit, count @ 2..) if arrived => {
                    Some(SeekRequest::Steps(direction, unit, count - 1))
                }
                _ => (!arrived).then_some(seek_request),
            };
        }
        self.refresh_pane_data();
        status_message
    }

    pub(super) fn prefetch_snapshots(&mut self) {
        let (start_time, budget) = (Instant::now(), self.timeline.get_current().estimate_phase_budget());
        let has_more_ticks = self.timeline.prefetch(budget).is_some_and(|tick| tick < MAX_PREFETCH_TICKS);
        self.prefetch_time_left = if has_more_ticks {
            self.prefetch_time_left.saturating_sub(start_time.elapsed())
        } else {
            Duration::ZERO
        };
    }
}

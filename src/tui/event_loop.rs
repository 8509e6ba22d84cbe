//! One blocking select over keys, snapshots and the terminal, and no more frames than a slow link can carry.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select};
use ratatui::layout::Rect;
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use signal_hook::consts::SIGSTOP;
use signal_hook::low_level::raise;

use super::app::{App, InitialScreen, Request};
use super::events::{Event, spawn_event_threads};
use super::screen::FRAME_INTERVAL;
use super::terminal::Terminal;
use super::theme::Theme;
use crate::report::Glyphs;
use crate::validation::{Error, Result};

/// The bandwidth limit at 80x24 for frames that no key requested. A larger screen gets more, by the square root of its area.
const BYTES_PER_SECOND: f64 = 8000.0;
/// How long to wait for the last checkpoints when the user quits, and after a signal.
const QUIT_SAVE_TIMEOUT: Duration = Duration::from_secs(10);
const SIGNAL_SAVE_TIMEOUT: Duration = Duration::from_millis(1300);

/// Runs the lab until it is quit, and returns the directories of the runs that it was saving.
pub fn open(initial_screen: InitialScreen, runs: PathBuf, glyphs: Glyphs) -> Result<Vec<PathBuf>> {
    let events = spawn_event_threads()?;
    let mut app = App::new(initial_screen, runs, Theme::detect(glyphs))?;
    let mut terminal = Terminal::open()?;
    let outcome = catch_unwind(AssertUnwindSafe(|| run_event_loop(&mut app, &mut terminal, &events)));
    let outcome = outcome.unwrap_or_else(|_| {
        let message =
            events.try_iter().find_map(|event| if let Event::Panicked(it) = event { Some(it) } else { None });
        Err(create_internal_error(&message.unwrap_or_default()))
    });
    let saved = app.close(Instant::now() + *outcome.as_ref().unwrap_or(&SIGNAL_SAVE_TIMEOUT));
    drop(terminal);
    outcome.and(saved)
}

/// A shell with job control gives each job a process group other than the session leader's.
fn has_job_control() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

fn create_internal_error(message: &str) -> Error {
    Error::Failed(format!("the lab stopped on an internal error: {message}"))
}

/// Returns the timeout for the last save.
fn run_event_loop(app: &mut App, terminal: &mut Terminal, events: &Receiver<Event>) -> Result<Duration> {
    let (mut next_frame, mut is_requested) = (Instant::now(), true);
    loop {
        for event in events.try_iter() {
            if let ControlFlow::Break(save_timeout) = handle_event(event, app, terminal, events)? {
                return Ok(save_timeout);
            }
            is_requested = true;
        }
        let now = Instant::now();
        app.update(now);
        let Ok(is_idle) = terminal.is_idle() else { return Ok(SIGNAL_SAVE_TIMEOUT) };
        let is_due = is_requested || now >= next_frame;
        if is_idle && is_due {
            let bytes = terminal.draw_frame(app.draw(terminal.get_area()))?;
            let is_throttled = !std::mem::take(&mut is_requested) && bytes > 0;
            next_frame = if is_throttled {
                now + compute_send_duration(bytes, terminal.get_area()).max(FRAME_INTERVAL)
            } else {
                now
            };
        }

        let mut select = Select::new();
        select.recv(events);
        if !is_idle {
            select.recv(&terminal.written);
        }
        app.register_receivers(&mut select);
        match app.get_deadline().into_iter().chain((!is_due).then_some(next_frame)).min() {
            Some(deadline) => _ = select.ready_deadline(deadline),
            None => _ = select.ready(),
        }
    }
}

fn compute_send_duration(bytes: usize, screen: Rect) -> Duration {
    let bytes_per_second = BYTES_PER_SECOND * (f64::from(screen.area()) / (80.0 * 24.0)).sqrt().max(1.0);
    Duration::from_secs_f64(bytes as f64 / bytes_per_second)
}

fn handle_event(
    event: Event,
    app: &mut App,
    terminal: &mut Terminal,
    events: &Receiver<Event>,
) -> Result<ControlFlow<Duration>> {
    match event {
        Event::Paste(text) => app.handle_paste(&text),
        Event::Key(key, arrival) => match app.handle_key(key, arrival) {
            Some(Request::Suspend) if !has_job_control() => {
                app.show_error("There is no shell to return from, so Ctrl-Z is refused; q saves and quits.")
            }
            Some(Request::Quit) => return Ok(ControlFlow::Break(QUIT_SAVE_TIMEOUT)),
            Some(Request::Repaint) => terminal.clear_screen()?,
            Some(Request::Suspend) => {
                terminal.leave_raw_mode();
                // To the whole process group, as the terminal would, or a script around the lab would hang.
                kill_current_process_group(Signal::TSTP).map_err(std::io::Error::from)?;
                events.iter().find(|event| matches!(event, Event::Suspend | Event::Ended));
                raise(SIGSTOP)?;
            }
            None => {}
        },
        Event::Resized => terminal.clear_screen()?,
        Event::Suspend if !has_job_control() => {}
        Event::Suspend => {
            terminal.leave_raw_mode();
            raise(SIGSTOP)?;
        }
        Event::Continued if terminal.enter_raw_mode().is_ok() => {}
        Event::Continued | Event::Ended => return Ok(ControlFlow::Break(SIGNAL_SAVE_TIMEOUT)),
        Event::Panicked(message) => return Err(create_internal_error(&message)),
    }
    Ok(ControlFlow::Continue(()))
}

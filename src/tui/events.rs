//! Keys, signals and panics, gathered on one channel by threads that are never joined.

use std::io;
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};
use crossterm::event::{self, KeyEvent, KeyEventKind};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use crate::runner::signals::record_signal;

/// After a hang-up the process exits after this timeout, even if a save is incomplete. Checkpoints are atomic.
const HANG_UP_TIMEOUT: Duration = Duration::from_millis(1800);

/// How a key arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Alone,
    /// Together with the key before it, as text does that is pasted into a terminal without bracketed paste.
    InBurst,
}

pub enum Event {
    Key(KeyEvent, Arrival),
    Paste(String),
    Resized,
    Suspend,
    Continued,
    /// A signal asked the process to end, or the terminal is gone.
    Ended,
    /// Some thread panicked, with this message.
    Panicked(String),
}

pub fn spawn_event_threads() -> io::Result<Receiver<Event>> {
    let (sender, events) = unbounded();
    let (signal_sender, panic_sender) = (sender.clone(), sender.clone());
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            if [SIGINT, SIGTERM].contains(&signal) {
                record_signal(signal);
            }
            _ = signal_sender.send(match signal {
                SIGTSTP => Event::Suspend,
                SIGCONT => Event::Continued,
                _ => Event::Ended,
            });
            if signal == SIGHUP {
                std::thread::sleep(HANG_UP_TIMEOUT);
                std::process::exit(1);
            }
        }
    });
    // After a hang-up, `read` may spin for ever.
    std::thread::spawn(move || {
        let mut arrival = Arrival::Alone;
        while let Ok(event) = event::read() {
            let next_arrival =
                if event::poll(Duration::ZERO).unwrap_or(false) { Arrival::InBurst } else { Arrival::Alone };
            let arrival = std::mem::replace(&mut arrival, next_arrival);
            _ = match event {
                event::Event::Key(key) if key.kind != KeyEventKind::Release => {
                    sender.send(Event::Key(key, arrival))
                }
                event::Event::Paste(text) => sender.send(Event::Paste(text)),
                event::Event::Resize(..) => sender.send(Event::Resized),
                _ => Ok(()),
            };
        }
        _ = sender.send(Event::Ended);
    });
    // Printing now would be lost with the alternate screen, so the message waits until the terminal is restored.
    std::panic::set_hook(Box::new(move |panic| _ = panic_sender.send(Event::Panicked(panic.to_string()))));
    Ok(events)
}

//! SIGINT and SIGTERM: save first, and then end by the signal, so that a shell loop stops too.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::validation::{Cancellation, Result};

/// `timeout` and Slurm send a signal twice. A signal that comes later than this after the first ends the process at once.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

static FIRST_SIGNAL: OnceLock<(i32, Instant)> = OnceLock::new();

/// SIGHUP is not handled, since a handler would override `nohup`.
pub fn cancel_on_signal() -> Result<Cancellation> {
    let (mut signals, cancellation) = (Signals::new([SIGINT, SIGTERM])?, Cancellation::default());
    let handle = cancellation.clone();
    std::thread::spawn(move || {
        for signal in &mut signals {
            if record_signal(signal).elapsed() > GRACE_PERIOD {
                raise_recorded_signal();
            }
            handle.cancel();
        }
    });
    Ok(cancellation)
}

/// Returns when the first signal arrived.
pub fn record_signal(signal: i32) -> Instant {
    FIRST_SIGNAL.get_or_init(|| (signal, Instant::now())).1
}

pub fn has_received_signal() -> bool {
    FIRST_SIGNAL.get().is_some()
}

/// Ends the process if it has received a signal.
pub fn raise_recorded_signal() {
    if let Some((signal, _)) = FIRST_SIGNAL.get() {
        _ = emulate_default_handler(*signal);
    }
}

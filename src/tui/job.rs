//! Periodic work on another thread, so that key handling never blocks on I/O.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, TryRecvError, bounded};

const INTERVAL: Duration = Duration::from_millis(500);
/// The delay after slow work as a multiple of its duration, which limits the load on a shared server.
const IDLE_TIME_RATIO: u32 = 10;

pub enum Job<T> {
    Due(Instant),
    Running(Receiver<T>, Instant),
}

impl<T: Send + 'static> Job<T> {
    pub fn create_due() -> Self {
        Self::Due(Instant::now())
    }

    pub fn create_delayed() -> Self {
        Self::Due(Instant::now() + INTERVAL)
    }

    /// Starts the work if it is due, and returns its result once there is one.
    pub fn poll<W: FnOnce() -> T + Send + 'static>(
        &mut self,
        now: Instant,
        work: impl FnOnce() -> W,
    ) -> Option<T> {
        match self {
            Self::Due(due) if *due <= now => {
                let ((sender, result), work) = (bounded(1), work());
                std::thread::spawn(move || _ = sender.send(work()));
                *self = Self::Running(result, now);
                None
            }
            Self::Due(_) => None,
            Self::Running(result, start_time) => match result.try_recv() {
                Err(TryRecvError::Empty) => None,
                outcome => {
                    *self = Self::Due(now + INTERVAL.max((now - *start_time) * IDLE_TIME_RATIO));
                    outcome.ok()
                }
            },
        }
    }

    pub fn get_deadline(&self) -> Option<Instant> {
        if let Self::Due(due) = self { Some(*due) } else { None }
    }

    pub fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        if let Self::Running(result, _) = self {
            select.recv(result);
        }
    }
}

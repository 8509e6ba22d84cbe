//! Distributes a generation over threads. A generation can take less time than waking a sleeping thread.

use std::time::{Duration, Instant};

use rayon::Yield;

/// Longer than breeding a usual population takes, and short enough to waste little CPU time.
const SPIN_TIMEOUT: Duration = Duration::from_micros(150);

/// Runs `work` `thread_count` times at once, on this thread and the pool, and returns the results in any order.
pub fn run_on_threads<T: Send>(thread_count: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    let (sender, results) = crossbeam_channel::bounded(thread_count);
    let caller = rayon::current_thread_index();
    rayon::in_place_scope(|scope| {
        for _ in 1..thread_count {
            scope.spawn(|_| {
                _ = sender.send(work());
                let worker = rayon::current_thread_index();
                let has_work = move || {
                    worker == caller
                        || worker != rayon::current_thread_index()
                        || rayon::yield_now() == Some(Yield::Executed)
                };
                rayon::spawn(move || spin_until(has_work));
            });
        }
        _ = sender.send(work());
        spin_until(|| results.is_full());
    });
    results.try_iter().collect()
}

/// Runs `work` on this thread while another, if there may be another, runs `side_work`.
pub fn run_beside<T>(work: impl FnOnce() -> T, side_work: impl FnOnce() + Send) -> T {
    rayon::in_place_scope(|scope| {
        match rayon::current_num_threads() {
            1 => side_work(),
            _ => scope.spawn(|_| side_work()),
        }
        work()
    })
}

fn spin_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() && start.elapsed() < SPIN_TIMEOUT {
        std::thread::yield_now();
    }
}

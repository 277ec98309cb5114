//! Wall-clock time for profiles. The web has no clock in `std`, so time stands still there.

use std::time::{Duration, Instant};

/// Runs `f` and measures how long it took.
#[inline]
pub(crate) fn timed<R>(f: impl FnOnce() -> R) -> (R, Duration) {
    let start = (!cfg!(target_family = "wasm")).then(Instant::now);
    let result = f();
    (result, start.map_or(Duration::ZERO, |start| start.elapsed()))
}

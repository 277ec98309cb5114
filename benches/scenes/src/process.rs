//! What this process has used. Only Linux tells; elsewhere every figure is `None`.

use std::fs;
use std::time::Duration;

/// Resident bytes now.
pub fn resident_bytes() -> Option<u64> {
    status_bytes("VmRSS:")
}

/// The most resident bytes so far.
pub fn peak_bytes() -> Option<u64> {
    status_bytes("VmHWM:")
}

fn status_bytes(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

/// Time on a core, summed over the living threads.
pub fn cpu_time() -> Option<Duration> {
    // The kernel brings a running thread's figure up to date only when it schedules.
    std::thread::yield_now();
    let threads = fs::read_dir("/proc/self/task").ok()?;
    let times = threads.map(|thread| {
        let stats = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        stats.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
    });
    times.sum()
}

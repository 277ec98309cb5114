//! The errors that the plugin logs on this thread.

use std::cell::RefCell;

thread_local!(static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        ERRORS.with_borrow_mut(|errors| errors.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// Those since the last call.
pub fn errors() -> Vec<String> {
    _ = log::set_logger(&Logger).map(|()| log::set_max_level(log::LevelFilter::Error));
    ERRORS.take()
}

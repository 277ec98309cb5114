//! The primitives under the claim protocol: the standard library's, or loom's models of them.

pub(crate) use backend::*;

#[cfg(not(all(test, loom)))]
mod backend {
    pub use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

    /// Polls before a helper steals. Looking at another worker's seat costs its owner a cache miss,
    /// and most short stages are over by then.
    pub const POLLS_BEFORE_STEALING: u32 = 24;
    /// Polls before a waiting thread starts to offer its core to others: some tens of microseconds.
    const POLLS_BEFORE_YIELDING: u32 = 1024;
    /// Polls before an idle helper goes back to its pool: about a millisecond.
    pub const POLLS_BEFORE_LEAVING: u32 = POLLS_BEFORE_YIELDING + 4096;

    /// Waits a moment after `polls` fruitless polls.
    #[inline]
    pub fn pause(polls: u32) {
        if polls < POLLS_BEFORE_YIELDING { std::hint::spin_loop() } else { std::thread::yield_now() }
    }

    /// [`std::cell::UnsafeCell`] with loom's interface.
    pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub fn new(value: T) -> Self {
            Self(std::cell::UnsafeCell::new(value))
        }

        pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }
}

#[cfg(all(test, loom))]
mod backend {
    pub use loom::cell::UnsafeCell;
    pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

    pub const POLLS_BEFORE_STEALING: u32 = 0;
    pub const POLLS_BEFORE_LEAVING: u32 = 2;

    pub fn pause(_polls: u32) {
        loom::thread::yield_now();
    }
}

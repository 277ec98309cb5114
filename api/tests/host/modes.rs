//! Floating-point modes, set as a host would.

use std::hint::black_box;

pub use register::{MODES, get, set};

/// Calls `work` in a mode, and asserts that the mode is still set afterwards.
#[inline(never)]
pub fn in_mode(mode: u64, work: &mut dyn FnMut()) {
    let before = get();
    set(mode);
    black_box(work)();
    let after = get();
    set(before);
    assert_eq!(after, mode, "the host's mode was not put back");
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// Flush-to-zero, denormals-are-zero, both, and rounding down, up and toward zero.
    pub const MODES: &[u64] = &[0x9F80, 0x1FC0, 0x9FC0, 0x3F80, 0x5F80, 0x7F80];

    pub fn get() -> u64 {
        let mut bits = 0u32;
        // SAFETY: writes the four bytes.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits) };
        u64::from(bits & !0x3F)
    }

    pub fn set(mode: u64) {
        // SAFETY: no mode has a reserved bit, and the tests compute nothing of their own in one.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &(mode as u32)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// Flush-to-zero, and rounding up, down and toward zero.
    pub const MODES: &[u64] = &[1 << 24, 1 << 22, 2 << 22, 3 << 22];

    pub fn get() -> u64 {
        let bits;
        // SAFETY: has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits) };
        bits
    }

    pub fn set(mode: u64) {
        // SAFETY: no mode has a reserved bit, and the tests compute nothing of their own in one.
        unsafe { asm!("msr fpcr, {}", in(reg) mode) };
    }
}

//! The floating-point environment, which belongs to each thread.
//!
//! Audio engines, graphics drivers and libraries built with fast maths turn on flush-to-zero or change the rounding
//! mode, and new threads inherit that. Either would change the bits of a simulation.
#![allow(unsafe_code)]

use std::hint::black_box;

/// Calls `work` in the default environment: rounding to nearest, with subnormals and without traps.
///
/// The host's environment is back when this returns or unwinds. If that is the default, the cost is one read of
/// a register.
#[inline(always)]
pub fn with_default_fenv<R>(work: impl FnOnce() -> R) -> R {
    if register::is_default(register::read()) { work() } else { switched(work) }
}

/// Like [`with_default_fenv`], for calls that take nanoseconds. It gives the same results, but may leave the host's
/// traps on, and may raise the flag for a subnormal operand.
#[inline(always)]
pub fn with_default_rounding<R>(work: impl FnOnce() -> R) -> R {
    if rounds_as_default() { work() } else { switched(work) }
}

#[inline(always)]
fn rounds_as_default() -> bool {
    // Only AMD has SSE4a. There reading the register is slow (7 ns on Zen 5), while on Intel subnormals may be.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
    if is_x86_feature_detected!("sse4a") {
        return adds_as_default();
    }
    register::is_default(register::read())
}

/// Tells the rounding mode and the flushing of subnormals from one addition.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
#[inline(always)]
fn adds_as_default() -> bool {
    use std::arch::x86_64::{__m128i, _mm_cmpeq_epi32, _mm_movemask_epi8};
    use std::mem::transmute;

    const ULP: f32 = f32::EPSILON;
    const SUBNORMAL: f32 = f32::MIN_POSITIVE / 4.0;
    const TERMS: [[f32; 4]; 2] = [[1.0, 1.0, SUBNORMAL, 0.0], [0.75 * ULP, 0.25 * ULP, SUBNORMAL, 0.0]];
    const SUMS: [f32; 4] = [1.0 + ULP, 1.0, 2.0 * SUBNORMAL, 0.0];
    // SAFETY: SSE2 is enabled, any 16 bytes are a vector, and the instruction touches only its two registers. It is
    // assembly so that the compiler cannot work it out beforehand.
    unsafe {
        let [mut sums, addends] = transmute::<[[f32; 4]; 2], [__m128i; 2]>(TERMS);
        std::arch::asm!("addps {}, {}", inout(xmm_reg) sums, in(xmm_reg) addends, options(nomem, nostack));
        _mm_movemask_epi8(_mm_cmpeq_epi32(sums, transmute::<[f32; 4], __m128i>(SUMS))) == 0xFFFF
    }
}

#[cold]
#[inline(never)]
fn switched<R>(work: impl FnOnce() -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    call_switched(&mut || result = work.take().map(|work| work()));
    result.expect("the work was called once")
}

/// The compiler takes float arithmetic to be pure, and would move it across the writes of the register. It cannot
/// move what is behind a call to an unknown function, whose inputs and outputs are in memory.
#[inline(never)]
fn call_switched(work: &mut dyn FnMut()) {
    let _host = Restore(register::read());
    // SAFETY: the default is the environment that compiled code assumes.
    unsafe { register::write(register::DEFAULT) };
    black_box(work)();
}

struct Restore(register::Bits);

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: this thread was in that environment when the host called, and only returns to the host from here.
        unsafe { register::write(self.0) };
    }
}

/// MXCSR.
#[cfg(all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse", not(miri)))]
mod register {
    use std::arch::asm;
    use std::mem::MaybeUninit;

    pub type Bits = u32;
    /// Every exception is masked, and all else is clear.
    pub const DEFAULT: Bits = 0x1F80;
    /// These record the exceptions that have occurred, and steer nothing.
    const STATUS_FLAGS: Bits = 0x3F;

    #[inline(always)]
    pub fn is_default(bits: Bits) -> bool {
        bits & !STATUS_FLAGS == DEFAULT
    }

    #[inline(always)]
    pub fn read() -> Bits {
        let mut bits = MaybeUninit::uninit();
        // SAFETY: the instruction fills these four bytes, and does nothing else.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) bits.as_mut_ptr(), options(nostack, preserves_flags));
            bits.assume_init()
        }
    }

    /// # Safety
    /// `bits` must be [`DEFAULT`], or the host's own on the way back to it.
    pub unsafe fn write(bits: Bits) {
        // SAFETY: the caller's promise, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR.
#[cfg(all(target_arch = "aarch64", not(miri)))]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const DEFAULT: Bits = 0;

    #[inline(always)]
    pub fn is_default(bits: Bits) -> bool {
        bits == DEFAULT
    }

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any program may read the register, and that has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    /// # Safety
    /// `bits` must be [`DEFAULT`], or the host's own on the way back to it.
    pub unsafe fn write(bits: Bits) {
        // SAFETY: the caller's promise, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has only the default environment. On other CPUs it is the host's to keep.
#[cfg(any(
    miri,
    not(any(
        all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"),
        target_arch = "aarch64"
    ))
))]
mod register {
    pub type Bits = u8;
    pub const DEFAULT: Bits = 0;

    #[inline(always)]
    pub fn is_default(bits: Bits) -> bool {
        bits == DEFAULT
    }

    #[inline(always)]
    pub fn read() -> Bits {
        DEFAULT
    }

    /// # Safety
    /// Nothing is required.
    pub unsafe fn write(_: Bits) {}
}

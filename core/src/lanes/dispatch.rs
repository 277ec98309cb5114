//! Choosing a back end at run time.

use super::Lanes;
use super::portable::Portable;
#[cfg(all(target_arch = "x86_64", not(portable_only)))]
use super::{avx2::Avx2, avx512::Avx512};

/// The widest instructions that the engine may use. A CPU without them falls back to narrower ones.
///
/// The choice changes speed only: every width gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Simd {
    /// The widest that the CPU has.
    #[default]
    Auto,
    /// Four lanes: SSE2, NEON or wasm.
    Portable,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes.
    Avx512,
}

/// Work that is generic over the lane width.
pub trait Kernel {
    /// What the work returns.
    type Output;
    /// Does the work. Must be `#[inline(always)]`.
    fn run<L: Lanes>(self) -> Self::Output;
}

impl Simd {
    /// The number of lanes that this choice gives on this CPU.
    pub fn lanes(self) -> usize {
        struct Width;
        impl Kernel for Width {
            type Output = usize;
            fn run<L: Lanes>(self) -> usize {
                L::WIDTH
            }
        }
        self.run(Width)
    }

    /// Runs the kernel at the widest allowed width, with that back end's instructions enabled.
    #[doc(hidden)]
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(all(target_arch = "x86_64", not(portable_only)))]
        if matches!(self, Self::Auto | Self::Avx512) && Avx512::is_supported() {
            return Avx512::enter(
                #[inline(always)]
                || kernel.run::<Avx512>(),
            );
        } else if self != Self::Portable && Avx2::is_supported() {
            return Avx2::enter(
                #[inline(always)]
                || kernel.run::<Avx2>(),
            );
        }
        Portable::enter(
            #[inline(always)]
            || kernel.run::<Portable>(),
        )
    }
}

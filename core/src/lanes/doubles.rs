//! Lanes of `f64`, for the few sums that span more orders of magnitude than `f32` holds.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

/// One `f64` for each lane of `L`. Every operation is exactly rounded, as those of `L` are.
pub trait Doubles<L>:
    Pod + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The same numbers.
    fn widen(value: L) -> Self;
    /// The nearest `f32` numbers.
    fn narrow(self) -> L;
}

impl Doubles<f32> for f64 {
    #[inline(always)]
    fn widen(value: f32) -> Self {
        value.into()
    }
    #[inline(always)]
    fn narrow(self) -> f32 {
        self as f32
    }
}

/// Declares a back end's doubles as two registers, from the four operations on one.
macro_rules! double_registers {
    ($register:ty, $add:expr, $sub:expr, $mul:expr, $div:expr) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub(super) struct Halves([$register; 2]);

        // SAFETY: floats with no padding, and any bits are valid.
        unsafe impl bytemuck::Zeroable for Halves {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for Halves {}

        $crate::lanes::doubles::double_registers!(@each Add add $add, Sub sub $sub, Mul mul $mul, Div div $div);
    };
    (@each $($trait:ident $method:ident $function:expr),*) => {$(
        impl std::ops::$trait for Halves {
            type Output = Self;
            #[inline(always)]
            #[allow(unused_unsafe)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a back end's type is reachable only on a CPU that has its instructions.
                Self(unsafe { [$function(self.0[0], other.0[0]), $function(self.0[1], other.0[1])] })
            }
        }
    )*};
}
pub(super) use double_registers;

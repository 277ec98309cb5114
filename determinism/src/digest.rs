//! One hash of all that a scene shows.

use std::fmt::{self, Debug, Write};

/// 64-bit FNV-1a.
pub struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    pub fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        }
    }

    /// Adds a value as it prints. That shows every field, and no two floats print alike.
    pub fn add(&mut self, value: &dyn Debug) {
        write!(self, "{value:?}").expect("hashing cannot fail");
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes(text.as_bytes());
        Ok(())
    }
}

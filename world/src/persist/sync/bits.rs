//! Numbers in any number of bits, the lowest first.

#[derive(Default)]
pub(super) struct BitWriter {
    pub bytes: Vec<u8>,
    /// The bits of the last byte that are used, or zero if all are.
    used: u32,
}

impl BitWriter {
    pub fn put(&mut self, value: u64, width: u32) {
        let mut bits = (u128::from(value) & ((1 << width) - 1)) << self.used;
        if self.used > 0 {
            bits |= u128::from(self.bytes.pop().unwrap_or(0));
        }
        self.bytes.extend(&bits.to_le_bytes()[..(self.used + width).div_ceil(8) as usize]);
        self.used = (self.used + width) % 8;
    }

    /// Elias's gamma code, of one more than a number below `u64::MAX`. Zero takes one bit.
    pub fn put_small(&mut self, value: u64) {
        let width = (value + 1).ilog2();
        self.put(1 << width, width + 1);
        self.put(value + 1, width);
    }

    pub fn put_signed(&mut self, value: i64, width: u32) {
        self.put(value.cast_unsigned(), width);
    }
}

pub(super) struct BitReader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl BitReader<'_> {
    /// At most 64 bits.
    pub fn take(&mut self, width: u32) -> Option<u64> {
        let own = self.bytes.get(self.at / 8..(self.at + width as usize).div_ceil(8))?;
        let bits = own.iter().rev().fold(0_u128, |bits, &byte| bits << 8 | u128::from(byte)) >> (self.at % 8);
        self.at += width as usize;
        Some((bits & ((1 << width) - 1)) as u64)
    }

    pub fn take_small(&mut self) -> Option<u64> {
        let width = (0..u64::BITS).find(|_| self.take(1) != Some(0))?;
        Some((1 << width | self.take(width)?) - 1)
    }

    /// From 1 to 64 bits.
    pub fn take_signed(&mut self, width: u32) -> Option<i64> {
        Some((self.take(width)? << (u64::BITS - width)).cast_signed() >> (u64::BITS - width))
    }
}

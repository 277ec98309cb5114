//! The colours of debug drawing.

/// A colour in sRGB, with an opacity that is not multiplied in. Which thing has which may change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity.
    pub a: u8,
}

impl Color {
    pub(crate) const RED: Self = Self::rgb(0xE5_48_4D);
    pub(crate) const ORANGE: Self = Self::rgb(0xF0_A0_4B);
    pub(crate) const YELLOW: Self = Self::rgb(0xF5_D9_0A);
    pub(crate) const GREEN: Self = Self::rgb(0x46_A7_58);
    pub(crate) const CYAN: Self = Self::rgb(0x3D_C9_D6);
    pub(crate) const BLUE: Self = Self::rgb(0x3E_7B_E8);
    pub(crate) const VIOLET: Self = Self::rgb(0xA8_6E_E0);
    pub(crate) const GREY: Self = Self::rgb(0x80_86_8C);
    pub(crate) const WHITE: Self = Self::rgb(0xF0_F0_F0);

    pub(crate) const fn rgb(hex: u32) -> Self {
        let [_, r, g, b] = hex.to_be_bytes();
        Self { r, g, b, a: u8::MAX }
    }

    /// A bright colour that differs much from those of nearby numbers.
    pub(crate) fn numbered(number: u32) -> Self {
        // Steps of the golden ratio around the hue circle.
        let hue = (number.wrapping_mul(0x9E37_79B9) >> 24) as u8;
        let channel = |peak: u8| 255 - 2 * hue.wrapping_sub(peak).cast_signed().unsigned_abs().min(90);
        Self { r: channel(0), g: channel(85), b: channel(170), a: u8::MAX }
    }

    pub(crate) const fn translucent(self) -> Self {
        Self { a: 0x50, ..self }
    }

    /// Halfway to white.
    pub(crate) const fn pale(self) -> Self {
        Self { r: self.r / 2 + 128, g: self.g / 2 + 128, b: self.b / 2 + 128, a: self.a }
    }

    /// Red, green, blue and opacity.
    pub const fn to_array(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a]
    }
}

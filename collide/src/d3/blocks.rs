//! Vectors stored for lanes to run across, and searches that find the same one at every width.

use rockslide_core::{Lanes, MAX_WIDTH, Vec3};

/// Sixteen vectors, axis by axis. The last block of a list is padded with copies of the list's first
/// vector, which never win a search because ties go to the lowest index.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block(pub [[f32; MAX_WIDTH]; 3]);

impl Block {
    pub fn list(vectors: &[Vec3]) -> Box<[Self]> {
        let pack = |chunk: &[Vec3]| {
            let padded: [Vec3; MAX_WIDTH] =
                std::array::from_fn(|lane| *chunk.get(lane).unwrap_or(&vectors[0]));
            Self([padded.map(|v| v.x), padded.map(|v| v.y), padded.map(|v| v.z)])
        };
        vectors.chunks(MAX_WIDTH).map(pack).collect()
    }

    /// The vectors from index `first` of a list on, which is a multiple of the width.
    #[inline(always)]
    pub fn load<L: Lanes>(list: &[Self], first: usize) -> Vec3<L> {
        let ([x, y, z], lane) = (&list[first / MAX_WIDTH].0, first % MAX_WIDTH / L::WIDTH * L::WIDTH);
        Vec3::new(L::load(&x[lane..]), L::load(&y[lane..]), L::load(&z[lane..]))
    }
}

/// The numbers `first..first + WIDTH`.
#[inline(always)]
pub(crate) fn indices<L: Lanes>(first: usize) -> L {
    const COUNT: [f32; MAX_WIDTH] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    L::load(&COUNT) + L::splat(first as u32 as f32)
}

/// The greatest lane. No rounding is involved, and a zero comes out positive, so the order does not matter.
#[inline(always)]
fn greatest_lane<L: Lanes>(lanes: L) -> f32 {
    let values = lanes.as_slice();
    let mut four = [values[0]; 4];
    for (lane, &value) in values.iter().enumerate() {
        four[lane % 4] = if lane < 4 { value } else { value.at_least(four[lane % 4]) };
    }
    four[0].at_least(four[2]).at_least(four[1].at_least(four[3])) + 0.0
}

/// The search for the greatest of many values. Each lane must be offered its tags in rising order.
#[derive(Clone, Copy)]
pub(crate) struct Greatest<L> {
    value: L,
    tag: L,
}

impl<L: Lanes> Greatest<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { value: L::splat(f32::MIN), tag: L::ZERO }
    }

    /// Offers values, each named by a whole number.
    #[inline(always)]
    pub fn offer(&mut self, value: L, tag: L) {
        self.tag = L::select(value.greater(self.value), tag, self.tag);
        self.value = value.at_least(self.value);
    }

    /// The greatest value, and the least tag that came with it.
    #[inline(always)]
    pub fn finish(self) -> (f32, usize) {
        let value = greatest_lane(self.value);
        let winners = self.value.equal(L::splat(value));
        let bits = L::bits(winners);
        let tag = if bits.is_power_of_two() {
            self.tag.as_slice()[bits.trailing_zeros() as usize % L::WIDTH]
        } else {
            -greatest_lane(L::select(winners, -self.tag, L::splat(f32::MIN)))
        };
        (value, tag as u32 as usize)
    }
}

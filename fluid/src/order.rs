//! Sorting particles along a Hilbert curve, on which any few that follow each other are close together.

use rockslide_core::Dim;
use rockslide_jobs::{Team, pieces};

use crate::tuning::MAX_PARTICLES;

/// The low bits of a key hold the index of its particle.
pub(crate) const INDEX_BITS: u32 = MAX_PARTICLES.ilog2();

/// For each orientation of the curve and each corner of a cube: the corner's place on the curve in the low three bits, and
/// above them the orientation within that corner. An orientation is the corner of entry and the first axis.
const fn turns(axes: u32) -> [u8; 256] {
    const fn rotated_left(bits: u32, by: u32, axes: u32) -> u32 {
        (bits << (by % axes) | bits >> (axes - by % axes)) & ((1 << axes) - 1)
    }
    const fn gray(number: u32) -> u32 {
        number ^ (number >> 1)
    }
    let (mut table, mut case) = ([0; 256], 0);
    while case < axes << (2 * axes) {
        let (place, entry, axis) = (case % (1 << axes), (case >> axes) % (1 << axes), case >> (2 * axes));
        let corner = rotated_left(gray(place), axis + 1, axes) ^ entry;
        let (own_entry, own_axis) = if place == 0 {
            (0, 0)
        } else {
            (gray((place - 1) & !1), ((place - 1) | 1).trailing_ones() % axes)
        };
        let next = ((axis + own_axis + 1) % axes) << 3 | entry ^ rotated_left(own_entry, axis + 1, axes);
        table[((axis << 3 | entry) << 3 | corner) as usize] = (next << 3 | place) as u8;
        case += 1;
    }
    table
}

/// The place on the curve of a cell whose coordinates have `levels` bits.
#[inline(always)]
pub(crate) fn hilbert_index<D: Dim>(cell: [u32; 3], levels: u32) -> u64 {
    let table = const { &turns(D::AXES as u32) };
    let (mut index, mut orientation) = (0, 0);
    for level in (0..levels).rev() {
        let corner = (0..D::AXES).fold(0, |corner, axis| corner | (cell[axis] >> level & 1) << axis);
        let turn = table[usize::from(orientation | corner as u8)];
        (index, orientation) = (index << D::AXES | u64::from(turn & 7), turn & !7);
    }
    index
}

const DIGIT_BITS: u32 = 8;
const DIGITS: usize = 1 << DIGIT_BITS;
/// A shorter list is sorted by one worker.
const WORTH_SHARING: usize = 1 << 14;

/// Moves keys into the stable order of one digit, and returns where each value of it ends.
fn distribute(from: &[u64], to: &mut [u64], shift: u32) -> [u32; DIGITS] {
    let mut places = [0; DIGITS];
    from.iter().for_each(|key| places[(key >> shift) as usize % DIGITS] += 1);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    for &key in from {
        let place = &mut places[(key >> shift) as usize % DIGITS];
        to[*place as usize] = key;
        *place += 1;
    }
    places
}

/// Sorts keys whose indices ascend, and that have `bits` bits above those. The highest digit splits the work.
pub(crate) fn sort(team: &Team, keys: &mut [u64], spare: &mut [u64], bits: u32) {
    let mut bounds = [0; DIGITS + 1];
    let (mut count, mut low_bits) = (1, bits);
    bounds[1] = keys.len() as u32;
    if keys.len() >= WORTH_SHARING {
        (count, low_bits) = (DIGITS, bits.saturating_sub(DIGIT_BITS));
        bounds[1..].copy_from_slice(&distribute(keys, spare, INDEX_BITS + low_bits));
        keys.copy_from_slice(spare);
    }
    let bounds = &bounds[..=count];
    team.for_each_part((pieces(keys, bounds), pieces(spare, bounds)), |_, (keys, spare), _| {
        if keys.len() < DIGITS {
            return keys.sort_unstable();
        }
        for shift in (0..low_bits).step_by(DIGIT_BITS as usize) {
            distribute(keys, spare, INDEX_BITS + shift);
            keys.copy_from_slice(spare);
        }
    });
}

#[cfg(test)]
mod tests {
    use rockslide_core::{D2, D3, Random};

    use super::*;

    fn the_curve_steps_from_cell_to_cell<D: Dim>() {
        let cell = |number: u32| std::array::from_fn(|axis| number >> (4 * axis) & 15);
        let mut cells: Vec<[u32; 3]> = (0..1 << (4 * D::AXES)).map(cell).collect();
        cells.sort_by_key(|&cell| hilbert_index::<D>(cell, 4));
        for pair in cells.windows(2) {
            assert_eq!((0..3).map(|axis| pair[0][axis].abs_diff(pair[1][axis])).sum::<u32>(), 1, "{pair:?}");
        }
    }

    #[test]
    fn the_curve_never_jumps() {
        the_curve_steps_from_cell_to_cell::<D2>();
        the_curve_steps_from_cell_to_cell::<D3>();
    }

    #[test]
    fn keys_of_any_length_are_sorted() {
        let mut random = Random::new(3);
        for (len, bits) in [(0, 3), (7, 40), (300, 5), (5_000, 21), (20_000, 3), (90_000, 40)] {
            let mut keys: Vec<u64> =
                (0..len).map(|index| random.bits() >> (64 - bits) << INDEX_BITS | index).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            sort(&Team::inline(), &mut keys, &mut vec![0; len as usize], bits);
            assert_eq!(keys, expected);
        }
    }
}

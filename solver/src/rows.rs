//! Gather and scatter for rows that one worker has to itself.
#![allow(unsafe_code)]

use rockslide_core::{Lanes, MAX_WIDTH, Wide};

/// The address of the row that each lane's bits name, which must be below `len`.
#[inline(always)]
fn addresses<L: Lanes, T>(start: *mut T, len: usize, indices: &L) -> [*mut f32; MAX_WIDTH] {
    let (indices, len) = (indices.as_slice(), len.min(u32::MAX as usize) as u32);
    // One test for all lanes, with no branch between them.
    assert!(indices.iter().fold(true, |all, index| all & (index.to_bits() < len)));
    let (mut rows, mut lane) = ([start.cast::<f32>(); MAX_WIDTH], 0);
    while lane < L::WIDTH {
        // SAFETY: it is a reference. The load is volatile, or it would be a far slower move out of the register.
        let index = unsafe { (&raw const indices[lane]).cast::<u32>().read_volatile() };
        rows[lane] = start.wrapping_add(index as usize).cast();
        lane += 1;
    }
    rows
}

/// Reads the rows whose indices are the bits of each lane.
#[inline(always)]
pub fn gather_rows<L: Lanes, W: Wide<L>>(rows: &[W::Scalar], indices: &L) -> W {
    let rows = addresses(rows.as_ptr().cast_mut(), rows.len(), indices);
    // SAFETY: each address is that of a row of the slice. Pointers of either kind have one layout.
    unsafe { W::read_rows(&*(&raw const rows).cast()) }
}

/// Writes the rows whose indices are the bits of each lane. Lanes that name one row must agree on its value.
#[inline(always)]
pub fn scatter_rows<L: Lanes, W: Wide<L>>(value: &W, rows: &mut [W::Scalar], indices: &L) {
    // SAFETY: each address is that of a row of the slice, which is borrowed mutably.
    unsafe { value.write_rows(&addresses(rows.as_mut_ptr(), rows.len(), indices)) }
}

//! Values as named columns of 32-bit words: the form in which state and edits are written, read and compared.
//!
//! Each field has a column, named by its path. A list appends its length to one column and its items to
//! others, so a thousand values have the columns of one. Nothing depends on where a field lies in memory.

mod columns;
mod common;
mod containers;
mod declare;
mod plain;
mod records;
mod words;

pub use columns::{Column, Columns, Number};
pub use common::{Common, Library, Pass};
pub use declare::variant_code;
pub use words::{Words, difference, sum};

use crate::Error;

/// A value that can be written to [`Columns`] and read back. Declare it with [`stored!`](crate::stored).
pub trait Stored: Sized {
    /// Appends the value at the present path.
    fn store(&self, out: &mut Columns);

    /// Takes the next value from the present path. The input is untrusted: this upholds the invariants of the
    /// type itself, and leaves the meaning of plain numbers to the caller to check.
    fn load(input: &mut Columns) -> Result<Self, Error>;

    /// Appends each of the values.
    fn store_all(values: &[Self], out: &mut Columns) {
        values.iter().for_each(|value| value.store(out));
    }

    /// Appends the next `count` values to a list.
    fn load_all(count: usize, input: &mut Columns, values: &mut Vec<Self>) -> Result<(), Error> {
        for _ in 0..count {
            values.push(Self::load(input)?);
        }
        Ok(())
    }
}

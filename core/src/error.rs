//! Why a call was refused.

use std::fmt::{self, Display};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An id names no object of this world: it is gone, or was never made.
    ///
    /// An id from another world is not recognised as such. Worlds hand out the same ids, so that peers agree on them,
    /// and it may name an object here too.
    #[non_exhaustive]
    Stale {
        /// Names the id.
        message: String,
    },
    /// An argument is not a number, out of range, or makes no sense.
    #[non_exhaustive]
    Invalid {
        /// Names the argument, its value and what is allowed.
        message: String,
    },
    /// The request is sound, but more than the engine supports.
    #[non_exhaustive]
    Limit {
        /// Names the quantity and its limit.
        message: String,
    },
    /// Stored bytes cannot be used.
    #[non_exhaustive]
    Corrupt {
        /// Says what is wrong with them.
        message: String,
    },
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Stale { message }
        | Self::Invalid { message }
        | Self::Limit { message }
        | Self::Corrupt { message }) = self;
        out.write_str(message)
    }
}

impl std::error::Error for Error {}

/// An [`Error::Stale`] for this id.
#[cold]
pub fn stale(id: impl fmt::Debug) -> Error {
    Error::Stale { message: format!("{id:?} is not in this world: it was removed, or never made here") }
}

/// An [`Error::Invalid`]: "`argument` is `value`, but must be `allowed`".
#[cold]
pub fn invalid(argument: impl Display, value: impl Display, allowed: impl Display) -> Error {
    Error::Invalid { message: format!("{argument} is {value}, but must be {allowed}") }
}

/// An [`Error::Limit`]: "`quantity` is `value`, but must be `allowed`".
#[cold]
pub fn limit(quantity: impl Display, value: impl Display, allowed: impl Display) -> Error {
    Error::Limit { message: format!("{quantity} is {value}, but must be {allowed}") }
}

/// An [`Error::Corrupt`].
#[cold]
pub fn corrupt(message: impl Display) -> Error {
    Error::Corrupt { message: message.to_string() }
}

/// Accepts `low..=high`, which never holds a NaN.
#[inline]
pub fn check_range<T: PartialOrd + fmt::Debug>(
    argument: &str,
    value: T,
    low: T,
    high: T,
) -> Result<(), Error> {
    if value >= low && value <= high {
        return Ok(());
    }
    Err(invalid(argument, format_args!("{value:?}"), format_args!("from {low:?} to {high:?}")))
}

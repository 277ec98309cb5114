//! Storing lists, options and shared values.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Columns, Stored};
use crate::Error;

impl<T: Stored> Stored for Vec<T> {
    fn store(&self, out: &mut Columns) {
        out.write_list(self);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let len = input.read_len::<T>()?;
        let mut items = Vec::with_capacity(len);
        if len > 0 {
            T::load_all(len, input, &mut items)?;
        }
        Ok(items)
    }
}

impl<T: Stored + Clone> Stored for Cow<'_, [T]> {
    fn store(&self, out: &mut Columns) {
        out.write_list(self);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Vec::load(input).map(Cow::Owned)
    }
}

impl<T: Stored> Stored for Box<[T]> {
    fn store(&self, out: &mut Columns) {
        out.write_list(self);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Vec::load(input).map(Box::from)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn store(&self, out: &mut Columns) {
        out.put("?", &self.is_some());
        self.iter().for_each(|value| value.store(out));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.take::<bool>("?")?.then(|| T::load(input)).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn store(&self, out: &mut Columns) {
        out.put("0", &self.0);
        out.put("1", &self.1);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Ok((input.take("0")?, input.take("1")?))
    }
}

impl<T: Stored + Send + Sync + 'static> Stored for Arc<T> {
    fn store(&self, out: &mut Columns) {
        out.write_shared(self, |out| T::store(self, out));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| {
            input.spend::<T>(1)?;
            T::load(input).map(Arc::new)
        })
    }
}

impl<T: Stored + Send + Sync + 'static> Stored for Arc<[T]> {
    fn store(&self, out: &mut Columns) {
        out.write_shared(self, |out| out.write_list(self));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| Vec::load(input).map(Arc::from))
    }
}

impl Columns {
    /// Reads a field that [`Self::put_list`] wrote from an array.
    pub fn take_array<T: Stored, const N: usize>(&mut self, name: &str) -> Result<[T; N], Error> {
        self.read_in(name, |input| {
            Vec::load(input)?.try_into().map_err(|_| input.fault(format_args!("must have {N} items")))
        })
    }
}

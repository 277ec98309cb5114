//! Declaring how a struct or an enum is stored.

/// The number that stands for a variant: the 32-bit FNV-1a hash of its name, so variants may be reordered.
pub const fn variant_code(name: &str) -> u32 {
    let (mut code, mut index) = (0x811C_9DC5_u32, 0);
    while index < name.len() {
        code = (code ^ name.as_bytes()[index] as u32).wrapping_mul(0x0100_0193);
        index += 1;
    }
    code
}

/// The name that a field is stored under: its own, unless its declaration gives another.
#[doc(hidden)]
#[macro_export]
macro_rules! stored_name {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident $stored:literal) => {
        $stored
    };
}

/// Implements [`Stored`](crate::Stored) from a list of all fields or variants. The names are the format, so a
/// field that is renamed keeps its old one with `field as "name"`.
///
/// The brackets hold the generics: `stored!([D: Dim] struct Ray<D> { origin, length })`, or
/// `stored!([] enum Shot { Miss, Hit(distance), Graze { depth } })`. After a struct's fields, `arrays { .. }` lists
/// those that are arrays of something other than numbers.
#[macro_export]
macro_rules! stored {
    ([$($generics:tt)*] struct $self:ty { $($field:ident $(as $stored:literal)?),* $(,)? } $(arrays { $($array:ident),* $(,)? })?) => {
        impl<$($generics)*> $crate::Stored for $self {
            fn store(&self, out: &mut $crate::Columns) {
                $(out.put($crate::stored_name!($field $($stored)?), &self.$field);)*
                $($(out.put_list(stringify!($array), &self.$array);)*)?
            }

            fn load(input: &mut $crate::Columns) -> Result<Self, $crate::Error> {
                Ok(Self {
                    $($field: input.take($crate::stored_name!($field $($stored)?))?,)*
                    $($($array: input.take_array(stringify!($array))?,)*)?
                })
            }
        }
    };
    ([$($generics:tt)*] newtype $self:ty) => {
        // Public ids are newtypes, and storing them is no part of their API.
        #[doc(hidden)]
        impl<$($generics)*> $crate::Stored for $self {
            fn store(&self, out: &mut $crate::Columns) {
                $crate::Stored::store(&self.0, out);
            }

            fn load(input: &mut $crate::Columns) -> Result<Self, $crate::Error> {
                $crate::Stored::load(input).map(Self)
            }
        }
    };
    ([$($generics:tt)*] enum $self:ty {
        $($variant:ident $(($($value:ident),*))? $({ $($field:ident),* $(,)? })?),* $(,)?
    }) => {
        impl<$($generics)*> $crate::Stored for $self {
            fn store(&self, out: &mut $crate::Columns) {
                match self {$(
                    Self::$variant $(($($value),*))? $({ $($field),* })? => {
                        out.put("kind", &const { $crate::variant_code(stringify!($variant)) });
                        $(out.write_in(stringify!($variant), |out| { $(out.put(stringify!($value), $value);)* });)?
                        $(out.write_in(stringify!($variant), |out| { $(out.put(stringify!($field), $field);)* });)?
                    }
                )*}
            }

            #[allow(unused_variables)]
            fn load(input: &mut $crate::Columns) -> Result<Self, $crate::Error> {
                let kind: u32 = input.take("kind")?;
                $(if kind == const { $crate::variant_code(stringify!($variant)) } {
                    return input.read_in(stringify!($variant), |input| {
                        Ok(Self::$variant
                            $(($(input.take(stringify!($value))?),*))?
                            $({ $($field: input.take(stringify!($field))?),* })?)
                    });
                })*
                Err(input.fault(format_args!("holds the kind {kind:#x}, which this release does not know")))
            }
        }
    };
}

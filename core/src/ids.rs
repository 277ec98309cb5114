//! Generational ids.
// The declaring macro expands to audited `unsafe impl`s.
#![allow(unsafe_code)]

crate::record! {
    /// A slot, and which of its successive occupants is meant. Generations start at 1.
    #[derive(Eq, PartialOrd, Ord)]
    pub struct Handle {
        /// The index into the object's table.
        pub slot: u32,
        /// Counts the slot's occupants.
        pub generation: u32,
    }
}

impl std::hash::Hash for Handle {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.slot, self.generation).hash(hasher);
    }
}

/// Declares an id type around a [`Handle`]. The crate that uses it needs a `serde` feature.
#[macro_export]
macro_rules! id_type {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        ///
        /// Ids sort by slot. One that has gone stale never reaches a newer object. An id does not know its
        /// world: in another one it names whichever object has the same number, if any.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(#[doc(hidden)] pub $crate::Handle);

        impl $name {
            /// The id as one number, to store or send.
            #[inline]
            pub const fn to_bits(self) -> u64 {
                (self.0.slot as u64) << 32 | self.0.generation as u64
            }

            /// The id that gave this number. A number that names no object is merely a stale id.
            #[inline]
            pub const fn from_bits(bits: u64) -> Self {
                Self($crate::Handle { slot: (bits >> 32) as u32, generation: bits as u32 })
            }
        }

        #[doc(hidden)]
        impl $crate::Names<$name> for $name {
            #[inline(always)]
            fn handle(self) -> $crate::Handle {
                self.0
            }
        }

        $crate::stored!([] newtype $name);
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                $crate::wire::Unsigned(self.to_bits()).serialize(out)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<R: serde::Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
                $crate::wire::Unsigned::deserialize(input).map(|bits| Self::from_bits(bits.0))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(out, "{}({}v{})", stringify!($name), self.0.slot, self.0.generation)
            }
        }
    };
}

id_type! {
    /// Names a body.
    BodyId
}
id_type! {
    /// Names a shape.
    ShapeId
}
id_type! {
    /// Names a joint.
    JointId
}

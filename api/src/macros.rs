//! Macros that declare defs and argument traits.

/// Declares a def: public fields, their defaults, and a chained setter for each.
///
/// `field: Type = default;` gets a setter of its name and type. `field: Type = default => name(argument:
/// Type) { value };` gets that setter instead, and `=> none` gets none.
macro_rules! def {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr
                $(=> $setter:ident $(($argument:ident: $argument_type:ty) $value:block)?)?;)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(default))]
        pub struct $name {
            $($(#[$doc])* #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))] pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        serialize_def!($name { $($field: $type = $default),* });

        impl From<&$name> for $name {
            fn from(def: &$name) -> Self {
                def.clone()
            }
        }

        impl $name {
            $(def!(@setter [$(#[$doc])*] $field: $type $(=> $setter $(($argument: $argument_type) $value)?)?);)*
        }
    };
    (@setter $docs:tt $field:ident: $type:ty => none) => {};
    (@setter $docs:tt $field:ident: $type:ty) => {
        def!(@setter $docs $field: $type => $field($field: $type) { $field });
    };
    (@setter [$(#[$doc:meta])*] $field:ident: $type:ty => $setter:ident($argument:ident: $argument_type:ty) $value:block) => {
        $(#[$doc])*
        #[must_use]
        pub fn $setter(mut self, $argument: $argument_type) -> Self {
            self.$field = $value;
            self
        }
    };
}

/// Implements `Serialize` for a def. A derived one would not know the default of each field.
macro_rules! serialize_def {
    ($name:ident { $($field:ident: $type:ty = $default:expr),* }) => {
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let mut fields = out.serialize_struct(stringify!($name), [$(stringify!($field)),*].len())?;
                $(fields.serialize_field(
                    stringify!($field),
                    &crate::wire::Defaulted::<$type> { value: &self.$field, default: || $default },
                )?;)*
                fields.end()
            }
        }
    };
}

/// Declares a trait for arguments that convert to one type, and implements it for references too.
macro_rules! argument_trait {
    ($(#[$meta:meta])* $name:ident::$method:ident -> $target:ty) => {
        $(#[$meta])*
        pub trait $name {
            /// Converts the argument.
            fn $method(self) -> $target;
        }

        impl<T: $name + Copy> $name for &T {
            #[inline]
            fn $method(self) -> $target {
                (*self).$method()
            }
        }
    };
}

/// Implements an argument trait for glam's, the array's and the tuple's form of some components, in both
/// precisions, and for mint's.
macro_rules! convert_components {
    ($name:ident::$method:ident -> $target:ty, $new:path, $scalar:ty, $axes:tt, $len:literal, [$($glam:ty),*], [$($mint:ident),*]) => {
        convert_components!(@precision f32, $name::$method -> $target, $new, $scalar, $axes, $len, [$($mint),*]);
        convert_components!(@precision f64, $name::$method -> $target, $new, $scalar, $axes, $len, [$($mint),*]);
        $(impl $name for $glam {
            #[inline]
            fn $method(self) -> $target {
                $name::$method(self.to_array())
            }
        })*
    };
    (@precision $float:ty, $name:ident::$method:ident -> $target:ty, $new:path, $scalar:ty, [$($axis:ident),*], $len:literal, [$($mint:ident),*]) => {
        impl $name for [$float; $len] {
            #[inline]
            #[allow(clippy::unnecessary_cast, clippy::cast_lossless)]
            fn $method(self) -> $target {
                let [$($axis),*] = self;
                let convert = move || $new($($axis as $scalar),*);
                // A change of precision rounds, or may meet a subnormal.
                let is_copy = size_of::<$float>() == size_of::<$scalar>();
                if is_copy { convert() } else { rockslide_world::with_default_rounding(convert) }
            }
        }

        impl $name for ($(convert_components!(@type $axis $float)),*) {
            #[inline]
            fn $method(self) -> $target {
                $name::$method(<[$float; $len]>::from(self))
            }
        }

        $(#[cfg(feature = "mint")]
        impl $name for mint::$mint<$float> {
            #[inline]
            fn $method(self) -> $target {
                $name::$method(Into::<[$float; $len]>::into(self))
            }
        })*
    };
    (@type $axis:ident $float:ty) => { $float };
}

/// Gives a read view and its write view the same reading methods. Both have a private `view()`.
macro_rules! for_both_views {
    (impl $read:ident, $write:ident { $($items:item)* }) => {
        impl $read<'_> { $($items)* }
        impl $write<'_> { $($items)* }
    };
}

/// Implements `Debug` for views, as their ids.
macro_rules! debug_as_id {
    ($($view:ident),*) => {
        $(impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_tuple(stringify!($view)).field(&self.id()).finish()
            }
        })*
    };
}

//! Declaring state once, so that copying, hashing, bytes and diffs cannot forget a field.

/// Declares a struct whose `clone_from` reuses every buffer, and whose heap memory is counted.
macro_rules! cloneable {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name $(<$dim: $crate::space::Space>)? { $($(#[$field_meta])* $field_vis $field: $type,)* }

        $crate::store::heap::heap!($name $(<$dim>)? { $($field)* });

        #[allow(clippy::clone_on_copy)]
        impl $(<$dim: $crate::space::Space>)? Clone for $name $(<$dim>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use cloneable;

/// Declares a [`cloneable`] struct that can be stored. See [`state`] for its groups of fields.
macro_rules! storable {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident $(as $stored:literal)?: $type:ty),* $(,)?
        }
        $(cache {
            $($(#[$cached_meta:meta])* $cached_vis:vis $cached:ident $(as $cached_as:literal)?: $cached_type:ty),* $(,)?
        })?
        $(derived { $($(#[$derived_meta:meta])* $derived_vis:vis $derived:ident: $derived_type:ty),* $(,)? })?
    ) => {
        $crate::store::cloneable! {
            $(#[$meta])*
            $vis struct $name $(<$dim>)? {
                $($(#[$field_meta])* $field_vis $field: $type,)*
                $($($(#[$cached_meta])* $cached_vis $cached: $cached_type,)*)?
                $($($(#[$derived_meta])* $derived_vis $derived: $derived_type,)*)?
            }
        }

        impl $(<$dim: $crate::space::Space>)? rockslide_core::Stored for $name $(<$dim>)? {
            fn store(&self, out: &mut rockslide_core::Columns) {
                $(out.put(rockslide_core::stored_name!($field $($stored)?), &self.$field);)*
                $($(out.put_cache(rockslide_core::stored_name!($cached $($cached_as)?), &self.$cached);)*)?
            }

            fn load(input: &mut rockslide_core::Columns) -> Result<Self, rockslide_core::Error> {
                Ok(Self {
                    $($field: input.take(rockslide_core::stored_name!($field $($stored)?))?,)*
                    $($($cached: input.take_cache(rockslide_core::stored_name!($cached $($cached_as)?))?,)*)?
                    $($($derived: Default::default(),)*)?
                })
            }
        }
    };
}
pub(crate) use storable;

/// Declares a struct of state, in up to three groups of fields.
///
/// - The first is the model. Its stored names are the format of saved worlds, for good, and it holds no rows.
/// - `cache` steers the future too, but its form belongs to one simulation revision. Another loads it empty.
/// - `derived` follows from the others. It is copied to save rebuilding it, but neither hashed nor stored.
///
/// A field is stored under its own name, or under the one in `field as "name": Type`.
macro_rules! state {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident $(as $stored:literal)?: $type:ty),* $(,)?
        }
        $(cache {
            $($(#[$cached_meta:meta])* $cached_vis:vis $cached:ident $(as $cached_as:literal)?: $cached_type:ty),* $(,)?
        })?
        $(derived { $($derived:tt)* })?
    ) => {
        $crate::store::storable! {
            $(#[$meta])*
            $vis struct $name $(<$dim>)? { $($(#[$field_meta])* $field_vis $field $(as $stored)?: $type,)* }
            $(cache { $($(#[$cached_meta])* $cached_vis $cached $(as $cached_as)?: $cached_type,)* })?
            $(derived { $($derived)* })?
        }

        impl $(<$dim: $crate::space::Space>)? $crate::store::Parts for $name $(<$dim>)? {
            fn visit_parts(&self, visit: &mut dyn FnMut(&'static str, &dyn rockslide_core::StateHash)) {
                $(visit(rockslide_core::stored_name!($field $($stored)?), &self.$field);)*
                $($(visit(rockslide_core::stored_name!($cached $($cached_as)?), &self.$cached);)*)?
            }
        }

        impl $(<$dim: $crate::space::Space>)? rockslide_core::StateHash for $name $(<$dim>)? {
            fn hash_state(&self, hasher: &mut rockslide_core::StateHasher) {
                $(self.$field.hash_state(hasher);)*
                $($(self.$cached.hash_state(hasher);)*)?
            }
        }
    };
}
pub(crate) use state;

/// A struct of state.
pub(crate) trait Parts {
    /// Visits each field that is hashed, with its stored name.
    fn visit_parts(&self, visit: &mut dyn FnMut(&'static str, &dyn rockslide_core::StateHash));
}

/// A new order for the rows of a table.
pub(crate) trait Reorder {
    /// Reorders a column, which may have several records for each row.
    fn apply<T: bytemuck::Pod + Send + Sync>(&mut self, column: &mut [T]);
}

/// Declares a dense table: a struct of state with one column for each field of its row.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident<$dim:ident>, row $row:ident {
            $($(#[$field_meta:meta])* $column:ident $(as $stored:literal)? / $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $crate::store::state! {
            $(#[$meta])*
            $vis struct $name<$dim> { $($(#[$field_meta])* pub $column $(as $stored)?: rockslide_core::Dense<$type>),* }
        }

        rockslide_core::record! {
            /// One row of the table.
            $vis struct $row<$dim: $crate::space::Space> { $(pub $field: $type),* }
        }

        #[allow(dead_code)]
        impl<$dim: $crate::space::Space> $name<$dim> {
            #[inline]
            pub fn len(&self) -> usize {
                [$(self.$column.len()),*][0]
            }

            /// Whether all columns have one length, which a loaded table need not.
            pub fn is_whole(&self) -> bool {
                [$(self.$column.len()),*].iter().all(|&len| len == self.len())
            }

            #[inline]
            pub fn row(&self, row: usize) -> $row<$dim> {
                $row { $($field: self.$column[row]),* }
            }

            #[inline]
            pub fn set_row(&mut self, index: usize, row: $row<$dim>) {
                $(self.$column[index] = row.$field;)*
            }

            /// Appends a row and returns its index.
            #[inline]
            pub fn push(&mut self, row: $row<$dim>) -> u32 {
                $(self.$column.push(row.$field);)*
                self.len() as u32 - 1
            }

            /// Removes a row, and puts the last one in its place.
            #[inline]
            pub fn swap_remove(&mut self, row: usize) -> $row<$dim> {
                $row { $($field: self.$column.swap_remove(row)),* }
            }

            pub fn reorder(&mut self, reordering: &mut impl $crate::store::Reorder) {
                $(reordering.apply(&mut self.$column);)*
            }

            pub fn reserve(&mut self, rows: usize) {
                // Only a hint, so a machine that lacks the memory carries on.
                $(_ = self.$column.try_reserve(rows);)*
            }
        }
    };
}
pub(crate) use table;

//! Declaring state once, so that copying, hashing, bytes and diffs cannot forget a field.

/// Declares a struct that can be stored, and whose `clone_from` reuses every buffer. See [`state`] for the groups.
macro_rules! reusable {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
        $(cache { $($(#[$cached_meta:meta])* $cached_vis:vis $cached:ident: $cached_type:ty),* $(,)? })?
        $(derived { $($(#[$derived_meta:meta])* $derived_vis:vis $derived:ident: $derived_type:ty),* $(,)? })?
    ) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name $(<$dim: $crate::Space>)? {
            $($(#[$field_meta])* $field_vis $field: $type,)*
            $($($(#[$cached_meta])* $cached_vis $cached: $cached_type,)*)?
            $($($(#[$derived_meta])* $derived_vis $derived: $derived_type,)*)?
        }

        $crate::memory::heap!($name $(<$dim>)? { $($field)* $($($cached)*)? $($($derived)*)? });

        #[allow(clippy::clone_on_copy)]
        impl $(<$dim: $crate::Space>)? Clone for $name $(<$dim>)? {
            fn clone(&self) -> Self {
                Self {
                    $($field: self.$field.clone(),)*
                    $($($cached: self.$cached.clone(),)*)?
                    $($($derived: self.$derived.clone(),)*)?
                }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
                $($(self.$cached.clone_from(&source.$cached);)*)?
                $($(self.$derived.clone_from(&source.$derived);)*)?
            }
        }

        impl $(<$dim: $crate::Space>)? rockslide_core::Stored for $name $(<$dim>)? {
            fn store(&self, out: &mut rockslide_core::Columns) {
                $(out.put(stringify!($field), &self.$field);)*
                $($(out.put_cache(stringify!($cached), &self.$cached);)*)?
            }

            fn load(input: &mut rockslide_core::Columns) -> Result<Self, rockslide_core::Error> {
                Ok(Self {
                    $($field: input.take(stringify!($field))?,)*
                    $($($cached: input.take_cache(stringify!($cached))?,)*)?
                    $($($derived: Default::default(),)*)?
                })
            }
        }
    };
}
pub(crate) use reusable;

/// Declares a struct of state, in up to three groups of fields.
///
/// - The first is the model. Its names are the format of saved worlds, for good, and it holds no rows.
/// - `cache` steers the future too, but its form belongs to one simulation revision. Another loads it empty.
/// - `derived` follows from the others. It is copied to save rebuilding it, but neither hashed nor stored.
macro_rules! state {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
        $(cache { $($(#[$cached_meta:meta])* $cached_vis:vis $cached:ident: $cached_type:ty),* $(,)? })?
        $(derived { $($derived:tt)* })?
    ) => {
        $crate::state::reusable! {
            $(#[$meta])*
            $vis struct $name $(<$dim>)? { $($(#[$field_meta])* $field_vis $field: $type,)* }
            $(cache { $($(#[$cached_meta])* $cached_vis $cached: $cached_type,)* })?
            $(derived { $($derived)* })?
        }

        impl $(<$dim: $crate::Space>)? $crate::state::Parts for $name $(<$dim>)? {
            fn visit_parts(&self, mut visit: impl FnMut(&'static str, &dyn rockslide_core::StateHash)) {
                $(visit(stringify!($field), &self.$field);)*
                $($(visit(stringify!($cached), &self.$cached);)*)?
            }
        }

        impl $(<$dim: $crate::Space>)? rockslide_core::StateHash for $name $(<$dim>)? {
            fn hash_state(&self, hasher: &mut rockslide_core::StateHasher) {
                $crate::state::Parts::visit_parts(self, |_, part| part.hash_state(hasher));
            }
        }
    };
}
pub(crate) use state;

/// A struct of state.
pub(crate) trait Parts {
    /// Visits each field that is hashed.
    fn visit_parts(&self, visit: impl FnMut(&'static str, &dyn rockslide_core::StateHash));
}

/// Declares a dense table: a struct of state with one column for each field of its row.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident<$dim:ident>, row $row:ident {
            $($(#[$field_meta:meta])* $column:ident / $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $crate::state::state! {
            $(#[$meta])*
            $vis struct $name<$dim> { $($(#[$field_meta])* pub $column: rockslide_core::Dense<$type>),* }
        }

        rockslide_core::record! {
            /// One row of the table.
            $vis struct $row<$dim: $crate::Space> { $(pub $field: $type),* }
        }

        #[allow(dead_code)]
        impl<$dim: $crate::Space> $name<$dim> {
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

            pub fn reorder(&mut self, reordering: &mut $crate::step::Reordering<'_, $dim>) {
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

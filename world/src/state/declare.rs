//! Declaring state once, so that copying and hashing cannot forget a field.

/// Declares a struct whose `clone_from` reuses every buffer.
macro_rules! reusable {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name $(<$dim: $crate::Space>)? {
            $($(#[$field_meta])* $field_vis $field: $type,)*
        }

        #[allow(clippy::clone_on_copy)]
        impl $(<$dim: $crate::Space>)? Clone for $name $(<$dim>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use reusable;

/// Declares a struct of state. Fields under `derived` follow from the others: they are copied to save
/// rebuilding them, but not hashed.
macro_rules! state {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
        $(derived { $($(#[$derived_meta:meta])* $derived_vis:vis $derived:ident: $derived_type:ty),* $(,)? })?
    ) => {
        $crate::state::reusable! {
            $(#[$meta])*
            $vis struct $name $(<$dim>)? {
                $($(#[$field_meta])* $field_vis $field: $type,)*
                $($($(#[$derived_meta])* $derived_vis $derived: $derived_type,)*)?
            }
        }

        impl $(<$dim: $crate::Space>)? rockslide_core::StateHash for $name $(<$dim>)? {
            fn hash_state(&self, hasher: &mut rockslide_core::StateHasher) {
                $(rockslide_core::StateHash::hash_state(&self.$field, hasher);)*
            }
        }
    };
}
pub(crate) use state;

/// Declares a dense table: a struct of state with one `Vec` for each field of its row.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident<$dim:ident>, row $row:ident {
            $($(#[$field_meta:meta])* $column:ident / $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $crate::state::state! {
            $(#[$meta])*
            $vis struct $name<$dim> { $($(#[$field_meta])* pub $column: Vec<$type>),* }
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
                $(self.$column.reserve(rows);)*
            }
        }
    };
}
pub(crate) use table;

//! How edits are stored. The names here are the format of recordings.

use rockslide_core::{Columns, Dim, Error, stored, stored_name, variant_code};

use crate::edit::Edit;
use crate::rigid::{BodyEdit, BodySpec, JointSpec, Mount, Push, ShapeSpec, WorldSettings};
use crate::space::Space;

/// Stores and loads each variant of [`Edit`]. An argument that is borrowed names the type that can hold it.
macro_rules! edits {
    ($($variant:ident $(as $stored:literal)? $(($($argument:ident $(: $holder:ty)?),*))? $({ $($field:ident $(: $field_holder:ty)?),* })?),* $(,)?) => {
        impl<D: Space> Edit<'_, D> {
            pub(super) fn store(&self, out: &mut Columns) {
                match self {$(
                    Edit::$variant $(($($argument),*))? $({ $($field),* })? => {
                        out.put("kind", &const { variant_code(stored_name!($variant $($stored)?)) });
                        out.write_in(stored_name!($variant $($stored)?), |out| {
                            $($($argument.put_as(stringify!($argument), out);)*)?
                            $($($field.put_as(stringify!($field), out);)*)?
                        });
                    }
                )*}
            }
        }

        /// Reads an edit, and lends it to a function.
        pub(super) fn load<D: Space>(
            input: &mut Columns,
            apply: &mut dyn FnMut(Edit<'_, D>) -> Result<(), Error>,
        ) -> Result<(), Error> {
            let kind: u32 = input.take("kind")?;
            $(if kind == const { variant_code(stored_name!($variant $($stored)?)) } {
                return input.read_in(stored_name!($variant $($stored)?), |input| {
                    $($(let $argument $(: $holder)? = input.take(stringify!($argument))?;)*)?
                    $($(let $field $(: $field_holder)? = input.take(stringify!($field))?;)*)?
                    apply(Edit::$variant
                        $(($(edits!(@lend $argument $($holder)?)),*))?
                        $({ $($field: edits!(@lend $field $($field_holder)?)),* })?)
                });
            })*
            Err(input.fault(format_args!("holds the kind {kind:#x}, which this release does not know")))
        }
    };
    (@lend $argument:ident) => { $argument };
    (@lend $argument:ident $holder:ty) => { &$argument };
}

edits! {
    Settings as "Rules"(rules: WorldSettings<D>),
    Spawn(bodies: Vec<BodySpec<'_, D>>),
    Despawn(body),
    Body(body, change),
    Sleep(bodies: Vec<_>),
    AddShape(body, spec: ShapeSpec<D>),
    SetShape(shape, spec: ShapeSpec<D>),
    SetPartMaterial(shape, index, material),
    Refilter(shape),
    RemoveShape(shape),
    AddJoint(spec: JointSpec<D>),
    SetJoint(joint, spec: JointSpec<D>),
    RemoveJoint(joint),
    SpawnJoined(bodies: Vec<BodySpec<'_, D>>, joints: Vec<_>),
    Character(change),
    Vehicle(change),
    AddSoftBody(spec: crate::systems::soft::SoftSpec<D>),
    SoftBody(id, change),
    RemoveSoftBody(id),
    AddField(field),
    SetField(id, field),
    AddWater(water),
    SetWater(id, water),
    Explode(blast),
    Shatter(body, pieces: Vec<_>),
    SetCells(shape, cells, value),
    Grid(shape, change),
    Structure(change: crate::StructureEdit<D>),
    Correct(states: Vec<_>),
    Pause(min, max),
    Resume(min, max),
    Withdraw(min, max, bodies: Vec<_>),
    Load(region: crate::Unloaded<D>),
    GiveUp(region: crate::Unloaded<D>),
    DebrisBudget(budget),
    MarkDebris(bodies: Vec<_>),
    Fluid(change),
}

stored!([D: Space] struct BodySpec<'_, D> { props, placement, velocity, awake, mass, shapes });
stored!([D: Space] struct ShapeSpec<D> { geometry, pose, props, part_materials });
stored!([D: Space] struct JointSpec<D> { props, tuning, keeps_length, track } arrays { bodies, mounts });
stored!([D: Dim] enum Mount<D> { Local(frame), World { point, x, z } });
stored!([D: Space] struct Push<D> { wrench as "twist", point });
stored!([D: Space] enum BodyEdit<D> {
    Props(props),
    Velocity(velocity),
    Spin(spin),
    Impulse(push),
    Force(push),
    ClearForces,
    Teleport(placement),
    MoveTo(placement, dt),
    Mass(mass),
    Layer(layer),
    Wake,
});

/// Lets one method call store a value or a slice, borrowed or not.
trait Argument {
    fn put_as(&self, name: &'static str, out: &mut Columns);
}

impl<T: rockslide_core::Stored> Argument for T {
    fn put_as(&self, name: &'static str, out: &mut Columns) {
        out.put(name, self);
    }
}

impl<T: rockslide_core::Stored> Argument for [T] {
    fn put_as(&self, name: &'static str, out: &mut Columns) {
        out.put_list(name, self);
    }
}

//! Reading a body.

use rockslide_core::{Aabb, BodyId, Inertia, Rotation, ShapeId, Vector};
use rockslide_solver::{Placement, Twist, Wrench};

use super::{BodyMass, BodyProps};
use crate::rigid::{Rigid, ShapeView};
use crate::space::Space;
use crate::store::BodySlot;

/// A body of a world.
#[derive(Clone, Copy)]
pub struct BodyView<'a, D: Space> {
    pub(crate) rigid: &'a Rigid<D>,
    pub(crate) slot: BodySlot,
}

impl<'a, D: Space> BodyView<'a, D> {
    /// Its id.
    pub fn id(self) -> BodyId {
        BodyId(self.rigid.bodies.ids.handle(self.slot))
    }

    /// Its settings.
    pub fn props(self) -> &'a BodyProps {
        &self.rigid.bodies.info[self.slot].props
    }

    /// Its pose.
    pub fn placement(self) -> Placement<D> {
        self.rigid.bodies.placement(self.slot)
    }

    /// Its pose before the last step, or its present one if it has since been put there or fallen asleep.
    pub fn previous_placement(self) -> Placement<D> {
        let bodies = &self.rigid.bodies;
        bodies.row(self.slot).map_or_else(|| self.placement(), |row| bodies.awake.previous[row])
    }

    /// Its previous pose and its pose, with its user data. For an awake body, only dense columns are read.
    #[inline(always)]
    pub fn last_move(self) -> ([Placement<D>; 2], u64) {
        let (bodies, awake) = (&self.rigid.bodies, &self.rigid.bodies.awake);
        match bodies.row(self.slot) {
            Some(row) => {
                ([awake.previous[row], bodies.awake_placement(row)], awake.labels[row].user_data.get())
            }
            None => ([self.placement(); 2], self.props().user_data.get()),
        }
    }

    /// The velocity of its centre of mass, and its spin.
    pub fn velocity(self) -> Twist<D> {
        self.rigid.bodies.velocity(self.slot)
    }

    /// The force and torque that the next step will apply.
    pub fn load(self) -> Wrench<D> {
        let bodies = &self.rigid.bodies;
        bodies.row(self.slot).map_or_else(Wrench::default, |row| bodies.awake.loads[row])
    }

    /// Whether the next step simulates it.
    pub fn is_awake(self) -> bool {
        self.rigid.bodies.row(self.slot).is_some()
    }

    /// Whether it is at rest with its velocity kept.
    pub fn is_paused(self) -> bool {
        self.rigid.is_paused(self.slot)
    }

    /// Its mass; all zero unless it is dynamic.
    pub fn mass(self) -> BodyMass<D> {
        let info = &self.rigid.bodies.info[self.slot];
        if info.props.is_dynamic() { info.mass } else { BodyMass::default() }
    }

    /// The mass that it was given in place of that of its shapes.
    pub fn mass_override(self) -> Option<BodyMass<D>> {
        let info = &self.rigid.bodies.info[self.slot];
        (info.mass_is_overridden != 0).then_some(info.mass)
    }

    /// The energy of its motion.
    pub fn kinetic_energy(self) -> f64 {
        fn dot<V: Vector<f32>>(a: V, b: V) -> f64 {
            (0..V::LEN).map(|axis| f64::from(a.axis(axis)) * f64::from(b.axis(axis))).sum()
        }
        let (mass, velocity) = (self.mass(), self.velocity());
        let spin = self.placement().rotation.inverse().rotate_spin(velocity.angular);
        0.5 * (f64::from(mass.mass) * dot(velocity.linear, velocity.linear)
            + dot(spin, mass.inertia.apply(spin)))
    }

    /// Its shapes, by ascending slot.
    pub fn shapes(self) -> impl Iterator<Item = ShapeView<'a, D>> {
        self.rigid.shapes_of(self.slot).map(move |slot| ShapeView { rigid: self.rigid, slot })
    }

    /// The ids of its shapes, ascending.
    pub fn shape_ids(self) -> impl Iterator<Item = ShapeId> + 'a {
        self.shapes().map(ShapeView::id)
    }

    /// The bounds of its shapes in world axes, measured from its origin.
    pub fn bounds(self) -> Aabb<D> {
        self.shapes().map(ShapeView::bounds).reduce(Aabb::union).unwrap_or_default()
    }
}

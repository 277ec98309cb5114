//! Boxes of water or wind: where they are kept, and how they are read and edited.

mod draw;
mod floater;
mod flow;
mod immersion;

use rockslide_broadphase::Tiers;
use rockslide_core::error::{check_range, invalid, stale};
use rockslide_core::{
    Aabb, Bits64, BodyId, Dim, Error, Handle, Paged, Position, Rotation, Vector, id_type, record, tuning,
};
use rockslide_solver::Placement;

pub(crate) use flow::Flow;

use crate::audit::ensure;
use crate::body::check_room;
use crate::state::{Slots, State, state};
use crate::{Space, World, check};

id_type! {
    /// Names a volume of water.
    WaterId
}

record! {
    /// A box of water. See the façade's `WaterDef` for what each field means.
    #[allow(missing_docs)]
    pub struct WaterVolume<D: Dim> {
        pub center: Position<D>,
        pub rotation: D::Rotation<f32>,
        pub size: D::Vector<f32>,
        pub density: f32,
        pub linear_drag: f32,
        pub angular_drag: f32,
        pub current: D::Vector<f32>,
        pub layers: u32,
        pub user_data: Bits64,
    }
}

impl<D: Dim> WaterVolume<D> {
    /// Refuses what is out of range, and returns the volume with its rotation at unit length.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::position("the water's position", self.center)?;
        for size in (0..D::AXES).map(|axis| self.size.axis(axis)) {
            if !(size > 0.0 && f64::from(size) <= 2.0 * tuning::MAX_POSITION) {
                let allowed =
                    format_args!("above 0 and at most {:e} on each axis", 2.0 * tuning::MAX_POSITION);
                return Err(invalid("the water's size", format_args!("{size:?}"), allowed));
            }
        }
        check::non_negative("the water's density", self.density)?;
        check_range("linear_drag", self.linear_drag, 0.0, MAX_DRAG)?;
        check_range("angular_drag", self.angular_drag, 0.0, MAX_DRAG)?;
        check::length("current", self.current, tuning::MAX_SPEED)?;
        Ok(Self { rotation: check::rotation::<D>("the water's rotation", self.rotation)?, ..self })
    }

    /// Bounds in the world that hold it, whatever the rounding.
    pub(crate) fn bounds(&self) -> Aabb<D> {
        let reach = self.rotation.rotate_extents(self.size * 0.500_001);
        Aabb::around(Vector::zero(), reach).moved_outward(self.center.rounded())
    }

    /// Whether a point is in it.
    pub(crate) fn contains(&self, point: Position<D>) -> bool {
        self.depths(point).least() >= 0.0
    }

    /// How far a point is inside the nearer face on each of the box's axes; negative outside.
    pub(crate) fn depths(&self, point: Position<D>) -> D::Vector<f32> {
        let [to_lower, to_upper] = self.faces_from(point);
        (-to_lower).lower(to_upper)
    }

    /// Where the lower and the upper face lie on each of the box's axes, measured from a point. The sums are
    /// `f64`, so the surface of a deep sea is as sharp as that of a pool.
    pub(crate) fn faces_from(&self, point: Position<D>) -> [D::Vector<f32>; 2] {
        let along = |axis: usize| {
            let direction = self.rotation.rotate(Vector::unit(axis));
            let term =
                |other| (self.center.axis(other) - point.axis(other)) * f64::from(direction.axis(other));
            (0..D::AXES).map(term).sum::<f64>()
        };
        let center = Position::<D>::from_axes(along);
        [-0.5, 0.5].map(|side| center.moved(self.size * side).rounded())
    }
}

/// Per second. Far beyond what stops a body within the shortest step.
const MAX_DRAG: f32 = 1e9;

state! {
    /// All volumes of water.
    pub(crate) struct Waters<D> {
        pub ids: Slots,
        pub volumes: Paged<WaterVolume<D>>,
    }
}

impl<D: Space> Waters<D> {
    /// The volumes, by ascending slot.
    pub fn iter(&self) -> impl Iterator<Item = &WaterVolume<D>> {
        self.ids.iter().map(|slot| &self.volumes[slot])
    }

    fn slot(&self, id: WaterId) -> Result<u32, Error> {
        if self.ids.contains(id.0) { Ok(id.0.slot) } else { Err(stale(id)) }
    }
}

impl<D: Space> State<D> {
    pub fn add_water(&mut self, water: WaterVolume<D>) -> Result<Handle, Error> {
        let water = water.checked()?;
        check_room("the number of water volumes", self.waters.ids.len() + 1)?;
        let handle = self.waters.ids.allocate();
        self.waters.volumes.grow_to(self.waters.ids.span());
        self.waters.volumes[handle.slot] = water;
        self.wake_in_water(&water);
        Ok(handle)
    }

    /// Replaces a volume, or with `None` removes it.
    pub fn set_water(&mut self, id: WaterId, water: Option<WaterVolume<D>>) -> Result<(), Error> {
        let (slot, water) = (self.waters.slot(id)?, water.map(WaterVolume::checked).transpose()?);
        let old = std::mem::replace(&mut self.waters.volumes[slot], water.unwrap_or_default());
        if water.is_none() {
            self.waters.ids.free(slot);
        }
        if water.is_none_or(|water| (WaterVolume { user_data: old.user_data, ..water }) != old) {
            [old].iter().chain(&water).for_each(|water| self.wake_in_water(water));
        }
        Ok(())
    }

    pub fn audit_water(&self) -> Result<(), Error> {
        self.waters.ids.audit()?;
        ensure!(
            self.waters.volumes.len() == self.waters.ids.span(),
            "the volumes of water do not match their ids"
        );
        self.waters.iter().try_for_each(|water| water.checked().map(drop))
    }

    fn wake_in_water(&mut self, water: &WaterVolume<D>) {
        self.wake_soft_bodies_in(water);
        for shape in self.shapes_within(water.bounds(), Tiers::RESTING) {
            let body = self.shapes.colliders[shape].body;
            if self.bodies.info[body].props.is_dynamic() && self.feels(shape, water) {
                self.wake(body);
            }
        }
    }
}

impl<D: Space> World<D> {
    /// Whether a volume of water exists.
    pub fn has_water(&self, id: WaterId) -> bool {
        self.state.waters.ids.contains(id.0)
    }

    /// A volume of water.
    pub fn water(&self, id: WaterId) -> Result<&WaterVolume<D>, Error> {
        self.counted(self.state.waters.slot(id)).map(|slot| self.water_in(slot))
    }

    /// The volume of water in a slot that is known to be occupied.
    pub fn water_in(&self, slot: u32) -> &WaterVolume<D> {
        &self.state.waters.volumes[slot]
    }

    /// All volumes of water, by ascending slot.
    pub fn waters(&self) -> impl Iterator<Item = WaterId> {
        let ids = &self.state.waters.ids;
        ids.iter().map(|slot| WaterId(ids.handle(slot)))
    }

    /// Whether a point is in a volume of water.
    pub fn is_in_water(&self, water: &WaterVolume<D>, point: Position<D>) -> Result<bool, Error> {
        self.counted(check::position("point", point)).map(|()| water.contains(point))
    }

    /// How much of a body's solid shapes is in a volume of water.
    pub fn submerged_volume(&self, water: &WaterVolume<D>, body: BodyId) -> Result<f32, Error> {
        let (state, body) = (&self.state, self.counted(self.state.body_slot(body))?);
        let Placement { position, rotation } = state.bodies.placement(body);
        let shapes = state.shapes_of(body).filter(|&shape| state.feels(shape, water));
        let wet =
            shapes.filter_map(|shape| water.immerse(&state.shapes.colliders[shape], position, rotation));
        Ok(wet.fold(0.0, |sum, wet| sum + wet.volume))
    }
}

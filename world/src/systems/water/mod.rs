//! Boxes of water or wind: where they are kept, and how they are read and edited.

mod draw;
mod floater;
mod flow;
mod immersion;
mod tuning;

pub(crate) use flow::Flow;
use immersion::feels;
use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::{check_range, invalid, stale};
use rockslide_core::tuning::{MAX_POSITION, MAX_SPEED};
use rockslide_core::{Aabb, Bits64, BodyId, Dim, Error, Handle, Position, Rotation, Vector, id_type, record};
use rockslide_solver::Placement;

use self::tuning::MAX_DRAG;
use crate::check;
use crate::check::{check_room, ensure};
use crate::rigid::{Port, Rigid};
use crate::space::Space;
use crate::store::{BySlot, Ids, Slot, state};
use crate::systems::SystemsView;

id_type! {
    /// Names a volume of water.
    WaterId
}

pub(crate) type WaterSlot = Slot<WaterId>;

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
            if !(size > 0.0 && f64::from(size) <= 2.0 * MAX_POSITION) {
                let allowed = format_args!("above 0 and at most {:e} on each axis", 2.0 * MAX_POSITION);
                return Err(invalid("the water's size", format_args!("{size:?}"), allowed));
            }
        }
        check::non_negative("the water's density", self.density)?;
        check_range("linear_drag", self.linear_drag, 0.0, MAX_DRAG)?;
        check_range("angular_drag", self.angular_drag, 0.0, MAX_DRAG)?;
        check::length("current", self.current, MAX_SPEED)?;
        Ok(Self { rotation: check::rotation::<D>("the water's rotation", self.rotation)?, ..self })
    }

    /// Bounds in the world that hold it, whatever the rounding.
    pub(crate) fn bounds(&self) -> WorldBox<D> {
        let reach = self.rotation.rotate_extents(self.size * 0.500_001);
        WorldBox::at(self.center, Aabb::around(Vector::zero(), reach))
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

state! {
    /// All volumes of water.
    pub(crate) struct Waters<D> {
        pub ids: Ids<WaterId>,
        volumes: BySlot<WaterId, WaterVolume<D>>,
    }
}

impl<D: Space> Waters<D> {
    /// The volumes, by ascending slot.
    pub fn iter(&self) -> impl Iterator<Item = &WaterVolume<D>> {
        self.ids.iter().map(|slot| &self.volumes[slot])
    }

    fn slot(&self, id: WaterId) -> Result<WaterSlot, Error> {
        if self.ids.contains(id.0) { Ok(WaterSlot::of(id)) } else { Err(stale(id)) }
    }
}

/// Wakes what else may feel a volume that came, changed or went.
type WakeOthers<'a, D> = &'a mut dyn FnMut(&Rigid<D>, &WaterVolume<D>);

impl<D: Space> Waters<D> {
    pub fn add(
        &mut self,
        rigid: &mut Port<'_, D>,
        water: WaterVolume<D>,
        wake_others: WakeOthers<'_, D>,
    ) -> Result<Handle, Error> {
        let water = water.checked()?;
        check_room("the number of water volumes", self.ids.len() + 1)?;
        let handle = self.ids.allocate();
        self.volumes.grow_to(self.ids.span());
        self.volumes[WaterSlot::of(handle)] = water;
        wake_in_water(rigid, &water, wake_others);
        Ok(handle)
    }

    /// Replaces a volume, or with `None` removes it.
    pub fn set(
        &mut self,
        rigid: &mut Port<'_, D>,
        id: WaterId,
        water: Option<WaterVolume<D>>,
        wake_others: WakeOthers<'_, D>,
    ) -> Result<(), Error> {
        let (slot, water) = (self.slot(id)?, water.map(WaterVolume::checked).transpose()?);
        let old = std::mem::replace(&mut self.volumes[slot], water.unwrap_or_default());
        if water.is_none() {
            self.ids.free(slot);
        }
        if water.is_none_or(|water| (WaterVolume { user_data: old.user_data, ..water }) != old) {
            [old].iter().chain(&water).for_each(|water| wake_in_water(rigid, water, wake_others));
        }
        Ok(())
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.volumes.truncate(span);
        }
    }

    pub fn audit(&self) -> Result<(), Error> {
        self.ids.audit()?;
        ensure!(self.volumes.len() == self.ids.span(), "the volumes of water do not match their ids");
        self.iter().try_for_each(|water| water.checked().map(drop))
    }
}

fn wake_in_water<D: Space>(rigid: &mut Port<'_, D>, water: &WaterVolume<D>, wake_others: WakeOthers<'_, D>) {
    wake_others(rigid, water);
    for shape in rigid.shapes_within(water.bounds(), Tiers::RESTING) {
        let body = rigid.collider(shape).body;
        if rigid.body_info(body).props.is_dynamic() && feels(rigid, shape, water) {
            rigid.wake(body);
        }
    }
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// Whether a volume of water exists.
    pub fn has_water(self, id: WaterId) -> bool {
        self.systems.waters.ids.contains(id.0)
    }

    /// A volume of water.
    pub fn water(self, id: WaterId) -> Result<&'a WaterVolume<D>, Error> {
        self.misuse.counted(self.systems.waters.slot(id)).map(move |slot| self.water_in(slot))
    }

    /// The volume of water in a slot that is known to be occupied.
    pub fn water_in(self, slot: WaterSlot) -> &'a WaterVolume<D> {
        &self.systems.waters.volumes[slot]
    }

    /// All volumes of water, by ascending slot.
    pub fn waters(self) -> impl Iterator<Item = WaterId> {
        let ids = &self.systems.waters.ids;
        ids.iter().map(|slot| WaterId(ids.handle(slot)))
    }

    /// Whether a point is in a volume of water.
    pub fn is_in_water(self, water: &WaterVolume<D>, point: Position<D>) -> Result<bool, Error> {
        self.misuse.counted(check::position("point", point)).map(|()| water.contains(point))
    }

    /// How much of a body's solid shapes is in a volume of water.
    pub fn submerged_volume(self, water: &WaterVolume<D>, body: BodyId) -> Result<f32, Error> {
        let (rigid, body) = (self.rigid, self.misuse.counted(self.rigid.body_slot(body))?);
        let Placement { position, rotation } = rigid.placement(body);
        let shapes = rigid.shapes_of(body).filter(|&shape| feels(rigid, shape, water));
        let wet = shapes.filter_map(|shape| water.immerse(rigid.collider(shape), position, rotation));
        Ok(wet.fold(0.0, |sum, wet| sum + wet.volume))
    }
}

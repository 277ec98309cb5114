//! Boxes of water or wind: where they are kept, and how they are read and edited.

mod draw;
mod floater;
mod flow;
mod immersion;
mod matrix;
mod tuning;
mod waves;

pub(crate) use floater::attached_lift;
pub(crate) use flow::Flow;
use immersion::feels;
use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::{check_range, invalid, stale};
use rockslide_core::tuning::{MAX_POSITION, MAX_SPEED};
use rockslide_core::{
    Aabb, Bits64, BodyId, Dim, Error, Handle, Position, Rotation, StateHash, Vector, id_type, record,
};
use rockslide_solver::Placement;
pub(crate) use tuning::CREEPING_SPEED;
pub use tuning::MAX_WAVES;
pub(crate) use waves::Moment;
pub use waves::WaveTrain;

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
        pub drag_coefficient: f32,
        /// One if it has no buoyancy.
        pub is_weightless: u32,
        /// How many waves were given, which may be too many.
        pub wave_count: u32,
        pub waves: [WaveTrain<D>; MAX_WAVES],
    }
}

impl<D: Dim> WaterVolume<D> {
    /// Refuses what is out of range, and returns the volume with its rotation at unit length.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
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
        check_range("drag_coefficient", self.drag_coefficient, 0.0, MAX_DRAG)?;
        self.rotation = check::rotation::<D>("the water's rotation", self.rotation)?;
        self.check_waves().map(|()| self)
    }

    /// The density that bodies are borne up by.
    pub(crate) fn buoyant_density(&self) -> f32 {
        if self.is_weightless != 0 { 0.0 } else { self.density }
    }

    /// Bounds in the world that hold it, whatever the rounding.
    pub(crate) fn bounds(&self) -> WorldBox<D> {
        let reach = self
            .rotation
            .rotate_extents(self.size * 0.500_001 + D::Vector::<f32>::unit(1) * self.wave_height());
        WorldBox::at(self.center, Aabb::around(Vector::zero(), reach))
    }

    /// How far a point is inside the nearest face, where waves raise the surface by `rise`; negative outside.
    pub(crate) fn depth(&self, point: Position<D>, rise: f32) -> f32 {
        let [to_lower, to_upper] = self.faces_from(point);
        (-to_lower).lower(to_upper + D::Vector::<f32>::unit(1) * rise).least()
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
        /// The seconds for which there has been any, as the bits of an `f64`.
        clock: Bits64,
    }
}

impl<D: Space> Waters<D> {
    /// The volumes, by ascending slot.
    pub fn iter(&self) -> impl Iterator<Item = &WaterVolume<D>> {
        self.ids.iter().map(|slot| &self.volumes[slot])
    }

    /// What waves depend on, this long from now.
    pub fn moment(&self, rigid: &Rigid<D>, ahead: f32) -> Moment {
        Moment {
            time: f64::from_bits(self.clock.get()) + f64::from(ahead),
            gravity: rigid.settings().gravity.length(),
        }
    }

    fn tick(&mut self, dt: f32) {
        if self.ids.len() > 0 {
            self.clock = Bits64::new((f64::from_bits(self.clock.get()) + f64::from(dt)).to_bits());
        }
    }

    /// A hash of all but the clock.
    fn layout_hash(&self) -> u64 {
        self.ids.state_hash() ^ self.volumes.state_hash()
    }

    fn slot(&self, id: WaterId) -> Result<WaterSlot, Error> {
        if self.ids.contains(id.0) { Ok(WaterSlot::of(id)) } else { Err(stale(id)) }
    }
}

/// What a volume of water is like at a point.
pub struct Sounding<D: Dim> {
    /// Whether the point is in it.
    pub is_inside: bool,
    /// The point of the surface that is above or below.
    pub surface: Position<D>,
    /// That of the current and the waves.
    pub velocity: D::Vector<f32>,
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
        ensure!(
            (0.0..1e18).contains(&f64::from_bits(self.clock.get())),
            "the clock of the water is out of range"
        );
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

    /// The time that waves go by.
    pub fn water_time(self) -> f64 {
        self.systems.waters.moment(self.rigid, 0.0).time
    }

    /// What a volume of water is like at a point.
    pub fn sound(self, water: &WaterVolume<D>, point: Position<D>) -> Result<Sounding<D>, Error> {
        self.misuse.counted(check::position("point", point))?;
        let swell = water.swell(point, self.systems.waters.moment(self.rigid, 0.0), |_| 0.0);
        Ok(Sounding {
            is_inside: water.depth(point, swell.rise) >= 0.0,
            surface: point.moved(water.up() * (water.faces_from(point)[1].axis(1) + swell.rise)),
            velocity: water.current + swell.velocity,
        })
    }

    /// How much of a body's solid shapes is in a volume of water.
    pub fn submerged_volume(self, water: &WaterVolume<D>, body: BodyId) -> Result<f32, Error> {
        let (rigid, body) = (self.rigid, self.misuse.counted(self.rigid.body_slot(body))?);
        let Placement { position, rotation } = rigid.placement(body);
        let shapes = rigid.shapes_of(body).filter(|&shape| feels(rigid, shape, water));
        let moment = self.systems.waters.moment(rigid, 0.0);
        let wet = shapes.filter_map(|shape| water.immerse(rigid.collider(shape), position, rotation, moment));
        Ok(wet.fold(0.0, |sum, wet| sum + wet.volume))
    }
}

//! Where bodies are kept.

use rockslide_core::{Bits64, BodyId, Dim, Handle, Lanes, Position, Vector, Wide, record, tuning};
use rockslide_solver::{BodyColumns, Dynamics, Frame, Frames, InverseMass, Pace, Placement, Twist, Wrench};

use super::{BodyKind, BodyMass, BodyProps};
use crate::rigid::{TableIndex, WorldSettings};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, BySlot, Ids, ShapeSlot, state, table};
use crate::tuning::SLEEP_SPEED;

record! {
    /// What only edits change.
    pub(crate) struct BodyInfo<D: Space> {
        pub props: BodyProps,
        /// Kept for every kind, but only a dynamic body uses it.
        pub mass: BodyMass<D>,
        pub mass_is_overridden: u32,
        /// The ends of its list of shapes, which ascends by slot.
        pub first_shape: ShapeSlot,
        pub last_shape: ShapeSlot,
        /// No point lies farther from the centre of mass.
        pub reach: f32,
        /// The inner radius of its thinnest solid shape, or of its thinnest sensor if it has only those.
        pub thinnest: f32,
        /// The layers of its shapes, as a mask.
        pub layers: u32,
    }
}

record! {
    /// What is kept of a body that is not awake.
    pub(crate) struct Rest<D: Space> {
        pub position: Position<D>,
        /// Zero unless the body is disabled or paused.
        pub velocity: Twist<D>,
        /// The sleeping island of an enabled dynamic body.
        pub island: u32,
        /// Whether it is on the list of bodies that the next step reports as moved.
        pub is_placed: u32,
        /// Zero unless it is paused.
        pub pause: u32,
    }
}

record! {
    /// What events call a body.
    pub(crate) struct Label { pub handle: Handle, pub user_data: Bits64 }
}

impl Label {
    #[inline(always)]
    pub fn slot(&self) -> BodySlot {
        BodySlot::of(self.handle)
    }
}

table! {
    /// The dynamic and kinematic bodies that the next step simulates.
    pub(crate) struct AwakeBodies<D>, row AwakeBody {
        labels / label: Label,
        positions / position: Position<D>,
        frames / frame: Frame<D>,
        velocities / velocity: Twist<D>,
        inverse_masses as "masses" / inverse_mass: InverseMass<D>,
        dynamics / dynamics: Dynamics<D>,
        /// The force and torque for the next step.
        loads / load: Wrench<D>,
        /// The pose before the last step.
        previous / previous: Placement<D>,
        still_times / still_time: f32,
        paces / pace: Pace,
        layers / layers: u32,
        /// One for a dynamic body, zero for a kinematic one.
        is_dynamic / is_dynamic: u32,
    }
}

state! {
    /// All bodies.
    pub(crate) struct Bodies<D> {
        pub ids: Ids<BodyId>,
        pub info: BySlot<BodyId, BodyInfo<D>>,
    }
    cache {
        pub indices as "homes": BySlot<BodyId, TableIndex>,
        pub rest: BySlot<BodyId, Rest<D>>,
        pub resting_frames: BySlot<BodyId, Frame<D>>,
        pub awake: AwakeBodies<D>,
        /// Whether any load may be other than zero.
        pub are_loaded: u32,
    }
}

impl<D: Space> Bodies<D> {
    #[inline]
    pub fn frames(&self) -> Frames<'_, D> {
        Frames { awake: &self.awake.frames, at_rest: &self.resting_frames }
    }

    /// What the solver reads, but for loads and sleepers.
    #[inline]
    pub fn columns(&self) -> BodyColumns<'_, D> {
        let AwakeBodies { inverse_masses, dynamics, layers, .. } = &self.awake;
        BodyColumns { frames: self.frames(), inverse_masses, dynamics, layers, sleepers: &[], loads: &[] }
    }

    /// The row of an awake body.
    #[inline]
    pub fn row(&self, slot: BodySlot) -> Option<BodyRow> {
        self.indices[slot].row().map(|row| BodyRow::new(row as usize))
    }

    #[inline]
    pub fn frame(&self, slot: BodySlot) -> &Frame<D> {
        self.frames().of(self.indices[slot])
    }

    /// Starts to load what [`Self::placement`] reads.
    #[inline(always)]
    pub fn prefetch_placement(&self, slot: BodySlot) {
        let (position, frame) = match self.row(slot) {
            Some(row) => (&self.awake.positions[row], &self.awake.frames[row]),
            None => (&self.rest[slot].position, &self.resting_frames[slot]),
        };
        rockslide_core::prefetch(position);
        rockslide_core::prefetch(&frame.rotation);
    }

    #[inline(always)]
    pub fn placement(&self, slot: BodySlot) -> Placement<D> {
        match self.row(slot) {
            Some(row) => self.awake_placement(row),
            None => {
                Placement { position: self.rest[slot].position, rotation: self.resting_frames[slot].rotation }
            }
        }
    }

    #[inline]
    pub fn awake_placement(&self, row: BodyRow) -> Placement<D> {
        Placement { position: self.awake.positions[row], rotation: self.awake.frames[row].rotation }
    }

    #[inline]
    pub fn velocity(&self, slot: BodySlot) -> Twist<D> {
        self.row(slot).map_or_else(|| self.rest[slot].velocity, |row| self.awake.velocities[row])
    }

    /// Sets the velocity of a body that is awake, disabled or paused.
    #[inline(always)]
    pub fn set_velocity(&mut self, slot: BodySlot, velocity: Twist<D>) {
        let velocity = self.info[slot].props.restrain(velocity);
        match self.row(slot) {
            Some(row) => self.awake.velocities[row] = velocity,
            None => self.rest[slot].velocity = velocity,
        }
    }

    #[inline]
    pub fn label(&self, slot: BodySlot) -> Label {
        Label { handle: self.ids.handle(slot), user_data: self.info[slot].props.user_data }
    }

    /// Blanks a page of free slots.
    pub fn clear_page(&mut self, page: u32) {
        self.info.clear_page(page);
        self.indices.clear_page(page);
        self.rest.clear_page(page);
        self.resting_frames.clear_page(page);
    }

    /// Keeps a pose in the columns of bodies at rest.
    pub fn place_at_rest(&mut self, slot: BodySlot, placement: Placement<D>) {
        self.indices[slot] = TableIndex::at_rest(slot.get());
        self.rest[slot].position = placement.position;
        self.resting_frames[slot] = Frame::new(placement.position, placement.rotation);
    }

    /// The row of a body that is not loaded and has only now begun to move.
    pub fn fresh_row(
        &self,
        slot: BodySlot,
        placement: Placement<D>,
        settings: &WorldSettings<D>,
    ) -> AwakeBody<D> {
        let info = &self.info[slot];
        let dynamics = info.dynamics(settings);
        AwakeBody {
            label: self.label(slot),
            position: placement.position,
            frame: Frame::new(placement.position, placement.rotation),
            velocity: self.velocity(slot),
            inverse_mass: dynamics.inverse_mass_at(placement.rotation, info.inverse_mass()),
            dynamics,
            load: Wrench::default(),
            previous: placement,
            still_time: 0.0,
            pace: Pace::new(info.props.extra_substeps),
            layers: if info.props.is_weightless() { 0 } else { info.layers },
            is_dynamic: info.props.is_dynamic().into(),
        }
    }
}

impl<D: Space> BodyInfo<D> {
    /// The point that the body turns about, in its own frame.
    pub fn local_center(&self) -> D::Vector<f32> {
        if self.props.is_dynamic() { self.mass.center } else { Vector::zero() }
    }

    pub fn inverse_mass(&self) -> <D as Dim>::Vector<f32> {
        self.props.free_translations::<D>() * if self.props.is_dynamic() { 1.0 / self.mass.mass } else { 0.0 }
    }

    pub fn dynamics(&self, settings: &WorldSettings<D>) -> Dynamics<D> {
        let (props, dynamic) = (&self.props, self.props.is_dynamic());
        let sleep_speed = match props.kind() {
            _ if !props.has(BodyProps::CAN_SLEEP) => -1.0,
            BodyKind::Dynamic => {
                props.sleep_threshold.get().unwrap_or(SLEEP_SPEED * settings.units_per_meter)
            }
            _ => 0.0,
        };
        Dynamics {
            gravity_scale: if props.is_weightless() { 0.0 } else { props.gravity_scale },
            linear_damping: props.linear_damping,
            angular_damping: props.angular_damping,
            max_speed: props.max_speed.get().unwrap_or(tuning::MAX_SPEED),
            max_spin: props.max_spin.get().unwrap_or(if dynamic { -1.0 } else { tuning::MAX_SPEED }),
            safe_distance: (0.5 * self.thinnest).at_least(settings.margins().slop),
            reach: self.reach,
            sleep_speed,
            local_center: self.local_center(),
            local_inertia: Wide::choose(dynamic, self.mass.inertia, bytemuck::Zeroable::zeroed()),
            free_spin: props.free_rotations::<D>(),
        }
    }
}

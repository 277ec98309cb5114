//! Where structures are kept, and reading them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rockslide_collide::{Compound, Geometry};
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{
    Bits64, BodyId, Columns, Dim, Error, Handle, Lanes, StateHash, StateHasher, Stored, Vector, record,
};
use rockslide_solver::Twist;

use super::stress::width_of;
use super::tuning::MAX_ROUNDS;
use crate::check::{ensure, is_finite};
use crate::rigid::{News, Rigid};
use crate::space::Space;
use crate::store::heap::Heap;
use crate::store::{BodySlot, BySlot, ShapeSlot, state};
use crate::systems::SystemsView;

record! {
    /// What holds two pieces together, in the frame of their compound.
    pub struct Bond<D: Dim> {
        /// The places of the two among its members.
        pub ends: [u32; 2],
        /// The middle of the patch that they share.
        pub center: D::Vector<f32>,
        /// From the first to the second.
        pub normal: D::Vector<f32>,
        /// That of the patch, or in 2D its length.
        pub area: f32,
    }
}

record! {
    /// The stresses at which a bond breaks.
    #[allow(missing_docs)]
    pub struct Strengths { pub tension: f32, pub compression: f32, pub shear: f32 }
}

record! {
    /// A force on a structure, in the frame of its compound.
    pub(super) struct Burden<D: Dim> {
        /// The shape that presses, or none for a blast.
        pub other: Handle,
        /// The member that a blast strikes.
        pub member: u32,
        pub point: D::Vector<f32>,
        /// Out of the structure.
        pub normal: D::Vector<f32>,
        pub force: D::Vector<f32>,
    }
}

record! {
    /// The sizes of some forces, summed, and the sum of their points weighted so.
    pub(super) struct Tally<D: Dim> { pub total: f32, pub moment: D::Vector<f32> }
}

state! {
    /// All of a structure that changes only when it breaks.
    pub(super) struct Bonding<D> {
        /// By member, ascending: its number in the structure that was spawned.
        pub numbers: Vec<u32>,
        /// The members that cannot move, ascending.
        pub anchors: Vec<u32>,
        pub bonds: Vec<Bond<D>>,
        pub strengths: Strengths,
    }
}

/// A bonding, which snapshots share.
#[derive(Clone, Default)]
pub(super) struct Shared<D: Space> {
    bonding: Arc<Bonding<D>>,
    hash: u64,
    /// The least force, and the least torque, that may break a bond.
    pub weakest: [f32; 2],
}

state! {
    pub(super) struct Structure<D> {
        pub shape: Handle,
        /// The hash of the compound, by which it is known if the game has replaced that.
        pub form: Bits64,
        pub bonding: Shared<D>,
        /// By member, or empty: how far it would be displaced if bonds were springs.
        pub strain: Vec<Twist<D>>,
        pub burdens: Vec<Burden<D>>,
        /// The loads that the strain is for.
        pub solved: Tally<D>,
        /// The share by which those may change before it is worth finding again.
        pub leeway: f32,
        /// The steps that are still to be spent on finding it.
        pub rounds: u32,
        /// Zero, unless bonds have gone and it has yet to fall apart: then [`CUT`] or [`BROKEN`].
        pub is_cut: u32,
    }
}

/// The game took bonds away.
pub(super) const CUT: u32 = 1;
/// Its loads did.
pub(super) const BROKEN: u32 = 2;

/// The structures by the slots of their bodies. Snapshots share those that have not changed.
#[derive(Clone, Default)]
pub(super) struct ByBody<D: Space>(pub BTreeMap<u32, Arc<Structure<D>>>);

state! {
    /// All structures.
    pub(crate) struct Structures<D> {
        pub(super) all: ByBody<D>,
        /// The bodies of those that the next step looks at, whether or not they are touched.
        pub(super) due: Vec<u32>,
    }
    derived {
        /// By body: one more than the slot of its shape if it is a structure, and else zero.
        pub(super) marks: BySlot<BodyId, u32>,
    }
}

impl Strengths {
    pub(super) fn check(&self) -> Result<(), Error> {
        let all = [("tension", self.tension), ("compression", self.compression), ("shear", self.shear)];
        all.into_iter().try_for_each(|(name, stress)| check_range(name, stress, 1e-9, 1e18))
    }
}

impl<D: Space> Shared<D> {
    pub fn new(bonding: Bonding<D>) -> Self {
        Self::of(Arc::new(bonding))
    }

    fn of(bonding: Arc<Bonding<D>>) -> Self {
        let Strengths { tension, compression, shear } = bonding.strengths;
        let area = bonding.bonds.iter().fold(1e12, |least: f32, bond| least.at_most(bond.area));
        let force = area * tension.at_most(compression).at_most(shear);
        Self { hash: bonding.state_hash(), weakest: [force, force * width_of::<D>(area) / 6.0], bonding }
    }
}

impl<D: Space> std::ops::Deref for Shared<D> {
    type Target = Bonding<D>;

    fn deref(&self) -> &Bonding<D> {
        &self.bonding
    }
}

impl<D: Space> Heap for Shared<D> {
    fn heap_bytes(&self) -> usize {
        self.bonding.heap_bytes()
    }
}

impl<D: Space> StateHash for Shared<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.hash);
    }
}

impl<D: Space> Stored for Shared<D> {
    fn store(&self, out: &mut Columns) {
        self.bonding.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Stored::load(input).map(Self::of)
    }
}

impl<D: Space> Heap for ByBody<D> {
    fn heap_bytes(&self) -> usize {
        self.0.values().map(Heap::heap_bytes).sum()
    }
}

impl<D: Space> StateHash for ByBody<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.len() as u64);
        self.0.values().for_each(|structure| structure.hash_state(hasher));
    }
}

impl<D: Space> Stored for ByBody<D> {
    fn store(&self, out: &mut Columns) {
        self.0.iter().map(|(&body, structure)| (body, structure.clone())).collect::<Vec<_>>().store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Vec::<(u32, Arc<Structure<D>>)>::load(input).map(|list| Self(list.into_iter().collect()))
    }
}

impl<D: Space> Structure<D> {
    /// Its compound, unless that is gone.
    pub fn compound<'a>(&self, rigid: &'a Rigid<D>) -> Option<&'a Compound<D, D::Geometry>> {
        let geometry = rigid
            .shape_ids()
            .contains(self.shape)
            .then(|| &rigid.collider(ShapeSlot::of(self.shape)).geometry)?;
        geometry.compound().filter(|_| geometry.state_hash() == self.form.get())
    }
}

impl<D: Space> Structures<D> {
    pub fn len(&self) -> usize {
        self.all.0.len()
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodySlot> {
        self.all.0.keys().copied().map(BodySlot::new)
    }

    /// A hash that changes when a bond breaks.
    pub fn hash_of_bonds(&self) -> u64 {
        self.all.0.values().fold(0, |hash, structure| hash.rotate_left(1) ^ structure.bonding.hash)
    }

    /// Whether the stress in any is yet to be found.
    pub fn are_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Drops the searches for stress that are under way.
    pub fn forget_due(&mut self) {
        self.due.clear();
    }

    #[inline]
    pub(super) fn has(&self, body: BodySlot) -> bool {
        self.shape_of(body).is_some()
    }

    #[inline]
    pub(super) fn shape_of(&self, body: BodySlot) -> Option<ShapeSlot> {
        (body.index() < self.marks.len()).then(|| self.marks[body])?.checked_sub(1).map(ShapeSlot::new)
    }

    pub(super) fn of_body(
        &self,
        rigid: &Rigid<D>,
        id: BodyId,
    ) -> Result<(BodySlot, &Arc<Structure<D>>), Error> {
        let body = rigid.body_slot(id)?;
        let refusal = || invalid(format_args!("{id:?}"), "a plain body", "a structure");
        self.all.0.get(&body.get()).map(|structure| (body, structure)).ok_or_else(refusal)
    }

    /// Makes a structure of a shape, whose stress has yet to be found.
    pub(super) fn insert(
        &mut self,
        rigid: &Rigid<D>,
        shape: ShapeSlot,
        bonding: Bonding<D>,
        strain: Vec<Twist<D>>,
    ) -> &mut Structure<D> {
        let (collider, bonding) = (rigid.collider(shape), Shared::new(bonding));
        let (shape, form) = (rigid.shape_ids().handle(shape), Bits64::new(collider.geometry.state_hash()));
        self.mark(collider.body, shape.slot + 1);
        self.due.push(collider.body.get());
        let structure = self.all.0.entry(collider.body.get()).or_default();
        *structure =
            Arc::new(Structure { shape, form, bonding, strain, rounds: MAX_ROUNDS, ..Structure::default() });
        Arc::make_mut(structure)
    }

    pub(super) fn remove(&mut self, body: BodySlot) {
        self.all.0.remove(&body.get());
        self.mark(body, 0);
    }

    fn mark(&mut self, body: BodySlot, mark: u32) {
        self.marks.grow_to(body.index() + 1);
        self.marks[body] = mark;
    }

    /// A structure ends with its shape, or when the game gives that another geometry.
    pub fn review(&mut self, rigid: &Rigid<D>, body: BodySlot) {
        if self.has(body) && self.all.0[&body.get()].compound(rigid).is_none() {
            self.remove(body);
        }
    }

    pub fn hear(&mut self, rigid: &Rigid<D>, news: &News<D>) {
        news.removed_bodies.iter().for_each(|&body| self.review(rigid, body));
    }

    pub fn derive(&mut self) {
        let marks: Vec<_> =
            self.all.0.iter().map(|(&body, structure)| (body, structure.shape.slot + 1)).collect();
        marks.into_iter().for_each(|(body, mark)| self.mark(BodySlot::new(body), mark));
    }

    pub fn audit(&self, rigid: &Rigid<D>) -> Result<(), Error> {
        for (&body, structure) in &self.all.0 {
            let (Bonding { numbers, anchors, bonds, strengths }, count) =
                (&*structure.bonding, structure.compound(rigid).map(|own| own.members().len()));
            let is_member = |&member: &u32| (member as usize) < numbers.len();
            // The bonds of a grid are renewed as the next step begins.
            let is_edited = count.is_none()
                && rigid.shape_ids().contains(structure.shape)
                && super::cells::breakable(rigid, ShapeSlot::of(structure.shape)).is_some();
            strengths.check()?;
            ensure!(
                (count == Some(numbers.len()) || is_edited)
                    && rigid.collider(ShapeSlot::of(structure.shape)).body.get() == body
                    && [0, numbers.len()].contains(&structure.strain.len())
                    && [numbers, anchors].iter().all(|list| list.is_sorted_by(|a, b| a < b))
                    && anchors.iter().chain(bonds.iter().flat_map(|bond| &bond.ends)).all(is_member)
                    && structure.burdens.iter().all(|burden| is_member(&burden.member)),
                "the structure of body {body} does not match its shape"
            );
            ensure!(
                bonds.iter().all(|bond| bond.area > 0.0
                    && is_finite(&[bond.center, bond.normal])
                    && bond.area.is_finite())
                    && structure.strain.iter().all(is_finite)
                    && structure.burdens.iter().all(|own| is_finite(&[own.point, own.normal, own.force])
                        && own.force.length().is_finite())
                    && structure.rounds <= MAX_ROUNDS,
                "the structure of body {body} is out of range"
            );
        }
        Ok(())
    }
}

/// A structure, to read.
#[derive(Clone, Copy)]
pub struct StructureView<'a, D: Space> {
    rigid: &'a Rigid<D>,
    structure: &'a Structure<D>,
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// The structure that a body is.
    pub fn structure(self, body: BodyId) -> Result<StructureView<'a, D>, Error> {
        let found = self.misuse.counted(self.systems.structures.of_body(self.rigid, body));
        found.map(|(_, structure)| StructureView { rigid: self.rigid, structure })
    }

    /// Whether a body is one.
    pub fn is_structure(self, body: BodyId) -> bool {
        self.rigid.body_ids().contains(body.0) && self.systems.structures.has(BodySlot::of(body))
    }
}

impl<'a, D: Space> StructureView<'a, D> {
    /// The shape that has its compound.
    pub fn shape(self) -> Handle {
        self.structure.shape
    }

    /// The number of each member.
    pub fn numbers(self) -> &'a [u32] {
        &self.structure.bonding.numbers
    }

    /// Each bond, and the share of its strength that it was last found to use.
    pub fn bonds(self) -> impl ExactSizeIterator<Item = (&'a Bond<D>, f32)> {
        let (Structure { bonding, strain, .. }, origin) =
            (self.structure, self.structure.compound(self.rigid).map_or(Vector::zero(), Compound::middle));
        bonding
            .bonds
            .iter()
            .map(move |bond| (bond, super::stress::load_of(bond, origin, strain, bonding.strengths)))
    }
}

//! Taking bodies out of the world with their shapes, joints and contacts, and putting them back under the same ids.

use std::collections::BTreeSet;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error, Handle, Position, record, stored};
use rockslide_solver::{Contact, Tag};

use super::audit::is_sound_contact;
use super::cluster::BodySet;
use super::joint::JointMemory;
use super::shape::Mark;
use super::{BodySpec, JointSpec, Rigid};
use crate::check::{are_distinct, ensure};
use crate::space::Space;
use crate::store::{BodySlot, JointSlot, ShapeSlot, Slot};

record! {
    /// Bounds that were unloaded.
    pub(super) struct Absence<D: Space> { min: Position<D>, max: Position<D> }
}

#[derive(Clone, Debug)]
struct AbsentBody<D: Space> {
    id: Handle,
    shapes: Vec<Handle>,
    spec: BodySpec<'static, D>,
}

#[derive(Clone, Debug)]
struct AbsentJoint<D: Space> {
    id: Handle,
    spec: JointSpec<D>,
    memory: JointMemory<D>,
}

#[derive(Clone, Debug)]
struct AbsentPair<D: Space> {
    shapes: [Handle; 2],
    tags: Vec<Tag>,
    contacts: Vec<Contact<D>>,
}

/// Some bodies, with all that is theirs.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt<D: Space> {
    bodies: Vec<AbsentBody<D>>,
    joints: Vec<AbsentJoint<D>>,
    pairs: Vec<AbsentPair<D>>,
}

stored!([D: Space] struct AbsentBody<D> { id, shapes, spec });
stored!([D: Space] struct AbsentJoint<D> { id, spec, memory });
stored!([D: Space] struct AbsentPair<D> { tags, contacts } arrays { shapes });
stored!([D: Space] struct Excerpt<D> { bodies, joints, pairs });

impl<D: Space> Excerpt<D> {
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().map(|body| BodyId(body.id))
    }

    /// The contacts of another simulation revision may mean something else.
    pub fn forget_contacts(&mut self) {
        self.pairs.clear();
    }
}

impl<D: Space> Rigid<D> {
    /// The bodies that can leave some bounds, ascending: the clusters that reach into them and have no body that must stay,
    /// and the fixed bodies that lie wholly inside. No joint is cut.
    pub fn bodies_to_leave(
        &self,
        bounds: WorldBox<D>,
        must_stay: &dyn Fn(BodySlot) -> bool,
    ) -> Vec<BodySlot> {
        let (mut clusters, mut fixed) =
            (self.clusters_within(bounds), self.bodies_within(bounds, Tiers::FIXED));
        clusters.retain(|cluster| !cluster.iter().copied().any(must_stay));
        fixed.retain(|&body| {
            self.shapes_of(body).all(|shape| bounds.holds(self.shapes.fat_of(shape))) && !must_stay(body)
        });
        loop {
            let mut leaving = BodySet::default();
            clusters.iter().flatten().chain(&fixed).for_each(|&body| _ = leaving.insert(body));
            // A fixed body with no shape lies in no region, and so will be there when its joints come back.
            let is_anchor = |body| self.is_fixed(body) && self.shapes_of(body).next().is_none();
            let is_free = |&body: &BodySlot| {
                self.partners_of(body).all(|other| leaving.contains(other) || is_anchor(other))
            };
            let count = clusters.len() + fixed.len();
            clusters.retain(|cluster| cluster.iter().all(is_free));
            fixed.retain(is_free);
            if clusters.len() + fixed.len() == count {
                Slot::sort(&mut leaving.list);
                return leaving.list;
            }
        }
    }

    /// Notes that some bounds are unloaded, or no longer are.
    pub fn note_absence(&mut self, [min, max]: [Position<D>; 2], is_absent: bool) {
        if is_absent {
            self.unloaded.push(Absence { min, max });
        } else if let Some(place) = self.unloaded.iter().position(|own| *own == Absence { min, max }) {
            self.unloaded.remove(place);
        }
    }

    pub fn absences(&self) -> impl Iterator<Item = WorldBox<D>> {
        self.unloaded.iter().map(|own| WorldBox::between([own.min, own.max]))
    }

    /// Whether a cluster reaches into bounds that are unloaded, where it may lack its ground.
    pub fn reaches_absence(&self, cluster: &[BodySlot]) -> bool {
        let boxes = || cluster.iter().flat_map(|&body| self.solid_boxes(body));
        let all = boxes().reduce(WorldBox::union);
        self.absences().any(|absent| {
            all.is_some_and(|all| all.overlaps(absent)) && boxes().any(|fat| fat.overlaps(absent))
        })
    }

    pub(super) fn audit_absences(&self) -> Result<(), Error> {
        self.unloaded
            .iter()
            .flat_map(|own| [own.min, own.max])
            .try_for_each(|corner| crate::check::position("a region's corner", corner))
    }

    fn joints_of_all(&self, bodies: &[BodySlot]) -> BTreeSet<JointSlot> {
        bodies.iter().flat_map(|&body| self.joints.of(body)).collect()
    }

    /// Copies some bodies, which ascend.
    pub fn excerpt(&self, bodies: &[BodySlot]) -> Excerpt<D> {
        let body = |&slot: &BodySlot| {
            let view = self.body(slot);
            let spec = BodySpec {
                props: *view.props(),
                placement: view.placement(),
                velocity: view.velocity(),
                awake: view.is_awake() || self.pauses_awake(slot),
                mass: view.mass_override(),
                shapes: view.shapes().map(|shape| shape.spec()).collect(),
            };
            AbsentBody { id: view.id().0, shapes: view.shape_ids().map(|shape| shape.0).collect(), spec }
        };
        let joint = |slot| AbsentJoint {
            id: self.joints.ids.handle(slot),
            spec: self.joint(slot).spec(),
            memory: self.joint_memory(slot),
        };
        let mut pairs = Vec::new();
        let islands: BTreeSet<u32> = bodies.iter().filter_map(|&body| self.island_of(body)).collect();
        let seams: BTreeSet<u32> =
            islands.iter().flat_map(|&island| self.neighbours_of(island)).copied().collect();
        let asleep = islands.union(&seams).filter_map(|&slot| self.sleep.islands[slot].0.as_ref());
        let asleep = asleep.flat_map(|island| island.pairs().map(|(pair, contacts)| (&pair.key, contacts)));
        let awake = self.pairs.tables().into_iter().enumerate().skip(1).flat_map(|(table, pairs)| {
            pairs.keys.iter().enumerate().map(move |(index, key)| (key, self.pairs.contacts(table, index)))
        });
        for (key, (tags, contacts)) in asleep.chain(awake) {
            if key.bodies.iter().any(|body| bodies.binary_search(body).is_ok())
                && key.shapes.iter().all(|&shape| self.shapes.marks[shape] & Mark::GONE == 0)
            {
                let shapes = key.shapes.map(|shape| self.shapes.ids.handle(shape));
                pairs.push(AbsentPair { shapes, tags: tags.to_vec(), contacts: contacts.to_vec() });
            }
        }
        Excerpt {
            bodies: bodies.iter().map(body).collect(),
            joints: self.joints_of_all(bodies).into_iter().map(joint).collect(),
            pairs,
        }
    }

    /// Despawns bodies, and keeps their ids and those of their shapes and joints from being given out.
    pub fn withdraw(&mut self, ids: &[BodyId]) -> Result<(), Error> {
        let bodies: Vec<BodySlot> = ids.iter().map(|&id| self.body_slot(id)).collect::<Result<_, _>>()?;
        ensure!(are_distinct(ids), "a body is unloaded twice");
        let shapes = bodies.iter().flat_map(|&body| self.shapes_of(body)).map(Slot::get).collect();
        let joints = self.joints_of_all(&bodies).into_iter().map(Slot::get).collect();
        bodies.iter().for_each(|&body| self.despawn(body));
        self.bodies.ids.withhold(&bodies.into_iter().map(Slot::get).collect());
        self.shapes.ids.withhold(&shapes);
        self.joints.ids.withhold(&joints);
        Ok(())
    }

    fn check_withheld(&self, excerpt: &Excerpt<D>) -> Result<(), Error> {
        let bodies = || excerpt.bodies.iter().map(|body| body.id);
        let shapes = || excerpt.bodies.iter().flat_map(|body| body.shapes.iter().copied());
        let joints = || excerpt.joints.iter().map(|joint| joint.id);
        if !(bodies().all(|id| self.bodies.ids.withholds(id))
            && shapes().all(|id| self.shapes.ids.withholds(id))
            && joints().all(|id| self.joints.ids.withholds(id)))
        {
            return Err(invalid(
                "the region",
                "loaded, given up or of another world",
                "one that this world has unloaded",
            ));
        }
        ensure!(
            are_distinct(bodies())
                && are_distinct(shapes())
                && are_distinct(joints())
                && excerpt.bodies.iter().all(|body| body.shapes.len() == body.spec.shapes.len()),
            "the ids of the region do not match its objects"
        );
        Ok(())
    }

    /// Lets the ids of bodies that were withdrawn be given out again.
    pub fn give_up(&mut self, excerpt: &Excerpt<D>) -> Result<(), Error> {
        self.check_withheld(excerpt)?;
        for body in &excerpt.bodies {
            self.bodies.ids.release(body.id.slot);
            body.shapes.iter().for_each(|shape| self.shapes.ids.release(shape.slot));
        }
        excerpt.joints.iter().for_each(|joint| self.joints.ids.release(joint.id.slot));
        Ok(())
    }

    /// Undoes [`Self::withdraw`]: wholly or not at all. A joint whose other body is gone is given up.
    pub fn reinstate(&mut self, excerpt: &Excerpt<D>) -> Result<(), Error> {
        self.check_withheld(excerpt)?;
        let mut trial = self.clone();
        trial.put_back(excerpt)?;
        *self = trial;
        Ok(())
    }

    fn put_back(&mut self, Excerpt { bodies, joints, pairs }: &Excerpt<D>) -> Result<(), Error> {
        // The pairs from before the bodies left may still wait for a step to end them.
        self.review_pairs();
        self.adjacency.forget();
        let mut returned = BodySet::default();
        for AbsentBody { id, shapes, spec } in bodies {
            self.bodies.ids.offer(*id);
            shapes.iter().for_each(|&shape| self.shapes.ids.offer(shape));
            // A sleeper wakes for one step, in which it finds its island again.
            self.spawn(
                &[BodySpec { awake: true, shapes: (&*spec.shapes).into(), ..*spec }],
                &mut Vec::new(),
            )?;
            returned.insert(BodySlot::of(*id));
        }
        for AbsentJoint { id, spec, memory } in joints {
            if spec.bodies.iter().all(|body| self.bodies.ids.contains(body.0)) {
                self.joints.ids.offer(*id);
                self.add_joint(spec)?;
                self.set_joint_memory(JointSlot::of(*id), memory)?;
            } else {
                self.joints.ids.release(id.slot);
            }
        }
        for body in bodies.iter().filter(|body| !body.spec.awake) {
            if let Some(row) = self.bodies.row(BodySlot::of(body.id)) {
                self.bodies.awake.still_times[row] = self.settings.time_to_sleep;
            }
        }
        let mut paired = BTreeSet::new();
        for AbsentPair { shapes, tags, contacts } in pairs {
            ensure!(
                tags.len() == contacts.len()
                    && tags.len() <= rockslide_core::tuning::MAX_MANIFOLDS
                    && tags
                        .iter()
                        .zip(contacts)
                        .all(|(&tag, contact)| tag.is_used() && is_sound_contact(tag, contact)),
                "a contact of the region is out of range"
            );
            let slots = shapes.map(ShapeSlot::of);
            if !shapes
                .iter()
                .all(|&shape| self.shapes.ids.contains(shape) && self.tier_of(ShapeSlot::of(shape)).is_some())
            {
                continue;
            }
            let owners = slots.map(|shape| self.shapes.colliders[shape].body);
            let side =
                owners.iter().position(|&body| returned.contains(body) && self.bodies.row(body).is_some());
            let pair = (owners[0] != owners[1])
                .then(|| self.renewed(slots))
                .flatten()
                .filter(|pair| *pair.key.shapes == slots);
            if let Some((pair, side)) = pair.zip(side).filter(|_| paired.insert(slots)) {
                // The touch ended as the bodies left, so it has to begin again.
                let mut contacts = contacts.clone();
                contacts.iter_mut().for_each(|contact| contact.warm_start.touching = 0.0);
                self.pairs.push(&pair, tags, &contacts);
                self.mark_shape(slots[side], Mark::PAIRED);
            }
        }
        self.rows_changed();
        Ok(())
    }
}

//! Making bodies of the parts of a structure that no bond holds any more.

use std::sync::Arc;

use rockslide_collide::{Compound, Geometry, Member, Voxels};
use rockslide_core::{Aabb, Error, Handle, Pose, Rotation, Vector};
use rockslide_solver::{Placement, Twist, Wrench};

use super::step::{Detachment, wrench_at};
use super::store::{BROKEN, Bond, Bonding, Burden, Structure, Structures};
use super::tuning::BLOW_TIME;
use crate::check::in_speed_range;
use crate::rigid::{BodyEdit, BodyKind, BodyProps, BodySpec, Port, ShapeProps, ShapeSpec};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};
use crate::systems::SystemEvents;
use crate::systems::destruction::shed;

/// What holds together.
#[derive(Default)]
struct Part<D: Space> {
    members: Vec<u32>,
    /// Between the places in that list.
    bonds: Vec<Bond<D>>,
    blasts: Vec<Burden<D>>,
}

impl<D: Space> Structure<D> {
    pub fn is_whole(&self) -> bool {
        self.parts(&self.bonding.anchors).0.len() == 1
    }

    /// The parts, by their first members, and the place of each member in its own. All that is anchored is one.
    fn parts(&self, anchors: &[u32]) -> (Vec<Part<D>>, Vec<[u32; 2]>) {
        let mut roots: Vec<u32> = (0..self.bonding.numbers.len() as u32).collect();
        let root = |roots: &mut [u32], mut member: u32| {
            while roots[member as usize] != member {
                roots[member as usize] = roots[roots[member as usize] as usize];
                member = roots[member as usize];
            }
            member
        };
        for ends in self
            .bonding
            .bonds
            .iter()
            .map(|bond| bond.ends)
            .chain(anchors.windows(2).map(|pair| [pair[0], pair[1]]))
        {
            let [a, b] = ends.map(|end| root(&mut roots, end));
            roots[a.max(b) as usize] = a.min(b);
        }
        let (mut parts, mut places) = (Vec::<Part<D>>::new(), Vec::<[u32; 2]>::new());
        for member in 0..roots.len() as u32 {
            let part =
                places.get(root(&mut roots, member) as usize).map_or(parts.len(), |first| first[0] as usize);
            parts.extend((part == parts.len()).then(Part::default));
            places.push([part as u32, parts[part].members.len() as u32]);
            parts[part].members.push(member);
        }
        for bond in &self.bonding.bonds {
            parts[places[bond.ends[0] as usize][0] as usize]
                .bonds
                .push(Bond { ends: bond.ends.map(|end| places[end as usize][1]), ..*bond });
        }
        for blast in self.burdens.iter().filter(|burden| burden.other == Handle::default()) {
            let [part, member] = places[blast.member as usize];
            parts[part as usize].blasts.push(Burden { member, ..*blast });
        }
        (parts, places)
    }
}

impl<D: Space> Structures<D> {
    /// The anchored part keeps the body, or else the largest. A part that cannot be a body, as beyond the range of positions,
    /// leaves it whole and no structure.
    pub(super) fn split(&mut self, rigid: &mut Port<'_, D>, body: BodySlot, events: &mut SystemEvents<D>) {
        if self.try_split(rigid, body, events).is_err() {
            self.remove(body);
        }
    }

    /// Notes that a structure is in one piece, and whether the blasts on it have done their work.
    fn mend(&mut self, body: BodySlot, is_spent: bool) {
        if let Some(structure) = self.all.0.get_mut(&body.get()).map(Arc::make_mut) {
            structure.is_cut = 0;
            structure.burdens.retain(|burden| !is_spent || burden.other != Handle::default());
        }
    }

    fn try_split(
        &mut self,
        rigid: &mut Port<'_, D>,
        body: BodySlot,
        events: &mut SystemEvents<D>,
    ) -> Result<(), Error> {
        let old = self.all.0[&body.get()].clone();
        let (shape, anchors) = (ShapeSlot::of(old.shape), old.anchors(rigid));
        let (mut parts, places) = old.parts(anchors);
        // A blast that broke these bonds has done its work. One that came after a cut has yet to.
        let is_spent = old.is_cut == BROKEN;
        let (props, frame, motion) =
            (rigid.body_info(body).props, rigid.placement(body), rigid.velocity(body));
        if parts.len() == 1 && (props.is_dynamic() || !anchors.is_empty()) {
            self.mend(body, is_spent);
            return Ok(());
        }
        let largest = || (0..parts.len()).rev().max_by_key(|&part| parts[part].members.len()).unwrap_or(0);
        let kept =
            parts.remove(anchors.first().map_or_else(largest, |&anchor| places[anchor as usize][0] as usize));

        let (whole, pose, center) =
            (rigid.shape(shape).spec(), old.spin_and_pose(rigid).1, rigid.body_info(body).local_center());
        let members = whole.geometry.compound().map_or(&[][..], Compound::members);
        let shape_props = ShapeProps { density: rigid.density_of(shape), ..whole.props.of_piece(0.0) };
        let gather = |part: &Part<D>, origin: D::Vector<f32>| {
            let moved = |own: &Member<D, D::Geometry>| Member {
                geometry: own.geometry.clone(),
                pose: Pose { position: own.pose.position - origin, ..own.pose },
            };
            Compound::new(part.members.iter().map(|&member| moved(&members[member as usize])).collect(), None)
                .map(D::Geometry::from)
        };
        // Each part gets its own share of a blast, in place of what that did to the whole.
        let blast_on = |rigid: &Port<'_, D>, target: BodySlot, blasts: &[Burden<D>]| {
            let wrench = |blast: &Burden<D>| {
                wrench_at(
                    rigid,
                    target,
                    pose.rotation.rotate(blast.force * BLOW_TIME),
                    frame.position.moved(pose.apply(blast.point)),
                )
            };
            blasts.iter().fold(Wrench::default(), |sum, blast| sum.plus(wrench(blast)))
        };
        let blasted = parts
            .iter()
            .chain([&kept])
            .fold(Wrench::default(), |sum, part| sum.plus(blast_on(rigid, body, &part.blasts)));
        let motion = rigid.row(body).map_or(motion, |row| {
            motion.minus(rigid.awake_bodies().inverse_masses[row].velocity_change(blasted))
        });
        let throw = |rigid: &mut Port<'_, D>, target: BodySlot, blasts: &[Burden<D>]| {
            if !blasts.is_empty() {
                let impulse = blast_on(rigid, target, blasts);
                rigid.apply_impulse(target, impulse);
            }
        };
        if let Some(compound) = whole.geometry.compound().filter(|own| own.cells().is_some()) {
            if props.is_dynamic() {
                rigid.edit_body(body, BodyEdit::Velocity(in_speed_range(motion.linear)))?;
                rigid.edit_body(body, BodyEdit::Spin(in_speed_range(motion.angular)))?;
            }
            let (first, block) = (events.fragments.len(), |&member: &u32| compound.blocks()[member as usize]);
            let take = &mut |cells: &mut Voxels| {
                parts.iter().map(|part| cells.take(part.members.iter().map(block))).collect()
            };
            shed(rigid, shape, take, &mut events.fragments);
            for (part, fragment) in parts.iter().zip(&events.fragments[first..]) {
                if let Some(own) = fragment.body.map(BodySlot::of) {
                    throw(rigid, own, &part.blasts);
                    self.renew(rigid, rigid.body_info(own).first_shape);
                }
            }
            if props.is_dynamic() {
                throw(rigid, body, &kept.blasts);
            }
            self.renew(rigid, shape);
            self.mend(body, is_spent);
            return Ok(());
        }
        let velocity_at = |point: D::Vector<f32>| {
            in_speed_range(motion.at(pose.apply(point) - frame.rotation.rotate(center)))
        };
        let loose = BodyProps { kind: BodyKind::Dynamic as u32, mass: None.into(), ..props };

        let (mut specs, mut frames) = (Vec::with_capacity(parts.len()), Vec::with_capacity(parts.len()));
        for part in &parts {
            let (geometry, own) = match part.members[..] {
                [only] => (members[only as usize].geometry.clone(), members[only as usize].pose),
                _ => {
                    let points = part
                        .members
                        .iter()
                        .map(|&member| Aabb::<D>::point(members[member as usize].pose.position));
                    let position = points.fold(Aabb::empty(), Aabb::union).center();
                    (gather(part, position)?, Pose { position, ..Pose::identity() })
                }
            };
            let velocity =
                Twist::new(velocity_at(own.apply(geometry.centroid())), in_speed_range(motion.angular));
            let placement = Placement {
                position: frame.position.moved(pose.apply(own.position)),
                rotation: pose.rotation * own.rotation,
            };
            let shapes = vec![ShapeSpec {
                geometry,
                pose: Pose::identity(),
                props: shape_props,
                part_materials: None,
            }];
            specs.push(BodySpec {
                props: loose,
                placement,
                velocity,
                awake: true,
                mass: None,
                shapes: shapes.into(),
            });
            frames.push(own.position);
        }
        let (geometry, mut made) = (gather(&kept, Vector::zero())?, Vec::new());
        let (velocity, anchors) = (
            velocity_at(geometry.centroid()),
            anchors.iter().map(|&anchor| places[anchor as usize][1]).collect::<Vec<_>>(),
        );
        rigid.spawn(&specs, &mut made)?;
        rigid.set_shape(shape, &ShapeSpec { geometry, props: shape_props, ..whole.clone() })?;
        if anchors.is_empty() {
            rigid.edit_body(body, BodyEdit::Props(loose))?;
            rigid.edit_body(body, BodyEdit::Velocity(velocity))?;
            rigid.edit_body(body, BodyEdit::Spin(in_speed_range(motion.angular)))?;
            throw(rigid, body, &kept.blasts);
        }

        let numbers = |part: &Part<D>| {
            part.members.iter().map(|&member| old.bonding.numbers[member as usize]).collect::<Vec<_>>()
        };
        let strengths = old.bonding.strengths;
        for ((part, handle), origin) in parts.into_iter().zip(made).zip(frames) {
            let (own, pieces) = (BodySlot::of(handle), numbers(&part));
            throw(rigid, own, &part.blasts);
            if pieces.len() > 1 {
                let bonds =
                    part.bonds.iter().map(|bond| Bond { center: bond.center - origin, ..*bond }).collect();
                self.insert(
                    rigid,
                    rigid.body_info(own).first_shape,
                    Bonding { numbers: pieces.clone(), anchors: Vec::new(), bonds, strengths },
                    Vec::new(),
                )
                .rounds = 0;
            }
            events.detached.push(Detachment { from: rigid.body_ids().handle(body), body: handle, pieces });
        }

        // The strain is about the middle of the compound, which has moved.
        let shift =
            rigid.collider(shape).geometry.extent().core.center() - whole.geometry.extent().core.center();
        let strain = kept
            .members
            .iter()
            .filter_map(|&member| old.strain.get(member as usize))
            .map(|own| Twist::new(own.at(shift), own.angular));
        let (strain, bonding) =
            (strain.collect(), Bonding { numbers: numbers(&kept), anchors, bonds: kept.bonds, strengths });
        self.insert(rigid, shape, bonding, strain).burdens = if is_spent { Vec::new() } else { kept.blasts };
        Ok(())
    }
}

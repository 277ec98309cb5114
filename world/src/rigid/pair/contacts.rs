//! From the narrow phase's manifolds to the contacts that the solver keeps.

use rockslide_collide::Geometry;
use rockslide_collide::Margins;
use rockslide_core::{Lanes, Manifold, Pose, Rotation, Vector};
use rockslide_solver::{Anchor, Contact, ContactKind, Effects, Face, Kind, Tag};

use super::Key;
use crate::rigid::shape::{Collider, Shapes};
use crate::space::Space;
use crate::tuning::{KEPT_SLOPS, KEPT_TURN, SAME_FACE, UNSEEN_DEPTH};

/// A pair that is being collided.
pub(super) struct Colliding<'a, D: Space> {
    pub shapes: &'a Shapes<D>,
    pub colliders: [&'a Collider<D>; 2],
    /// Where body b lies in the frame of body a.
    pub pose: Pose<D>,
    pub margins: Margins,
    /// How far body b moves in that frame before the manifolds hold, if they were taken at another time than now.
    pub lead: Option<D::Vector<f32>>,
    /// The mean velocity, in that frame, with which the turning of body a brings its surface off a straight course.
    pub swerve: Option<D::Vector<f32>>,
}

impl<D: Space> Colliding<'_, D> {
    /// Where shape b lies in the frame of shape a.
    #[inline]
    pub fn shape_pose(&self) -> Pose<D> {
        let [a, b] = self.colliders;
        if a.is_offset { a.pose.to(b.posed(self.pose)) } else { b.posed(self.pose) }
    }

    /// How far the shapes may move before their manifolds are stale.
    #[inline]
    pub fn slack(&self, has_manifold: bool, gap: f32) -> f32 {
        let ([a, b], Margins { slop, speculative }) = (self.colliders, self.margins);
        if !has_manifold {
            (gap - 0.75 * speculative).at_least(0.0)
        } else if a.curved || b.curved {
            // A kept point would turn with a ball, and tip it on like a wedge.
            0.002 * slop
        } else if a.class.has_parts() || b.class.has_parts() {
            // The next link or triangle may lie any way.
            (0.1 * b.reach).at_most(speculative)
        } else {
            (KEPT_TURN * b.reach)
                .at_most(KEPT_SLOPS * slop)
                .at_most(speculative + UNSEEN_DEPTH * b.inner_radius)
        }
    }

    /// Whether a one-way shape lets this manifold through. What has begun to pass goes on until it is clear.
    pub fn passes_through(&self, key: &Key, manifold: &Manifold<D>) -> bool {
        let normals = [manifold.normal, -self.shape_pose().rotation.unrotate(manifold.normal)];
        let faces_away = key
            .shapes
            .iter()
            .zip(normals)
            .any(|(&shape, normal)| self.shapes.info[shape].props.faces_away(normal));
        let is_sunk = manifold.points().iter().any(|point| point.separation < -2.0 * self.margins.slop);
        faces_away
            || (is_sunk && (key.has(Key::PASSING) || self.colliders[0].geometry.is_ledge(manifold.part)))
    }

    /// The place in `old` of the contact that a manifold continues, among those not `taken`.
    pub fn predecessor(&self, manifold: &Manifold<D>, old: &[Contact<D>], taken: u32) -> Option<usize> {
        let normal = self.colliders[0].pose.rotation.rotate(manifold.normal);
        let mut best = (SAME_FACE, None);
        for (place, contact) in old.iter().enumerate().filter(|(place, _)| taken >> place & 1 == 0) {
            let likeness =
                contact.face.normal.dot(normal) + if contact.part == manifold.part { 0.01 } else { 0.0 };
            if likeness > best.0 {
                best = (likeness, Some(place));
            }
        }
        best.1
    }

    /// Makes a contact and its tag describe a manifold. If the tag is in use, the forces carry over.
    #[inline]
    pub fn renew(&self, key: &Key, manifold: &Manifold<D>, tag: &mut Tag, contact: &mut Contact<D>) {
        let a = self.colliders[0];
        let normal = if a.is_offset { a.pose.rotation.rotate(manifold.normal) } else { manifold.normal };
        if !tag.is_used() || contact.face.normal.dot(normal) < SAME_FACE {
            (contact.warm_start, contact.report) = Default::default();
        }
        contact.warm_start.touching = f32::from(u8::from(key.has(Key::TOUCHING)));
        let old_anchors = contact.anchors;
        contact.face = Face { normal, friction: key.friction, restitution: key.restitution };
        contact.part = manifold.part;
        for (place, (anchor, found)) in
            contact.anchors.as_mut().iter_mut().zip(manifold.slots.as_ref()).enumerate()
        {
            *anchor = if place < manifold.len as usize {
                let point = if a.is_offset { a.pose.apply(found.point) } else { found.point };
                Anchor {
                    point: self.pose.unapply(point),
                    touch_height: normal.dot(point) - found.separation,
                    id: found.id.into(),
                }
            } else {
                Anchor { id: -1.0, ..Anchor::default() }
            };
        }
        self.inherit_forces(old_anchors.as_ref(), contact);

        let mut has_effects = key.has(Key::SPECIAL) && self.mix_effects(key, contact);
        if self.lead.is_some() || self.swerve.is_some() {
            if !key.has(Key::SPECIAL) {
                contact.effects = Effects { yields: [1.0; 2], ..Effects::default() };
            }
            let [lead, swerve] = [self.lead, self.swerve].map(|vector| vector.unwrap_or(Vector::zero()));
            contact.effects.surface_velocity += normal * normal.dot(swerve).at_least(0.0);
            (contact.effects.lead, has_effects) = (lead, true);
        }
        let watches_impacts = contact.face.restitution > 0.0 || key.has(Key::IMPACT_EVENTS);
        *tag = tag.with_kind(Kind::Contact(ContactKind {
            points: manifold.len as usize,
            has_effects,
            watches_impacts,
        }));
    }

    /// Each point keeps the force of its namesake, or else of an old point in its place, so that a stack is
    /// still held up when the narrow phase names its points differently. The force of a point that is gone
    /// is dropped with its share of the friction: handing it to another corner keeps a pile boiling.
    #[inline]
    fn inherit_forces(&self, old_anchors: &[Anchor<D>], contact: &mut Contact<D>) {
        let (anchors, warm_start) = (contact.anchors.as_ref(), &mut contact.warm_start);
        let mut left = std::mem::replace(&mut warm_start.normal, bytemuck::Zeroable::zeroed());
        let total = |forces: &D::PerPoint<f32>| forces.as_ref().iter().fold(0.0, |sum, force| sum + force);
        let before = total(&left);
        let forces = warm_start.normal.as_mut();
        hand_down([old_anchors, anchors], left.as_mut(), forces, |old, new| old.id == new.id);
        if total(&left) != 0.0 {
            let near = self.margins.speculative * self.margins.speculative;
            let is_near = |old: &Anchor<D>, new: &Anchor<D>| (old.point - new.point).length_squared() < near;
            hand_down([old_anchors, anchors], left.as_mut(), forces, is_near);
            let kept = (1.0 - total(&left) / before).within(0.0, 1.0);
            (warm_start.friction, warm_start.torque) = (warm_start.friction * kept, warm_start.torque * kept);
        }
    }

    /// Mixes the materials of the very link or triangle. Returns whether the contact has effects.
    #[inline(never)]
    fn mix_effects(&self, key: &Key, contact: &mut Contact<D>) -> bool {
        let ([a, b], normal) = (self.colliders, contact.face.normal);
        let materials =
            [self.shapes.material(key.shapes[0], contact.part), self.shapes.material(key.shapes[1], 0)];
        let mix = materials[0].mixed_with(materials[1]);
        (contact.face.friction, contact.face.restitution) = (mix.friction, mix.restitution);
        let rolling_radius =
            [b, a].iter().find(|collider| collider.curved).map_or(0.0, |collider| collider.inner_radius);
        contact.effects = Effects {
            surface_velocity: D::surface_velocity(materials[0].surface_velocity, a.pose.rotation, normal)
                - D::surface_velocity(
                    materials[1].surface_velocity,
                    self.pose.rotation * b.pose.rotation,
                    -normal,
                ),
            lead: Vector::zero(),
            rolling_arm: mix.rolling_resistance * rolling_radius,
            yields: Key::DOMINANT.map(|dominant| if key.has(dominant) { 0.0 } else { 1.0 }),
        };
        materials.iter().any(|material| material.has_effects())
            || key.has(Key::DOMINANT[0] | Key::DOMINANT[1])
    }
}

/// Moves the force of each old point to the first new one that is its heir.
#[inline(always)]
fn hand_down<D: Space>(
    [old_anchors, anchors]: [&[Anchor<D>]; 2],
    old_forces: &mut [f32],
    forces: &mut [f32],
    is_heir: impl Fn(&Anchor<D>, &Anchor<D>) -> bool,
) {
    for (force, anchor) in forces.iter_mut().zip(anchors) {
        for (old_force, old) in old_forces.iter_mut().zip(old_anchors) {
            let inherits = anchor.is_used() & is_heir(old, anchor);
            *force += f32::select(inherits, *old_force, 0.0);
            *old_force = f32::select(inherits, 0.0, *old_force);
        }
    }
}

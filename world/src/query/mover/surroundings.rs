//! The convex pieces of the world around a capsule, gathered once and asked many times.
//!
//! Everything here has the world's axes, and is measured from an origin near the capsule.

use std::cell::Cell;

use rockslide_broadphase::WorldBox;
use rockslide_collide::query::{capsule_distance, separation, signed_distance};
use rockslide_collide::{Class, Convex, Core, Geometry, Part};
use rockslide_core::{Aabb, Dim, Pose, Position, Rotation, ShellSort, Vector};

use super::Capsule;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::tuning::FROM_THE_FRONT;

/// Visits at least the shapes that meet some bounds and stop the capsule, each with a rounding to add to it.
pub(crate) type Finder<'a, D> = &'a dyn Fn(WorldBox<D>, &mut dyn FnMut(ShapeSlot, f32));

/// The buffers of one mover. They never influence a result.
pub struct MoverScratch<D: Space> {
    neighbours: Vec<Neighbour<D>>,
    pieces: Vec<Piece<D>>,
    points: Vec<D::Vector<f32>>,
}

impl<D: Space> Default for MoverScratch<D> {
    fn default() -> Self {
        Self { neighbours: Vec::new(), pieces: Vec::new(), points: Vec::new() }
    }
}

#[derive(Clone, Copy)]
struct Neighbour<D: Dim> {
    shape: ShapeSlot,
    pose: Pose<D>,
    padding: f32,
    /// Each member of a compound is a neighbour of its own.
    member: u32,
}

impl<D: Space> Neighbour<D> {
    #[inline]
    fn geometry<'a>(&self, rigid: &'a Rigid<D>) -> &'a D::Geometry {
        let whole = &rigid.collider(self.shape).geometry;
        whole.compound().map_or(whole, |compound| &compound.members()[self.member as usize].geometry)
    }
}

enum Form<D: Dim> {
    /// All of the neighbour.
    Whole,
    /// A part that has been brought into these axes.
    Placed(Core<'static, D>, f32),
    /// The same, by the range of its corners among the points.
    Corners([usize; 2], f32),
    /// A part in the neighbour's frame.
    Posed(Core<'static, D>, f32),
}

/// A convex shape, a half-space, or one part of a composite.
pub(crate) struct Piece<D: Dim> {
    form: Form<D>,
    neighbour: u32,
    part: u32,
    bounds: Aabb<D>,
    /// The unit normal of a part's front, and its plane's height along it; zeros for a whole shape.
    front: (D::Vector<f32>, f32),
    /// A plane that the piece lies behind: the gap at `x` is at least `normal . x + offset`.
    fence: Cell<(D::Vector<f32>, f32)>,
}

impl<D: Dim> Piece<D> {
    /// A lower bound on the gap to the capsule with its centre here. It is linear in the centre.
    #[inline]
    pub fn least_gap(&self, center: D::Vector<f32>) -> f32 {
        let (normal, offset) = self.fence.get();
        normal.dot(center) + offset
    }

    #[inline]
    pub fn meets(&self, bounds: Aabb<D>) -> bool {
        self.bounds.overlaps(bounds)
    }
}

/// Where a piece is nearest the capsule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest<D: Dim> {
    /// Negative where they overlap.
    pub gap: f32,
    /// The unit direction out of the piece.
    pub normal: D::Vector<f32>,
    /// The point on the piece.
    pub point: D::Vector<f32>,
    pub shape: ShapeSlot,
    pub part: u32,
    /// False behind a link, a triangle or a one-way shape.
    pub is_solid: bool,
}

impl<D: Dim> Nearest<D> {
    /// Whether its point does not stand out from the plane of a nearer one, and so is a seam of that surface
    /// or lies under it.
    #[inline]
    pub fn is_hidden_by(&self, other: &Self, tolerance: f32) -> bool {
        other.gap <= self.gap && other.normal.dot(self.point - other.point) <= tolerance
    }
}

pub(crate) struct Surroundings<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub origin: Position<D>,
    pub capsule: Capsule<D>,
    pub slop: f32,
    /// A shorter move is stopped by what a move of this length would sink into.
    pub foresight: f32,
    /// How deep the capsule may be in a one-way shape that still holds it.
    pub allowance: f32,
    finder: Finder<'a, D>,
    /// Every piece that meets these bounds is listed.
    covered: Aabb<D>,
    lists: &'a mut MoverScratch<D>,
}

impl<'a, D: Space> Surroundings<'a, D> {
    /// The capsule is kept `skin` away from everything.
    pub fn new(
        rigid: &'a Rigid<D>,
        origin: Position<D>,
        capsule: Capsule<D>,
        skin: f32,
        finder: Finder<'a, D>,
        lists: &'a mut MoverScratch<D>,
    ) -> Self {
        let (slop, capsule) =
            (rigid.settings().margins().slop, Capsule { radius: capsule.radius + skin, ..capsule });
        Self {
            rigid,
            origin,
            capsule,
            slop,
            foresight: 0.0,
            allowance: skin + 2.0 * slop,
            finder,
            covered: Aabb::empty(),
            lists,
        }
    }

    #[inline]
    pub fn pieces(&self) -> &[Piece<D>] {
        &self.lists.pieces
    }

    /// Makes sure that every piece that meets the bounds is listed.
    #[inline]
    pub fn cover(&mut self, bounds: Aabb<D>) {
        if !self.covered.contains(bounds) {
            self.gather(bounds.grown(self.slop));
        }
    }

    fn gather(&mut self, bounds: Aabb<D>) {
        let (rigid, origin, capsule) = (self.rigid, self.origin, self.capsule);
        let MoverScratch { neighbours, pieces, points } = &mut *self.lists;
        self.covered = bounds;
        neighbours.clear();
        pieces.clear();
        points.clear();
        (self.finder)(WorldBox::at(origin, bounds), &mut |shape, padding| {
            let whole = Neighbour { shape, pose: rigid.shape_pose_from(origin, shape), padding, member: 0 };
            let Some(compound) = rigid.collider(shape).geometry.compound() else {
                return neighbours.push(whole);
            };
            compound.visit(bounds.posed(whole.pose.inverse()), Vector::zero(), &mut |member, own| {
                neighbours.push(Neighbour { pose: whole.pose * own.pose, member, ..whole });
                1.0
            });
        });
        neighbours.shell_sort_by_key(|neighbour| (neighbour.shape, neighbour.member));

        for (neighbour, whole @ &Neighbour { shape, pose, padding, member }) in (0..).zip(neighbours.iter()) {
            let collider = rigid.collider(shape);
            // Only the whole of a composite knows the way out of its inside.
            let shift = pose.unapply(Vector::zero());
            if collider.class == Class::Composite && collider.geometry.part_at(shift).is_none() {
                let (local, is_turned) =
                    (bounds.posed(pose.inverse()), pose.rotation.distance(Rotation::IDENTITY) > 0.0);
                collider.geometry.visit_parts(local, Vector::zero(), &mut |part| {
                    let piece = Piece::of_part(part, neighbour, (pose, is_turned), shift, capsule, points);
                    pieces.extend(Some(piece).filter(|piece| piece.meets(bounds)));
                    1.0
                });
                continue;
            }
            let own =
                whole.geometry(rigid).bounds(pose.rotation).grown(padding.abs()).moved_outward(pose.position);
            if own.overlaps(bounds) {
                let (front, fence) = ((Vector::zero(), 0.0), Cell::new((Vector::zero(), f32::MIN)));
                pieces.push(Piece { form: Form::Whole, neighbour, part: member, bounds: own, front, fence });
            }
        }
    }

    /// Measures a piece against the capsule with its centre here.
    pub fn meet(&self, piece: &Piece<D>, center: D::Vector<f32>) -> Nearest<D> {
        let neighbour @ Neighbour { shape, pose, padding, .. } =
            self.lists.neighbours[piece.neighbour as usize];
        let Capsule { arm, radius } = self.capsule;
        let probe = |arm: D::Vector<f32>, position| {
            let convex = Convex { core: Core::Segment([-arm, arm]), radius: radius + padding };
            (convex, Pose { position, rotation: Rotation::IDENTITY })
        };
        let posed = || probe(pose.rotation.unrotate(arm), pose.unapply(center));
        let measure = |core: Core<'_, D>, radius, (probe, pose): (Convex<'_, D>, Pose<D>)| {
            signed_distance(Convex { core, radius }, probe, pose)
        };
        let mut contact: Nearest<D> =
            Nearest { gap: f32::MAX, normal: arm, point: center, shape, part: piece.part, is_solid: true };
        let found = match piece.form {
            Form::Placed(core, rounding) => capsule_distance(
                Convex { core, radius: rounding },
                [center - arm, center + arm],
                radius + padding,
            )
            .or_else(|| Some(measure(core, rounding, probe(arm, center)))),
            Form::Corners([start, end], rounding) => {
                Some(measure(Core::Points(&self.lists.points[start..end]), rounding, probe(arm, center)))
            }
            Form::Posed(core, rounding) => {
                let mut found = measure(core, rounding, posed());
                (found.normal, found.point_a) =
                    (pose.rotation.rotate(found.normal), pose.apply(found.point_a));
                Some(found)
            }
            Form::Whole => {
                let (geometry, (probe, at)) = (neighbour.geometry(self.rigid), posed());
                if let Some(found) = separation(geometry, probe, at, f32::MAX) {
                    (contact.gap, contact.normal) = (found.distance, pose.rotation.rotate(found.normal));
                    contact.point = center + pose.rotation.rotate(found.point_a - at.position);
                }
                None
            }
        };
        if let Some(found) = found {
            let (front, height) = piece.front;
            (contact.gap, contact.normal, contact.point) = (found.distance, found.normal, found.point_a);
            contact.is_solid = front.dot(center) >= height
                || (!found.cores_overlap && found.normal.dot(front) > FROM_THE_FRONT);
            if found.cores_overlap && front.length_squared() > 0.0 {
                // The shortest way out of one part may be sideways, into the next.
                let gap = front.dot(center) - height - front.dot(arm).abs() - radius;
                (contact.gap, contact.normal) = (gap, front);
            }
        }
        piece.fence.set((contact.normal, contact.gap - contact.normal.dot(center)));

        let props = self.rigid.shape_props(shape);
        if self.rigid.is_one_way(shape, piece.part) {
            // The end of the next platform tile is no obstacle to one that is partly through this one.
            let (front, height) = piece.front;
            let over = front.dot(center) - height - front.dot(arm).abs() - radius;
            let gap = if props.has(ShapeProps::<D>::ONE_WAY) { contact.gap } else { over };
            contact.is_solid &=
                gap >= -self.allowance && !props.faces_away(pose.rotation.unrotate(contact.normal));
        }
        contact
    }

    /// Visits the solid pieces within a distance of the capsule with its centre here.
    pub fn visit_within(
        &mut self,
        center: D::Vector<f32>,
        distance: f32,
        mut visit: impl FnMut(&Self, Nearest<D>),
    ) {
        let bounds = self.capsule.bounds(center).grown(distance);
        self.cover(bounds);
        for piece in self.pieces().iter().filter(|piece| piece.meets(bounds)) {
            if piece.least_gap(center) <= distance {
                let contact = self.meet(piece, center);
                if contact.is_solid && contact.gap <= distance {
                    visit(self, contact);
                }
            }
        }
    }

    /// Where a short ray first meets the shapes that were last gathered.
    pub fn ray(&self, from: D::Vector<f32>, translation: D::Vector<f32>) -> Option<Nearest<D>> {
        let mut first = None::<(f32, Nearest<D>)>;
        for neighbour @ &Neighbour { shape, pose, member, .. } in &self.lists.neighbours {
            let geometry = neighbour.geometry(self.rigid);
            if let Some(hit) = geometry.ray(pose.unapply(from), pose.rotation.unrotate(translation), 1.0)
                && first.is_none_or(|(fraction, _)| hit.fraction < fraction)
            {
                let (normal, point) = (pose.rotation.rotate(hit.normal), from + translation * hit.fraction);
                first = Some((
                    hit.fraction,
                    Nearest { gap: 0.0, normal, point, shape, part: hit.part + member, is_solid: true },
                ));
            }
        }
        first.map(|(_, contact)| contact)
    }
}

impl<D: Dim> Piece<D> {
    /// `shift` is the origin in the neighbour's frame. Taking it off first keeps far corners precise.
    #[inline]
    fn of_part(
        Part { index, convex: Convex { core, radius }, front }: Part<'_, D>,
        neighbour: u32,
        (pose, is_turned): (Pose<D>, bool),
        shift: D::Vector<f32>,
        capsule: Capsule<D>,
        points: &mut Vec<D::Vector<f32>>,
    ) -> Self {
        let turn = |vector| if is_turned { pose.rotation.rotate(vector) } else { vector };
        let place = |corner: D::Vector<f32>| turn(corner - shift);
        let placed = |core: Core<'static, D>| (Form::Placed(core, radius), core.bounds());
        let posed = |core: Core<'static, D>| (Form::Posed(core, radius), core.bounds().posed(pose));
        let (form, bounds) = match core {
            Core::Triangle([a, b, c]) => placed(Core::Triangle([place(a), place(b), place(c)])),
            Core::Segment([a, b]) => placed(Core::Segment([place(a), place(b)])),
            Core::Points(corners) => {
                let start = points.len();
                points.extend(corners.iter().copied().map(place));
                (Form::Corners([start, points.len()], radius), Core::<D>::Points(&points[start..]).bounds())
            }
            Core::Taper(taper) => posed(Core::Taper(taper)),
            Core::Point => posed(Core::Point),
            Core::Box(half_extents) => posed(Core::Box(half_extents)),
            Core::Cylinder { half_height, radius } => posed(Core::Cylinder { half_height, radius }),
        };
        let deepest = match core {
            Core::Triangle([corner, ..]) | Core::Segment([corner, _]) => corner,
            _ => core.support(front),
        };
        let (height, front) = (front.dot(deepest - shift) + radius, turn(front));
        let fence = Cell::new((front, -height - front.dot(capsule.arm).abs() - capsule.radius));
        Self { form, neighbour, part: index, bounds: bounds.grown(radius), front: (front, height), fence }
    }
}

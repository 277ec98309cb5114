//! Manifolds between a compound and anything else.
//!
//! Members are collided pair by pair. A convex shape that touches one member lies above a plane, and so cannot meet another
//! member that lies beneath that plane: whatever the two seem to have is a seam, and is dropped. The rest are merged by normal.

use rockslide_core::tuning::MAX_MANIFOLDS;
use rockslide_core::{Dim, Lanes, Manifold, ManifoldPoint, Pose, Rotation, Simd, Vector};

use super::query::FLUSH_SLOPS;
use super::{Compound, Member};
use crate::{BATCH_LEN, Class, Collide, ConvexOutcome, ConvexPair, Geometry, Margins};

/// Normals with a greater cosine share a manifold.
const SAME_NORMAL: f32 = 0.999_98;
/// So do those with a greater one than this, once there is no room for another.
const LIKE_NORMAL: f32 = 0.9;
/// The most planes of one convex shape that are tried against its other contacts.
const MAX_COVERS: usize = 8;

/// What two members have, in the frame of geometry a.
#[derive(Clone, Copy, Debug)]
struct Touch<D: Dim> {
    manifold: Manifold<D>,
    members: [u32; 2],
    separation: f32,
    material: u32,
    /// The place among the touches of the first of its patch, or `DROPPED`.
    patch: usize,
}

const DROPPED: usize = usize::MAX;

/// The reusable buffers of one worker.
#[derive(Debug, Default)]
pub(crate) struct Buffers<D: Dim> {
    pairs: Vec<[u32; 2]>,
    outcomes: Vec<ConvexOutcome<D>>,
    touches: Vec<Touch<D>>,
    firsts: Vec<usize>,
    points: Vec<ManifoldPoint<D>>,
}

/// A member of a compound, or all of any other geometry.
fn member<D: Dim, G: Geometry<D>>(geometry: &G, index: u32) -> (&G, Pose<D>) {
    geometry.compound().map_or((geometry, Pose::identity()), |compound| {
        let Member { geometry, pose } = &compound.members()[index as usize];
        (geometry, *pose)
    })
}

/// [`Collide::collide_composite`], where either geometry is a compound.
pub(crate) fn collide<D: Collide>(
    margins: Margins,
    [a, b]: [&D::Geometry; 2],
    pose: Pose<D>,
    material_of: &dyn Fn(u32) -> u32,
    manifolds: &mut Vec<Manifold<D>>,
    (buffers, scratch): (&mut Buffers<D>, &mut D::Scratch),
) -> f32 {
    let Buffers { pairs, outcomes, touches, firsts, .. } = buffers;
    let reach = margins.speculative;
    pairs.clear();
    let mut pair_up = |second: u32, geometry: &D::Geometry, pose: Pose<D>| match a.compound() {
        Some(compound) => {
            compound.visit_near(geometry, pose.inverse(), reach, &mut |first, _| pairs.push([first, second]))
        }
        None => pairs.push([0, second]),
    };
    match b.compound() {
        Some(compound) => compound
            .visit_near(a, pose, reach, &mut |index, own| pair_up(index, &own.geometry, pose * own.pose)),
        None => pair_up(0, b, pose),
    }

    touches.clear();
    if a.class() == Class::Composite {
        for &members in pairs.iter() {
            let (geometry, frame) = member(b, members[1]);
            D::collide_composite(margins, a, geometry, pose * frame, material_of, manifolds, scratch);
            touches
                .extend(manifolds.iter().map(|&found| Touch::new(found, members, material_of(found.part))));
        }
    } else {
        outcomes.resize(BATCH_LEN, ConvexOutcome::default());
        for batch in pairs.chunks(BATCH_LEN) {
            let mut convex = [ConvexPair { a, b, pose, cache: 0 }; BATCH_LEN];
            for (pair, &[first, second]) in convex.iter_mut().zip(batch) {
                let ((a, frame_a), (b, frame_b)) = (member(a, first), member(b, second));
                *pair = ConvexPair { a, b, pose: frame_a.to(pose * frame_b), cache: 0 };
            }
            D::collide_convex(
                Simd::Portable,
                margins,
                &convex[..batch.len()],
                &mut outcomes[..batch.len()],
                scratch,
            );
            for (&members, outcome) in
                batch.iter().zip(outcomes.iter()).filter(|(_, own)| own.manifold.len > 0)
            {
                let (frame, mut manifold) = (member(a, members[0]).1, outcome.manifold);
                manifold.normal = frame.rotation.rotate(manifold.normal);
                manifold.points_mut().iter_mut().for_each(|point| point.point = frame.apply(point.point));
                let point = manifold.points()[0].point;
                manifold.part = match (a.compound(), b.compound()) {
                    (Some(compound), _) => compound.part_near(members[0], point),
                    (None, other) => other.map_or(0, |own| own.part_near(members[1], pose.unapply(point))),
                };
                touches.push(Touch::new(manifold, members, 0));
            }
        }
        if let Some(compound) = a.compound() {
            drop_seams(compound, 0, &|normal| normal, touches, firsts, margins.slop);
        }
        if let Some(compound) = b.compound() {
            drop_seams(compound, 1, &|normal| pose.rotation.unrotate(-normal), touches, firsts, margins.slop);
        }
    }
    merge(buffers, margins.slop, manifolds);
    margins.speculative
}

impl<D: Dim> Touch<D> {
    fn new(mut manifold: Manifold<D>, members: [u32; 2], material: u32) -> Self {
        let salt = (members[0].wrapping_mul(0x9E37_79B9) ^ members[1].wrapping_mul(0x85EB_CA6B)) >> 24;
        manifold.points_mut().iter_mut().for_each(|point| point.id ^= salt as u8);
        let separation =
            manifold.points().iter().fold(f32::MAX, |least, point| least.at_most(point.separation));
        Self { manifold, members, separation, material, patch: 0 }
    }

    /// Deepest first. No two tie, so the order in which they were found steers nothing.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rest = |own: &Self| {
            (
                own.members,
                own.manifold.part,
                own.manifold.normal.axis(0).to_bits(),
                own.manifold.normal.axis(1).to_bits(),
            )
        };
        self.separation.total_cmp(&other.separation).then_with(|| rest(self).cmp(&rest(other)))
    }
}

/// Drops the touches on the seams of the compound on one side. `outward` turns a normal to point out of it, in its frame.
fn drop_seams<D: Dim, G: Geometry<D>>(
    compound: &Compound<D, G>,
    side: usize,
    outward: &dyn Fn(D::Vector<f32>) -> D::Vector<f32>,
    touches: &mut Vec<Touch<D>>,
    covers: &mut Vec<usize>,
    slop: f32,
) {
    touches.sort_unstable_by(|a, b| a.members[1 - side].cmp(&b.members[1 - side]).then_with(|| a.order(b)));
    let is_same = |a: &Touch<D>, b: &Touch<D>| a.manifold.normal.dot(b.manifold.normal) > SAME_NORMAL;
    let is_beneath = |touch: &Touch<D>, cover: &Touch<D>| {
        let up = outward(cover.manifold.normal);
        let [own, top] = [touch, cover].map(|own| compound.members()[own.members[side] as usize].height(up));
        own <= top + FLUSH_SLOPS * slop
    };
    for group in touches.chunk_by_mut(|a, b| a.members[1 - side] == b.members[1 - side]) {
        covers.clear();
        for (place, touch) in group.iter().enumerate() {
            if covers.len() < MAX_COVERS && !covers.iter().any(|&cover| is_same(&group[cover], touch)) {
                covers.push(place);
            }
        }
        for place in (0..group.len()).rev() {
            let touch = &group[place];
            let hides = |cover: &Touch<D>| {
                cover.patch != DROPPED
                    && !is_same(cover, touch)
                    && cover.separation <= touch.separation + slop
                    && is_beneath(touch, cover)
                    && !is_beneath(cover, touch)
            };
            if covers.iter().any(|&cover| hides(&group[cover])) {
                group[place].patch = DROPPED;
            }
        }
    }
    touches.retain(|touch| touch.patch != DROPPED);
}

/// Makes one manifold of the points of each patch that touch, and if there are many another of those that hover. A single
/// one would have no room for both the rim that bears the weight and the corner that lands next.
fn merge<D: Collide>(
    Buffers { touches, firsts, points, .. }: &mut Buffers<D>,
    slop: f32,
    manifolds: &mut Vec<Manifold<D>>,
) {
    touches.sort_unstable_by(Touch::order);
    firsts.clear();
    for place in 0..touches.len() {
        let Touch { manifold, material, .. } = touches[place];
        let likeness = |first: usize| {
            if touches[first].material == material {
                touches[first].manifold.normal.dot(manifold.normal)
            } else {
                -1.0
            }
        };
        let likest = firsts.iter().copied().max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)));
        let has_room = firsts.len() < MAX_MANIFOLDS;
        touches[place].patch = match likest
            .filter(|&first| likeness(first) > if has_room { SAME_NORMAL } else { LIKE_NORMAL })
        {
            Some(first) => first,
            None if has_room => {
                firsts.push(place);
                place
            }
            None => DROPPED,
        };
    }

    manifolds.clear();
    for hovers in [false, true] {
        for &first in firsts.iter() {
            let Touch { manifold: Manifold { normal, part, slots, .. }, separation, .. } = touches[first];
            points.clear();
            points.extend(
                touches[first..]
                    .iter()
                    .filter(|touch| touch.patch == first)
                    .flat_map(|touch| touch.manifold.points()),
            );
            let highest = if points.len() > slots.as_ref().len() {
                separation.at_least(0.0) + FLUSH_SLOPS * slop
            } else {
                f32::MAX
            };
            points.retain(|point| (point.separation > highest) == hovers);
            if !points.is_empty() && manifolds.len() < MAX_MANIFOLDS {
                let mut manifold = Manifold { part, ..D::reduce(normal, points, slop) };
                manifold.make_ids_distinct();
                manifolds.push(manifold);
            }
        }
    }
}

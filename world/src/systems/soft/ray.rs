//! Rays against soft bodies.

use rockslide_core::{Dim, Error, Lanes, Position, Vector, tuning};

use super::SoftBodyId;
use super::store::SoftBody;
use crate::check;
use crate::query::{Cast, Form, QueryFilter};
use crate::space::{Space, edges};
use crate::systems::SystemsView;

/// Where a ray meets a soft body.
#[derive(Clone, Copy, Debug)]
pub struct SoftHit<D: Dim> {
    /// The soft body.
    pub body: SoftBodyId,
    /// The particle nearest the hit.
    pub particle: u32,
    /// The share of the translation before the hit.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
    /// The point that was hit.
    pub point: Position<D>,
    /// The unit normal, on the side of the ray's origin.
    pub normal: D::Vector<f32>,
}

/// A ray, from the point on it that is nearest a body, which keeps its numbers small.
struct Line<'a, D: Space> {
    positions: &'a [Position<D>],
    middle: Position<D>,
    direction: D::Vector<f32>,
    /// The distances from the middle that lie on the ray.
    span: [f32; 2],
    /// The distance, normal and particle of the first hit so far.
    first: Option<(f32, D::Vector<f32>, u32)>,
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// The first soft body in the way of a ray or a sweep. Ties go to the lower slot.
    pub fn cast_at_soft_bodies(
        self,
        cast: &Cast<'_, D>,
        query_filter: &QueryFilter,
    ) -> Result<Option<SoftHit<D>>, Error> {
        let (origin, translation) = (cast.start.position, cast.translation);
        if !matches!(cast.form, Form::Point) {
            return self.sweep_at_soft_bodies(cast, query_filter);
        }
        check::position("origin", origin)?;
        check::length("translation", translation, tuning::MAX_CAST)?;
        let length = check::length_of(translation);
        let way = |axis: usize| f64::from(translation.axis(axis)) / length;
        let at = |distance: f64| Position::<D>::from_axes(|axis| origin.axis(axis) + way(axis) * distance);
        let mut first = None::<SoftHit<D>>;
        for (slot, body) in self.systems.soft.iter().filter(|(_, body)| {
            length > 0.0 && query_filter.only.is_none() && query_filter.sees(&body.props.filter)
        }) {
            let (radius, [min, max]) = (body.radius(self.rigid.settings()), body.bounds.corners());
            let nearest: f64 = (0..D::AXES)
                .map(|axis| (0.5 * (min.axis(axis) + max.axis(axis)) - origin.axis(axis)) * way(axis))
                .sum();
            let nearest = nearest.clamp(0.0, length);
            let middle = at(nearest);
            let size = body.bounds.grown(radius).seen_from(middle);
            if size.center().length() > size.half_extents().length() {
                continue;
            }
            let direction = Vector::from_axes(|axis| way(axis) as f32);
            let span = [-nearest as f32, (length - nearest) as f32];
            let mut line = Line::<D> { positions: &body.positions, middle, direction, span, first: None };
            line.meet(body, radius);
            if let Some((along, normal, particle)) = line.first {
                let distance = (nearest + f64::from(along)).clamp(0.0, length);
                let (body, fraction) =
                    (SoftBodyId(self.systems.soft.ids.handle(slot)), (distance / length) as f32);
                let hit = SoftHit {
                    body,
                    particle,
                    fraction,
                    distance: distance as f32,
                    point: at(distance),
                    normal,
                };
                first = first.filter(|first| first.fraction <= fraction).or(Some(hit));
            }
        }
        Ok(first)
    }
}

impl<D: Space> SoftBody<D> {
    /// Whether a point is within its surface, if that is closed: a ray from there crosses it an odd number of times.
    pub fn holds_point(&self, point: Position<D>) -> bool {
        // A direction that no regular mesh has an edge across.
        let direction = Vector::from_axes(|axis| [0.731_3, 0.519_7, 0.441_9][axis]);
        let crosses = |face: &&[u32]| {
            let mut line = Line::<D> {
                positions: &self.positions,
                middle: point,
                direction,
                span: [0.0, f32::MAX],
                first: None,
            };
            line.meet_face(face);
            line.first.is_some()
        };
        self.topology().volume != 0.0
            && self.topology().surface.chunks_exact(D::AXES).filter(crosses).count() % 2 == 1
    }
}

impl<D: Space> Line<'_, D> {
    /// Meets what a game draws: the surface if there is one, and else particles and the links between them.
    fn meet(&mut self, body: &SoftBody<D>, radius: f32) {
        let topology = body.topology();
        topology.surface.chunks_exact(D::AXES).for_each(|face| self.meet_face(face));
        if topology.surface.is_empty() {
            (0..body.len() as u32).for_each(|particle| self.meet_ball(particle, radius));
            topology.rest_mesh.links.iter().for_each(|link| self.meet_tube(link, radius));
        }
    }

    fn point(&self, particle: u32) -> D::Vector<f32> {
        self.positions[particle as usize] - self.middle
    }

    fn offer(&mut self, along: f32, normal: D::Vector<f32>, particles: &[u32]) {
        if along >= self.span[0] && along <= self.span[1] && self.first.is_none_or(|first| along < first.0) {
            let distance = |particle: u32| (self.point(particle) - self.direction * along).length_squared();
            let nearest = particles.iter().copied().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            self.first = nearest.map(|particle| (along, normal.direction_or(-self.direction), particle));
        }
    }

    /// Faces that share an edge compute the same number for it, so no ray slips between them.
    fn meet_face(&mut self, face: &[u32]) {
        let corners = edges::<D>(|corner| self.point(face[corner]));
        let sides = D::gradients(corners).map(|gradient| gradient.dot(self.direction));
        if sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0) {
            let [a, b, c] = D::gradients(edges::<D>(|corner| corners[corner] - corners[0]));
            let (normal, slope) = (a + b + c, (a + b + c).dot(self.direction));
            self.offer(normal.dot(corners[0]) / slope, if slope > 0.0 { -normal } else { normal }, face);
        }
    }

    fn meet_ball(&mut self, particle: u32, radius: f32) {
        let center = self.point(particle);
        if let Some(along) = entry::<D>(center, self.direction, radius) {
            self.offer(along, self.direction * along - center, &[particle]);
        }
    }

    fn meet_tube(&mut self, link: &[u32; 2], radius: f32) {
        let [a, b] = link.map(|particle| self.point(particle));
        let axis = (b - a).direction_or(Vector::zero());
        let across = |vector: D::Vector<f32>| vector - axis * axis.dot(vector);
        if let Some(along) = entry::<D>(across(a), across(self.direction), radius) {
            let offset = self.direction * along - a;
            if (0.0..=axis.dot(b - a)).contains(&axis.dot(offset)) {
                self.offer(along, across(offset), link);
            }
        }
    }
}

/// How many times `direction` leads from the origin into a ball, if it does.
fn entry<D: Dim>(center: D::Vector<f32>, direction: D::Vector<f32>, radius: f32) -> Option<f32> {
    let scale = direction.length_squared().inverse_or_zero();
    let nearest = center.dot(direction) * scale;
    let depth = radius * radius - (direction * nearest - center).length_squared();
    (depth >= 0.0 && scale > 0.0).then(|| nearest - (depth * scale).sqrt())
}

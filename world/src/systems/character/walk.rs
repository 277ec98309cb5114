//! One character's move: out of what it overlaps, then up, along and down, a short leg at a time.

use rockslide_core::{Aabb, Lanes, Vector};

use super::CharacterProps;
use super::store::MAX_HITS;
use super::tuning::{FORESIGHT_SHARE, MAX_LEGS, SAME_SURFACE};
use crate::query::mover::{Nearest, Surroundings, nearest_free};
use crate::rigid::BodyProps;
use crate::space::Space;
use crate::store::ShapeSlot;

/// The most surfaces that one slide, or one escape from overlaps, goes by.
const MAX_PLANES: usize = 8;

/// A move in progress. Places are measured from where it began.
pub(super) struct Walk<'a, D: Space> {
    pub around: Surroundings<'a, D>,
    pub props: &'a CharacterProps<D>,
    /// The cosine of the steepest slope.
    pub least_rise: f32,
    pub center: D::Vector<f32>,
    pub ground: Option<Nearest<D>>,
    pub hits: [Option<Nearest<D>>; MAX_HITS],
}

/// The planes that one slide has met, as normals and gaps.
struct Planes<D: Space> {
    list: [(D::Vector<f32>, f32); MAX_PLANES],
    len: usize,
}

impl<D: Space> Planes<D> {
    fn new() -> Self {
        Self { list: [(Vector::zero(), 0.0); MAX_PLANES], len: 0 }
    }

    fn push(&mut self, normal: D::Vector<f32>, gap: f32) {
        self.list[self.len] = (normal, gap);
        self.len += 1;
    }

    fn allow(&self, wish: D::Vector<f32>) -> D::Vector<f32> {
        nearest_free::<D>(wish, &|place| self.list[place], self.len).0
    }
}

impl<'a, D: Space> Walk<'a, D> {
    pub fn new(mut around: Surroundings<'a, D>, props: &'a CharacterProps<D>) -> Self {
        let least_rise = props.least_rise();
        around.foresight = FORESIGHT_SHARE * around.capsule.radius;
        Self { around, props, least_rise, center: Vector::zero(), ground: None, hits: [None; MAX_HITS] }
    }

    pub fn run(&mut self, displacement: D::Vector<f32>) {
        let legs = (2.0 * displacement.length() / self.around.capsule.radius).at_most(MAX_LEGS) as u32 + 1;
        let leg = displacement * (1.0 / legs as f32);
        let (rise, along) = (self.height(leg), self.level(leg));
        self.around.cover(self.room_for(rise, along));
        self.escape();
        for _ in 0..legs {
            let start = self.center;
            self.around.cover(self.room_for(rise, along));
            if rise > 0.0 {
                self.slide(self.props.up * rise);
            }
            let raised = self.walk(along);
            let snaps = rise <= 0.0 && self.ground.is_some();
            self.settle(raised - rise.at_most(0.0), if snaps { self.props.snap_distance } else { 0.0 });
            if (self.center - start).length_squared() == 0.0 {
                break;
            }
        }
    }

    /// The bounds that a leg keeps within, unless it climbs.
    fn room_for(&self, rise: f32, along: D::Vector<f32>) -> Aabb<D> {
        let [high, low] = [rise.at_least(0.0), rise.at_most(0.0) - self.props.snap_distance]
            .map(|height| self.around.capsule.bounds(self.center + self.props.up * height));
        high.union(low).grown(along.length() + self.around.slop)
    }

    #[inline]
    pub fn height(&self, vector: D::Vector<f32>) -> f32 {
        self.props.up.dot(vector)
    }

    /// A vector, less its part along `up`.
    #[inline]
    pub fn level(&self, vector: D::Vector<f32>) -> D::Vector<f32> {
        vector - self.props.up * self.height(vector)
    }

    #[inline]
    pub fn is_walkable(&self, normal: D::Vector<f32>) -> bool {
        self.height(normal) >= self.least_rise
    }

    /// The mass of a shape's body, if that is dynamic and no character.
    pub fn loose_mass(&self, shape: ShapeSlot) -> Option<f32> {
        let info = self.around.rigid.body_info(self.around.rigid.collider(shape).body);
        (info.props.is_dynamic() && !info.props.has(BodyProps::WALKS)).then_some(info.mass.mass)
    }

    fn is_light(&self, shape: ShapeSlot) -> bool {
        self.loose_mass(shape).is_some_and(|mass| mass <= self.props.strength())
    }

    /// Whether an overlap is for the solver to undo, by momentum.
    fn is_contact(&self, overlap: &Nearest<D>) -> bool {
        let is_dynamic =
            self.around.rigid.body_info(self.around.rigid.collider(overlap.shape).body).props.is_dynamic();
        let is_shallow = overlap.gap > -self.props.skin - self.around.foresight;
        (self.is_light(overlap.shape) || (is_dynamic && is_shallow)) && !self.is_walkable(overlap.normal)
    }

    /// Moves up to the first thing in the way, and returns that with the share of the move that is left.
    pub fn advance(&mut self, by: D::Vector<f32>) -> Option<(f32, Nearest<D>)> {
        let hit = (by.length_squared() > 0.0).then(|| self.around.sweep(self.center, by)).flatten();
        self.center += by * hit.map_or(1.0, |(time, _)| time);
        hit.map(|(time, contact)| (1.0 - time, contact))
    }

    fn report(&mut self, hit: Nearest<D>) {
        let is_same = |old: Nearest<D>| old.shape == hit.shape && old.normal.dot(hit.normal) > SAME_SURFACE;
        let place = self.hits.iter().position(|old| old.is_none_or(is_same));
        self.hits[place.unwrap_or(MAX_HITS - 1)] = Some(hit);
    }

    /// Takes a short way out of everything that it overlaps. Dynamic bodies mostly make way by themselves.
    pub fn escape(&mut self) {
        let (start, rigid) = (self.center, self.around.rigid);
        let (mut planes, mut fixed) = (Planes::<D>::new(), 0);
        while planes.len < MAX_PLANES {
            let Some(deepest) = self.obstacle(start, &planes) else { return };
            let wish = (self.center - start) + self.way_out(&deepest);
            planes.push(deepest.normal, deepest.gap - deepest.normal.dot(self.center - start));
            // Later planes win, so nothing that moves can press it through what does not.
            if rigid.row(rigid.collider(deepest.shape).body).is_some() {
                planes.list[planes.len - 1 - fixed..planes.len].rotate_right(1);
            } else {
                fixed += 1;
            }
            let deepest_plane = planes.list.iter().fold(0.0, |depth: f32, plane| depth.at_least(-plane.1));
            self.center = start + planes.allow(wish).capped(4.0 * deepest_plane);
            self.report(deepest);
        }
    }

    /// What the way out from `start` has crossed, or else the deepest overlap, if the planes lack it.
    fn obstacle(&mut self, start: D::Vector<f32>, planes: &Planes<D>) -> Option<Nearest<D>> {
        let (way, mut overlaps) = (self.center - start, [None::<Nearest<D>>; MAX_PLANES]);
        let crossed = (planes.len > 0).then(|| self.around.sweep(start, way)).flatten();
        let crossed = crossed.map(|(time, hit)| Nearest { gap: hit.normal.dot(way) * (1.0 - time), ..hit });
        self.around.visit_within(self.center, -self.around.touch(), |_, new| {
            let gap = |overlap: &Option<Nearest<D>>| overlap.map_or(f32::MAX, |overlap| overlap.gap);
            let shallowest = overlaps.iter_mut().max_by(|a, b| gap(a).total_cmp(&gap(b)));
            shallowest.into_iter().filter(|old| new.gap < gap(old)).for_each(|old| *old = Some(new));
        });
        let matters = |overlap: &Nearest<D>| {
            !self.is_contact(overlap)
                && planes.list[..planes.len].iter().all(|plane| plane.0.dot(overlap.normal) < 1.0 - 1e-6)
        };
        let deepest = overlaps.into_iter().flatten().filter(matters).min_by(|a, b| a.gap.total_cmp(&b.gap));
        crossed.filter(|crossed| crossed.gap < -0.5 * self.props.radius && matters(crossed)).or(deepest)
    }

    /// The move that leaves one overlap: straight up from a floor, and level from a steep slope that it is barely in.
    /// Otherwise the character would creep down the one and up the other.
    fn way_out(&self, overlap: &Nearest<D>) -> D::Vector<f32> {
        let direction = match overlap.normal {
            normal if self.is_walkable(normal) && overlap.gap > -self.props.height => self.props.up,
            normal if overlap.gap < -self.props.skin - self.around.slop || self.height(normal) <= 0.0 => {
                normal
            }
            normal => self.level(normal).direction_or(normal),
        };
        direction * (-overlap.gap / direction.dot(overlap.normal))
    }

    /// Moves along whatever is in the way.
    pub fn slide(&mut self, mut wish: D::Vector<f32>) {
        let mut planes = Planes::<D>::new();
        while planes.len < MAX_PLANES
            && let Some((left, hit)) = self.advance(planes.allow(wish))
        {
            self.report(hit);
            planes.push(hit.normal, 0.0);
            wish = wish * left;
        }
    }

    /// Makes a level move, up slopes and steps, under ceilings and along walls. Returns how far steps raised it.
    fn walk(&mut self, mut wish: D::Vector<f32>) -> f32 {
        let (up, mut raised, mut walls) = (self.props.up, 0.0, Planes::<D>::new());
        let (mut floor, mut ceiling) = (None::<D::Vector<f32>>, None::<D::Vector<f32>>);
        for _ in 0..MAX_PLANES {
            let along = walls.allow(wish);
            let [least, most] =
                [floor, ceiling].map(|face| face.map(|face| -face.dot(along) / self.height(face)));
            let climb = most.map_or(0.0, |most| most.at_most(0.0)).at_least(least.unwrap_or(f32::MIN));
            let Some((left, hit)) = self.advance(along + up * climb) else { break };
            wish = wish * left;
            if self.is_walkable(hit.normal) && !self.kicks(&hit) {
                floor = Some(hit.normal);
            } else if self.is_walkable(-hit.normal) {
                ceiling = Some(hit.normal);
            } else if let Some(rise) = self.step_onto(&hit) {
                raised += rise;
                floor = None;
                continue;
            } else {
                // On a slope, what is not upright meets the floor along a line that is not level.
                let floor = floor.filter(|_| climb > 0.0 && self.height(hit.normal) < 0.0).unwrap_or(up);
                walls.push(self.crease(floor, hit.normal).direction_or(-along.direction_or(up)), 0.0);
                self.report(hit);
                continue;
            }
            if let (Some(floor), Some(ceiling)) = (floor, ceiling) {
                walls.push(self.crease(floor, ceiling).direction_or(Vector::zero()), 0.0);
            }
            self.report(hit);
        }
        raised
    }

    /// The level direction that leads away from where a face meets a floor.
    fn crease(&self, floor: D::Vector<f32>, face: D::Vector<f32>) -> D::Vector<f32> {
        face - floor * (self.height(face) / self.height(floor))
    }

    /// Whether this is a loose ball, which is pushed and not climbed.
    fn kicks(&self, hit: &Nearest<D>) -> bool {
        self.around.rigid.collider(hit.shape).curved
            && self.is_light(hit.shape)
            && self.ground.is_none_or(|ground| ground.shape != hit.shape)
    }

    /// Rises to the top of the step that this is the front of, if it is one. Returns how far.
    fn step_onto(&mut self, hit: &Nearest<D>) -> Option<f32> {
        self.ground.filter(|_| !self.kicks(hit))?;
        let (tread, start) = (self.tread(hit)?, self.center);
        let needed = self.height(tread.point) - self.feet();
        let ceiling = self.advance(self.props.up * (needed + self.around.touch()).at_least(0.0));
        let rise = self.height(self.center - start);
        if rise <= self.around.tolerance() || (ceiling.is_some() && rise < needed - self.around.slop) {
            self.center = start;
            return None;
        }
        // A fall would slip past an edge that the foot overhangs by less than the tolerance.
        let outward = self.level(hit.normal);
        let lack = 2.0 * self.around.tolerance() - self.around.capsule.radius * (1.0 - outward.length());
        self.advance(outward.direction_or(Vector::zero()) * -lack.at_least(0.0));
        self.ground = Some(tread);
        Some(rise)
    }

    /// Falls by `drop`, and by up to `snap` more if that ends on ground.
    fn settle(&mut self, drop: f32, snap: f32) {
        let start = self.center;
        let mut ground = self.fall(drop + snap);
        if ground.is_none() && snap > 0.0 {
            self.center = start;
            ground = self.fall(drop);
        }
        self.ground = ground;
    }

    /// Slides down what is too steep, and returns the ground that ends the fall.
    fn fall(&mut self, distance: f32) -> Option<Nearest<D>> {
        let (mut wish, mut planes) = (self.props.up * -distance, Planes::<D>::new());
        let hits = self.hits;
        while planes.len < MAX_PLANES
            && let Some((left, hit)) = self.advance(planes.allow(wish))
        {
            let ground = if self.is_walkable(hit.normal) { Some(hit) } else { self.footing() };
            if ground.is_some() {
                self.hits = hits;
                return ground;
            }
            self.report(hit);
            planes.push(hit.normal, 0.0);
            wish = wish * left;
            // Wedged between steep slopes, it can fall no farther, and must be able to jump out.
            if planes.len > 1 && planes.allow(-self.props.up).length_squared() < 1e-6 {
                return Some(Nearest { normal: self.props.up, ..hit });
            }
        }
        self.footing()
    }
}

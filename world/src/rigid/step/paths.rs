//! Bounds on a shape at each time of a step, and finding the shapes that may meet on their way.

use rockslide_broadphase::{BroadPhase, Tiers, WorldBox};
use rockslide_collide::Margins;
use rockslide_core::{Aabb, Lanes, Position, Rotation, Vector};
use rockslide_solver::{Frame, Twist};

use crate::rigid::shape::Outline;
use crate::space::Space;
use crate::store::ShapeSlot;

/// The most paths in a leaf of a [`PathTree`].
const LEAF_LEN: usize = 4;

/// A box that moves steadily through the step, and holds a shape all the while.
#[derive(Clone, Copy)]
pub(super) struct Path<D: Space> {
    start: WorldBox<D>,
    translation: D::Vector<f32>,
}

impl<D: Space> Path<D> {
    #[inline]
    pub fn straight(start: WorldBox<D>, translation: D::Vector<f32>) -> Self {
        Self { start, translation }
    }

    /// The path of a shape whose body turns. `center` goes from that body's origin to its centre of mass.
    pub fn turning(
        outline: Outline<D>,
        frame: &Frame<D>,
        center: D::Vector<f32>,
        delta_pose: Twist<D>,
        margins: Margins,
    ) -> Self {
        let from_origin =
            |rotation| outline.bounds(Frame::new(Position::default(), rotation), margins)[0].parts().1;
        let (mut bounds, mut translation) = (from_origin(frame.rotation), delta_pose.linear);
        let angle = delta_pose.angular.length();
        if angle > 0.0 {
            let turn = D::Rotation::from_turn(delta_pose.angular);
            let end = from_origin(turn * frame.rotation);
            translation += (end.center() - turn.rotate(center)) - (bounds.center() - center);
            // A point at r from the axis strays from its chord by at most r angle^2 / 8, and by no more than 2 r.
            // It never strays along the axis.
            let axis = delta_pose.angular * (1.0 / angle);
            let radius = D::swing(axis, bounds.center() - center).length() + bounds.half_extents().length();
            let sag = radius * (0.125 * angle * angle).at_most(2.0);
            let stray = D::Vector::from_axes(|along| sag * D::swing(axis, Vector::unit(along)).length());
            bounds = Aabb::around(bounds.center(), bounds.half_extents().upper(end.half_extents()) + stray);
        }
        Self { start: WorldBox::at_split([frame.coarse, frame.fine], bounds), translation }
    }

    fn ends(&self) -> Ends<D> {
        let corners = self.start.corners();
        Ends([corners, corners.map(|corner| corner.moved(self.translation))])
    }

    /// Visits at least the shapes whose fat boxes it meets.
    #[inline]
    pub fn visit(&self, broad_phase: &BroadPhase<D>, tiers: Tiers, mut visit: impl FnMut(ShapeSlot)) {
        // A cast costs more at each node, which only a path that is several times as long as its box repays.
        if self.translation.magnitudes().greatest() <= 8.0 * self.start.parts().1.half_extents().greatest() {
            return broad_phase.overlapping(self.start.swept(self.translation), tiers, |shape| {
                visit(ShapeSlot::new(shape));
                true
            });
        }
        broad_phase.cast(self.start, self.translation, tiers, |shape| {
            visit(ShapeSlot::new(shape));
            1.0
        });
    }
}

/// The least and greatest corner of a box at the start and at the end of the step. Each face moves steadily in between.
#[derive(Clone, Copy)]
struct Ends<D: Space>([[Position<D>; 2]; 2]);

impl<D: Space> Default for Ends<D> {
    fn default() -> Self {
        Self([[f64::INFINITY, f64::NEG_INFINITY].map(|far| Position::from_axes(|_| far)); 2])
    }
}

impl<D: Space> Ends<D> {
    fn union(self, other: Self) -> Self {
        Self([0, 1].map(|end| {
            let ([own_min, own_max], [min, max]) = (self.0[end], other.0[end]);
            [
                Position::from_axes(|axis| own_min.axis(axis).min(min.axis(axis))),
                Position::from_axes(|axis| own_max.axis(axis).max(max.axis(axis))),
            ]
        }))
    }

    /// Whether the two overlap at any one time.
    #[inline]
    fn meets(&self, other: &Self) -> bool {
        let (mut enter, mut leave) = (0.0, 1.0);
        for (low, high) in [(self, other), (other, self)] {
            let [first, last] = [0, 1].map(|end| high.0[end][0] - low.0[end][1]);
            for (first, last) in (0..D::AXES).map(|axis| (first.axis(axis), last.axis(axis))) {
                match (first > 0.0, last > 0.0) {
                    (true, true) => return false,
                    (true, false) => enter = (first / (first - last)).at_least(enter),
                    (false, true) => leave = (first / (first - last)).at_most(leave),
                    (false, false) => {}
                }
            }
        }
        enter <= leave
    }
}

/// A bounding tree in space and time. Shapes that fly side by side, or in file, are as far apart in it as at rest.
#[derive(Default)]
pub(super) struct PathTree<D: Space> {
    /// Each path and its shape. A node has a range of them, and its children have the halves.
    items: Vec<(Ends<D>, u32)>,
    /// The root is at 1, and the children of node `n` are at `2 n` and `2 n + 1`.
    nodes: Vec<Ends<D>>,
}

crate::store::heap::heap!(PathTree<D> { items nodes });

impl<D: Space> PathTree<D> {
    pub fn rebuild(&mut self, paths: impl Iterator<Item = (Path<D>, u32)>) {
        self.items.clear();
        self.items.extend(paths.map(|(path, shape)| (path.ends(), shape)));
        self.nodes.resize(2 * self.items.len().div_ceil(LEAF_LEN).next_power_of_two(), Ends::default());
        Self::build(&mut self.nodes, 1, &mut self.items);
    }

    /// Splits at the median of the coordinate, at either end of the step, that spreads most.
    fn build(nodes: &mut [Ends<D>], node: usize, items: &mut [(Ends<D>, u32)]) {
        if items.len() <= LEAF_LEN {
            nodes[node] = items.iter().fold(Ends::default(), |all, item| all.union(item.0));
            return;
        }
        let corners = items.iter().map(|item| Ends::<D>(item.0.0.map(|[min, _]| [min; 2])));
        let spreads = corners.fold(Ends::default(), Ends::union).0.map(|[min, max]| max - min);
        let end = usize::from(spreads[1].greatest() > spreads[0].greatest());
        let axis = (0..D::AXES).find(|&axis| spreads[end].axis(axis) == spreads[end].greatest()).unwrap_or(0);
        let key = |ends: &Ends<D>| ends.0[end][0].axis(axis);
        let middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| key(&a.0).total_cmp(&key(&b.0)).then(a.1.cmp(&b.1)));
        let (low, high) = items.split_at_mut(middle);
        Self::build(nodes, 2 * node, low);
        Self::build(nodes, 2 * node + 1, high);
        nodes[node] = nodes[2 * node].union(nodes[2 * node + 1]);
    }

    /// Visits the shapes whose paths meet this one.
    pub fn visit(&self, path: &Path<D>, mut visit: impl FnMut(u32)) {
        self.descend(1, &self.items, &path.ends(), &mut visit);
    }

    fn descend(&self, node: usize, items: &[(Ends<D>, u32)], ends: &Ends<D>, visit: &mut impl FnMut(u32)) {
        if !self.nodes[node].meets(ends) {
            return;
        }
        if items.len() <= LEAF_LEN {
            return items.iter().filter(|item| item.0.meets(ends)).for_each(|item| visit(item.1));
        }
        let (low, high) = items.split_at(items.len() / 2);
        self.descend(2 * node, low, ends, visit);
        self.descend(2 * node + 1, high, ends, visit);
    }
}

#[cfg(test)]
mod tests {
    use rockslide_collide::d3::Geometry;
    use rockslide_collide::query::Motion;
    use rockslide_core::{D3, Pose, Quat, Random, Vec3};

    use super::*;
    use crate::rigid::shape::Collider;
    use crate::store::BodySlot;

    #[test]
    fn a_path_holds_its_shape_at_all_times_and_a_spin_adds_nothing_along_its_axis() {
        let (mut random, margins) = (Random::new(4), Margins::new(1.0));
        for round in 0..400 {
            let pose = Pose { position: random.vector(20.0), rotation: random.rotation::<D3>() };
            let collider = Collider::<D3>::new(Geometry::cuboid(0.2, 1.0, 3.0), pose, BodySlot::default());
            let (pivot, is_level) = (random.vector(5.0), round % 4 == 0);
            let turn = if is_level { Vec3::unit(1) } else { random.vector(1.0) } * random.range(0.0, 7.0);
            let translation = random.vector(if is_level { 0.0 } else { 9.0 });
            let frame = Frame::new(Position::default(), Quat::IDENTITY);
            let path =
                Path::turning(Outline::new(&collider), &frame, pivot, Twist::new(translation, turn), margins);
            for time in (0..=32).map(|time| time as f32 / 32.0) {
                let now = Motion { start: pose, pivot, translation, turn }.pose_at(time);
                let bounds = Collider::<D3>::new(collider.geometry.clone(), now, BodySlot::default())
                    .bounds(Quat::IDENTITY);
                assert!(
                    path.start.parts().1.moved_outward(path.translation * time).contains(bounds),
                    "{round} at {time}"
                );
                assert!(!is_level || path.start.parts().1.min.y > bounds.min.y - margins.speculative);
            }
        }
    }

    fn meetings(paths: &[Path<D3>]) -> Vec<[u32; 2]> {
        let (mut tree, mut found) = (PathTree::default(), Vec::new());
        tree.rebuild(paths.iter().copied().zip(0..));
        paths.iter().zip(0..).for_each(|(path, a)| tree.visit(path, |b| found.push([a, b])));
        found.sort_unstable();
        found
    }

    #[test]
    fn every_two_paths_that_overlap_at_some_time_meet() {
        let mut random = Random::new(5);
        for count in [1, 4, 5, 9, 17, 200] {
            let path = |_| Path::<D3> {
                start: WorldBox::at(
                    Position::default(),
                    Aabb::around(random.vector(4.0), Vec3::uniform(random.range(0.05, 0.6))),
                ),
                translation: random.vector(6.0),
            };
            let paths: Vec<_> = (0..count).map(path).collect();
            let found = meetings(&paths);
            for pair in (0..count * count).map(|pair| [pair / count, pair % count]) {
                let overlap = |margin: f32| {
                    (0..=100).any(|time| {
                        let [a, b] = pair.map(|path| paths[path as usize]);
                        let shift = (a.translation - b.translation) * (time as f32 / 100.0);
                        a.start.parts().1.moved_outward(shift).grown(margin).overlaps(b.start.parts().1)
                    })
                };
                let is_found = found.binary_search(&pair).is_ok();
                assert!(if is_found { overlap(0.07) } else { !overlap(-1e-4) }, "{pair:?} of {count}");
            }
        }
    }

    #[test]
    fn a_volley_meets_only_itself_whichever_way_it_flies() {
        let mut random = Random::new(6);
        for [wide, high] in [[1000, 1], [32, 32], [10, 10]] {
            for translation in [Vec3::unit(0) * 9.0, Vec3::unit(2) * -9.0, random.vector(30.0)] {
                let path = |index: u32| {
                    let [x, y, z] =
                        [index % wide, index / wide % high, index / wide / high].map(|at| at as f32);
                    Path::<D3> {
                        start: WorldBox::at(
                            Position::default(),
                            Aabb::around(Vec3::new(x, y, z), Vec3::uniform(0.4)),
                        ),
                        translation,
                    }
                };
                assert_eq!(meetings(&(0..1000).map(path).collect::<Vec<_>>()).len(), 1000);
            }
        }
    }
}

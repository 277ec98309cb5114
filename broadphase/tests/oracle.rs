//! Random edits, moves and queries, checked against brute force.

use rockslide_broadphase::{BroadPhase, Move, Sector, Tier, Tiers, WorldBox};
use rockslide_core::{Aabb, D2, D3, Dim, Position, Random, Simd, Vector};
use rockslide_jobs::{Jobs, Team};

const TIERS: [Tier; 3] = [Tier::Fixed, Tier::Resting, Tier::Moving];
const WIDTHS: [Simd; 3] = [Simd::Portable, Simd::Avx2, Simd::Avx512];

#[derive(Clone, Copy)]
struct Shape<D: Dim> {
    body: u32,
    fat: WorldBox<D>,
    tier: Tier,
}

#[derive(Clone, Copy)]
enum Layout {
    /// Similar boxes, evenly spread.
    Pile,
    /// Whole coordinates, so faces touch exactly and boxes coincide.
    Lattice,
    /// Sizes that differ a thousandfold, far outliers and half-spaces.
    Mixed,
    /// Crowds far from each other, with strays, half-spaces and vast boxes.
    Far,
    /// Whole coordinates around a point where sectors meet.
    Border,
}

#[derive(Clone)]
struct Trial<D: Dim> {
    phase: BroadPhase<D>,
    shapes: Vec<Option<Shape<D>>>,
    layout: Layout,
}

impl<D: Dim> Trial<D> {
    fn new(simd: Simd, slots: usize, layout: Layout) -> Self {
        Self { phase: BroadPhase::new(simd), shapes: vec![None; slots], layout }
    }

    fn some_box(&self, random: &mut Random) -> WorldBox<D> {
        let center: D::Vector<f32> = random.vector(40.0 / (D::AXES * D::AXES) as f32);
        let half = random.vector::<D::Vector<f32>>(0.6).magnitudes();
        let whole = |vector: D::Vector<f32>| Vector::from_axes(|axis| vector.axis(axis).round());
        let far = match self.layout {
            Layout::Far => [0.0, 1e7, 5e8, -16384.0][random.below(4)],
            Layout::Border => 16384.0 * 20_001.0,
            _ => 0.0,
        };
        let (center, half) = match (self.layout, random.below(100)) {
            (Layout::Lattice, 0..5) => (Vector::zero(), Vector::zero()),
            (Layout::Lattice, _) => (whole(center), whole(half)),
            (Layout::Border, _) => (whole(center * 8.0) * 4.0, whole(half) * 16.0),
            (Layout::Mixed | Layout::Far, 0) => (Vector::unit(1), half * 4e9),
            (Layout::Mixed | Layout::Far, 1..4) => (center * 1e8, half * 1e3),
            (Layout::Mixed, 4..10) => (center, half * 10.0),
            (Layout::Mixed, 10..40) => (center * 0.01, half * 0.01),
            (Layout::Far, 4..10) => (center * 1e4, half * 1e5),
            _ => (center, half),
        };
        exact_box(Position::from_axes(|_| far).moved(center), half)
    }

    fn live(&self) -> impl Iterator<Item = (u32, Shape<D>)> {
        (0..).zip(&self.shapes).filter_map(|(slot, shape)| Some((slot, (*shape)?)))
    }

    fn pairs(&self, keep: impl Fn(usize, usize) -> bool) -> Vec<[u32; 2]> {
        let live: Vec<_> = self.live().collect();
        let corners: Vec<_> = live.iter().map(|(_, shape)| shape.fat.corners()).collect();
        let mut pairs = Vec::new();
        for (index, &(i, a)) in live.iter().enumerate() {
            for (other, &(j, b)) in live.iter().enumerate().skip(index + 1) {
                let moves = a.tier == Tier::Moving || b.tier == Tier::Moving;
                if moves
                    && a.body != b.body
                    && meet(corners[index], corners[other])
                    && keep(i as usize, j as usize)
                {
                    pairs.push([i, j]);
                }
            }
        }
        pairs
    }

    fn edit(&mut self, random: &mut Random, count: usize) {
        for _ in 0..count {
            let slot = random.below(self.shapes.len());
            let (fat, tier) = (self.some_box(random), TIERS[random.below(4).min(2)]);
            match (&mut self.shapes[slot], random.below(3)) {
                (None, kind) => {
                    let body = if kind == 0 { 0 } else { slot as u32 / 2 };
                    self.phase.insert(slot as u32, body, fat, tier);
                    self.shapes[slot] = Some(Shape { body, fat, tier });
                }
                (Some(shape), 0) => {
                    shape.fat = fat;
                    self.phase.set_bounds(slot as u32, fat);
                }
                (Some(shape), 1) => {
                    shape.tier = tier;
                    self.phase.set_tier(slot as u32, tier);
                }
                (shape, _) => {
                    *shape = None;
                    self.phase.remove(slot as u32);
                }
            }
        }
    }

    fn check_moves(&mut self, team: &Team, random: &mut Random) {
        let (percent, scatters) = ([2, 40, 100][random.below(3)], random.below(4) == 0);
        let before = self.shapes.clone();
        let mut moves = vec![Vec::new(); 3];
        for (slot, shape) in self.live().collect::<Vec<_>>() {
            if shape.tier == Tier::Moving && random.below(100) < percent {
                let step: D::Vector<f32> = random.vector(0.3);
                let step = if matches!(self.layout, Layout::Border) {
                    step.zip(step, |x, _| 4.0 * x.signum())
                } else {
                    step
                };
                let half = shape.fat.parts().1.half_extents();
                let nearby = exact_box(shape.fat.corners()[0].moved(half).moved(step), half);
                let fat = if scatters { self.some_box(random) } else { nearby };
                moves[random.below(3)].push(Move { shape: slot, fat });
                self.shapes[slot as usize] = Some(Shape { fat, ..shape });
            }
        }
        let mut found = vec![[0, 0]];
        self.phase.move_shapes(team, &moves, rockslide_broadphase::Room::ENDLESS, &mut found);
        assert_eq!(
            found,
            self.pairs(|i, j| !meet(before[i].unwrap().fat.corners(), before[j].unwrap().fat.corners()))
        );
    }

    fn check_seek(&mut self, team: &Team, random: &mut Random) {
        let percent = [1, 50, 100][random.below(3)];
        let seeks: Vec<_> = self.shapes.iter().map(|_| random.below(100) < percent).collect();
        let seekers: Vec<_> =
            self.live().map(|(slot, _)| slot).filter(|&slot| seeks[slot as usize]).collect();
        let mut found = vec![[0, 0]];
        self.phase.seek(team, &seekers, rockslide_broadphase::Room::ENDLESS, &mut found);
        assert_eq!(found, self.pairs(|i, j| seeks[i] || seeks[j]));
    }

    fn check_overlap(&self, random: &mut Random) {
        let bounds = self.some_box(random);
        let tiers = [Tiers::ALL, Tiers::FIXED, Tiers::RESTING | Tiers::MOVING][random.below(3)];
        let expected = self
            .live()
            .filter(|(_, shape)| tiers.contains(shape.tier) && meet(shape.fat.corners(), bounds.corners()));
        let mut found = Vec::new();
        self.phase.overlapping(bounds, tiers, |shape| {
            found.push(shape);
            true
        });
        found.sort_unstable();
        assert_eq!(found, expected.map(|(slot, _)| slot).collect::<Vec<_>>());

        let mut visits = 0;
        self.phase.overlapping(bounds, tiers, |_| {
            visits += 1;
            false
        });
        assert_eq!(visits, found.len().min(1));
    }

    fn check_cast(&self, random: &mut Random) {
        let start = self.some_box(random);
        let start = if random.below(2) == 0 { exact_box(start.corners()[0], Vector::zero()) } else { start };
        let reach = [1e-3, 5.0, 30.0, 1e18][random.below(4)];
        let translation =
            Vector::from_axes(|_| [0.0, -0.0, reach, random.range(-reach, reach)][random.below(5).min(3)]);
        let translation = match random.below(3) {
            0 => (self.some_box(random).corners()[0] - start.corners()[0]) * 2.0,
            _ => translation,
        };
        let fraction =
            |slot: u32, slack| entry(start, translation, self.shapes[slot as usize].unwrap().fat, slack);
        let hits: Vec<_> = self.live().filter_map(|(slot, _)| Some((fraction(slot, 0.0)?, slot))).collect();

        let mut visited = Vec::new();
        self.phase.cast(start, translation, Tiers::ALL, |slot| {
            assert!(fraction(slot, 1e-4).is_some(), "visited a shape that the cast clearly misses");
            visited.push(slot);
            1.0
        });
        visited.sort_unstable();
        assert!(visited.is_sorted_by(|a, b| a < b));
        assert!(hits.iter().all(|(_, slot)| visited.binary_search(slot).is_ok()));

        let least = |a: (f32, u32), b| if b < a { b } else { a };
        let mut nearest = (1.0, u32::MAX);
        self.phase.cast(start, translation, Tiers::ALL, |slot| {
            nearest = fraction(slot, 0.0).map_or(nearest, |fraction| least(nearest, (fraction, slot)));
            nearest.0
        });
        assert_eq!(nearest, hits.into_iter().fold((1.0, u32::MAX), least));

        let mut visits = 0;
        self.phase.cast(start, translation, Tiers::ALL, |_| {
            visits += 1;
            -1.0
        });
        assert_eq!(visits, visited.len().min(1));
    }

    fn play(&mut self, team: &Team, random: &mut Random, rounds: usize) {
        for _ in 0..rounds {
            let edits = [0, 5, self.shapes.len() / 5, self.shapes.len()][random.below(4)];
            self.edit(random, edits);
            if random.below(3) > 0 {
                self.phase.maintain(team);
            }
            self.check_seek(team, random);
            self.check_moves(team, random);
            self.check_state(random);
        }
    }

    fn check_state(&self, random: &mut Random) {
        self.phase.audit().unwrap();
        for (slot, shape) in (0..).zip(&self.shapes) {
            assert_eq!(self.phase.get(slot), shape.map(|shape| (shape.fat, shape.tier)));
        }
        for _ in 0..10 {
            self.check_overlap(random);
            self.check_cast(random);
        }
    }
}

/// A box in the sector of its centre, with no room for rounding, so that faces can touch exactly.
fn exact_box<D: Dim>(center: Position<D>, half: D::Vector<f32>) -> WorldBox<D> {
    let sector = Sector::of(center.rounded());
    let [origin, _] = WorldBox::from_parts(sector, Aabb::default()).corners();
    WorldBox::from_parts(sector, Aabb::around(center - origin, half))
}

/// Whether the boxes between two pairs of corners overlap, in double precision.
fn meet<D: Dim>(a: [Position<D>; 2], b: [Position<D>; 2]) -> bool {
    (0..D::AXES).all(|axis| a[0].axis(axis) <= b[1].axis(axis) && b[0].axis(axis) <= a[1].axis(axis))
}

/// The fraction at which a moving box first touches another, in double precision.
fn entry<D: Dim>(
    start: WorldBox<D>,
    translation: D::Vector<f32>,
    target: WorldBox<D>,
    slack: f64,
) -> Option<f32> {
    let (mut entry, mut exit) = (0.0f64, 1.0f64);
    for axis in 0..D::AXES {
        let [[start_min, start_max], [min, max]] =
            [start, target].map(|bounds| bounds.corners().map(|corner| corner.axis(axis)));
        let (low, high, speed) = (min - start_max, max - start_min, f64::from(translation.axis(axis)));
        if speed != 0.0 {
            entry = entry.max((low / speed).min(high / speed));
            exit = exit.min((low / speed).max(high / speed));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (entry * (1.0 - slack) <= exit).then_some(entry as f32)
}

fn matches_brute_force<D: Dim>(layout: Layout) {
    let mut random = Random::new(layout as u64);
    for simd in WIDTHS {
        for (threads, slots) in [(1, 3), (1, 60), (1, 400), (2, 900), (5, 1500)] {
            let mut trial = Trial::<D>::new(simd, slots, layout);
            Jobs::oversubscribed(threads).unwrap().run(true, |team| trial.play(team, &mut random, 10));
        }
    }
}

#[test]
fn pile_matches_brute_force() {
    matches_brute_force::<D2>(Layout::Pile);
    matches_brute_force::<D3>(Layout::Pile);
}

#[test]
fn touching_and_coincident_boxes_match_brute_force() {
    matches_brute_force::<D2>(Layout::Lattice);
    matches_brute_force::<D3>(Layout::Lattice);
}

#[test]
fn mixed_sizes_and_outliers_match_brute_force() {
    matches_brute_force::<D2>(Layout::Mixed);
    matches_brute_force::<D3>(Layout::Mixed);
}

#[test]
fn far_crowds_match_brute_force() {
    matches_brute_force::<D2>(Layout::Far);
    matches_brute_force::<D3>(Layout::Far);
}

#[test]
fn boxes_that_touch_across_borders_match_brute_force() {
    matches_brute_force::<D2>(Layout::Border);
    matches_brute_force::<D3>(Layout::Border);
}

#[test]
fn snapshot_is_untouched_by_later_edits_and_can_be_restored() {
    let (team, mut random) = (Team::inline(), Random::new(7));
    let mut trial = Trial::<D3>::new(Simd::Auto, 1200, Layout::Pile);
    for _ in 0..5 {
        trial.play(&team, &mut random, 2);
        let saved = trial.clone();
        trial.play(&team, &mut random, 3);
        saved.check_state(&mut random);
        trial.phase.clone_from(&saved.phase);
        trial.shapes = saved.shapes;
        trial.check_state(&mut random);
    }
}

#[test]
fn shapes_inserted_in_a_line_make_a_shallow_tree_and_leave_nothing_behind() {
    let mut phase = BroadPhase::<D2>::new(Simd::Auto);
    for shape in 0..30_000 {
        let center = <D2 as Dim>::Vector::<f32>::unit(0) * (shape as f32 - 15_000.0);
        phase.insert(
            shape,
            shape,
            WorldBox::point(Position::default().moved(center)).grown(0.6),
            Tier::Fixed,
        );
    }
    // Nodes are at least half full, and 8^5 exceeds the number of shapes.
    assert!(phase.height() <= 5);
    phase.maintain(&Team::inline());
    phase.audit().unwrap();
    assert!(phase.height() <= 5 && phase.memory_bytes() < 30_000 * 64);
    (0..30_000).for_each(|shape| phase.remove(shape));
    phase.maintain(&Team::inline());
    phase.audit().unwrap();
    phase.visit_nodes(|_, _, _| panic!("an empty broad phase has no nodes"));
}

#[test]
fn unbounded_query_finds_each_shape_and_nothing_else() {
    let mut trial = Trial::<D2>::new(Simd::Auto, 100, Layout::Far);
    trial.edit(&mut Random::new(1), 200);
    let everything = WorldBox::default().grown(f32::INFINITY);
    let mut visits = 0;
    trial.phase.cast(everything, Vector::uniform(f32::INFINITY), Tiers::ALL, |_| {
        visits += 1;
        1.0
    });
    trial.phase.overlapping(everything, Tiers::ALL, |_| {
        visits += 1;
        true
    });
    assert_eq!(visits, 2 * trial.live().count());
}

//! What edits and distance cost the trees, counted in nodes and shapes.

use std::collections::HashSet;

use rockslide_broadphase::{BroadPhase, Tier, WorldBox};
use rockslide_core::bytemuck::bytes_of;
use rockslide_core::{Aabb, D2, D3, Dim, Position, Random, Simd, Vector};
use rockslide_jobs::Team;

const SHAPES: usize = 20_000;
const PER_STEP: usize = 50;

#[derive(Clone, Copy, Debug)]
enum Stream {
    /// Any shape goes, and one appears anywhere.
    Churn,
    /// The oldest goes, and one appears at the front of a level that moves on.
    Window,
    /// The level starts empty.
    Growth,
    /// As `Churn`, with shapes of many sizes.
    Motley,
    /// As `Churn`, in three far crowds.
    Crowds,
}

struct Level<D: Dim> {
    phase: BroadPhase<D>,
    boxes: Vec<WorldBox<D>>,
    stream: Stream,
    tier: Tier,
    added: usize,
    random: Random,
}

impl<D: Dim> Level<D> {
    fn new(stream: Stream, tier: Tier, shapes: usize) -> Self {
        let (phase, random) = (BroadPhase::new(Simd::Auto), Random::new(1));
        let mut level = Self { phase, boxes: Vec::new(), stream, tier, added: 0, random };
        (0..shapes).for_each(|_| level.add());
        level.phase.maintain(&Team::inline());
        level
    }

    fn add(&mut self) {
        let (random, reach) = (&mut self.random, if D::AXES == 2 { 141.0 } else { 27.0 });
        let mut offset: D::Vector<f32> = random.vector(reach);
        let (mut slot, mut half, mut far) = (random.below(SHAPES), 0.5, 0.0);
        match self.stream {
            Stream::Window => {
                let front = 2.0 * reach * self.added as f32 / SHAPES as f32 + random.range(0.0, 4.0);
                offset = Vector::from_axes(|axis| if axis == 0 { front } else { offset.axis(axis) });
                slot = self.added % SHAPES;
            }
            Stream::Motley => {
                half = [0.1, 0.5, 1.0, 8.0][(random.below(200) + 1).ilog2().min(3) as usize ^ 3]
            }
            Stream::Crowds => far = [0.0, 1e7, -5e8][random.below(3)],
            Stream::Churn | Stream::Growth => {}
        }
        let center = Position::from_axes(|_| far).moved(offset);
        let bounds = WorldBox::point(center).grown(half);
        if self.added < SHAPES {
            slot = self.added;
            self.boxes.push(bounds);
        }
        self.boxes[slot] = bounds;
        self.phase.insert(slot as u32, slot as u32, bounds, self.tier);
        self.added += 1;
    }
}

/// The mean number of nodes that a query around a shape opens.
fn nodes_per_query<D: Dim>(phase: &BroadPhase<D>, boxes: &[WorldBox<D>]) -> f64 {
    let (probes, mut opened) = (boxes.iter().step_by(boxes.len() / 200), 0u32);
    phase.visit_nodes(|node, _, _| {
        opened += probes.clone().filter(|probe| probe.overlaps(node)).count() as u32
    });
    f64::from(opened) / probes.len() as f64
}

fn built<D: Dim>(boxes: &[WorldBox<D>], tier: Tier) -> BroadPhase<D> {
    let mut phase = BroadPhase::new(Simd::Auto);
    (0..).zip(boxes).for_each(|(slot, &bounds)| phase.insert(slot, slot, bounds, tier));
    phase.maintain(&Team::inline());
    phase
}

fn stream_through<D: Dim>(stream: Stream, tier: Tier) {
    let mut level = Level::<D>::new(stream, tier, if matches!(stream, Stream::Growth) { 0 } else { SHAPES });
    for round in 0..3 {
        for _ in 0..SHAPES / PER_STEP {
            (0..PER_STEP).for_each(|_| level.add());
            level.phase.maintain(&Team::inline());
        }
        level.phase.audit().unwrap();
        // The moving tier's tree is built from scratch.
        let fresh = built(&level.boxes, Tier::Moving);
        let [worn, best] = [&level.phase, &fresh].map(|phase| nodes_per_query(phase, &level.boxes));
        assert!(
            worn < 1.2 * best + 1.0,
            "{stream:?}, round {round}: {worn} nodes for each query, not {best}"
        );
    }
}

#[test]
fn streaming_level_stays_as_quick_to_search_as_a_new_one() {
    let streams = [Stream::Churn, Stream::Window, Stream::Growth, Stream::Motley, Stream::Crowds];
    for (stream, tiers) in
        streams.into_iter().zip([[Tier::Fixed, Tier::Resting], [Tier::Resting, Tier::Fixed]].iter().cycle())
    {
        stream_through::<D2>(stream, tiers[0]);
        stream_through::<D3>(stream, tiers[1]);
    }
}

#[test]
fn no_step_of_a_stream_rewrites_more_than_the_nodes_near_its_edits() {
    let nodes_of = |phase: &BroadPhase<D3>| {
        let mut nodes = HashSet::new();
        phase.visit_nodes(|bounds, _, _| _ = nodes.insert(bytes_of(&bounds).to_vec()));
        nodes
    };
    for (stream, tier) in [(Stream::Churn, Tier::Fixed), (Stream::Window, Tier::Resting)] {
        let mut level = Level::<D3>::new(stream, tier, SHAPES);
        let mut before = nodes_of(&level.phase);
        for _ in 0..SHAPES / PER_STEP {
            (0..PER_STEP).for_each(|_| level.add());
            level.phase.maintain(&Team::inline());
            let after = nodes_of(&level.phase);
            // A step has two edits for each shape, and an edit changes a leaf and at times its parent.
            let (changed, all) = (after.difference(&before).count(), after.len());
            assert!(changed <= 4 * PER_STEP && all > 30 * PER_STEP, "{stream:?}: {changed} of {all} nodes");
            before = after;
        }
    }
}

#[test]
fn level_that_streams_out_gives_back_its_nodes() {
    let mut level = Level::<D3>::new(Stream::Churn, Tier::Fixed, SHAPES);
    let full = level.phase.memory_bytes();
    for slot in 0..(SHAPES - SHAPES / 20) as u32 {
        level.phase.remove(slot);
        level.phase.maintain(&Team::inline());
    }
    level.phase.audit().unwrap();
    // The directory of slots stays, at 8 bytes each.
    assert!(level.phase.memory_bytes() - 8 * SHAPES < full / 5);
}

#[test]
fn streaming_at_one_spot_keeps_the_tree_shallow() {
    let (mut phase, mut random) = (BroadPhase::<D2>::new(Simd::Auto), Random::new(2));
    for _ in 0..100_000 {
        let slot = random.below(4000) as u32;
        phase.insert(slot, slot, WorldBox::at(Position::default(), Aabb::default().grown(1.0)), Tier::Fixed);
        phase.maintain(&Team::inline());
    }
    phase.audit().unwrap();
    assert!(phase.height() <= 8, "{}", phase.height());
}

#[test]
fn far_crowds_are_as_quick_to_search_as_one_at_the_origin() {
    let crowd = |far: f64| {
        let mut random = Random::new(3);
        (0..3000).map(move |_| {
            WorldBox::<D3>::point(Position::from_axes(|_| far).moved(random.vector(15.0))).grown(0.5)
        })
    };
    for tier in [Tier::Fixed, Tier::Moving] {
        let near: Vec<_> = crowd(0.0).collect();
        let all: Vec<_> = [0.0, 1e7, 5e8, -9.9e8].into_iter().flat_map(crowd).collect();
        let [near, all] = [near, all].map(|boxes| nodes_per_query(&built(&boxes, tier), &boxes));
        assert!(all < 1.2 * near + 1.0, "{all} nodes for each query, not {near}");
    }
}

#[test]
fn crowds_added_along_a_journey_make_a_shallow_tree() {
    let (mut phase, mut random) = (BroadPhase::<D3>::new(Simd::Auto), Random::new(4));
    for slot in 0..20_000 {
        let center = Position::from_axes(|_| f64::from(slot / 40) * 1e5).moved(random.vector(10.0));
        phase.insert(slot, slot, WorldBox::point(center).grown(0.5), Tier::Fixed);
    }
    phase.audit().unwrap();
    // Nodes are at least half full: 8^3 exceeds the number of crowds, and 8^2 the size of one.
    assert!(phase.height() <= 5, "{}", phase.height());
}

//! The cost of moves, edits, snapshots and queries.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use crowd::{Crowd, MOVERS, cube};
use rockslide_broadphase::{BroadPhase, Tier, Tiers};
use rockslide_core::{D2, D3, Dim, Random};
use rockslide_jobs::{Jobs, Team};

mod crowd;

/// Times the broad phase's share of a step.
fn bench_steps<D: Dim>(criterion: &mut Criterion, name: &str, threads: usize, build: impl Fn() -> Crowd<D>) {
    let jobs = Jobs::new(threads).expect("threads start");
    let mut crowd = None;
    criterion.bench_function(&format!("{}d/{name}/{threads}", D::AXES), |bencher| {
        let crowd = crowd.get_or_insert_with(&build);
        bencher.iter_custom(|steps| jobs.run(true, |team| (0..steps).map(|_| timed_step(crowd, team)).sum()));
    });
}

fn timed_step<D: Dim>(crowd: &mut Crowd<D>, team: &Team) -> Duration {
    crowd.advance();
    let start = Instant::now();
    crowd.update(team);
    start.elapsed()
}

fn bench_queries<D: Dim>(criterion: &mut Criterion, name: &str, crowd: &Crowd<D>) {
    let mut random = Random::new(2);
    let name = |kind| format!("{}d/{kind}/{name}", D::AXES);
    criterion.bench_function(&name("ray"), |bencher| {
        bencher.iter(|| {
            // The third candidate stands in for a hit a tenth of the way along.
            let (start, mut candidates) = (cube(random.vector(crowd.reach), 0.0), 0);
            crowd.phase.cast(start, random.vector(50.0), Tiers::ALL, |_| {
                candidates += 1;
                if candidates < 3 { 1.0 } else { 0.1 }
            });
        });
    });
    criterion.bench_function(&name("overlap"), |bencher| {
        bencher.iter(|| {
            let bounds = cube(random.vector(crowd.reach), 0.5);
            crowd.phase.overlapping(bounds, Tiers::ALL, |shape| black_box(shape) != u32::MAX);
        });
    });
}

fn bench_dimension<D: Dim>(criterion: &mut Criterion) {
    for threads in [1, 2] {
        bench_steps(criterion, "jostling", threads, || Crowd::<D>::new(MOVERS, 0, 0.03));
    }
    bench_steps(criterion, "flying", 1, || Crowd::<D>::new(MOVERS, 0, 0.3));
    bench_queries(criterion, "crowd", &Crowd::<D>::new(MOVERS, 0, 0.0));

    let mut large = Crowd::<D>::new(100, 1_000_000, 0.1);
    bench_steps(criterion, "few_among_million", 1, || large.clone());
    bench_queries(criterion, "million", &large);
    let mut random = Random::new(3);
    criterion.bench_function(&format!("{}d/teleport/million", D::AXES), |bencher| {
        bencher.iter(|| {
            let bounds = cube(random.vector(large.reach), 0.5);
            large.phase.insert(100, 100, bounds, Tier::Fixed);
        });
    });
    let mut copy = large.phase.clone();
    criterion.bench_function(&format!("{}d/snapshot/million", D::AXES), |bencher| {
        bencher.iter(|| BroadPhase::clone_from(&mut copy, &large.phase));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    bench_dimension::<D2>(&mut criterion);
    bench_dimension::<D3>(&mut criterion);
    criterion.final_summary();
}

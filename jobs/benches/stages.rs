//! The fixed cost of a stage and of a run.

use std::hint::black_box;

use criterion::Criterion;
use rockslide_jobs::Jobs;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for threads in [1, 2, 8] {
        let jobs = Jobs::new(threads).expect("threads start");
        jobs.run(true, |team| {
            for (name, turns) in [("empty", 0), ("short", 2000)] {
                criterion.bench_function(&format!("stage/{name}/{threads}"), |bencher| {
                    bencher.iter(|| team.for_each(8, |_, _| (0..turns).for_each(|turn| _ = black_box(turn))));
                });
            }
        });
        criterion
            .bench_function(&format!("run/{threads}"), |bencher| bencher.iter(|| jobs.run(true, |_| ())));
    }
    criterion.final_summary();
}

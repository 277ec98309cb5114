//! The spans around a pass through a graph.
#![cfg(feature = "tracing")]

use std::sync::{Arc, Mutex};

use rockslide_jobs::{Graph, Task, Team};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<String>>);

impl Transcript {
    fn write(&self, text: &str) {
        self.0.lock().unwrap().push_str(text);
    }
}

impl Subscriber for Transcript {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.write(span.metadata().name());
        span.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            self.write(&format!(" {value:?}"))
        });
        Id::from_u64(1)
    }
    fn enter(&self, _: &Id) {
        self.write("(");
    }
    fn exit(&self, _: &Id) {
        self.write(")");
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
}

#[test]
fn each_task_runs_in_a_span_inside_that_of_the_step() {
    static GRAPH: Graph<2> =
        Graph::new([Task { name: "collide", after: &[] }, Task { name: "solve", after: &[0] }]);
    let (transcript, team) = (Transcript::default(), Team::inline());
    tracing::subscriber::with_default(transcript.clone(), || {
        let run = GRAPH.start(&team);
        (0..2).for_each(|task| run.task(task, || transcript.write("work")));
    });
    assert_eq!(*transcript.0.lock().unwrap(), r#"physics step(phase "collide"(work)phase "solve"(work))"#);
}

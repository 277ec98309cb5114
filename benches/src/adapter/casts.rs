//! The adapter's queries, in both dimensions.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use rockslide_scenes::{Batches, PROBE_RADIUS, Queries, Vector};

use super::physics::{CastRequest, Error, OverlapLists, OverlapRequest};
use super::world::Rockslide;
use super::{UNROTATED, ball, vector};

impl Queries for Rockslide {
    fn ray(&mut self, origin: Vector, translation: Vector) -> Result<bool> {
        Ok(black_box(self.world.query().ray(vector(origin), vector(translation)).nearest()?).is_some())
    }

    fn sweep(&mut self, origin: Vector, translation: Vector) -> Result<bool> {
        let ball = ball(PROBE_RADIUS);
        let sweep = self.world.query().sweep(&ball, vector(origin), UNROTATED, vector(translation));
        Ok(black_box(sweep.nearest()?).is_some())
    }

    fn overlap(&mut self, centre: Vector) -> Result<usize> {
        Ok(self.world.query().overlap(&ball(PROBE_RADIUS), vector(centre), UNROTATED).count()?)
    }

    fn batches(&self) -> Option<&dyn Batches> {
        Some(self)
    }
}

impl Batches for Rockslide {
    fn rays(&self, probes: &[(Vector, Vector)]) -> Result<(Duration, usize)> {
        self.cast(probes.iter().map(|&(at, by)| CastRequest::ray(vector(at), vector(by))).collect())
    }

    fn sweeps(&self, probes: &[(Vector, Vector)]) -> Result<(Duration, usize)> {
        let ball = ball(PROBE_RADIUS);
        let request = |&(at, by): &_| CastRequest::sweep(&ball, vector(at), UNROTATED, vector(by));
        self.cast(probes.iter().map(request).collect())
    }

    fn overlaps(&self, probes: &[(Vector, Vector)]) -> Result<(Duration, usize)> {
        let (ball, mut lists) = (ball(PROBE_RADIUS), OverlapLists::default());
        let requests: Vec<_> =
            probes.iter().map(|&(at, _)| OverlapRequest::new(&ball, vector(at), UNROTATED)).collect();
        let time = time_warm(|| self.world.query().overlap_batch(&requests, &mut lists))?;
        Ok((time, lists.iter().map(<[_]>::len).sum()))
    }
}

impl Rockslide {
    fn cast(&self, requests: Vec<CastRequest<'_>>) -> Result<(Duration, usize)> {
        let mut hits = Vec::new();
        let time = time_warm(|| self.world.query().cast_batch(&requests, &mut hits))?;
        Ok((time, hits.iter().flatten().count()))
    }
}

/// Times the second of two calls: a game keeps its buffers from frame to frame.
fn time_warm(mut call: impl FnMut() -> Result<(), Error>) -> Result<Duration> {
    call()?;
    let start = Instant::now();
    call()?;
    Ok(start.elapsed())
}

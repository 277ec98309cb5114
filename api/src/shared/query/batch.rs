//! Many queries at once, on the world's threads.

use std::sync::{Mutex, PoisonError};

use rockslide_world::base::{BodyId, Error, ShapeId};
use rockslide_world::{self as engine, Form, Search};

use super::super::math::{D, IntoPosition, IntoRotation, IntoVector};
use super::super::{Geometry, convert};
use super::nearby::Area;
use super::{Hit, Predicate, Query, cast};

/// The queries that a worker takes at once: a few dozen microseconds of work.
const BLOCK_LEN: usize = 64;

/// One ray or sweep of a [batch](Query::cast_batch).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct CastRequest<'a> {
    cast: engine::Cast<'a, D>,
    own_body: Option<BodyId>,
}

impl<'a> CastRequest<'a> {
    /// See [`Query::ray`].
    pub fn ray(origin: impl IntoPosition, translation: impl IntoVector) -> Self {
        Self { cast: cast::ray(origin, translation), own_body: None }
    }

    /// See [`Query::sweep`].
    pub fn sweep(
        geometry: &'a Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
        translation: impl IntoVector,
    ) -> Self {
        let start = convert::placement(position, rotation);
        Self { cast: cast::sweep(Form::Geometry(&geometry.0), start, translation), own_body: None }
    }

    /// See [`Cast::solid`](super::Cast::solid).
    pub fn solid(mut self, solid: bool) -> Self {
        self.cast.solid = solid;
        self
    }

    /// See [`Cast::back_faces`](super::Cast::back_faces).
    pub fn back_faces(mut self, back_faces: bool) -> Self {
        self.cast.back_faces = back_faces;
        self
    }

    /// The one body that this request leaves out, besides those that the query does.
    pub fn exclude(self, body: BodyId) -> Self {
        Self { own_body: Some(body), ..self }
    }
}

/// One overlap of a [batch](Query::overlap_batch).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct OverlapRequest<'a> {
    area: Area<'a>,
    own_body: Option<BodyId>,
}

impl<'a> OverlapRequest<'a> {
    /// See [`Query::overlap`].
    pub fn new(geometry: &'a Geometry, position: impl IntoPosition, rotation: impl IntoRotation) -> Self {
        Self { area: Area::posed(geometry, position, rotation), own_body: None }
    }

    /// See [`Query::overlap_point`].
    pub fn point(point: impl IntoPosition) -> Self {
        Self { area: Area::point(point), own_body: None }
    }

    /// See [`Query::overlap_box`].
    pub fn between(min: impl IntoPosition, max: impl IntoPosition) -> Self {
        Self { area: Area::between(min, max), own_body: None }
    }

    /// See [`Overlap::bounds_only`](super::Overlap::bounds_only).
    pub fn bounds_only(mut self, bounds_only: bool) -> Self {
        self.area.bounds_only = bounds_only;
        self
    }

    /// The one body that this request leaves out, besides those that the query does.
    pub fn exclude(self, body: BodyId) -> Self {
        Self { own_body: Some(body), ..self }
    }
}

/// The shapes that each overlap of a batch touches. Keep it between frames, and its buffers are reused.
#[derive(Clone, Debug, Default)]
pub struct OverlapLists {
    blocks: Vec<Block>,
    len: usize,
}

/// On cache lines of its own, since its neighbour may be another worker's.
#[derive(Clone, Debug, Default)]
#[repr(align(128))]
struct Block {
    shapes: Vec<ShapeId>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl OverlapLists {
    /// The number of lists.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The answer to one request, ascending.
    pub fn get(&self, index: usize) -> Option<&[ShapeId]> {
        (index < self.len).then(|| self.list(index))
    }

    /// The answers, in the order of the requests.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[ShapeId]> {
        (0..self.len).map(|index| self.list(index))
    }

    fn list(&self, index: usize) -> &[ShapeId] {
        let (block, place) = (&self.blocks[index / BLOCK_LEN], index % BLOCK_LEN);
        &block.shapes[block.bounds[place]..block.bounds[place + 1]]
    }
}

/// Work on a block of a batch, given the index of its first item.
type Fill<'a, T> = &'a (dyn Fn(&Search<'_, D>, usize, &mut [T]) -> Result<(), Error> + Sync);

impl<F: Predicate + Sync> Query<'_, F> {
    /// Replaces `hits` with the nearest hit of each request, in their order.
    ///
    /// If any request is refused, the error is that of the first such one, and `hits` is left empty.
    pub fn cast_batch(&self, requests: &[CastRequest<'_>], hits: &mut Vec<Option<Hit>>) -> Result<(), Error> {
        hits.resize(requests.len(), None);
        self.share_out(hits, BLOCK_LEN, &|search, first, hits| {
            for (hit, request) in hits.iter_mut().zip(&requests[first..]) {
                *hit = cast::nearest(&search.without(request.own_body)?, &request.cast)?;
            }
            Ok(())
        })
        .inspect_err(|_| hits.clear())
    }

    /// Replaces `lists` with the shapes that each request touches, in their order.
    ///
    /// If any request is refused, the error is that of the first such one, and `lists` is left empty.
    pub fn overlap_batch(
        &self,
        requests: &[OverlapRequest<'_>],
        lists: &mut OverlapLists,
    ) -> Result<(), Error> {
        let blocks = requests.len().div_ceil(BLOCK_LEN);
        lists.len = 0;
        lists.blocks.resize_with(blocks.max(lists.blocks.len()), Block::default);
        self.share_out(&mut lists.blocks[..blocks], 1, &|search, index, block| {
            let Block { shapes, bounds } = &mut block[0];
            shapes.clear();
            bounds.clear();
            bounds.push(0);
            for request in requests[index * BLOCK_LEN..].iter().take(BLOCK_LEN) {
                request.area.append(&search.without(request.own_body)?, shapes)?;
                bounds.push(shapes.len());
            }
            Ok(())
        })?;
        lists.len = requests.len();
        Ok(())
    }

    fn share_out<T: Send>(&self, items: &mut [T], block_len: usize, fill: Fill<'_, T>) -> Result<(), Error> {
        self.answer(|_| Ok(()))?;
        let refusal = Mutex::new(None::<(usize, Error)>);
        self.world.share_out(items, block_len, &|first, items| {
            if let Err(error) = self.search(|search| fill(search, first, items)) {
                let mut refusal = refusal.lock().unwrap_or_else(PoisonError::into_inner);
                if refusal.as_ref().is_none_or(|(earliest, _)| first < *earliest) {
                    *refusal = Some((first, error));
                }
            }
        });
        let refusal = refusal.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.world.counted(refusal.map_or(Ok(()), |(_, error)| Err(error)))
    }
}

//! Breaking a body into pieces that the engine makes.

use std::borrow::Borrow;

use rockslide_world::base::{BodyId, Error};
use rockslide_world::{Edit, FaceVisitor, Fracture, with_default_fenv};

use super::World;
use super::convert::Engine;
use super::math::{D, IntoPosition, IntoVector, Position, Vector};
use super::world::Apply;

def! {
    /// How [`World::fracture`] breaks a body: along the cells of a Voronoi diagram, or at one plane.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let (mut world, mut shards) = (World::new(), Vec::new());
    /// let block = world.spawn(BodyDef::dynamic().shape(Geometry::cuboid(1.0, 1.0, 1.0)))?;
    /// world.fracture(block, FractureDef::new(20), &mut shards)?;
    /// assert!(shards.len() == 20 && !world.contains(block));
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct FractureDef {
        /// The number of cells, from 1 to 65,536. A convex body gives that many pieces. A concave one gives a piece for
        /// each part of a cell that holds together. By default 8.
        pieces: u32 = 8;
        /// A point of the world, such as that of an impact, toward which the pieces get smaller.
        around: Option<Position> = None => around(point: impl IntoPosition) { Some(point.into_position()) };
        /// The same seed breaks the same body in the same way.
        seed: u64 = 0;
        /// Makes it one cut with this normal instead: through the point `around`, or else the centre of mass.
        slice: Option<Vector> = None => none;
    }
}

impl FractureDef {
    /// This many pieces of about one size.
    pub fn new(pieces: u32) -> Self {
        Self::default().pieces(pieces)
    }

    /// One cut, along the plane through a point of the world with this normal. What lies behind it comes first.
    pub fn slice(point: impl IntoPosition, normal: impl IntoVector) -> Self {
        Self { slice: Some(normal.into_vector()), ..Self::default().around(point) }
    }
}

/// A piece of a fractured body, with what a renderer needs to draw it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shard {
    /// The new body. It is turned as the old one was.
    pub body: BodyId,
    /// The faces of each of its convex parts.
    pub faces: Vec<ShardFace>,
}

/// A flat, convex face of a [`Shard`]. In 2D it is a side, with two corners.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShardFace {
    /// In the frame of the new body, counter-clockwise from outside.
    pub corners: Vec<Vector>,
    /// Whether the fracture made it. Otherwise it lies on a face of the old body.
    pub is_new: bool,
}

impl World {
    /// Replaces a body of any kind by dynamic pieces, or changes nothing if it is refused. `ids` is replaced by their ids.
    ///
    /// The pieces fly on as if they were still one rigid body, and together have its mass. Each has the body's settings and
    /// user data, and those of the shapes that it was cut from. Curved shapes break into flat-faced pieces. Sensors, shapes
    /// with no volume and the body's joints end with it.
    pub fn fracture(
        &mut self,
        body: BodyId,
        def: impl Borrow<FractureDef>,
        ids: &mut Vec<BodyId>,
    ) -> Result<(), Error> {
        self.break_up(body, def.borrow(), ids, None)
    }

    /// A [`fracture`](Self::fracture) that gives the faces of each piece too.
    pub fn fracture_with_faces(
        &mut self,
        body: BodyId,
        def: impl Borrow<FractureDef>,
        shards: &mut Vec<Shard>,
    ) -> Result<(), Error> {
        let (mut ids, mut faces) = (Vec::new(), Vec::<Vec<ShardFace>>::new());
        self.break_up(
            body,
            def.borrow(),
            &mut ids,
            Some(&mut |piece, corners, is_new| {
                faces.resize_with(piece + 1, Vec::new);
                faces[piece].push(ShardFace { corners: corners.map(Engine::public).collect(), is_new });
            }),
        )?;
        shards.clear();
        shards.extend(ids.into_iter().zip(faces).map(|(body, faces)| Shard { body, faces }));
        Ok(())
    }

    #[inline(never)]
    fn break_up(
        &mut self,
        body: BodyId,
        def: &FractureDef,
        ids: &mut Vec<BodyId>,
        faces: Option<FaceVisitor<'_, D>>,
    ) -> Result<(), Error> {
        let how = Fracture {
            pieces: def.pieces,
            seed: def.seed,
            point: def.around.map(Engine::of),
            normal: def.slice.map(Engine::of),
        };
        let pieces =
            with_default_fenv(|| self.engine.counted(self.engine.systems().pieces_of(body, &how, faces)))?;
        let made = self.engine.edit(Edit::Spawn(&pieces))?;
        ids.clear();
        ids.extend(made.iter().copied().map(BodyId));
        if self.debris_budget().is_some() {
            self.mark_debris(ids)?;
        }
        self.engine.edit(Edit::Despawn(body)).map(drop)
    }
}

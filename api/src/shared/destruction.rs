//! Explosions and shattering.

use std::borrow::Borrow;

use rockslide_world::base::{Bits64, BodyId, Error, Pose};
use rockslide_world::{Edit, Explosion, Shard, with_default_fenv};

use super::convert::Engine;
use super::math::{self, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector};
use super::world::Apply;
use super::{Geometry, World};

def! {
    /// A blast, for [`World::explode`].
    ///
    /// Each solid shape of a dynamic body gets the impulse
    /// `strength * silhouette * clamp(1 - (distance - radius) / falloff, 0, 1)` at its nearest point, away from
    /// the centre. The silhouette is the area of the shape's shadow in that direction, and in 2D its width.
    ///
    /// Here 100 N s on each square metre give a crate of 20 kg, which shows one, 5 m/s.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// let cargo = BodyDef::dynamic().at([2.0, 0.0, 0.0]).mass(20.0).shape(Geometry::cuboid(1.0, 1.0, 1.0));
    /// let cargo = world.spawn(cargo)?;
    /// world.explode(ExplosionDef::new([0.0; 3], 3.0, 100.0))?;
    /// assert!((world.body(cargo)?.velocity().x - 5.0).abs() < 0.01);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct ExplosionDef {
        /// The centre.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// Up to this distance the blast has its full strength.
        radius: f32 = 1.0;
        /// Over this further distance it fades to nothing. By default 0.
        falloff: f32 = 0.0;
        /// The impulse for each unit of silhouette. A negative one pulls inward.
        strength: f32 = 1.0;
        /// Voxel cells whose centres are within this distance are cleared. By default 0, which clears none.
        /// Only 3D has voxels.
        carve_radius: f32 = 0.0;
        /// Only shapes on these layers are reached. By default all.
        layer_mask: u32 = u32::MAX;
        /// Only shapes whose category meets this mask are reached. By default all.
        mask: u64 = u64::MAX;
        /// Whether fixed shapes shelter what is behind them, as by default. One-way shapes never do.
        shielded: bool = true;
    }
}

impl ExplosionDef {
    /// A blast with its full strength within a radius, and none beyond.
    pub fn new(center: impl IntoPosition, radius: f32, strength: f32) -> Self {
        Self::default().at(center).radius(radius).strength(strength)
    }

    fn blast(&self) -> Explosion<math::D> {
        Explosion {
            center: Engine::of(self.position),
            radius: self.radius,
            falloff: self.falloff,
            strength: self.strength,
            carve_radius: self.carve_radius,
            layers: self.layer_mask,
            mask: Bits64::new(self.mask),
            is_shielded: self.shielded.into(),
        }
    }
}

/// What a blast did to one shape, from which a game can deal damage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlastHit {
    /// The shape.
    pub target: super::Participant,
    /// Its point that is nearest the centre.
    pub point: Position,
    /// How far that is from the centre; negative if the centre is inside.
    pub distance: f32,
    /// The impulse that it was given, or would have been were its body dynamic. It is zero for terrain.
    pub impulse: Vector,
}

def! {
    /// One part of a [`Geometry::compound`], or one piece for [`World::shatter`]. A bare [`Geometry`] converts to a piece with no offset.
    pub struct PieceDef {
        /// Its form.
        geometry: Geometry = Geometry(Default::default());
        /// Where its origin lies in the frame of the whole.
 offset: Vector = Vector::ZERO => offset(offset: impl IntoVector) { offset.into_vector() };
        /// How it is turned in that frame.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
    }
}

impl PieceDef {
    /// A piece of this form, at the origin of the whole.
    pub fn new(geometry: Geometry) -> Self {
        Self::default().geometry(geometry)
    }
}

impl From<Geometry> for PieceDef {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

impl From<&Geometry> for PieceDef {
    fn from(geometry: &Geometry) -> Self {
        Self::new(geometry.clone())
    }
}

impl World {
    /// Sets off a blast. Velocities change at once.
    ///
    /// A shape that contains the centre is pushed toward its body's centre of mass, or along +y if the two
    /// points are the same.
    pub fn explode(&mut self, def: impl Borrow<ExplosionDef>) -> Result<(), Error> {
        self.engine.edit(Edit::Explode(def.borrow().blast())).map(drop)
    }

    /// Sets off a blast as [`explode`](Self::explode) does, and replaces `hits` with the solid shapes that it reached, of
    /// bodies of any kind, by ascending shape.
    pub fn explode_with_hits(
        &mut self,
        def: impl Borrow<ExplosionDef>,
        hits: &mut Vec<BlastHit>,
    ) -> Result<(), Error> {
        self.explode_and_list(def.borrow(), hits)
    }

    #[inline(never)]
    fn explode_and_list(&mut self, def: &ExplosionDef, hits: &mut Vec<BlastHit>) -> Result<(), Error> {
        self.explode(def)?;
        hits.clear();
        with_default_fenv(|| {
            self.engine.systems().visit_blast_hits(&def.blast(), &mut |hit| {
                hits.push(BlastHit {
                    target: super::Participant::of(hit.shape),
                    point: hit.point.public(),
                    distance: hit.distance,
                    impulse: hit.impulse.public(),
                })
            })
        });
        Ok(())
    }

    /// Despawns a dynamic body and spawns a body for each piece, or does nothing if one is refused. `ids` is
    /// replaced by their ids, in order.
    ///
    /// The pieces fly on as if they were still one rigid body. Each has the body's settings and user data,
    /// and the density, material, filter and user data of its first shape. The body's joints are removed.
    pub fn shatter(
        &mut self,
        body: BodyId,
        pieces: impl IntoIterator<Item = impl Into<PieceDef>>,
        ids: &mut Vec<BodyId>,
    ) -> Result<(), Error> {
        let shard = |piece: PieceDef| Shard {
            geometry: piece.geometry.0,
            pose: Pose { position: Engine::of(piece.offset), rotation: Engine::of(piece.rotation) },
        };
        let shards: Vec<_> = pieces.into_iter().map(|piece| shard(piece.into())).collect();
        let made = self.engine.edit(Edit::Shatter(body, &shards))?;
        ids.clear();
        ids.extend(made.iter().copied().map(BodyId));
        Ok(())
    }
}

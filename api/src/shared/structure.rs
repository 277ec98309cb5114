//! Structures that stand until they break, and the budget of debris.

use std::borrow::Borrow;

use rockslide_world::base::error::invalid;
use rockslide_world::base::{BodyId, Error, ShapeId};
use rockslide_world::{
    self as engine, Edit, Strengths, StructureEdit, StructureSpec, StructureView, with_default_fenv,
};

use super::convert::Engine;
use super::math::{D, IntoPosition, Position, Vector};
use super::world::Apply;
use super::{BodyDef, Geometry, PieceDef, ShapeDef, World};

def! {
    /// Pieces that are joined by bonds, for [`World::spawn_structure`].
    ///
    /// Strengths are stresses: newtons for each square metre of a bond, or for each metre in 2D. The defaults are about
    /// those of masonry.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let mut world = World::new();
    /// let brick = |level: u8| PieceDef::new(Geometry::rectangle(1.0, 1.0)).offset([0.0, f32::from(level) + 0.5]);
    /// world.spawn_structure(StructureDef::new((0..10).map(brick)).anchor_below(0.0))?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert_eq!(world.bodies().count(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct StructureDef {
        /// Convex, and with a volume. Each is named by its place in this list for as long as it lasts.
        pieces: Vec<PieceDef> = Vec::new() => none;
        /// The pose and settings of its body, and of all that comes loose from that. The kind and shapes are not used.
        body: BodyDef = BodyDef::dynamic();
        /// The settings of its shape, likewise. The geometry is not used. By default it has a density of 2,000.
        shape: ShapeDef = ShapeDef::default().density(2000.0);
        /// The pull at which a bond breaks, also at the rim of one that is bent. By default 1e6.
        tension: f32 = 1e6;
        /// The same for a push. By default 1e7.
        compression: f32 = 1e7;
        /// The same for sliding and twisting. By default 1e6.
        shear: f32 = 1e6;
        /// Whether pieces that touch are bonded, over the patch that they share, as by default.
        bond_touching: bool = true;
        /// Bonds that are made by hand: two pieces and an area each.
        bonds: Vec<([u32; 2], f32)> = Vec::new() => none;
        /// The pieces that are fixed in the world. With none, the structure is a dynamic body.
        anchors: Vec<u32> = Vec::new() => none;
        /// Anchors also the pieces that reach down to this height, in the structure's own frame.
        anchor_below: Option<f32> = None => anchor_below(height: f32) { Some(height) };
    }
}

impl StructureDef {
    /// These pieces, bonded wherever they touch.
    pub fn new(pieces: impl IntoIterator<Item = impl Into<PieceDef>>) -> Self {
        Self { pieces: pieces.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets the position of its [`body`](field@Self::body).
    #[must_use]
    pub fn at(mut self, position: impl IntoPosition) -> Self {
        self.body.position = position.into_position();
        self
    }

    /// Bonds two pieces over an area, whether or not they touch, in place of any bond that they have. With an area of
    /// zero they have none.
    #[must_use]
    pub fn bond(mut self, a: u32, b: u32, area: f32) -> Self {
        self.bonds.push(([a, b], area));
        self
    }

    /// Anchors a piece.
    #[must_use]
    pub fn anchor(mut self, piece: u32) -> Self {
        self.anchors.push(piece);
        self
    }

    fn spec(&self) -> Result<StructureSpec<D>, Error> {
        if self.pieces.iter().any(|piece| piece.geometry.parts().len() > 0) {
            return Err(invalid("a piece of a structure", "a compound", "convex: give its `parts`"));
        }
        let shapes = vec![engine::ShapeSpec {
            geometry: Geometry::compound(self.pieces.iter().cloned())?.0,
            ..self.shape.spec()
        }];
        Ok(StructureSpec {
            body: engine::BodySpec { shapes: shapes.into(), ..self.body.spec(&[]) },
            strengths: Strengths { tension: self.tension, compression: self.compression, shear: self.shear },
            anchors: self.anchors.clone(),
            ground_level: self.anchor_below,
            bonds_touching: self.bond_touching,
            bonds: self.bonds.clone(),
        })
    }
}

/// A structure, to read.
#[derive(Clone, Copy)]
pub struct Structure<'w>(StructureView<'w, D>);

/// What holds two pieces of a structure together.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bond {
    /// The two pieces.
    pub pieces: [u32; 2],
    /// The middle of the patch that they share, in the frame of the body.
    pub center: Vector,
    /// The area of that, or in 2D its length.
    pub area: f32,
    /// The share of its strength that it was last found to use. Loads that are far too slight to break it may not show.
    pub load: f32,
}

impl<'w> Structure<'w> {
    /// Its shape, which is a [compound](Geometry::compound) of its pieces.
    pub fn shape(&self) -> ShapeId {
        ShapeId(self.0.shape())
    }

    /// The pieces that it still has, ascending. They are in the order of that compound's [`parts`](Geometry::parts), so the
    /// `part` of a hit is a place in this list.
    pub fn pieces(&self) -> &'w [u32] {
        self.0.numbers()
    }

    /// The bonds that it still has.
    pub fn bonds(&self) -> Vec<Bond> {
        let bond = |(bond, load): (&engine::Bond<D>, f32)| Bond {
            pieces: bond.ends.map(|end| self.pieces()[end as usize]),
            center: bond.center.public(),
            area: bond.area,
            load,
        };
        with_default_fenv(|| self.0.bonds().map(bond).collect())
    }
}

impl std::fmt::Debug for Structure<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Structure")
            .field("shape", &self.shape())
            .field("pieces", &self.pieces().len())
            .finish()
    }
}

/// A bond was overloaded, and is gone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BondBroken {
    /// The structure that it was in.
    pub body: BodyId,
    /// The two pieces.
    pub pieces: [u32; 2],
    /// Where it was.
    pub point: Position,
}

/// Some pieces came loose from a structure, and are a dynamic body now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detached {
    /// The structure, which keeps what is anchored or else its largest part.
    pub from: BodyId,
    /// The new body. One piece is a plain body in the piece's own frame, and several are a structure.
    pub body: BodyId,
    /// The pieces, ascending.
    pub pieces: Vec<u32>,
}

/// A body was despawned to keep the [budget of debris](World::set_debris_budget).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebrisRetired {
    /// The body, which is gone.
    pub body: BodyId,
    /// Its user data.
    pub user_data: u64,
    /// Where it was.
    pub position: Position,
}

impl World {
    /// Spawns one body of bonded pieces. It is fixed if any is anchored, and dynamic otherwise. Pieces that no bond holds
    /// come loose in the next step.
    pub fn spawn_structure(&mut self, def: impl Borrow<StructureDef>) -> Result<BodyId, Error> {
        let spec = self.engine.counted(def.borrow().spec())?;
        self.engine.edit(Edit::Structure(&StructureEdit::Add(spec))).map(|made| BodyId(made[0]))
    }

    /// Whether a body is a structure.
    pub fn is_structure(&self, body: BodyId) -> bool {
        self.engine.systems().is_structure(body)
    }

    /// The structure that a body is, to read.
    pub fn structure(&self, body: BodyId) -> Result<Structure<'_>, Error> {
        self.engine.systems().structure(body).map(Structure)
    }

    /// Takes away the bond between two pieces of a structure, if they have one.
    pub fn break_bond(&mut self, body: BodyId, a: u32, b: u32) -> Result<(), Error> {
        self.engine.edit(Edit::Structure(&StructureEdit::Cut(body, [a, b]))).map(drop)
    }

    /// Takes away all bonds and anchors of some pieces of a structure, so that they come loose in the next step.
    pub fn detach_pieces(&mut self, body: BodyId, pieces: &[u32]) -> Result<(), Error> {
        self.engine.edit(Edit::Structure(&StructureEdit::Detach(body, pieces.into()))).map(drop)
    }

    /// Sets the most bodies that may be debris. Each step begins by despawning any more, the smallest and oldest first.
    ///
    /// While there is a budget, debris is what is fractured or shattered, comes loose from a structure, or is
    /// [marked](Self::mark_debris). By default there is none.
    pub fn set_debris_budget(&mut self, budget: impl Into<Option<u32>>) -> Result<(), Error> {
        self.engine.edit(Edit::DebrisBudget(budget.into())).map(drop)
    }

    /// That budget.
    pub fn debris_budget(&self) -> Option<u32> {
        self.engine.systems().debris_budget()
    }

    /// Has bodies of the game's own count as debris, if there is a budget.
    pub fn mark_debris(&mut self, bodies: &[BodyId]) -> Result<(), Error> {
        self.engine.edit(Edit::MarkDebris(bodies)).map(drop)
    }
}

//! The random arguments and calls of 2D.

#[path = "shared/mod.rs"]
mod shared;

use rockslide::d2::{DVec2 as Position, Vec2 as Vector, *};
use shared::{Builder, Call, Dice};

const CALLS: &[Call] = calls![
    |world, dice| world.spawn(BodyDef::fixed().at(dice.position() - 1.0).shape(dice.tile_map()?))?,
    world.shape_mut(dice.tile_shape(world))?.set_tile([dice.index(4), dice.index(4)], dice.tile())?,
    world.shape_mut(dice.tile_shape(world))?.set_tiles(
        [0; 2],
        [dice.index(5), dice.index(5)],
        dice.tile()
    )?,
    world.shape(dice.tile_shape(world))?.cell_at(dice.position())?,
];
const SITE_BUILDERS: &[Builder] = &[];

impl Dice {
    fn rotation(&mut self) -> f32 {
        if self.chance(0.4) { 0.0 } else { self.number(-4.0, 4.0) }
    }

    fn spin(&mut self, reach: f32) -> f32 {
        self.number(-reach, reach)
    }

    fn inertia(&mut self) -> f32 {
        self.number(0.1, 3.0)
    }

    fn rotation_locks(&mut self) -> bool {
        self.chance(0.3)
    }

    fn geometry(&mut self) -> Result<Geometry, Error> {
        let points: Vec<_> = (0..3 + self.below(5)).map(|_| self.vector(1.0)).collect();
        match self.below(15) {
            14 => Geometry::outline(&points, &[points.iter().map(|point| *point * 0.3).collect()]),
            10 => Ok(Geometry::half_space(points[0])),
            11 => self.height_field(),
            12 => self.tile_map(),
            13 => Geometry::circle(self.size()).scaled(self.vector(2.0)),
            0 | 1 => Ok(Geometry::circle(self.size())),
            2 | 3 => Ok(Geometry::rectangle(self.size(), self.size())),
            4 => Ok(Geometry::capsule(2.0 + self.size(), self.size())),
            5 => Ok(Geometry::segment(points[0], points[1])),
            6 => Geometry::polygon(&points).map(|polygon| polygon.rounded(self.number(0.0, 0.2))),
            7 => Geometry::decompose(&points).map(|mut pieces| pieces.swap_remove(0)),
            8 => Geometry::chain(&points)?.scaled([4.0, self.size()]),
            _ => Geometry::chain_loop(&points),
        }
    }

    fn height_field(&mut self) -> Result<Geometry, Error> {
        Geometry::height_field(&[(); 5].map(|()| self.number(-1.0, 1.0)), self.size())
    }

    /// A cell of a height field, or one past the last.
    fn field_cell(&mut self) -> u32 {
        self.index(5)
    }

    fn raise(&mut self, mut field: ShapeMut<'_>) -> Result<(), Error> {
        field.set_heights(self.index(3), &[(); 2].map(|()| self.number(-2.0, 2.0)))
    }

    fn tile(&mut self) -> Tile {
        let ramps = [Tile::LOWER_LEFT, Tile::LOWER_RIGHT, Tile::UPPER_LEFT, Tile::UPPER_RIGHT];
        let forms = [Tile::EMPTY, Tile::EMPTY, Tile::SOLID, Tile::PLATFORM, self.pick(&ramps)];
        self.pick(&forms).with_material(self.below(3) as u16)
    }

    fn tile_map(&mut self) -> Result<Geometry, Error> {
        Geometry::tile_map(&[(); 16].map(|()| self.tile()), 4, self.size())
    }

    fn tile_shape(&mut self, world: &World) -> ShapeId {
        self.id(
            world.shapes().filter(|shape| shape.tile([0; 2]).is_ok()).map(|shape| shape.id()),
            ShapeId::from_bits,
        )
    }

    fn joint_with_axis(&mut self, a: BodyId, b: BodyId, anchor: Position) -> JointDef {
        match self.below(7) {
            0 | 1 => HingeDef::new(a, b, anchor).into(),
            5 => RackDef::new(a, b, anchor, self.vector(1.0), self.size()).into(),
            2 => WheelDef::new(a, b, anchor, self.vector(1.0)).into(),
            3 => AngleDef::new(a, b).into(),
            4 => RatchetDef::new(a, b, self.size()).into(),
            _ => GearDef::new(a, b, self.number(-3.0, 3.0)).into(),
        }
    }
}

fn cuboid(size: Vector) -> Geometry {
    Geometry::rectangle(size.x, size.y)
}

fn hinge(a: BodyId, b: BodyId, anchor: Position) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

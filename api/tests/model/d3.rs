//! The random arguments and calls of 3D.

#[path = "shared/mod.rs"]
mod shared;

use rockslide::d3::{DVec3 as Position, Vec3 as Vector, *};
use shared::{Builder, Call, Dice};

const CALLS: &[Call] = calls![
    |world, dice| world.add_vehicle(dice.vehicle_def(world))?,
    world.add_vehicle(dice.vehicle_def(world))?,
    {
        let def = dice.vehicle_def(world);
        world.vehicle_mut(dice.vehicle(world))?.set_def(def)?
    },
    world
        .vehicle_mut(dice.vehicle(world))?
        .set_input(VehicleInput::default().throttle(dice.size()).steering(dice.size()))?,
    world
        .vehicle_mut(dice.vehicle(world))?
        .set_wheel_input(dice.index(2) as usize, WheelInput::default().drive_force(dice.size()))?,
    world.vehicle_mut(dice.vehicle(world))?.set_gear(dice.index(3) as i32)?,
    world.remove_vehicle(dice.vehicle(world)),
];
const SITE_BUILDERS: &[Builder] = &[add_car];

/// A car that drives on whatever is there, and may start on a light deck that is loose or hinged.
fn add_car(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    if dice.chance(0.93) {
        return Ok(());
    }
    let at = |y: f64| dice.center + Position::new(3.0, y - 2.0, 2.0);
    let (ground, roof) = (at(0.05), at(0.7));
    let deck = world.spawn(BodyDef::dynamic().at(ground).shape(Geometry::cuboid(1.5, 0.1, 3.0)))?;
    if dice.chance(0.5) {
        let pier = world.spawn(BodyDef::fixed())?;
        world.add_joint(HingeDef::new(pier, deck, ground, Vector::X))?;
    }
    let body = ShapeDef::new(Geometry::cuboid(2.0, 0.4, 3.0)).density(dice.pick(&[1.0, 100.0]));
    let chassis = world.spawn(BodyDef::dynamic().at(roof).velocity(dice.vector(3.0)).shape(body))?;
    let wheel = |z: f32| VehicleWheelDef::new([0.7, 0.0, z]).max_steer(0.4);
    let car =
        world.add_vehicle(VehicleDef::new(chassis).axle(wheel(-1.0)).axle(wheel(1.0)).drive_force(500.0))?;
    world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(1.0).steering(dice.number(-1.0, 1.0)))
}

impl Dice {
    fn rotation(&mut self) -> Quat {
        if self.chance(0.4) {
            Quat::IDENTITY
        } else {
            rotation_from_axis_angle(self.vector(1.0), self.number(-4.0, 4.0))
        }
    }

    fn spin(&mut self, reach: f32) -> Vector {
        self.vector(reach)
    }

    fn inertia(&mut self) -> Mat3 {
        Mat3::from_diagonal(self.vector(1.0) + 1.1)
    }

    fn rotation_locks(&mut self) -> [bool; 3] {
        std::array::from_fn(|_| self.chance(0.3))
    }

    fn geometry(&mut self) -> Result<Geometry, Error> {
        let points: Vec<_> = (0..9).map(|_| self.vector(1.0)).collect();
        match self.below(17) {
            16 => {
                let triangles: Vec<_> = (0..5).map(|_| std::array::from_fn(|_| self.index(5))).collect();
                Geometry::solid_within(
                    &points,
                    &triangles,
                    0.3 * points.iter().map(|point| point.length()).fold(0.0, f32::max),
                )
            }
            12 => Ok(Geometry::truncated_cone(self.size(), self.size(), self.number(0.0, 1.0))),
            13 => Ok(Geometry::tapered_capsule(2.0 + self.size(), self.size(), self.size())),
            14 => Ok(Geometry::cuboid(self.size(), self.size(), self.size()).rounded(self.number(0.0, 0.2))),
            15 => Geometry::capsule(2.0 + self.size(), self.size()).scaled(self.vector(2.0)),
            0 | 1 => Ok(Geometry::sphere(self.size())),
            2..5 => Ok(Geometry::cuboid(self.size(), self.size(), self.size())),
            5 => Ok(Geometry::capsule(2.0 + self.size(), self.size())),
            6 => Ok(Geometry::cylinder(self.size(), self.size())),
            7 | 8 => Geometry::hull(&points),
            9 => Ok(Geometry::half_space(points[0])),
            10 => {
                let triangles: Vec<_> = (0..6).map(|_| std::array::from_fn(|_| self.index(9))).collect();
                Geometry::mesh_with_materials(&points, &triangles, &[0, 1, 2, 0, 1, 9])?.scaled([
                    4.0,
                    self.size(),
                    4.0,
                ])
            }
            _ => self.height_field(),
        }
    }

    fn height_field(&mut self) -> Result<Geometry, Error> {
        Geometry::height_field(&[(); 16].map(|()| self.number(-1.0, 1.0)), 4, self.size())
    }

    /// A cell of a height field, or one past the last.
    fn field_cell(&mut self) -> [u32; 2] {
        [self.index(4), self.index(4)]
    }

    fn raise(&mut self, mut field: ShapeMut<'_>) -> Result<(), Error> {
        field.set_heights([self.index(3), self.index(3)], &[(); 4].map(|()| self.number(-2.0, 2.0)), 2)
    }

    fn vehicle(&mut self, world: &World) -> VehicleId {
        self.id(world.vehicles().map(|vehicle| vehicle.id()), VehicleId::from_bits)
    }

    fn vehicle_def(&mut self, world: &World) -> VehicleDef {
        let wheel = VehicleWheelDef::new(self.vector(1.0)).radius(self.size()).travel(self.number(0.2, 3.0));
        let (def, wheel) =
            (VehicleDef::new(self.body(world)), wheel.spring(self.number(1.0, 4.0), self.size()));
        let def = match self.below(4) {
            0 => def.tracks(wheel, self.vector(1.0), 1 + self.below(6) as u8).tank_steering(self.size()),
            1 => def
                .wheel(wheel)
                .wheel(wheel.mount(self.vector(1.0)).max_steer(self.size()))
                .max_lean(self.size()),
            _ => def.axle(wheel.anti_roll(self.number(0.0, 2.0))),
        };
        if self.chance(0.5) {
            def.drivetrain(DrivetrainDef::default())
        } else {
            def.round_wheels(self.chance(0.5))
        }
    }

    fn joint_with_axis(&mut self, a: BodyId, b: BodyId, anchor: Position) -> JointDef {
        let axis = self.vector(1.0);
        match self.below(9) {
            0 => HingeDef::new(a, b, anchor, axis).into(),
            1 => BallDef::new(a, b, anchor).into(),
            2 => WheelDef::new(a, b, anchor, axis, self.vector(1.0)).into(),
            3 => AngleDef::new(a, b, axis).into(),
            4 => RatchetDef::new(a, b, axis, self.size()).into(),
            5 => SixAxisDef::new(a, b, anchor).into(),
            6 => RackDef::new(a, b, anchor, axis, self.vector(1.0), self.size()).into(),
            7 => BallDef::new(a, b, anchor)
                .elliptic_cone(axis, self.vector(1.0), [self.size(), self.size()])
                .into(),
            _ => GearDef::new(a, b, axis, self.vector(1.0), self.number(-3.0, 3.0)).into(),
        }
    }
}

fn cuboid(size: Vector) -> Geometry {
    Geometry::cuboid(size.x, size.y, size.z)
}

fn hinge(a: BodyId, b: BodyId, anchor: Position) -> HingeDef {
    HingeDef::new(a, b, anchor, Vector::Z)
}

//! Random arguments.

use super::*;

/// What is at a limit, past one, or no number.
const WILD: [f32; 16] = [
    0.0,
    -0.0,
    1e-40,
    1e-20,
    1e-9,
    1e-4,
    -1.0,
    1e3,
    1e5,
    -1e5,
    1e9,
    1e12,
    1e30,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

/// The source of one call's arguments.
pub struct Dice {
    pub state: u64,
    /// The chance that a number or id is wild.
    pub wildness: f32,
    /// A factor on every tame number.
    pub scale: f32,
    /// Where positions lie, and which bodies are preferred.
    pub center: Position,
}

impl Dice {
    pub fn new(state: u64, wildness: f32) -> Self {
        Self { state, wildness, scale: 1.0, center: Position::ZERO }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.state >> 32) * count as u64) >> 32) as usize
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        (self.below(1 << 20) as f32) < chance * (1 << 20) as f32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn number(&mut self, low: f32, high: f32) -> f32 {
        // Few values, so that things often line up exactly.
        if self.chance(self.wildness) {
            self.pick(&WILD)
        } else {
            (low + (high - low) * self.below(33) as f32 / 32.0) * self.scale
        }
    }

    pub fn index(&mut self, count: usize) -> u32 {
        if self.chance(self.wildness) {
            self.pick(&[count as u32, 255, u32::MAX])
        } else {
            self.below(count) as u32
        }
    }

    pub fn size(&mut self) -> f32 {
        self.number(0.1, 1.0)
    }

    pub fn vector(&mut self, reach: f32) -> Vector {
        Vector::from_array(std::array::from_fn(|_| self.number(-reach, reach)))
    }

    pub fn position(&mut self) -> Position {
        self.center + self.vector(2.0).into_position()
    }

    /// One of some ids, or now and then one that may be stale.
    pub fn id<T: Copy>(&mut self, ids: impl Iterator<Item = T>, from_bits: fn(u64) -> T) -> T {
        let ids: Vec<T> = ids.collect();
        if ids.is_empty() || self.chance(self.wildness) {
            from_bits(u64::from(self.index(3)) << 32 | u64::from(self.index(8)))
        } else {
            self.pick(&ids)
        }
    }

    pub fn body(&mut self, world: &World) -> BodyId {
        let (center, reach) = (self.center, if self.chance(0.9) { 5.0 } else { f64::INFINITY });
        let near = world.bodies().filter(|body| body.position().distance(center) < reach);
        self.id(near.map(|body| body.id()), BodyId::from_bits)
    }

    pub fn shape(&mut self, world: &World) -> ShapeId {
        self.id(world.shapes().map(|shape| shape.id()), ShapeId::from_bits)
    }

    pub fn joint(&mut self, world: &World) -> JointId {
        self.id(world.joints().map(|joint| joint.id()), JointId::from_bits)
    }

    pub fn body_mut<'w>(&mut self, world: &'w mut World) -> Result<BodyMut<'w>, Error> {
        world.body_mut(self.body(world))
    }

    pub fn shape_mut<'w>(&mut self, world: &'w mut World) -> Result<ShapeMut<'w>, Error> {
        world.shape_mut(self.shape(world))
    }

    pub fn field_mut<'w>(&mut self, world: &'w mut World) -> Result<ShapeMut<'w>, Error> {
        let fields = world.shapes().filter(|shape| shape.height(Default::default()).is_ok());
        world.shape_mut(self.id(fields.map(|shape| shape.id()), ShapeId::from_bits))
    }

    pub fn joint_mut<'w>(&mut self, world: &'w mut World) -> Result<JointMut<'w>, Error> {
        world.joint_mut(self.joint(world))
    }

    pub fn kind(&mut self) -> BodyKind {
        if self.chance(0.7) { BodyKind::Dynamic } else { self.pick(&[BodyKind::Fixed, BodyKind::Kinematic]) }
    }

    pub fn mass(&mut self) -> MassProperties {
        MassProperties::new(self.number(0.2, 5.0), self.inertia()).center(self.vector(0.5))
    }

    pub fn material(&mut self) -> Material {
        match self.below(8) {
            0 => Material::default().restitution(self.number(0.0, 1.0)),
            1 => Material::default().friction(self.number(0.0, 2.0)).friction_combine(Combine::Product),
            2 => Material::default().rolling_resistance(self.size()),
            3 => Material::default().surface_velocity(self.spin(2.0)),
            _ => Material::default(),
        }
    }

    pub fn shape_def(&mut self) -> Result<ShapeDef, Error> {
        let geometry =
            if self.chance(0.12) { self.compound().or_else(|_| self.geometry())? } else { self.geometry()? };
        let mut def = ShapeDef::new(geometry).material(self.material());
        for _ in 0..2 {
            def = match self.below(16) {
                0 | 1 => def.offset(self.vector(1.0)).rotation(self.rotation()),
                2 => def.density(self.number(0.0, 8.0)),
                3 | 4 => def.sensor(true),
                5 => def.one_way(self.vector(1.0)),
                6 => def.layer(self.index(3) as u8).group(self.below(3) as i32 - 1),
                7 => def.category(self.below(4) as u64).mask(self.below(4) as u64),
                8 => def.contact_events(false).impact_events(true),
                9 => def.part_materials([self.material(), self.material()]),
                10 => def.pair_hook(true),
                11 => def.pre_solve_hook(true),
                12 => def.force_threshold(self.number(0.0, 30.0)).surface(self.index(9)),
                13 => def.mass(self.size()).enabled(self.chance(0.7)),
                _ => def,
            };
        }
        Ok(def)
    }

    pub fn body_def(&mut self) -> Result<BodyDef, Error> {
        let mut def = BodyDef::default().kind(self.kind()).at(self.position()).rotation(self.rotation());
        for _ in 0..self.pick(&[1, 1, 1, 1, 0, 2, 3]) {
            def = def.shape(self.shape_def()?);
        }
        Ok(match self.below(12) {
            0 => def.velocity(self.vector(5.0)).angular_velocity(self.spin(9.0)),
            1 => def.velocity(self.vector(150.0)).bullet(self.chance(0.5)),
            2 | 3 => def.awake(false),
            4 => def.enabled(false),
            5 => def.mass_properties(self.mass()),
            6 => def.sleep_threshold(self.number(1.0, 50.0)),
            _ => def,
        })
    }

    pub fn joint_def(&mut self, a: BodyId, b: BodyId) -> JointDef {
        let (anchor, other) = (self.position(), self.position());
        match self.below(16) {
            0 => SliderDef::new(a, b, anchor, self.vector(1.0)).into(),
            1 => WeldDef::new(a, b, anchor).break_force(self.number(1.0, 100.0)).into(),
            2 => DistanceDef::new(a, b, anchor, other).collide(true).into(),
            3 => GrooveDef::new(a, b, anchor, self.position(), other).into(),
            4 => PulleyDef::new(a, b, anchor, other, self.position(), self.position()).into(),
            5 => ServoDef::new(a, b, anchor).into(),
            6 => DragDef::new(a, b, anchor).target(other).into(),
            7 => FilterDef::new(a, b).into(),
            8 => {
                let points: Vec<_> = (0..2 + self.below(5)).map(|_| self.position()).collect();
                PathDef::new(a, b, &points, anchor).closed(self.chance(0.5)).aligned(self.chance(0.5)).into()
            }
            _ => self.joint_with_axis(a, b, anchor),
        }
    }

    pub fn compound(&mut self) -> Result<Geometry, Error> {
        let count = 1 + self.below(4);
        let mut part =
            |_| Ok(PieceDef::new(self.geometry()?).offset(self.vector(1.0)).rotation(self.rotation()));
        Geometry::compound((0..count).map(&mut part).collect::<Result<Vec<_>, Error>>()?)
    }

    pub fn fracture_def(&mut self) -> FractureDef {
        match self.below(3) {
            0 => FractureDef::slice(self.position(), self.vector(1.0)),
            1 => FractureDef::new(self.index(7)).around(self.position()),
            _ => FractureDef::new(self.index(7)).seed(self.state),
        }
    }

    pub fn voxel<const AXES: usize>(&mut self) -> [u32; AXES] {
        std::array::from_fn(|_| self.index(4))
    }

    pub fn voxels(&mut self) -> Result<Geometry, Error> {
        let grid = VoxelGrid::from_fn(Vector::AXES.map(|_| 4), self.size(), |_| self.below(3) as u16)?;
        let (grid, strength) = (grid.anchored(self.chance(0.7)), self.number(1.0, 300.0));
        let breaks = self.chance(0.4);
        Ok(Geometry::voxels(if breaks {
            grid.breakable(strength, strength, strength, self.index(3).wrapping_add(1))?
        } else {
            grid
        }))
    }

    pub fn voxel_shape(&mut self, world: &World) -> ShapeId {
        let grids = world.shapes().filter(|shape| shape.geometry().voxel_grid().is_some());
        self.id(grids.map(|shape| shape.id()), ShapeId::from_bits)
    }

    pub fn structure(&mut self, world: &World) -> BodyId {
        self.id(
            world.bodies().map(|body| body.id()).filter(|&body| world.is_structure(body)),
            BodyId::from_bits,
        )
    }

    /// A wall that is about as strong as its own weight needs.
    pub fn structure_def(&mut self) -> Result<StructureDef, Error> {
        let (size, columns) = (self.size(), 1 + self.below(5));
        let cube = |place: usize| {
            PieceDef::new(cuboid(Vector::splat(size)))
                .offset((Vector::X * (place % columns) as f32 + Vector::Y * (place / columns) as f32) * size)
        };
        let def = StructureDef::new((0..6 + self.below(9)).map(cube))
            .body(self.body_def()?)
            .shape(self.shape_def()?);
        let def = def
            .tension(self.number(1.0, 300.0))
            .shear(self.number(1.0, 300.0))
            .compression(self.number(10.0, 900.0));
        Ok(match self.below(4) {
            0 => def.anchor(self.index(6)),
            1 => def.anchor_below(self.number(-1.0, 1.0)).bond(self.index(6), self.index(6), self.size()),
            _ => def,
        })
    }

    pub fn field_def(&mut self) -> FieldDef {
        let def =
            FieldDef::inverse_square(self.position(), self.number(-5.0, 5.0)).range(self.number(0.0, 9.0));
        def.acceleration(self.vector(3.0)).constant_pull(self.number(-5.0, 5.0)).layer_mask(self.index(8))
    }

    pub fn water(&mut self, world: &World) -> WaterId {
        self.id(world.waters().map(|water| water.id()), WaterId::from_bits)
    }

    pub fn water_def(&mut self) -> WaterDef {
        let def = WaterDef::new(self.position(), self.vector(2.0) + 2.5).rotation(self.rotation());
        let density = if self.chance(0.3) { 1000.0 } else { self.number(0.0, 4.0) };
        def.density(density)
            .buoyant(self.chance(0.8))
            .drag_coefficient(self.number(0.0, 2.0))
            .waves(self.chance(0.5).then(|| self.wave()))
            .linear_drag(self.size())
            .angular_drag(self.size())
            .current(self.vector(2.0))
    }

    pub fn wave(&mut self) -> Wave {
        Wave::new(self.number(0.0, 0.3), self.number(2.0, 9.0)).direction(self.vector(1.0))
    }

    pub fn character(&mut self, world: &World) -> CharacterId {
        self.id(world.characters().map(|character| character.id()), CharacterId::from_bits)
    }

    pub fn character_def(&mut self) -> CharacterDef {
        let def =
            CharacterDef::new(self.position()).radius(self.number(0.2, 0.4)).height(self.number(1.5, 2.0));
        def.step_height(self.number(0.0, 0.4))
            .max_slope(self.size())
            .snap_distance(self.size())
            .mass(self.pick(&[1.0, 100.0]) * self.size())
    }

    pub fn soft_body(&mut self, world: &World) -> SoftBodyId {
        self.id(world.soft_bodies().map(|body| body.id()), SoftBodyId::from_bits)
    }

    pub fn soft_body_mut<'w>(&mut self, world: &'w mut World) -> Result<SoftBodyMut<'w>, Error> {
        world.soft_body_mut(self.soft_body(world))
    }

    pub fn soft_settings(&mut self) -> SoftSettings {
        let settings =
            SoftSettings::default().radius(self.number(0.02, 0.2)).stretch_compliance(self.number(0.0, 0.01));
        settings
            .pressure(self.size())
            .damping(self.size())
            .friction(self.size())
            .self_collision(self.chance(0.3))
            .contact_events(self.chance(0.5))
    }

    pub fn fluid(&mut self, world: &World) -> FluidId {
        self.id(world.fluids().map(|fluid| fluid.id()), FluidId::from_bits)
    }

    pub fn fluid_mut<'w>(&mut self, world: &'w mut World) -> Result<FluidMut<'w>, Error> {
        world.fluid_mut(self.fluid(world))
    }

    /// Few particles and substeps, so that no wild size makes a step long.
    pub fn fluid_def(&mut self) -> FluidDef {
        let spacing = if self.chance(0.8) { 0.25 * self.scale } else { self.size() };
        let def = match self.below(3) {
            0 => FluidDef::sand(spacing),
            1 => FluidDef::water(spacing).viscosity(self.size()).surface_tension(self.size()),
            _ => FluidDef::water(spacing),
        };
        def.density(self.size()).layer(self.below(2) as u8).max_particles(200).max_substeps(8)
    }

    pub fn particle(&mut self) -> ParticleDef {
        let particle = ParticleDef::default().at(self.position()).velocity(self.vector(3.0));
        if self.chance(0.3) { particle.lifetime(self.size()).color([7; 4]).user_data(7) } else { particle }
    }

    pub fn settings(&mut self, old: Settings) -> Settings {
        match self.below(9) {
            0 => old.substeps(self.index(6)),
            1 => old.sleep(self.chance(0.7)).continuous(self.chance(0.7)),
            2 | 3 => old.time_to_sleep(self.number(0.0, 0.05)),
            4 => old.contact_hertz(self.number(10.0, 90.0)).contact_damping_ratio(self.number(1.0, 20.0)),
            5 => old.push_out_speed(self.size()).bounce_threshold(self.size()).impact_threshold(self.size()),
            6 => old.max_speed(self.number(1.0, 900.0)),
            7 => old.linear_damping(self.size()).angular_damping(self.size()),
            _ => old.gravity(self.vector(10.0)),
        }
    }
}

/// Hooks that answer at random.
impl Hooks for Dice {
    fn allow_pair(&mut self, _: WorldView<'_>, _: Shape<'_>, _: Shape<'_>) -> bool {
        self.chance(0.8)
    }

    fn pre_solve(&mut self, _: WorldView<'_>, contact: &mut PendingContact<'_>) {
        match self.below(12) {
            0 => contact.skip(),
            1 => contact.skip_until_parted(),
            2 => contact.set_friction(self.size()),
            3 => contact.set_restitution(self.size()),
            4 => contact.set_normal(self.vector(1.0)),
            5 => contact.set_surface_velocity(self.vector(2.0)),
            _ => {}
        }
    }
}

//! The description of a soft body.

use rockslide_world::base::error::check_range;
use rockslide_world::base::{BodyId, Error, VectorOf, tuning};
use rockslide_world::{Holder, RestMesh, SoftSpec, with_default_fenv};

use super::super::convert::{self, Engine};
use super::super::math::{self, AXES, D, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector};
use super::SoftSettings;

def! {
    /// A particle that is pinned to the world or anchored to a body.
    #[derive(Copy)]
    pub struct Hold {
        /// The particle.
        particle: u32 = 0;
        /// The body that it is anchored to. Without one it is pinned.
        body: Option<BodyId> = None => body(body: BodyId) { Some(body) };
        /// Where it is held: in the world for a pin, in the body's frame for an anchor. By default where it is.
        point: Option<Position> = None => point(point: impl IntoPosition) { Some(point.into_position()) };
    }
}

impl Hold {
    pub(super) fn of((particle, holder): (u32, Holder<D>)) -> Self {
        match holder {
            Holder::Pin(position) => Self { particle, body: None, point: position.map(Engine::public) },
            Holder::Anchor(body, point) => {
                Self { particle, body: Some(body), point: point.map(|point| point.public().into_position()) }
            }
        }
    }

    fn holder(&self) -> (u32, Holder<D>) {
        let anchor = |body| Holder::Anchor(body, self.point.map(convert::vector));
        (self.particle, self.body.map_or(Holder::Pin(self.point.map(Engine::of)), anchor))
    }
}

def! {
    /// All that makes a soft body. It is checked when a world takes it.
    ///
    /// Start from a builder, such as [`rope`](Self::rope), [`sheet`](Self::sheet) or [`lattice`](Self::lattice),
    /// or from [`new`](Self::new) and your own lists. Lengths and volumes at rest are those of the `points`.
    ///
    /// A rope of 2 m and 20 particles, which is pinned by its first, never reaches farther than its length.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let mut world = World::new();
    /// let rope = world.add_soft_body(SoftBodyDef::rope([0.0, 0.0], [2.0, 0.0], 20)?.pin(0))?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.soft_body(rope)?.positions().iter().all(|place| place.length() < 2.1));
    /// # Ok::<(), Error>(())
    /// ```
    pub struct SoftBodyDef {
        /// Each particle at rest, in the body's own frame.
        points: Vec<Vector> = Vec::new() => none;
        /// Pairs of particles that keep their distance.
        links: Vec<[u32; 2]> = Vec::new() => links(links: impl Into<Vec<[u32; 2]>>) { links.into() };
        /// Diagonal links, which have the `shear_compliance`.
        braces: Vec<[u32; 2]> = Vec::new() => braces(braces: impl Into<Vec<[u32; 2]>>) { braces.into() };
        /// Folds that keep their shape: the particles on either side, and then the two along the fold, or twice the
        /// one at a kink.
        bends: Vec<[u32; 4]> = Vec::new() => bends(bends: impl Into<Vec<[u32; 4]>>) { bends.into() };
        /// Triangles in 2D, or tetrahedra in 3D, that keep their volume.
        cells: Vec<[u32; AXES + 1]> = Vec::new() => cells(cells: impl Into<Vec<[u32; AXES + 1]>>) { cells.into() };
        /// Edges in 2D, or triangles in 3D, that rays hit and that hold pressure. By default the cells' boundary.
        surface: Vec<[u32; AXES]> = Vec::new() => surface(faces: impl Into<Vec<[u32; AXES]>>) { faces.into() };
        /// The mass of the whole body, which the particles share equally. By default 1.
        mass: f32 = 1.0;
        /// The mass of each particle, in place of `mass`.
        masses: Vec<f32> = Vec::new() => masses(masses: impl Into<Vec<f32>>) { masses.into() };
        /// Where the body's own frame is.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// How that frame is turned.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
        /// Where each particle starts in the world, in place of `position` and `rotation`.
        positions: Vec<Position> = Vec::new() => positions(positions: impl Into<Vec<Position>>) { positions.into() };
        /// The velocity of all particles.
        velocity: Vector = Vector::ZERO => velocity(velocity: impl IntoVector) { velocity.into_vector() };
        /// The velocity of each particle, in place of `velocity`.
        velocities: Vec<Vector> = Vec::new() => velocities(velocities: impl Into<Vec<Vector>>) { velocities.into() };
        /// The particles that are pinned or anchored. Of several holds on one, the last counts.
        holds: Vec<Hold> = Vec::new() => holds(holds: impl Into<Vec<Hold>>) { holds.into() };
        /// How it behaves. Each of these has a setter here too.
        settings: SoftSettings = SoftSettings::default();
        /// Whether it starts awake.
        awake: bool = true;
    }
}

macro_rules! settings_setters {
    ($($name:ident: $type:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`SoftSettings::", stringify!($name), "`](field@SoftSettings::", stringify!($name), ").")]
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.settings = self.settings.$name($name);
            self
        }
    )*};
}

impl SoftBodyDef {
    /// Particles at these points, with nothing between them yet.
    pub fn new<V: IntoVector + Copy>(points: &[V]) -> Self {
        Self { points: points.iter().map(IntoVector::into_vector).collect(), ..Self::default() }
    }

    /// A straight rope of two particles or more, numbered from `start`. It takes 32 substeps.
    pub fn rope(start: impl IntoPosition, end: impl IntoPosition, particles: usize) -> Result<Self, Error> {
        Self::rope_between(start.into_position(), end.into_position(), particles)
    }

    #[inline(never)]
    fn rope_between(start: Position, end: Position, particles: usize) -> Result<Self, Error> {
        with_default_fenv(|| {
            Ok(Self::of_mesh(&RestMesh::rope(convert::vector(end - start), particles)?)
                .at(start)
                .substeps(32))
        })
    }

    /// A rectangle of cloth around the origin: upright in 2D, and level in 3D, where its rows follow z.
    ///
    /// The particle in a column and row is number `row * columns + column`. Its `shear_compliance` is 0.1.
    pub fn sheet(width: f32, length: f32, columns: usize, rows: usize) -> Result<Self, Error> {
        with_default_fenv(|| {
            Ok(Self::of_mesh(&RestMesh::sheet([width, length], [columns, rows])?).shear_compliance(0.1))
        })
    }

    /// A solid box around the origin, with so many particles along each axis, numbered along x first.
    ///
    /// Like every solid, it has a `stretch_compliance` of 0.001 and a `damping` of 5.
    pub fn lattice(size: impl IntoVector, particles: [usize; AXES]) -> Result<Self, Error> {
        Self::lattice_of(size.into_vector(), particles)
    }

    #[inline(never)]
    fn lattice_of(size: Vector, particles: [usize; AXES]) -> Result<Self, Error> {
        with_default_fenv(|| RestMesh::lattice(convert::vector(size), &particles).map(Self::of_solid))
    }

    /// Pins a particle where it starts.
    #[must_use]
    pub fn pin(mut self, particle: u32) -> Self {
        self.holds.push(Hold::default().particle(particle));
        self
    }

    /// Anchors a particle to a body, where it starts.
    #[must_use]
    pub fn anchor(mut self, particle: u32, body: BodyId) -> Self {
        self.holds.push(Hold::default().particle(particle).body(body));
        self
    }

    /// Gives each of the present points this mass.
    #[must_use]
    pub fn particle_mass(mut self, mass: f32) -> Self {
        self.masses = vec![mass; self.points.len()];
        self
    }

    settings_setters! {
        radius: f32, stretch_compliance: f32, shear_compliance: f32, bend_compliance: f32,
        volume_compliance: impl Into<Option<f32>>, pressure: f32, density: f32, damping: f32, linear_damping: f32,
        gravity_scale: f32, friction: f32, layer: u8, group: i32, category: u64, mask: u64,
        self_collision: bool, substeps: u32, can_sleep: bool,
        contact_events: bool,
        sensor_events: bool, user_data: u64,
    }

    #[inline(never)]
    pub(in super::super::super) fn solid(points: Vec<VectorOf<D>>, cells: Vec<u32>) -> Result<Self, Error> {
        with_default_fenv(|| RestMesh::solid(points, cells).map(Self::of_solid))
    }

    #[inline(never)]
    pub(in super::super::super) fn shell(points: Vec<VectorOf<D>>, faces: Vec<u32>) -> Result<Self, Error> {
        with_default_fenv(|| Ok(Self::of_mesh(&RestMesh::shell(points, faces)?)))
    }

    fn of_solid(rest_mesh: RestMesh<D>) -> Self {
        Self::of_mesh(&rest_mesh).stretch_compliance(1e-3).damping(5.0)
    }

    pub(super) fn of_mesh(rest_mesh: &RestMesh<D>) -> Self {
        Self {
            points: rest_mesh.points.iter().map(|point| point.public()).collect(),
            masses: rest_mesh.masses.clone(),
            links: rest_mesh.links.clone(),
            braces: rest_mesh.braces.clone(),
            bends: rest_mesh.bends.clone(),
            cells: rest_mesh.cells.as_chunks().0.to_vec(),
            surface: rest_mesh.surface.as_chunks().0.to_vec(),
            ..Self::default()
        }
    }

    pub(super) fn spec(&self) -> Result<SoftSpec<D>, Error> {
        with_default_fenv(|| {
            let count = self.points.len();
            let mut masses = self.masses.clone();
            if masses.is_empty() {
                check_range("mass", self.mass, tuning::MASS_RANGE[0], tuning::MASS_RANGE[1])?;
                masses.resize(count, self.mass / count as f32);
            }
            let rest_mesh = RestMesh {
                points: convert::vectors(&self.points),
                masses,
                links: self.links.clone(),
                braces: self.braces.clone(),
                bends: self.bends.clone(),
                cells: self.cells.as_flattened().to_vec(),
                surface: self.surface.as_flattened().to_vec(),
            };
            let mut velocities = convert::vectors(&self.velocities);
            if velocities.is_empty() {
                velocities.resize(count, Engine::of(self.velocity));
            }
            Ok(SoftSpec {
                props: Engine::of(self.settings),
                rest_mesh,
                placement: convert::placement(self.position, self.rotation),
                positions: self.positions.iter().map(convert::position).collect(),
                velocities,
                holds: self.holds.iter().map(Hold::holder).collect(),
                awake: self.awake,
            })
        })
    }
}

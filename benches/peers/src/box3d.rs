//! The scenes in Box3D.
//!
//! Every `unsafe` block relies on this: the world, its hulls and its meshes live until the process ends and
//! are used by one thread, a script names only living bodies, and Box3D copies whatever else it is pointed to.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, bail, ensure};
use boxddd_sys::ffi::*;
use rockslide_scenes::*;

const UNROTATED: b3Quat = b3Quat { v: vector([0.0; 3]), s: 1.0 };
/// Box3D's cone and twist are about a frame's z axis, and a scene's about y.
const Z_TO_Y: b3Quat = b3Quat { v: vector([-FRAC_1_SQRT_2, 0.0, 0.0]), s: FRAC_1_SQRT_2 };
const UNSCALED: b3Vec3 = vector([1.0; 3]);
const PROBE: b3ShapeProxy = b3ShapeProxy { points: &vector([0.0; 3]), count: 1, radius: PROBE_RADIUS };

/// A geometry with the costly part of its construction done once.
enum Prepared {
    Ball(f32),
    Capsule([Vector; 2], f32),
    Box(Box<b3BoxHull>),
    Hull(*const b3HullData),
    Mesh(*const b3MeshData),
}

pub struct Box3d {
    world: b3WorldId,
    geometries: Vec<Prepared>,
    bodies: Vec<b3BodyId>,
    filter: b3QueryFilter,
}

const fn vector([x, y, z]: Vector) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn prepare(geometry: &Geometry) -> Result<Prepared> {
    let convert = |points: &[Vector]| points.iter().copied().map(vector).collect::<Vec<_>>();
    Ok(match geometry {
        Geometry::Ball(radius) => Prepared::Ball(*radius),
        Geometry::Capsule(ends, radius) => Prepared::Capsule(*ends, *radius),
        Geometry::Box([x, y, z]) => {
            // SAFETY: a pure function of three numbers.
            Prepared::Box(Box::new(unsafe { b3MakeBoxHull(x / 2.0, y / 2.0, z / 2.0) }))
        }
        Geometry::Hull(points) => {
            let (points, count) = (convert(points), points.len() as _);
            // SAFETY: the pointer comes with the length of its array.
            let hull = unsafe { b3CreateHull(points.as_ptr(), count, count) };
            ensure!(!hull.is_null(), "Box3D refused a hull");
            Prepared::Hull(hull)
        }
        Geometry::Mesh(vertices, triangles) => {
            let (mut vertices, mut indices) = (convert(vertices), triangles.concat());
            let def = b3MeshDef {
                vertices: vertices.as_mut_ptr(),
                indices: indices.as_mut_ptr().cast(),
                materialIndices: null_mut(),
                weldTolerance: 0.0,
                vertexCount: vertices.len() as _,
                triangleCount: triangles.len() as _,
                weldVertices: false,
                useMedianSplit: false,
                identifyEdges: true,
            };
            // SAFETY: each pointer comes with the length of its array, and a scene's indices are in range.
            let mesh = unsafe { b3CreateMesh(&def, null_mut(), 0) };
            ensure!(!mesh.is_null(), "Box3D refused a mesh");
            Prepared::Mesh(mesh)
        }
        Geometry::RoundedBox(..) | Geometry::Segment(_) | Geometry::ChainLoop(_) => {
            bail!("{geometry:?} has no 3D form")
        }
    })
}

impl Box3d {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        ensure!(threads <= 32, "threads is {threads}, but Box3D takes at most 32");
        let geometries = scene.geometries.iter().map(prepare).collect::<Result<_>>()?;
        // SAFETY: the definition starts from Box3D's default.
        unsafe {
            let mut def = b3DefaultWorldDef();
            def.gravity = vector(scene.gravity);
            def.enableSleep = scene.sleep;
            def.workerCount = threads as _;
            Ok(Self {
                world: b3CreateWorld(&def),
                geometries,
                bodies: Vec::new(),
                filter: b3DefaultQueryFilter(),
            })
        }
    }

    fn attach(&self, body: b3BodyId, shape: &Shape) -> Result<()> {
        let centred = shape.offset == [0.0; 3];
        let place = |point: Vector| vector(std::array::from_fn(|axis| point[axis] + shape.offset[axis]));
        // SAFETY: see the module. A box's hull is read through a pointer to the whole box.
        unsafe {
            let mut def = b3DefaultShapeDef();
            def.density = shape.density;
            def.baseMaterial.friction = shape.friction;
            def.baseMaterial.restitution = shape.restitution;
            def.filter.groupIndex = -i32::from(shape.group);
            def.updateBodyMass = false;
            let attach_hull = |hull| {
                if centred {
                    return b3CreateHullShape(body, &def, hull);
                }
                let transform = b3Transform { p: vector(shape.offset), q: UNROTATED };
                b3CreateTransformedHullShape(body, &def, hull, transform, UNSCALED)
            };
            match self.geometries[shape.geometry] {
                Prepared::Ball(radius) => {
                    b3CreateSphereShape(body, &def, &b3Sphere { center: vector(shape.offset), radius })
                }
                Prepared::Capsule([a, b], radius) => b3CreateCapsuleShape(
                    body,
                    &def,
                    &b3Capsule { center1: place(a), center2: place(b), radius },
                ),
                Prepared::Box(ref hull) => attach_hull((&raw const **hull).cast()),
                Prepared::Hull(hull) => attach_hull(hull),
                Prepared::Mesh(mesh) => {
                    ensure!(centred, "Box3D cannot offset a mesh");
                    b3CreateMeshShape(body, &def, mesh, UNSCALED)
                }
            };
        }
        Ok(())
    }
}

impl Engine for Box3d {
    fn spawn(&mut self, body: &Body) -> Result<()> {
        // SAFETY: see the module.
        unsafe {
            let mut def = b3DefaultBodyDef();
            def.type_ = match body.kind {
                BodyKind::Fixed => b3BodyType_b3_staticBody,
                BodyKind::Kinematic => b3BodyType_b3_kinematicBody,
                BodyKind::Dynamic => b3BodyType_b3_dynamicBody,
            };
            def.position = vector(body.position);
            def.linearVelocity = vector(body.velocity);
            def.angularVelocity.z = body.spin;
            def.isAwake = body.awake;
            def.enableSleep = body.can_sleep;
            let id = b3CreateBody(self.world, &def);
            body.shapes.iter().try_for_each(|shape| self.attach(id, shape))?;
            b3Body_ApplyMassFromShapes(id);
            self.bodies.push(id);
        }
        Ok(())
    }

    fn despawn(&mut self, body: usize) {
        // SAFETY: see the module.
        unsafe { b3DestroyBody(self.bodies[body]) }
    }

    fn join(&mut self, joint: &Joint) -> Result<()> {
        let connect = |base: &mut b3JointDef, q| {
            [base.bodyIdA, base.bodyIdB] = joint.bodies.map(|body| self.bodies[body]);
            [base.localFrameA, base.localFrameB] =
                joint.local_anchors.map(|p| b3Transform { p: vector(p), q });
        };
        match joint.kind {
            // SAFETY: see the module.
            JointKind::Hinge { limits, motor } => unsafe {
                let mut def = b3DefaultRevoluteJointDef();
                connect(&mut def.base, UNROTATED);
                if let Some(limits) = limits {
                    def.enableLimit = true;
                    [def.lowerAngle, def.upperAngle] = limits;
                }
                if let Some(motor) = motor.or(joint.friction.map(|torque| [0.0, torque])) {
                    def.enableMotor = true;
                    [def.motorSpeed, def.maxMotorTorque] = motor;
                }
                b3CreateRevoluteJoint(self.world, &def);
            },
            // SAFETY: see the module.
            JointKind::Ball { cone, twist } => unsafe {
                let mut def = b3DefaultSphericalJointDef();
                connect(&mut def.base, Z_TO_Y);
                if let Some(cone) = cone {
                    (def.enableConeLimit, def.coneAngle) = (true, cone);
                }
                if let Some(twist) = twist {
                    def.enableTwistLimit = true;
                    [def.lowerTwistAngle, def.upperTwistAngle] = twist;
                }
                if let Some(torque) = joint.friction {
                    (def.enableMotor, def.maxMotorTorque) = (true, torque);
                }
                b3CreateSphericalJoint(self.world, &def);
            },
        }
        Ok(())
    }

    fn move_to(&mut self, body: usize, position: Vector) -> Result<()> {
        let target = b3Transform { p: vector(position), q: UNROTATED };
        // SAFETY: see the module.
        unsafe { b3Body_SetTargetTransform(self.bodies[body], target, DT, true) };
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        // SAFETY: see the module.
        unsafe { b3World_Step(self.world, DT, SUBSTEPS as _) };
        Ok(())
    }

    fn pose(&self, body: usize) -> Result<Pose> {
        // SAFETY: see the module.
        let b3Transform { p, q } = unsafe { b3Body_GetTransform(self.bodies[body]) };
        Ok(Pose {
            position: [p.x, p.y, p.z].map(f64::from),
            rotation: [q.v.x, q.v.y, q.v.z, q.s].map(f64::from),
        })
    }

    fn queries(&mut self) -> Option<&mut dyn Queries> {
        Some(self)
    }
}

/// Counts a call in the `usize` that `context` must point to.
unsafe extern "C" fn count_shape(_: b3ShapeId, context: *mut c_void) -> bool {
    // SAFETY: the caller's promise.
    unsafe { *context.cast::<usize>() += 1 };
    true
}

/// Like [`count_shape`], and shortens the sweep to the hit.
unsafe extern "C" fn clip(
    shape: b3ShapeId,
    _point: b3Pos,
    _normal: b3Vec3,
    fraction: f32,
    _material: u64,
    _triangle: i32,
    _child: i32,
    context: *mut c_void,
) -> f32 {
    // SAFETY: the caller's promise.
    unsafe { count_shape(shape, context) };
    fraction
}

impl Queries for Box3d {
    fn ray(&mut self, origin: Vector, translation: Vector) -> Result<bool> {
        // SAFETY: see the module.
        Ok(unsafe { b3World_CastRayClosest(self.world, vector(origin), vector(translation), self.filter) }
            .hit)
    }

    fn sweep(&mut self, origin: Vector, translation: Vector) -> Result<bool> {
        let mut hits = 0_usize;
        let (origin, translation, context) = (vector(origin), vector(translation), (&raw mut hits).cast());
        // SAFETY: see the module; the context is a `usize` that outlives the call.
        unsafe {
            b3World_CastShape(self.world, origin, &PROBE, translation, self.filter, Some(clip), context)
        };
        Ok(hits > 0)
    }

    fn overlap(&mut self, centre: Vector) -> Result<usize> {
        let mut hits = 0_usize;
        let (centre, context) = (vector(centre), (&raw mut hits).cast());
        // SAFETY: see the module; the context is a `usize` that outlives the call.
        unsafe { b3World_OverlapShape(self.world, centre, &PROBE, self.filter, Some(count_shape), context) };
        Ok(hits)
    }
}

//! Jolt, through its C wrapper, which has no joints, meshes or setting for gravity.
//!
//! Safety: every pointer comes from Jolt's own constructors and is never freed, since the process runs one
//! scene. Body ids come from Jolt, and all calls are made on one thread, between steps.

use std::ffi::c_void;
use std::ptr::null;

use anyhow::{Result, bail, ensure};
use joltc_sys::*;
use rockslide_scenes::{Body, BodyKind, DT, Dim, Engine, Joint, Pose, Scene, Vector};

use crate::shapes::{Shapes, UNROTATED, vector};

const JOLTS_GRAVITY: f32 = -9.81;
/// The object and broad-phase layer of fixed bodies. All others are in layer 1.
const FIXED: u8 = 0;
/// Jolt allocates for these limits at the start, and drops what exceeds them.
const PAIRS_PER_BODY: u32 = 16;
const CONTACTS_PER_BODY: u32 = 8;
const SCRATCH_PER_BODY: u32 = 12 << 10;

pub struct Jolt {
    system: *mut JPC_PhysicsSystem,
    interface: *mut JPC_BodyInterface,
    scratch: *mut JPC_TempAllocatorImpl,
    jobs: *mut JPC_JobSystemThreadPool,
    shapes: Shapes,
    bodies: Vec<JPC_BodyID>,
    /// The bodies that the next step adds in bulk, as Jolt advises: those asleep, and those awake.
    waiting: [Vec<JPC_BodyID>; 2],
    gravity_factor: f32,
    sleep: bool,
    has_stepped: bool,
}

extern "C" fn layer_count(_: *const c_void) -> u32 {
    2
}

extern "C" fn tree_of(_: *const c_void, layer: JPC_ObjectLayer) -> JPC_BroadPhaseLayer {
    layer as JPC_BroadPhaseLayer
}

extern "C" fn meets_tree(_: *const c_void, layer: JPC_ObjectLayer, tree: JPC_BroadPhaseLayer) -> bool {
    layer != u16::from(FIXED) || tree != FIXED
}

extern "C" fn layers_meet(_: *const c_void, a: JPC_ObjectLayer, b: JPC_ObjectLayer) -> bool {
    a.max(b) != u16::from(FIXED)
}

impl Jolt {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        let [0.0, gravity, 0.0] = scene.gravity else { bail!("Jolt's bindings have only vertical gravity") };
        ensure!(scene.dim == Dim::Three, "Jolt has no 2D");
        let moving = scene.bodies.iter().filter(|body| body.kind != BodyKind::Fixed).count() as u32 + 1024;
        let Some(scratch_bytes) = moving.checked_mul(SCRATCH_PER_BODY) else {
            bail!("the scene is too large for Jolt")
        };
        let trees = JPC_BroadPhaseLayerInterfaceFns {
            GetNumBroadPhaseLayers: Some(layer_count),
            GetBroadPhaseLayer: Some(tree_of),
        };
        let tree_filter = JPC_ObjectVsBroadPhaseLayerFilterFns { ShouldCollide: Some(meets_tree) };
        let pair_filter = JPC_ObjectLayerPairFilterFns { ShouldCollide: Some(layers_meet) };
        // SAFETY: see the module. The callbacks never read their null context.
        unsafe {
            JPC_RegisterDefaultAllocator();
            JPC_FactoryInit();
            JPC_RegisterTypes();
            let system = JPC_PhysicsSystem_new();
            JPC_PhysicsSystem_Init(
                system,
                scene.bodies.len() as u32,
                0,
                moving * PAIRS_PER_BODY,
                moving * CONTACTS_PER_BODY,
                JPC_BroadPhaseLayerInterface_new(null(), trees),
                JPC_ObjectVsBroadPhaseLayerFilter_new(null(), tree_filter),
                JPC_ObjectLayerPairFilter_new(null(), pair_filter),
            );
            // The stepping thread works too.
            let helpers = threads as i32 - 1;
            Ok(Self {
                system,
                interface: JPC_PhysicsSystem_GetBodyInterface(system),
                scratch: JPC_TempAllocatorImpl_new(scratch_bytes),
                jobs: JPC_JobSystemThreadPool_new3(
                    JPC_MAX_PHYSICS_JOBS as u32,
                    JPC_MAX_PHYSICS_BARRIERS as u32,
                    helpers,
                ),
                shapes: Shapes::new(&scene.geometries),
                bodies: Vec::new(),
                waiting: Default::default(),
                gravity_factor: gravity / JOLTS_GRAVITY,
                sleep: scene.sleep,
                has_stepped: false,
            })
        }
    }

    fn add_waiting_bodies(&mut self) {
        let activations = [JPC_ACTIVATION_DONT_ACTIVATE, JPC_ACTIVATION_ACTIVATE];
        for (bodies, activation) in
            self.waiting.iter_mut().zip(activations).filter(|(bodies, _)| !bodies.is_empty())
        {
            let (ids, count) = (bodies.as_mut_ptr(), bodies.len() as i32);
            // SAFETY: see the module; `ids` holds `count` ids.
            unsafe {
                let batch = JPC_BodyInterface_AddBodiesPrepare(self.interface, ids, count);
                JPC_BodyInterface_AddBodiesFinalize(self.interface, ids, count, batch, activation);
            }
            bodies.clear();
        }
    }
}

impl Engine for Jolt {
    fn spawn(&mut self, body: &Body) -> Result<()> {
        ensure!(body.shapes.iter().all(|shape| shape.group == 0), "Jolt's bindings have no collision groups");
        let shape = self.shapes.of_body(&body.shapes)?;
        // SAFETY: the settings are a C struct of numbers and a pointer, which may be zero.
        let defaults = unsafe {
            let mut settings = std::mem::zeroed();
            JPC_BodyCreationSettings_default(&mut settings);
            settings
        };
        let settings = JPC_BodyCreationSettings {
            Position: vector(body.position),
            LinearVelocity: vector(body.velocity),
            AngularVelocity: vector([0.0, 0.0, body.spin]),
            ObjectLayer: (body.kind != BodyKind::Fixed).into(),
            MotionType: match body.kind {
                BodyKind::Fixed => JPC_MOTION_TYPE_STATIC,
                BodyKind::Kinematic => JPC_MOTION_TYPE_KINEMATIC,
                BodyKind::Dynamic => JPC_MOTION_TYPE_DYNAMIC,
            },
            MotionQuality: JPC_MOTION_QUALITY_LINEAR_CAST,
            AllowSleeping: self.sleep && body.can_sleep,
            Friction: body.shapes[0].friction,
            Restitution: body.shapes[0].restitution,
            LinearDamping: 0.0,
            AngularDamping: 0.0,
            GravityFactor: self.gravity_factor,
            Shape: shape,
            ..defaults
        };
        // SAFETY: see the module. Jolt was given room for every body of the scene.
        let id = unsafe { JPC_Body_GetID(JPC_BodyInterface_CreateBody(self.interface, &settings)) };
        self.waiting[usize::from(body.awake && body.kind != BodyKind::Fixed)].push(id);
        self.bodies.push(id);
        Ok(())
    }

    fn despawn(&mut self, body: usize) {
        self.add_waiting_bodies();
        // SAFETY: see the module.
        unsafe {
            JPC_BodyInterface_RemoveBody(self.interface, self.bodies[body]);
            JPC_BodyInterface_DestroyBody(self.interface, self.bodies[body]);
        }
    }

    fn join(&mut self, _: &Joint) -> Result<()> {
        bail!("Jolt's bindings have no joints")
    }

    fn move_to(&mut self, body: usize, position: Vector) -> Result<()> {
        self.add_waiting_bodies();
        // SAFETY: see the module.
        unsafe {
            JPC_BodyInterface_MoveKinematic(
                self.interface,
                self.bodies[body],
                vector(position),
                UNROTATED,
                DT,
            )
        };
        Ok(())
    }

    /// Jolt iterates where the others take substeps, so it takes one collision step at its own defaults.
    fn step(&mut self) -> Result<()> {
        self.add_waiting_bodies();
        // SAFETY: see the module.
        let error = unsafe {
            if !std::mem::replace(&mut self.has_stepped, true) {
                JPC_PhysicsSystem_OptimizeBroadPhase(self.system);
            }
            JPC_PhysicsSystem_Update(self.system, DT, 1, self.scratch, self.jobs)
        };
        ensure!(error == JPC_PHYSICS_UPDATE_ERROR_NONE, "Jolt ran out of room for contacts (error {error})");
        Ok(())
    }

    fn pose(&self, body: usize) -> Result<Pose> {
        let (mut at, mut turn) = (vector([0.0; 3]), UNROTATED);
        // SAFETY: see the module.
        unsafe {
            JPC_BodyInterface_GetPositionAndRotation(self.interface, self.bodies[body], &mut at, &mut turn)
        };
        Ok(Pose {
            position: [at.x, at.y, at.z].map(f64::from),
            rotation: [turn.x, turn.y, turn.z, turn.w].map(f64::from),
        })
    }
}

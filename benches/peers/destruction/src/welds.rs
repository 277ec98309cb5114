//! The buildings in Box3D: a body for each piece, and a weld for each bond.
//!
//! Every `unsafe` block relies on this: the world lives until the process ends and is used by one thread, only living
//! bodies and joints are named, and Box3D copies what it is pointed to.

use std::collections::BTreeMap;

use anyhow::Result;
use boxddd_sys::ffi::*;
use rockslide::d3::Vec3;

use crate::demolition::{DT, SIDE, SPACING, Town, cells, center_of};

/// What a face bears in tension or shear, and in bending, at the default strength of a structure.
const FORCE: f32 = 1e6 * SIDE * SIDE;
const TORQUE: f32 = FORCE * SIDE / 6.0;
const UNROTATED: b3Quat = b3Quat { v: b3Vec3 { x: 0.0, y: 0.0, z: 0.0 }, s: 1.0 };

pub struct Welded {
    world: b3WorldId,
    pieces: Vec<Vec3>,
    /// Each with the places of its pieces.
    welds: Vec<(b3JointId, [usize; 2])>,
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

impl Welded {
    /// The buildings start asleep.
    pub fn new(count: usize) -> Self {
        // SAFETY: the definition is Box3D's default.
        let world = unsafe { b3CreateWorld(&b3DefaultWorldDef()) };
        let mut town = Self { world, pieces: Vec::new(), welds: Vec::new() };
        for origin in (0..count).map(|place| Vec3::X * SPACING * place as f32) {
            town.add_box(origin - Vec3::Y, Vec3::new(SPACING, 2.0, SPACING), false);
            let mut built = BTreeMap::new();
            for cell in cells() {
                let (center, place) = (origin + center_of(cell), town.pieces.len());
                let body = town.add_box(center, Vec3::splat(SIDE), cell[1] > 0);
                town.pieces.push(center);
                for axis in 0..3 {
                    let before = std::array::from_fn(|own| cell[own].wrapping_sub(u16::from(own == axis)));
                    if let Some(&(other, other_place)) = built.get(&before) {
                        let weld = town.weld([other, body], Vec3::AXES[axis] * 0.5 * SIDE);
                        town.welds.push((weld, [other_place, place]));
                    }
                }
                built.insert(cell, (body, place));
            }
        }
        town
    }

    fn add_box(&self, center: Vec3, size: Vec3, is_dynamic: bool) -> b3BodyId {
        // SAFETY: see the module. A box's hull is read through a pointer to the whole box.
        unsafe {
            let (mut def, mut shape) = (b3DefaultBodyDef(), b3DefaultShapeDef());
            def.type_ = if is_dynamic { b3BodyType_b3_dynamicBody } else { b3BodyType_b3_staticBody };
            (def.position, def.isAwake, shape.density) = (vector(center), false, 2000.0);
            let (body, hull) =
                (b3CreateBody(self.world, &def), b3MakeBoxHull(size.x / 2.0, size.y / 2.0, size.z / 2.0));
            b3CreateHullShape(body, &shape, (&raw const hull).cast());
            body
        }
    }

    fn weld(&self, bodies: [b3BodyId; 2], arm: Vec3) -> b3JointId {
        // SAFETY: see the module.
        unsafe {
            let mut def = b3DefaultWeldJointDef();
            [def.base.bodyIdA, def.base.bodyIdB] = bodies;
            [def.base.localFrameA, def.base.localFrameB] =
                [arm, -arm].map(|arm| b3Transform { p: vector(arm), q: UNROTATED });
            // A weld cannot tell a push from a pull, and columns bear ten times as much of that.
            def.base.forceThreshold = if arm.y > 0.0 { 10.0 * FORCE } else { FORCE };
            def.base.torqueThreshold = TORQUE;
            b3CreateWeldJoint(self.world, &def)
        }
    }

    fn destroy(joint: b3JointId) {
        // SAFETY: Box3D checks the id.
        unsafe {
            if b3Joint_IsValid(joint) {
                b3DestroyJoint(joint, true);
            }
        }
    }
}

impl Town for Welded {
    fn blast(&mut self, center: Vec3) -> Result<()> {
        let near = self.welds.iter().filter(|(_, ends)| self.pieces[ends[1]].distance(center) < 0.9);
        near.for_each(|&(joint, _)| Self::destroy(joint));
        // SAFETY: see the module.
        unsafe {
            let mut def = b3DefaultExplosionDef();
            (def.position, def.radius, def.falloff, def.impulsePerArea) = (vector(center), 0.9, 0.0, 1e4);
            b3World_Explode(self.world, &def);
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        // SAFETY: see the module. The events are copied before any joint goes.
        let broken: Vec<_> = unsafe {
            b3World_Step(self.world, DT, 4);
            let events = b3World_GetJointEvents(self.world);
            (0..events.count as usize).map(|place| (*events.jointEvents.add(place)).jointId).collect()
        };
        broken.into_iter().for_each(Self::destroy);
        Ok(())
    }

    fn loose_bodies(&self) -> usize {
        let mut roots: Vec<usize> = (0..self.pieces.len()).collect();
        // SAFETY: Box3D checks the id.
        for (_, ends) in self.welds.iter().filter(|weld| unsafe { b3Joint_IsValid(weld.0) }) {
            let [a, b] = ends.map(|end| {
                std::iter::successors(Some(end), |&own| Some(roots[own]).filter(|&root| root != own))
                    .last()
                    .unwrap_or(end)
            });
            roots[a.max(b)] = a.min(b);
        }
        roots.iter().enumerate().filter(|&(own, &root)| own == root && self.pieces[own].y > SIDE).count()
    }
}

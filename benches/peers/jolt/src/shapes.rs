//! Jolt's shapes. None is ever released: the process runs one scene.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr::null_mut;

use anyhow::{Result, bail};
use joltc_sys::*;
use rockslide_scenes::{Geometry, Shape, Vector};

pub const UNROTATED: JPC_Quat = JPC_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

pub fn vector([x, y, z]: Vector) -> JPC_Vec3 {
    JPC_Vec3 { x, y, z, _w: z }
}

/// The scene's geometries, and the shape of each that has been made at a density.
pub struct Shapes {
    geometries: Vec<Geometry>,
    made: HashMap<(usize, u32), *const JPC_Shape>,
}

impl Shapes {
    pub fn new(geometries: &[Geometry]) -> Self {
        Self { geometries: geometries.to_vec(), made: HashMap::new() }
    }

    /// A Jolt body has one shape, so several, or one that is offset, make a compound.
    pub fn of_body(&mut self, shapes: &[Shape]) -> Result<*const JPC_Shape> {
        if let [shape @ Shape { offset: [0.0, 0.0, 0.0], .. }] = shapes {
            return self.convex(shape);
        }
        let mut part = |shape: &Shape| {
            let (convex, offset) = (self.convex(shape)?, vector(shape.offset));
            // SAFETY: a C struct of numbers, padding and a pointer, which may be zero.
            let blank = unsafe { std::mem::zeroed() };
            Ok(JPC_SubShapeSettings { Shape: convex, Position: offset, Rotation: UNROTATED, ..blank })
        };
        let parts = shapes.iter().map(&mut part).collect::<Result<Vec<_>>>()?;
        create(JPC_StaticCompoundShapeSettings_default, JPC_StaticCompoundShapeSettings_Create, |settings| {
            (settings.SubShapes, settings.SubShapesLen) = (parts.as_ptr(), parts.len());
        })
    }

    fn convex(&mut self, shape: &Shape) -> Result<*const JPC_Shape> {
        let (key, density) = ((shape.geometry, shape.density.to_bits()), shape.density);
        if let Some(&made) = self.made.get(&key) {
            return Ok(made);
        }
        let made = match self.geometries[shape.geometry] {
            Geometry::Ball(radius) => {
                create(JPC_SphereShapeSettings_default, JPC_SphereShapeSettings_Create, |ball| {
                    (ball.Radius, ball.Density) = (radius, density);
                })
            }
            Geometry::Box(size) => {
                create(JPC_BoxShapeSettings_default, JPC_BoxShapeSettings_Create, |cuboid| {
                    (cuboid.HalfExtent, cuboid.Density) = (vector(size.map(|side| side / 2.0)), density);
                    // Jolt refuses a rounding that does not fit. Its default is what makes its boxes fast.
                    cuboid.ConvexRadius =
                        size.into_iter().fold(0.05, |radius, side| f32::min(radius, side / 4.0));
                })
            }
            Geometry::Hull(ref points) => {
                let points: Vec<_> = points.iter().copied().map(vector).collect();
                create(JPC_ConvexHullShapeSettings_default, JPC_ConvexHullShapeSettings_Create, |hull| {
                    (hull.Points, hull.PointsLen, hull.Density) = (points.as_ptr(), points.len(), density);
                    hull.MaxConvexRadius = 0.05;
                })
            }
            _ => bail!("only balls, boxes and hulls are built in Jolt"),
        }?;
        self.made.insert(key, made);
        Ok(made)
    }
}

/// Makes a shape from its kind's default settings, as `change` leaves them. What they point to must outlive the call.
fn create<S>(
    default: unsafe extern "C" fn(*mut S),
    create: unsafe extern "C" fn(*const S, *mut *mut JPC_Shape, *mut *mut JPC_String) -> bool,
    change: impl FnOnce(&mut S),
) -> Result<*const JPC_Shape> {
    let (mut shape, mut error) = (null_mut(), null_mut());
    // SAFETY: settings are C structs of numbers and pointers, which may be zero. Jolt sets `error` when it fails.
    unsafe {
        let mut settings = std::mem::zeroed();
        default(&mut settings);
        change(&mut settings);
        if !create(&settings, &mut shape, &mut error) {
            bail!("Jolt refused a shape: {}", CStr::from_ptr(JPC_String_c_str(error)).to_string_lossy());
        }
    }
    Ok(shape)
}

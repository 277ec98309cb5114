//! A running scene as the window sees it, in either dimension. A 2D scene lies in the plane z = 0.

use anyhow::Result;
use rockslide::d3::{Counters, DVec3, Profile, Settings, Simd, Vec3, World};

use crate::camera::Camera;
use crate::canvas::Canvas;

/// The widest SIMD that the engine may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Auto,
    Portable,
    Avx2,
    Avx512,
}

impl Width {
    pub fn simd(self) -> Simd {
        match self {
            Self::Auto => Simd::Auto,
            Self::Portable => Simd::Portable,
            Self::Avx2 => Simd::Avx2,
            Self::Avx512 => Simd::Avx512,
        }
    }

    /// Those that differ on this CPU and in this build, with the lanes of each, ascending.
    pub fn offered() -> Vec<(Self, usize)> {
        let tried = |width: Self| {
            let world = World::with_settings(Settings::default().threads(1).simd(width.simd())).ok()?;
            Some((width, world.counters().lanes))
        };
        let mut widths: Vec<_> =
            [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter_map(tried).collect();
        widths.dedup_by_key(|&mut (_, lanes)| lanes);
        widths
    }
}

/// The settings that can be changed while a scene runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Switches {
    pub threads: usize,
    pub lanes: Width,
    pub substeps: u32,
}

/// Which debug layers are drawn.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    pub solids: bool,
    pub wireframes: bool,
    pub joints: bool,
    pub systems: bool,
    pub sleep_tint: bool,
    pub islands: bool,
    pub contacts: bool,
    pub impulses: bool,
    pub solver_colors: bool,
    pub bounds: bool,
    pub mass_axes: bool,
    pub tree_nodes: bool,
}

/// What the player of a game is pressing.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    pub right: f32,
    pub forward: f32,
    pub action: bool,
}

/// What a click does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Drag,
    Shoot,
    Explode,
}

/// The ray under the mouse. In 2D its origin is the point under the mouse.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub origin: DVec3,
    pub direction: Vec3,
    /// Half the height of the view, which sizes bullets and blasts.
    pub scale: f32,
}

/// A ball that the camera should show.
#[derive(Clone, Copy)]
pub struct Focus {
    pub centre: DVec3,
    pub radius: f32,
}

pub trait Simulation {
    /// One that frames it in this part of the window.
    fn camera(&self, area: egui::Rect) -> Camera;
    /// The point that the camera stays with, and the way that it looks if that is set too.
    fn followed(&self) -> Option<(DVec3, Option<Vec3>)>;
    /// What the scene has to say.
    fn caption(&self) -> String;
    fn step(&mut self, controls: Controls, switches: Switches) -> Result<()>;
    fn draw(&mut self, layers: Layers, camera: &Camera, canvas: &mut Canvas) -> Result<()>;

    fn press(&mut self, tool: Tool, pointer: Pointer) -> Result<()>;
    /// Moves what is held, or with no pointer lets go of it.
    fn hold(&mut self, pointer: Option<Pointer>) -> Result<()>;

    /// The present frame of the timeline, and the last.
    fn frames(&self) -> [usize; 2];
    fn seek(&mut self, frame: usize) -> Result<()>;

    fn steps(&self) -> u64;
    fn counters(&self) -> Counters;
    fn profile(&self) -> Profile;
}

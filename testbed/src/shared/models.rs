//! One mesh for each geometry, and the copies of it that a frame shows.

use std::collections::HashMap;
use std::rc::Rc;

use super::*;
use crate::canvas::{Canvas, Pass};
use crate::mesh::{Instance, Vertex, WHITE, lightened, smoothed, unlit};

/// A convex shape with more triangles is drawn as the hull of a few of its points while it is small.
const MOST_COARSE_TRIANGLES: usize = if IS_FLAT { 10 } else { 32 };
/// The radius below which a shape is small, in points of the window. It then has no outline either.
const SMALL: f32 = if IS_FLAT { 4.0 } else { 9.0 };
/// A model that is not shown is dropped once its idle frames times its vertices pass this.
const PATIENCE: usize = 10_000;

#[derive(Default)]
struct Outline {
    triangles: Vec<[Vec3; 3]>,
    lines: Vec<Vertex>,
}

impl DebugDraw for Outline {
    fn line(&mut self, from: Position, to: Position, _: Color) {
        self.lines.extend([from, to].map(|end| unlit(place_in_space(end).as_vec3(), WHITE)));
    }

    fn triangle(&mut self, corners: [Position; 3], _: Color) {
        self.triangles.push(corners.map(|corner| place_in_space(corner).as_vec3()));
    }
}

impl Outline {
    fn of(geometry: &Geometry, studio: &mut World) -> Result<Self> {
        let (body, mut outline) = (studio.spawn(BodyDef::fixed().shape(geometry))?, Self::default());
        studio.debug_draw(DrawOptions::default().solids(true).wireframes(IS_FLAT), &mut outline)?;
        studio.despawn(body);
        // Only a step lets go of what was despawned.
        studio.step(rockslide_scenes::DT)?;
        Ok(outline)
    }

    fn coarse(&self, geometry: &Geometry, studio: &mut World) -> Option<Self> {
        let is_solid = geometry.volume().is_ok_and(|volume| volume > 0.0);
        (self.triangles.len() > MOST_COARSE_TRIANGLES && is_solid).then_some(())?;
        let corners = || self.triangles.iter().flatten().map(|&corner| from_space(corner));
        let farthest = |along: Vector| corners().max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
        let hull = convex(&directions(9).filter_map(farthest).collect::<Vec<_>>());
        hull.and_then(|hull| Self::of(&hull, studio)).ok()
    }
}

struct Model {
    geometry: Geometry,
    radius: f32,
    /// Its faces in full and coarsely, and its outline.
    meshes: [Rc<[Vertex]>; 3],
    /// For each of the first two the opaque and the translucent copies, and then those of the outline.
    copies: [Vec<Instance>; 5],
    idle_frames: usize,
}

impl Model {
    fn new(geometry: &Geometry, studio: &mut World) -> Result<Self> {
        let exact = Outline::of(geometry, studio)?;
        let radius = exact.triangles.iter().flatten().fold(0.0, |radius, corner| corner.length().max(radius));
        let fine: Rc<[Vertex]> = smoothed(&exact.triangles, 0.42, WHITE).into();
        let coarse = exact
            .coarse(geometry, studio)
            .map_or(fine.clone(), |own| smoothed(&own.triangles, 1.2, WHITE).into());
        let meshes = [fine, coarse, exact.lines.into()];
        Ok(Self { geometry: geometry.clone(), radius, meshes, copies: Default::default(), idle_frames: 0 })
    }
}

#[derive(Default)]
pub struct Models {
    all: Vec<Model>,
    /// Their places, by the bits of their bounds.
    by_bounds: HashMap<[[u64; 3]; 2], Vec<usize>>,
    /// The last places that were looked up. Most scenes have few geometries.
    recent: [usize; 4],
    /// Where a geometry is put to be drawn.
    studio: Option<World>,
}

impl Models {
    fn find(&mut self, geometry: &Geometry) -> Result<usize> {
        let is_it = |&place: &usize| self.all.get(place).is_some_and(|model| model.geometry == *geometry);
        if let Some(place) = self.recent.into_iter().find(is_it) {
            return Ok(place);
        }
        let bounds = geometry.bounds(Position::ZERO, turned_by(0.0))?;
        let key = [bounds.min, bounds.max].map(|corner| place_in_space(corner).to_array().map(f64::to_bits));
        let alike = self.by_bounds.entry(key).or_default();
        let place = alike.iter().copied().find(is_it).unwrap_or(self.all.len());
        if place == self.all.len() {
            let studio = match &mut self.studio {
                Some(studio) => studio,
                none => none.insert(World::with_settings(Settings::default().threads(1))?),
            };
            self.all.push(Model::new(geometry, studio)?);
            alike.push(place);
        }
        self.recent = [place, self.recent[0], self.recent[1], self.recent[2]];
        Ok(place)
    }

    /// Adds a copy of a geometry, at a place where a metre spans this many points of the window.
    pub fn add(&mut self, geometry: &Geometry, copy: Instance, magnification: f32) -> Result<()> {
        let place = self.find(geometry)?;
        let model = &mut self.all[place];
        let (is_bare, is_small) = (model.meshes[0].is_empty(), model.radius * magnification < SMALL);
        model.copies[2 * usize::from(is_small) + usize::from(Pass::of(copy.color) != Pass::Opaque)]
            .push(copy);
        if IS_FLAT && (is_bare || !is_small) {
            let [red, green, blue, _] = lightened(copy.color, if is_bare { 0.5 } else { -0.45 });
            model.copies[4].push(Instance { color: [red, green, blue, u8::MAX], ..copy });
        }
        Ok(())
    }

    /// Hands over the copies that were added.
    pub fn flush(&mut self, canvas: &mut Canvas) {
        const PASSES: [Pass; 5] =
            [Pass::Opaque, Pass::Translucent, Pass::Opaque, Pass::Translucent, Pass::Lines];
        for Model { meshes, copies, idle_frames, .. } in &mut self.all {
            *idle_frames = if copies.iter().all(Vec::is_empty) { *idle_frames + 1 } else { 0 };
            for (kind, copies) in copies.iter_mut().enumerate() {
                canvas.copies(PASSES[kind], &meshes[kind / 2], copies);
                copies.clear();
            }
        }
        let is_kept = |model: &Model| {
            model.idle_frames * (model.meshes[0].len() + model.meshes[2].len() + 1) < PATIENCE
        };
        if !self.all.iter().all(is_kept) {
            let mut count = 0;
            let mut next_place = |model| is_kept(model).then(|| (count, count += 1).0);
            let places: Vec<_> = self.all.iter().map(&mut next_place).collect();
            self.by_bounds.retain(|_, alike| {
                *alike = alike.iter().filter_map(|&old| places[old]).collect();
                !alike.is_empty()
            });
            self.all.retain(is_kept);
        }
    }
}

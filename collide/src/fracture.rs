//! Breaking convex shapes along the cells of a Voronoi diagram, or along a plane.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Aabb, Dim, Error, Lanes, Pose, Random, Rotation, Vector};

use crate::query::{closest_point, contains, distance};
use crate::{Collide, Geometry, Member, PartTree};

/// The most cells of one fracture.
pub const MAX_CELLS: u32 = 1 << 16;
/// A corner within this share of the size of the whole from a cut lies on it.
const SNAP: f32 = 1e-5;
/// Parts of one cell that are within this share of that size hold together.
const TOUCH: f32 = 1e-3;
/// A site is drawn this many times before one that may be outside will do.
const MAX_DRAWS: usize = 64;

/// The points with `normal . point <= offset`. The normal is of unit length.
#[derive(Clone, Copy, Debug)]
pub struct HalfSpace {
    /// In 2D its last number is zero.
    pub normal: [f64; 3],
    /// The height of its plane.
    pub offset: f64,
}

impl HalfSpace {
    pub(crate) fn flipped(self) -> Self {
        Self { normal: self.normal.map(|own| -own), offset: -self.offset }
    }

    /// What is nearer one point than another.
    fn nearer<D: Dim>(own: D::Vector<f32>, other: D::Vector<f32>) -> Self {
        let [own, other] = [own, other].map(widened::<D>);
        let apart = [0, 1, 2].map(|axis| other[axis] - own[axis]);
        let scale = 1.0 / apart.iter().map(|own| own * own).sum::<f64>().sqrt();
        let normal = apart.map(|own| own * scale);
        Self { normal, offset: (0..3).map(|axis| normal[axis] * 0.5 * (own[axis] + other[axis])).sum() }
    }
}

fn widened<D: Dim>(vector: D::Vector<f32>) -> [f64; 3] {
    [0, 1, 2].map(|axis| if axis < D::AXES { vector.axis(axis).into() } else { 0.0 })
}

/// Those of one face.
pub type Corners<'a, D> = &'a mut dyn Iterator<Item = <D as Dim>::Vector<f32>>;

/// A convex polygon or polyhedron that is being cut down.
pub trait Polytope<D: Collide>: Clone + Default {
    /// A convex geometry at a pose, with flat faces in place of curved ones. It is empty if that has no volume.
    fn of(geometry: &D::Geometry, pose: Pose<D>) -> Self;
    /// A box.
    fn of_box(bounds: Aabb<D>) -> Self;
    /// Becomes a copy of another, in the memory that it has.
    fn assign(&mut self, other: &Self);
    /// Keeps what is in a half-space, and returns whether that took anything away. Corners within `snap` of it stay.
    fn clip(&mut self, keep: HalfSpace, snap: f64) -> bool;
    /// Its corners. It is empty if there are none.
    fn corners(&self) -> impl Iterator<Item = D::Vector<f32>>;
    /// Visits the corners of each face, counter-clockwise, and whether a cut made it.
    fn visit_faces(&self, visit: &mut dyn FnMut(Corners<'_, D>, bool));
    /// Its form about an origin, unless it is too thin to have one.
    fn geometry(&self, origin: D::Vector<f32>) -> Option<D::Geometry>;
}

/// Where something breaks.
#[derive(Clone, Copy, Debug)]
pub enum Pattern<D: Dim> {
    /// Between this many random sites, which may crowd around a point.
    Voronoi {
        /// From 1 to [`MAX_CELLS`].
        cells: u32,
        /// The point.
        focus: Option<D::Vector<f32>>,
        /// The same seed gives the same sites.
        seed: u64,
    },
    /// At the plane through a point with a unit normal.
    Slice(D::Vector<f32>, D::Vector<f32>),
}

/// One convex part of a [`Piece`].
pub struct Chip<D: Collide> {
    /// The place of the source that it was cut from.
    pub source: u32,
    /// Its form, about the origin of its piece.
    pub geometry: D::Geometry,
    /// Its faces, in the frame of the sources, if they were asked for.
    pub polytope: Option<D::Polytope>,
}

/// What holds together of one cell.
pub struct Piece<D: Collide> {
    /// A point amid it.
    pub origin: D::Vector<f32>,
    /// By ascending source.
    pub chips: Vec<Chip<D>>,
}

/// Breaks some convex shapes, each of which has a volume.
pub fn fracture<D: Collide>(
    sources: &[Member<D, D::Geometry>],
    pattern: Pattern<D>,
    keeps_faces: bool,
) -> Result<Vec<Piece<D>>, Error> {
    let wholes: Vec<D::Polytope> =
        sources.iter().map(|source| Polytope::of(&source.geometry, source.pose)).collect();
    let tree = PartTree::new(&wholes.iter().map(bounds_of::<D>).collect::<Vec<_>>());
    let size = (tree.bounds().max - tree.bounds().min).greatest();
    let mut breaker = Breaker { wholes: &wholes, tree: &tree, size, keeps_faces, pieces: Vec::new() };
    match pattern {
        _ if size <= 0.0 => {}
        Pattern::Slice(point, normal) => {
            let offset = widened::<D>(normal).iter().zip(widened::<D>(point)).map(|(a, b)| a * b).sum();
            let behind = HalfSpace { normal: widened::<D>(normal), offset };
            [behind, behind.flipped()].into_iter().for_each(|side| breaker.cut_out(&[side], tree.bounds()));
        }
        Pattern::Voronoi { cells, focus, seed } => {
            check_range("the number of pieces", cells, 1, MAX_CELLS)?;
            breaker.cut_cells(&sites(sources, cells, focus, seed));
        }
    }
    if breaker.pieces.is_empty() {
        return Err(invalid("the volume of what is to be fractured", "next to 0", "more"));
    }
    Ok(breaker.pieces)
}

fn bounds_of<D: Collide>(polytope: &D::Polytope) -> Aabb<D> {
    polytope.corners().map(Aabb::point).fold(Aabb::empty(), Aabb::union)
}

/// Points that lie evenly through the sources, or ever closer together toward a focus.
fn sites<D: Collide>(
    sources: &[Member<D, D::Geometry>],
    count: u32,
    focus: Option<D::Vector<f32>>,
    seed: u64,
) -> Vec<D::Vector<f32>> {
    let (mut random, mut total) = (Random::new(seed), 0.0);
    let ends: Vec<f64> = (sources.iter())
        .map(|source| {
            total += f64::from(source.geometry.mass_properties().volume);
            total
        })
        .collect();
    let nearest = |focus: D::Vector<f32>| {
        let on = |Member { geometry, pose }: &Member<D, D::Geometry>| {
            let found = closest_point(geometry, pose.unapply(focus), f32::MAX)?;
            Some((found.distance, if found.distance > 0.0 { pose.apply(found.point) } else { focus }))
        };
        sources.iter().filter_map(on).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    };
    let focus = focus.and_then(nearest);
    let site = |_| {
        let share = f64::from(random.range(0.0, 1.0)) * total;
        let Member { geometry, pose } =
            &sources[ends.partition_point(|&end| end < share).min(sources.len() - 1)];
        let bounds = geometry.bounds(Rotation::IDENTITY);
        let mut draws = std::iter::repeat_with(|| {
            bounds.center() + random.vector::<D::Vector<f32>>(1.0).times(bounds.half_extents())
        });
        let inside = draws.by_ref().take(MAX_DRAWS).find(|&point| contains(geometry, point));
        let point = pose.apply(inside.unwrap_or(
            geometry.centroid() + random.vector::<D::Vector<f32>>(0.5 * geometry.extent().inner_radius),
        ));
        focus.map_or(point, |focus| focus + (point - focus) * random.range(0.05, 1.0))
    };
    (0..count).map(site).collect()
}

struct Breaker<'a, D: Collide> {
    wholes: &'a [D::Polytope],
    tree: &'a PartTree<D>,
    size: f32,
    keeps_faces: bool,
    pieces: Vec<Piece<D>>,
}

impl<D: Collide> Breaker<'_, D> {
    fn snap(&self) -> f64 {
        f64::from(SNAP * self.size)
    }

    /// A cell is cut by its nearest neighbours first. One that is twice as far as its farthest corner cannot cut it.
    fn cut_cells(&mut self, sites: &[D::Vector<f32>]) {
        let tree = PartTree::<D>::new(&sites.iter().copied().map(Aabb::point).collect::<Vec<_>>());
        let outer = match self.wholes {
            [only] => only.clone(),
            _ => Polytope::of_box(self.tree.bounds()),
        };
        let (mut cell, mut walls, mut near) = (D::Polytope::default(), Vec::new(), Vec::<u64>::new());
        // These radii are squared. Each cell starts with the neighbours that the last one needed.
        let least = (SNAP * SNAP * self.size * self.size).at_least(f32::MIN_POSITIVE);
        let (mut reach, most) = (0.0, 4.0 * self.size * self.size);
        for (own, &site) in (0..).zip(sites) {
            let mut shell = 0.0..(0.7 * reach).at_most(most).at_least(least);
            cell.assign(&outer);
            walls.clear();
            reach = f32::MAX;
            while shell.start <= reach.at_most(most) {
                near.clear();
                tree.visit(Aabb::point(site).grown(1.001 * shell.end.sqrt()), Vector::zero(), |other| {
                    let apart = (sites[other as usize] - site).length_squared();
                    near.extend(
                        shell.contains(&apart).then_some(u64::from(apart.to_bits()) << 32 | u64::from(other)),
                    );
                    1.0
                });
                near.sort_unstable();
                for (apart, other) in near.iter().map(|key| (f32::from_bits((key >> 32) as u32), *key as u32))
                {
                    if apart > reach {
                        break;
                    }
                    let wall = HalfSpace::nearer::<D>(site, sites[other as usize]);
                    if wall.offset.is_nan() {
                        // Of sites that coincide, the first has the cell.
                        if other < own {
                            (cell, reach) = (Default::default(), 0.0);
                        }
                    } else if cell.clip(wall, self.snap()) {
                        walls.push(wall);
                        reach = 4.0
                            * cell
                                .corners()
                                .fold(0.0, |most: f32, at| most.at_least((at - site).length_squared()));
                    }
                }
                shell = shell.end..(4.0 * shell.end).at_most(1.01 * reach).at_least(1.01 * shell.end);
            }
            match self.wholes {
                _ if cell.corners().next().is_none() => {}
                [_] => self.add_piece([(0, &cell)].into_iter()),
                _ => self.cut_out(&walls, bounds_of::<D>(&cell)),
            }
        }
    }

    /// Makes pieces of all that is within some walls, which hold nothing outside these bounds.
    fn cut_out(&mut self, walls: &[HalfSpace], bounds: Aabb<D>) {
        let mut parts = Vec::new();
        self.tree.visit(bounds, Vector::zero(), |source| {
            let mut part = self.wholes[source as usize].clone();
            walls.iter().for_each(|&wall| _ = part.clip(wall, self.snap()));
            parts.extend(Some((source, part)).filter(|(_, part)| part.corners().next().is_some()));
            1.0
        });
        parts.sort_unstable_by_key(|&(source, _)| source);

        let corners: Vec<Vec<_>> = parts.iter().map(|(_, part)| part.corners().collect()).collect();
        let boxes: Vec<_> = parts.iter().map(|(_, part)| bounds_of::<D>(part)).collect();
        let (tree, gap, mut is_taken) = (PartTree::new(&boxes), TOUCH * self.size, vec![false; parts.len()]);
        let convex =
            |part: usize| crate::Convex::<D> { core: crate::Core::Points(&corners[part]), radius: 0.0 };
        for first in 0..parts.len() {
            let mut group = Vec::from_iter((!std::mem::replace(&mut is_taken[first], true)).then_some(first));
            let mut next = 0;
            while let Some(&part) = group.get(next) {
                tree.visit(boxes[part].grown(gap), Vector::zero(), |other| {
                    let other = other as usize;
                    if !is_taken[other]
                        && distance(convex(part), convex(other), Pose::identity()).distance <= gap
                    {
                        is_taken[other] = true;
                        group.push(other);
                    }
                    1.0
                });
                next += 1;
            }
            group.sort_unstable();
            self.add_piece(group.iter().map(|&part| (parts[part].0, &parts[part].1)));
        }
    }

    fn add_piece<'p>(&mut self, parts: impl Iterator<Item = (u32, &'p D::Polytope)> + Clone) {
        let origin =
            parts.clone().map(|(_, part)| bounds_of::<D>(part)).fold(Aabb::empty(), Aabb::union).center();
        let chip = |(source, part): (u32, &D::Polytope)| {
            Some(Chip {
                source,
                geometry: part.geometry(origin)?,
                polytope: self.keeps_faces.then(|| part.clone()),
            })
        };
        let chips: Vec<_> = parts.filter_map(chip).collect();
        self.pieces.extend((!chips.is_empty()).then_some(Piece { origin, chips }));
    }
}

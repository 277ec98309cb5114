//! Compounds: many convex members under one tree, as one geometry.

mod cells;
mod contact;
mod query;

use std::fmt;
use std::sync::{Arc, OnceLock};

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{
    Aabb, Columns, Dim, Error, Inertia, Lanes, Pose, Rotation, StateHasher, Stored, Vector,
};

pub(crate) use self::contact::{Buffers, collide};
pub use self::query::any_convex;
pub(crate) use self::query::{may_meet, padded};
use crate::cut::Facing;
use crate::d3::Moments;
use crate::{Block, Class, Cut, Extent, Geometry, MassProperties, PartTree, Portion, Voxels};

/// The most members of a compound.
pub const MAX_MEMBERS: usize = 1 << 20;
/// The bounds of more members than this are those of their box.
const FEW_MEMBERS: usize = 32;

/// A convex geometry, and where it lies in a compound.
#[derive(Clone, Debug, PartialEq)]
pub struct Member<D: Dim, G> {
    /// Its form.
    pub geometry: G,
    /// Its frame in that of the compound.
    pub pose: Pose<D>,
}

struct Layout<D: Dim, G> {
    members: Box<[Member<D, G>]>,
    tree: PartTree<D>,
    /// The cells of each member, if it stands for a grid.
    blocks: Box<[Block]>,
}

/// A solid of convex members, which may touch or overlap.
pub struct Compound<D: Dim, G> {
    /// That of a grid is made on first use.
    layout: OnceLock<Layout<D, G>>,
    cells: Option<(Voxels, Moments)>,
    pub(crate) mass: MassProperties<D>,
    /// Whether that is the mass of some solid that the members only come close to.
    is_mass_given: bool,
    /// The members' volumes, summed.
    bulk: f32,
    pub(crate) extent: Extent<D>,
    /// The area that it turns to each axis.
    areas: D::Vector<f32>,
    pub(crate) hash: u64,
}

impl<D: Dim, G: Geometry<D>> Member<D, G> {
    fn bounds(&self, frame: D::Rotation<f32>) -> Aabb<D> {
        self.geometry.bounds(frame * self.pose.rotation).moved_outward(frame.rotate(self.pose.position))
    }

    fn check(&self) -> Result<(), Error> {
        self.geometry.validate()?;
        if self.geometry.class() != Class::Convex {
            return Err(invalid("a part of a compound", "terrain", "convex, or a compound"));
        }
        let mut lengths = (0..D::AXES).map(|axis| self.pose.rotation.rotate(Vector::unit(axis)).length());
        lengths.try_for_each(|length| {
            check_range("the length of the rotation of a part", length, 0.999, 1.001)
        })?;
        check_range("the length of the offset of a part", self.pose.position.length(), 0.0, 2.0 * MAX_EXTENT)
    }
}

impl<D: Dim, G: Geometry<D> + Cut<D>> Compound<D, G> {
    /// Members that are compounds are replaced by their own. Without a `mass`, each member counts in full.
    pub fn new(members: Vec<Member<D, G>>, mass: Option<MassProperties<D>>) -> Result<Self, Error> {
        let count = |member: &Member<D, G>| member.geometry.compound().map_or(1, |own| own.members().len());
        match members.iter().map(count).fold(0, usize::saturating_add) {
            0 => return Err(invalid("the number of a compound's parts", 0, "at least 1")),
            1..=MAX_MEMBERS => {}
            count => {
                return Err(limit(
                    "the number of a compound's parts",
                    count,
                    format_args!("at most {MAX_MEMBERS}"),
                ));
            }
        }
        let mut flat = Vec::with_capacity(members.len());
        for outer in members {
            match outer.geometry.compound() {
                Some(inner) => {
                    outer.geometry.validate()?;
                    flat.extend(
                        inner.members().iter().map(|own| Member {
                            geometry: own.geometry.clone(),
                            pose: outer.pose * own.pose,
                        }),
                    );
                }
                None => flat.push(outer),
            }
        }
        flat.iter().try_for_each(Member::check)?;
        let boxes: Vec<_> = flat.iter().map(|member| member.bounds(Rotation::IDENTITY)).collect();
        let tree = PartTree::new(&boxes);
        let core = tree.bounds();
        check_range("a coordinate of a compound", core.max.upper(-core.min).greatest(), 0.0, MAX_EXTENT)?;

        let sum = sum_of(&flat, core.center());
        if let Some(mass) = mass {
            check_range("the volume of a compound", mass.volume, 0.0, f32::MAX)?;
            check_range("the distance of a compound's centre", mass.center.length(), 0.0, 2.0 * MAX_EXTENT)?;
            check_range(
                "the inertia of a compound",
                mass.unit_inertia.apply(Vector::uniform(1.0)).length(),
                0.0,
                1e12,
            )?;
        }
        let (mut hasher, mut areas) = (StateHasher::default(), D::Vector::<f32>::zero());
        let mut extent = Extent { core, radius: 0.0, outer_radius: 0.0, inner_radius: 0.0, curved: false };
        for Member { geometry, pose } in &flat {
            let (own, share) =
                (geometry.extent(), geometry.mass_properties().volume * sum.volume.inverse_or_zero());
            let reach = (pose.apply(own.core.center()) - core.center()).length() + own.outer_radius;
            extent.outer_radius = extent.outer_radius.at_least(reach.at_most(core.half_extents().length()));
            // A sliver among thick members lets nothing through, so it does not count as the least would.
            extent.inner_radius += own.inner_radius * share;
            extent.curved |= own.curved;
            areas +=
                Vector::from_axes(|axis| geometry.silhouette(pose.rotation.unrotate(Vector::unit(axis))));
            geometry.hash_state(&mut hasher);
            hasher.records(&[*pose]);
        }
        let (is_mass_given, mass) = (mass.is_some(), mass.unwrap_or(sum));
        hasher.records(&[mass.volume]);
        hasher.records(&[mass.center]);
        hasher.records(&[mass.unit_inertia]);
        // Members hide each other.
        let size = core.max - core.min;
        let face = |axis: usize| (1..D::AXES).map(|next| size.axis((axis + next) % D::AXES)).product();
        let (areas, hash) = (areas.lower(Vector::from_axes(face)), hasher.finish());
        let layout = Layout { members: flat.into(), tree, blocks: Box::default() }.into();
        Ok(Self { layout, cells: None, mass, is_mass_given, bulk: sum.volume, extent, areas, hash })
    }

    /// A member that is turned is stretched as the hull that `hull_of` makes of its surface.
    pub(crate) fn scaled(
        &self,
        factors: D::Vector<f32>,
        hull_of: impl Fn(&[D::Vector<f32>]) -> Result<G, Error>,
    ) -> Result<Self, Error> {
        let is_even = factors.least() == factors.greatest() && factors.least() > 0.0;
        if let Some(cells) = self.cells() {
            let refusal = || {
                invalid(
                    "a voxel grid's scale",
                    format_args!("{factors:?}"),
                    "above 0 and the same on each axis",
                )
            };
            return is_even.then(|| cells.scaled(factors.least()).map(Self::of_cells)).ok_or_else(refusal)?;
        }
        let scale = |Member { geometry, pose }: &Member<D, G>| {
            let position = pose.position.times(factors);
            if is_even || pose.rotation.distance(Rotation::IDENTITY) == 0.0 {
                return Ok(Member { geometry: geometry.scaled(factors)?, pose: Pose { position, ..*pose } });
            }
            let mut points = Vec::new();
            geometry.visit_triangles(&mut |corners| {
                points.extend(corners.map(|at| pose.rotation.rotate(at).times(factors)))
            });
            Ok(Member { geometry: hull_of(&points)?, pose: Pose { position, ..Pose::identity() } })
        };
        let members: Vec<_> = self.members().iter().map(scale).collect::<Result<_, Error>>()?;
        let mass = self.is_mass_given.then(|| {
            let (sum, center) =
                (sum_of(&members, self.mass.center.times(factors)), self.mass.center.times(factors));
            let unit_inertia = if is_even {
                self.mass.unit_inertia * (factors.least() * factors.least())
            } else {
                sum.unit_inertia
            };
            MassProperties { volume: sum.volume * (self.mass.volume / self.bulk), center, unit_inertia }
        });
        Self::new(members, mass)
    }

    /// [`Cut::below`].
    pub(crate) fn below(&self, up: D::Vector<f32>, height: f32) -> Portion<D> {
        let add = |sum: Portion<D>, Member { geometry, pose }: &Member<D, G>| {
            let own = geometry.below(pose.rotation.unrotate(up), height - up.dot(pose.position));
            sum + Portion { moment: pose.rotation.rotate(own.moment), ..own }.moved(pose.position)
        };
        let (sum, share) = (
            self.members().iter().fold(Portion::default(), add),
            self.mass.volume * self.bulk.inverse_or_zero(),
        );
        Portion { volume: sum.volume * share, moment: sum.moment * share }
    }

    /// [`Cut::silhouette`], as that of an ellipsoid with the same ones along the axes.
    pub(crate) fn silhouette(&self, direction: D::Vector<f32>) -> f32 {
        self.areas.times(direction).length()
    }

    /// [`Cut::frontal_areas`].
    pub(crate) fn frontal_areas(&self) -> [D::Vector<f32>; 3] {
        Facing::<D>::along_axes(self.areas).roots()
    }
}

impl<D: Dim, G: Geometry<D>> Compound<D, G> {
    #[inline]
    fn layout(&self) -> &Layout<D, G> {
        self.layout.get_or_init(|| self.lay_out_cells())
    }

    /// Its members, whose places are the `part` of hits and contacts.
    #[inline]
    pub fn members(&self) -> &[Member<D, G>] {
        &self.layout().members
    }

    /// The middle of its bounds.
    pub fn middle(&self) -> D::Vector<f32> {
        self.extent.core.center()
    }

    /// The mass that it was made with, if any.
    pub fn given_mass(&self) -> Option<MassProperties<D>> {
        self.is_mass_given.then_some(self.mass)
    }

    pub(crate) fn bounds(&self, rotation: D::Rotation<f32>) -> Aabb<D> {
        if self.cells.is_none() && self.members().len() <= FEW_MEMBERS {
            return self
                .members()
                .iter()
                .map(|member| member.bounds(rotation))
                .fold(Aabb::empty(), Aabb::union);
        }
        self.extent.core.posed(Pose { rotation, ..Pose::identity() })
    }

    pub(crate) fn shared_memory(self: &Arc<Self>) -> (usize, usize) {
        let laid_out = self.layout.get().map_or(0, |Layout { members, tree, blocks }| {
            let heavy = members.iter().filter_map(|member| member.geometry.shared_memory()).map(|own| own.1);
            size_of_val(&**members) + size_of_val(&**blocks) + tree.memory_bytes() + heavy.sum::<usize>()
        });
        (Arc::as_ptr(self).addr(), laid_out + self.cells().map_or(0, |cells| cells.shared_memory().1))
    }

    pub(crate) fn visit_lines(&self, visit: &mut dyn FnMut([D::Vector<f32>; 2])) {
        for Member { geometry, pose } in self.members() {
            geometry.visit_lines(&mut |ends| visit(ends.map(|end| pose.apply(end))));
        }
    }

    pub(crate) fn visit_triangles(&self, visit: &mut dyn FnMut([D::Vector<f32>; 3])) {
        for Member { geometry, pose } in self.members() {
            geometry.visit_triangles(&mut |corners| visit(corners.map(|corner| pose.apply(corner))));
        }
    }
}

/// The mass of some members that lie around a point. Sums by halves lose little to rounding.
fn sum_of<D: Dim, G: Geometry<D>>(members: &[Member<D, G>], middle: D::Vector<f32>) -> MassProperties<D> {
    if let [Member { geometry, pose }] = members {
        let own = geometry.mass_properties();
        let center = if own.volume > 0.0 { pose.apply(own.center) } else { middle };
        return MassProperties { center, unit_inertia: own.unit_inertia.rotated(pose.rotation), ..own };
    }
    let (first, second) = members.split_at(members.len() / 2);
    sum_of(first, middle).plus(sum_of(second, middle))
}

impl<D: Dim, G: Geometry<D>> PartialEq for Compound<D, G> {
    fn eq(&self, other: &Self) -> bool {
        let is_alike =
            || self.cells() == other.cells() && (self.cells.is_some() || self.members() == other.members());
        std::ptr::eq(self, other) || (self.hash == other.hash && is_alike())
    }
}

impl<D: Dim, G: Geometry<D>> fmt::Debug for Compound<D, G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cells() {
            Some(cells) => cells.fmt(out),
            None => write!(out, "Compound of {} parts", self.members().len()),
        }
    }
}

rockslide_core::stored!([D: Dim, G: Stored] struct Member<D, G> { geometry, pose });
rockslide_core::stored!([D: Dim] struct MassProperties<D> { volume, center, unit_inertia });

impl<D: Dim, G: Geometry<D> + Cut<D>> Stored for Compound<D, G> {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.hash);
        }
        out.put("cells", &self.cells().cloned());
        if self.cells.is_none() {
            out.put_list("members", self.members());
            out.put("mass", &self.given_mass());
        }
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        if input.is_within("members") {
            return Err(input.fault("is a compound within a compound"));
        }
        match input.take("cells")? {
            Some(cells) => Ok(Self::of_cells(cells)),
            None => Self::new(input.take("members")?, input.take("mass")?),
        }
    }
}

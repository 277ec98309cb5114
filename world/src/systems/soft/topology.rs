//! A rest mesh made ready for the solver: measured at rest, coloured and cut into tiles, once.

use std::sync::Arc;

use rockslide_core::{Lanes, StateHash, StateHasher, Vector};
use rockslide_solver::Palette;

use super::RestMesh;
use super::tuning::FLATTEST_CREASE;
use crate::space::{Space, determinant, edges};

/// The most particles that one worker takes at once. It sets the order of solving, and so steers results.
pub(super) const TILE_LEN: usize = 2048;

/// One constraint within a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constraint<const N: usize> {
    pub ends: [u32; N],
    pub colour: u8,
    /// Its length at rest, or the determinant of a cell.
    pub rest: f32,
}

/// The constraints that lie within one tile, or those that lie across tiles.
#[derive(Debug, Default)]
pub(super) struct ConstraintSet {
    pub links: Vec<Constraint<2>>,
    pub braces: Vec<Constraint<2>>,
    /// Each keeps the length of the sum of its ends' positions, weighted so.
    pub bends: Vec<(Constraint<4>, [f32; 4])>,
    /// The bends that are not flat at rest. Each has the sign of its sum along its [`fold_normal`] too.
    pub creases: Vec<(Constraint<4>, [f32; 4], f32)>,
    /// In 2D the last corner is the first again.
    pub cells: Vec<Constraint<4>>,
}

/// A rest mesh and all that follows from it.
#[derive(Debug, Default)]
pub(super) struct Topology<D: Space> {
    pub rest_mesh: RestMesh<D>,
    hash: u64,
    pub tiles: Vec<ConstraintSet>,
    pub seam: ConstraintSet,
    /// The rest mesh's surface, or else the boundary of its cells.
    pub surface: Vec<u32>,
    /// The determinant of what a closed surface holds at rest, which is negative if it faces inward.
    pub enclosed: Option<f32>,
    /// The volume of its cells, or else of what its surface holds.
    pub volume: f32,
    /// The mean silhouette of a closed surface at rest, were it convex: by Cauchy, a fixed share of its area.
    pub silhouette: Option<f32>,
    pub mass: f32,
    pub mean_link: f32,
}

/// A topology, which never changes, so that snapshots share it.
#[derive(Clone, Default)]
pub(crate) struct SharedTopology<D: Space>(pub(super) Option<Arc<Topology<D>>>);

impl<D: Space> SharedTopology<D> {
    #[inline]
    pub(super) fn get(&self) -> &Topology<D> {
        self.0.as_deref().expect("only a free slot has no topology")
    }
}

impl<D: Space> StateHash for SharedTopology<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.as_ref().map_or(0, |topology| topology.hash));
    }
}

impl<D: Space> Topology<D> {
    /// The rest mesh must be valid.
    pub fn new(rest_mesh: RestMesh<D>) -> Self {
        let count = rest_mesh.points.len();
        let mut topology = Self { hash: rest_mesh.state_hash(), ..Self::default() };
        topology.tiles.resize_with(count.div_ceil(TILE_LEN), ConstraintSet::default);

        let mut palette = Palette::new(count);
        for (links, are_braces) in [(&rest_mesh.links, false), (&rest_mesh.braces, true)] {
            for &ends in links {
                let link = Constraint { ends, colour: palette.claim(&ends), rest: rest_mesh.length_of(ends) };
                let set = topology.set_of(&ends);
                if are_braces { &mut set.braces } else { &mut set.links }.push(link);
            }
        }
        palette.reset(count);
        for &ends in &rest_mesh.bends {
            let points = ends.map(|end| rest_mesh.point(end) - rest_mesh.point(ends[0]));
            let shares = nearest_shares::<D>(points);
            let (gap, [a, b, c, d]) = (weighted::<D>(points, shares), points);
            let bend = Constraint { ends, colour: palette.claim(&ends), rest: gap.length() };
            let height = fold_normal::<D, f32>([b - a, d - c]).dot(gap);
            if height.abs() > (0.5 * bend.rest).at_least(FLATTEST_CREASE * (b - a).length()) {
                topology.set_of(&ends).creases.push((bend, shares, height.signum()));
            } else {
                topology.set_of(&ends).bends.push((bend, shares));
            }
        }
        palette.reset(count);
        for cell in rest_mesh.each_cell() {
            let ends = std::array::from_fn(|corner| cell[corner % cell.len()]);
            let rest = determinant::<D>(rest_mesh.edges_of(cell));
            topology.set_of(cell).cells.push(Constraint { ends, colour: palette.claim(cell), rest });
        }

        topology.surface =
            if rest_mesh.surface.is_empty() { boundary(&rest_mesh) } else { rest_mesh.surface.clone() };
        topology.rest_mesh = rest_mesh;
        let rest_mesh = &topology.rest_mesh;
        let offset = |a: u32, b: u32| rest_mesh.point(b) - rest_mesh.point(a);
        topology.enclosed = is_closed(&topology.surface, D::AXES)
            .then(|| enclosed::<D>(&topology.surface, offset))
            .filter(|&enclosed| enclosed != 0.0);
        topology.volume = topology.volume_with(offset);
        let area = |face: &[u32]| {
            let [a, b, c] = D::gradients(edges::<D>(|corner| offset(face[0], face[corner])));
            (a + b + c).length()
        };
        let share = D::UNIT_SILHOUETTE / (D::CELLS_PER_BOX * D::UNIT_BALL);
        topology.silhouette =
            topology.enclosed.map(|_| share * sum(topology.surface.chunks_exact(D::AXES).map(area)));
        topology.mass = sum(rest_mesh.masses.iter().copied());
        let lengths = rest_mesh.links.iter().map(|&link| rest_mesh.length_of(link));
        topology.mean_link = sum(lengths) / rest_mesh.links.len().max(1) as f32;
        topology
    }

    fn set_of(&mut self, ends: &[u32]) -> &mut ConstraintSet {
        let tile = ends[0] as usize / TILE_LEN;
        if ends.iter().all(|&end| end as usize / TILE_LEN == tile) {
            &mut self.tiles[tile]
        } else {
            &mut self.seam
        }
    }

    /// The volume of the cells or within the surface, given the offset from one particle to another.
    pub fn volume_with(&self, offset: impl Fn(u32, u32) -> D::Vector<f32>) -> f32 {
        let cells = self.tiles.iter().chain([&self.seam]).flat_map(|set| &set.cells);
        let of_cell = |cell: &Constraint<4>| {
            determinant::<D>(edges::<D>(|edge| offset(cell.ends[0], cell.ends[edge + 1])))
                * cell.rest.signum()
        };
        let determinant = match self.enclosed {
            Some(rest) if self.rest_mesh.cells.is_empty() => {
                enclosed::<D>(&self.surface, &offset) * rest.signum()
            }
            _ => sum(cells.map(of_cell)),
        };
        determinant / D::CELLS_PER_BOX
    }
}

fn sum(terms: impl Iterator<Item = f32>) -> f32 {
    terms.fold(0.0, |sum, term| sum + f64::from(term)) as f32
}

fn enclosed<D: Space>(surface: &[u32], offset: impl Fn(u32, u32) -> D::Vector<f32>) -> f32 {
    let cone = |face: &[u32]| determinant::<D>(edges::<D>(|corner| offset(surface[0], face[corner])));
    sum(surface.chunks_exact(D::AXES).map(cone))
}

pub(super) fn weighted<D: Space>(points: [D::Vector<f32>; 4], shares: [f32; 4]) -> D::Vector<f32> {
    points[0] * shares[0] + points[1] * shares[1] + points[2] * shares[2] + points[3] * shares[3]
}

/// The direction across both segments of a bend, or zero for a kink in 3D, which has no sides.
#[inline(always)]
pub(super) fn fold_normal<D: Space, L: Lanes>([first, second]: [D::Vector<L>; 2]) -> D::Vector<L> {
    D::gradients([first, second, second])[D::AXES - 1].direction_or(Vector::zero())
}

/// The weights that give the offset between the nearest points of two segments. The second may be a point.
fn nearest_shares<D: Space>([a, b, c, d]: [D::Vector<f32>; 4]) -> [f32; 4] {
    let (first, second, between) = (b - a, d - c, a - c);
    let along_first = first.direction_or(Vector::zero());
    let across = second - along_first * second.dot(along_first);
    let on_second = (across.dot(between) * across.length_squared().inverse_or_zero()).within(0.0, 1.0);
    let on_first = (first.dot(second * on_second - between) / first.length_squared()).within(0.0, 1.0);
    [1.0 - on_first, on_first, on_second - 1.0, -on_second]
}

/// Each side of each simplex: its corners in order of index, and whether that order faces inward.
fn sides(simplices: &[u32], corners: usize, is_inverted: impl Fn(&[u32]) -> bool) -> Vec<([u32; 3], bool)> {
    let mut sides = Vec::new();
    for simplex in simplices.chunks_exact(corners) {
        let is_inverted = is_inverted(simplex);
        for left_out in 0..corners {
            let kept = |corner: usize| simplex.get(corner + usize::from(corner >= left_out)).copied();
            let mut side: [u32; 3] = std::array::from_fn(|corner| kept(corner).unwrap_or(u32::MAX));
            let swaps = [(0, 1), (0, 2), (1, 2)].into_iter().filter(|&(a, b)| side[a] > side[b]).count();
            side.sort_unstable();
            sides.push((side, ((left_out + swaps) % 2 == 1) != is_inverted));
        }
    }
    sides.sort_unstable();
    sides
}

/// The faces that belong to one cell only, facing outward.
fn boundary<D: Space>(rest_mesh: &RestMesh<D>) -> Vec<u32> {
    let sides = sides(&rest_mesh.cells, D::AXES + 1, |cell| determinant::<D>(rest_mesh.edges_of(cell)) < 0.0);
    let mut surface = Vec::new();
    for same in sides.chunk_by(|a, b| a.0 == b.0) {
        if let &[(mut face, faces_inward)] = same {
            face.swap(0, usize::from(faces_inward));
            surface.extend_from_slice(&face[..D::AXES]);
        }
    }
    surface
}

/// Whether there are faces, and each side of one meets another that runs the opposite way.
fn is_closed(surface: &[u32], corners: usize) -> bool {
    let cancels = |same: &[([u32; 3], bool)]| 2 * same.iter().filter(|side| side.1).count() == same.len();
    !surface.is_empty() && sides(surface, corners, |_| false).chunk_by(|a, b| a.0 == b.0).all(cancels)
}

crate::store::heap::heap!(ConstraintSet { links braces bends creases cells });
crate::store::heap::heap!(Topology<D> { rest_mesh tiles seam surface hash enclosed volume silhouette mass mean_link });
crate::store::heap::heap!(SharedTopology<D> { 0 });

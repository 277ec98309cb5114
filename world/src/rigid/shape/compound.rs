//! What the shapes of a body add up to, and the index that lets an edit to one of many cost their logarithm.

use rockslide_collide::Geometry;
use rockslide_core::{Aabb, Inertia, Lanes, ShapeId, Vector};

use super::{Collider, ShapeProps, Shapes};
use crate::rigid::{BodyKind, Rigid};
use crate::space::Space;
use crate::store::treap::{Changed, SHORT_LIST, Treaps};
use crate::store::{BodySlot, BySlot, ShapeSlot};

/// The mass and size of some shapes, in their body's frame.
#[derive(Clone, Copy)]
pub(crate) struct Sum<D: Space> {
    pub mass: f64,
    pub center: D::Vector<f32>,
    /// About `center`, for each kilogram. That keeps it in range whatever the densities are.
    pub unit_inertia: D::Inertia<f32>,
    /// The least inner radius of the solid shapes, and of the sensors; infinite where there are none.
    pub thinnest: [f32; 2],
    /// As a mask.
    pub layers: u32,
    /// Each shape lies within `outer_radius` of a point in `cores`, and within `reach` of the body's origin.
    cores: Aabb<D>,
    outer_radius: f32,
    reach: f32,
}

impl<D: Space> Default for Sum<D> {
    fn default() -> Self {
        Self {
            mass: 0.0,
            center: Vector::zero(),
            unit_inertia: bytemuck::Zeroable::zeroed(),
            thinnest: [f32::INFINITY; 2],
            layers: 0,
            cores: Aabb::empty(),
            outer_radius: 0.0,
            reach: 0.0,
        }
    }
}

impl<D: Space> Sum<D> {
    fn of(collider: &Collider<D>, props: &ShapeProps<D>) -> Self {
        let (extent, is_sensor) = (collider.geometry.extent(), props.has(ShapeProps::<D>::SENSOR));
        let mut sum = Self {
            layers: 1 << props.filter.layer,
            cores: Aabb::point(collider.pose.apply(extent.core.center())),
            outer_radius: extent.outer_radius,
            reach: collider.reach,
            ..Self::default()
        };
        sum.thinnest[usize::from(is_sensor)] = extent.inner_radius.at_most(f32::MAX);
        let own = collider.geometry.mass_properties();
        let mass = props.mass(own.volume);
        if mass > 0.0 && own.volume > 0.0 {
            (sum.mass, sum.center) = (mass, collider.pose.apply(own.center));
            sum.unit_inertia = own.unit_inertia.rotated(collider.pose.rotation);
        } else if mass > 0.0 {
            (sum.mass, sum.center) = (mass, sum.cores.min);
            sum.unit_inertia = rod_inertia::<D>(extent.outer_radius);
        }
        sum
    }

    /// By the parallel axis theorem, with shares s and t of the mass and centres d apart: I = s Ia + t Ib + s t I(d).
    fn plus(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let [s, t] = [self.mass, other.mass].map(|own| if mass > 0.0 { (own / mass) as f32 } else { 0.0 });
        let apart = other.center - self.center;
        Self {
            mass,
            // From the heavier one, which so stays exact beside one with no mass.
            center: if s >= t { self.center + apart * t } else { other.center - apart * s },
            unit_inertia: self.unit_inertia * s
                + other.unit_inertia * t
                + Inertia::of_point(apart * (s * t).sqrt()),
            thinnest: [0, 1].map(|kind| self.thinnest[kind].at_most(other.thinnest[kind])),
            layers: self.layers | other.layers,
            cores: self.cores.union(other.cores),
            outer_radius: self.outer_radius.at_least(other.outer_radius),
            reach: self.reach.at_least(other.reach),
        }
    }

    /// The centre and inertia to give a mass that no density spreads.
    pub fn hollow(&self) -> (D::Vector<f32>, D::Inertia<f32>) {
        (self.cores.center(), rod_inertia::<D>(self.reach_from(self.cores.center())))
    }

    /// A bound on how far the shapes reach from a point. It is exact for one shape.
    fn reach_from(&self, point: D::Vector<f32>) -> f32 {
        let corner = (self.cores.max - point).upper(point - self.cores.min);
        (corner.length() + self.outer_radius).at_most(self.reach + point.length())
    }
}

/// For each kilogram, about every axis: the inertia of a rod that reaches this far from its middle.
fn rod_inertia<D: Space>(reach: f32) -> D::Inertia<f32> {
    Inertia::from_moments(Vector::uniform(reach * reach / 3.0))
}

/// The trees over the shapes of the bodies that have many.
#[derive(Default)]
pub(crate) struct Compounds<D: Space> {
    trees: Treaps,
    /// By shape: the sum of its subtree, unless its body is fixed.
    sums: BySlot<ShapeId, Sum<D>>,
}

crate::store::heap::heap!(Compounds<D> { trees sums });

impl<D: Space> Clone for Compounds<D> {
    fn clone(&self) -> Self {
        Self { trees: self.trees.clone(), sums: self.sums.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.trees.clone_from(&source.trees);
        self.sums.clone_from(&source.sums);
    }
}

impl<D: Space> Compounds<D> {
    /// Call when a body changes its kind or all of its shapes.
    pub fn forget(&mut self, body: BodySlot) {
        self.trees.forget(body.get());
    }

    pub fn clear_page(&mut self, page: u32) {
        self.trees.clear_page(page);
        self.sums.clear_page(page);
    }

    pub fn clear_page_of_bodies(&mut self, page: u32) {
        self.trees.clear_page_of_owners(page);
    }
}

impl<D: Space> Rigid<D> {
    /// The sum of all shapes of a body that is not fixed.
    pub fn sum_of_shapes(&mut self, body: BodySlot) -> Sum<D> {
        match self.has_many_shapes(body).then(|| self.index_shapes(body)) {
            Some(root) => self.shapes.compounds.sums[root],
            None => self.sums_of(body).reduce(Sum::plus).unwrap_or_default(),
        }
    }

    /// How far the shapes with this sum reach from a point. Those of a large compound may reach less far.
    pub fn reach_of_shapes(&self, body: BodySlot, sum: &Sum<D>, point: D::Vector<f32>) -> f32 {
        let info = &self.bodies.info[body];
        if info.first_shape == info.last_shape || self.has_many_shapes(body) {
            return sum.reach_from(point);
        }
        self.sums_of(body).map(|own| own.reach_from(point)).fold(0.0, f32::at_least)
    }

    fn sums_of(&self, body: BodySlot) -> impl Iterator<Item = Sum<D>> {
        self.shapes_of(body)
            .map(|shape| Sum::of(&self.shapes.colliders[shape], &self.shapes.info[shape].props))
    }

    fn has_many_shapes(&self, body: BodySlot) -> bool {
        self.shapes_of(body).nth(SHORT_LIST).is_some()
    }

    /// The highest of a body's shapes that is below a slot, or `NO_SLOT`.
    pub(super) fn shape_before(&mut self, body: BodySlot, slot: ShapeSlot) -> ShapeSlot {
        let info = &self.bodies.info[body];
        if info.last_shape < slot {
            return info.last_shape;
        }
        if slot < info.first_shape || !self.has_many_shapes(body) {
            return self.shapes_of(body).take_while(|&shape| shape < slot).last().unwrap_or(ShapeSlot::NONE);
        }
        self.index_shapes(body);
        ShapeSlot::new(self.shapes.compounds.trees.before(body.get(), slot.get()))
    }

    /// The root of the tree of a body that has shapes.
    fn index_shapes(&mut self, body: BodySlot) -> ShapeSlot {
        if self.shapes.compounds.trees.root(body.get()).is_none() {
            let shapes: Vec<ShapeSlot> = self.shapes_of(body).collect();
            self.edit_tree(body, |trees, changed| {
                trees.build(body.get(), shapes.into_iter().map(ShapeSlot::get), changed)
            });
        }
        self.shapes.compounds.trees.root(body.get()).map_or(ShapeSlot::NONE, ShapeSlot::new)
    }

    /// Call after a shape is added or changed.
    pub(super) fn reindex_shape(&mut self, body: BodySlot, shape: ShapeSlot) {
        self.edit_tree(body, |trees, changed| trees.insert(body.get(), shape.get(), changed));
    }

    /// Call when a shape is taken off its body.
    pub(super) fn unindex_shape(&mut self, body: BodySlot, shape: ShapeSlot) {
        self.edit_tree(body, |trees, changed| trees.remove(body.get(), shape.get(), changed));
    }

    fn edit_tree(&mut self, body: BodySlot, edit: impl FnOnce(&mut Treaps, Changed)) {
        let Shapes { colliders, info, compounds: Compounds { trees, sums }, .. } = &mut self.shapes;
        let is_summed = self.bodies.info[body].props.kind() != BodyKind::Fixed;
        edit(trees, &mut |shape, children| {
            if is_summed {
                let (shape, children) = (ShapeSlot::new(shape), children.map(ShapeSlot::new));
                let beneath =
                    children.into_iter().filter(|&child| child != ShapeSlot::NONE).map(|child| sums[child]);
                let sum = beneath.fold(Sum::of(&colliders[shape], &info[shape].props), Sum::plus);
                sums.grow_to(shape.index() + 1);
                sums[shape] = sum;
            }
        });
    }
}

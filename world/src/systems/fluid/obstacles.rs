//! Finding the shapes and the faces of soft bodies that the particles of a pool may meet in a step.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::Geometry;
use rockslide_core::{Lanes, Rotation, ShellSort, Vector, tuning};
use rockslide_fluid::tuning::SEEPAGE_GAPS;
use rockslide_fluid::{Form, Obstacle, Surface, Surroundings};

use super::coupling::{Load, Skin};
use super::islands::course;
use super::solids::Solid;
use super::step::Basin;
use super::tuning::{SPEED_GROWTH, SPEED_SLACK, WADING_DENSITY};
use super::{FluidProps, Fluids};
use crate::rigid::{BodyProps, Filter, Material, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};
use crate::systems::soft::{SoftBodies, SoftBodySlot};

/// The world, as a pool sees it.
pub(super) struct Environment<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub fluids: &'a [FluidProps],
    pub skins: &'a [Skin],
}

impl<D: Space> Surroundings<D> for Environment<'_, D> {
    type Geometry = D::Geometry;

    #[inline]
    fn geometry(&self, shape: u32) -> &D::Geometry {
        &self.rigid.collider(ShapeSlot::new(shape)).geometry
    }

    #[inline]
    fn surface(
        &self,
        form: &Form<D>,
        part: u32,
        material: usize,
        normal: D::Vector<f32>,
        distance: f32,
    ) -> Option<Surface<D>> {
        let (fluid, layers) = (&self.fluids[material], &self.rigid.settings().layer_matrix);
        let friction_on = |other: &Material<D>| match fluid.friction {
            0.0 => 0.0,
            friction => Material { friction, ..Material::default() }.mixed_with(other).friction,
        };
        match *form {
            Form::Shape { shape, .. } => {
                let props = self.rigid.shape_props(ShapeSlot::new(shape));
                let is_let_through =
                    props.has(ShapeProps::<D>::ONE_WAY) && (props.faces_away(normal) || distance < 0.0);
                (fluid.filter.allows(&props.filter, layers) && !is_let_through).then(|| {
                    let wall = self.rigid.material(ShapeSlot::new(shape), part);
                    let velocity = D::surface_velocity(wall.surface_velocity, Rotation::IDENTITY, normal);
                    Surface { friction: friction_on(wall), velocity }
                })
            }
            Form::Face { body, .. } => {
                let Skin { ref filter, friction, .. } = self.skins[body as usize];
                let friction = friction_on(&Material { friction, ..Material::default() });
                fluid.filter.allows(filter, layers).then_some(Surface { friction, velocity: Vector::zero() })
            }
        }
    }
}

/// The search of one pool.
struct Search<'a, D: Space> {
    rigid: &'a Rigid<D>,
    soft: &'a SoftBodies<D>,
    fluids: &'a [FluidProps],
    dt: f32,
    /// No point of any rigid body is faster.
    fastest: f32,
    /// The mean velocity of the fluids.
    flow: D::Vector<f32>,
    /// How far a particle feels, and how far it may go.
    range: f32,
    way: f32,
}

impl<D: Space> Search<'_, D> {
    fn meets(&self, filter: &Filter) -> bool {
        self.fluids.iter().any(|fluid| fluid.filter.allows(filter, &self.rigid.settings().layer_matrix))
    }
}

/// The memory of the search.
#[derive(Default)]
pub(super) struct Finder<D: Space> {
    /// Some bounds that hold particles of a block, for each block in turn.
    boxes: Vec<(u32, WorldBox<D>)>,
    /// What is near each block.
    shapes: Vec<(BodySlot, ShapeSlot, u32)>,
    soft_bodies: Vec<(SoftBodySlot, u32)>,
    near: Vec<SoftBodySlot>,
    /// That of each rigid mover.
    bodies: Vec<BodySlot>,
}

crate::store::heap::heap!(Finder<D> { boxes shapes soft_bodies near bodies });

impl<D: Space> Finder<D> {
    /// Gives a loaded pool its obstacles. Returns the speed of the fastest wall against the flow, and the speed to which
    /// particles must be held if they are to meet no other.
    pub fn find(
        &mut self,
        basin: &mut Basin<D>,
        fluids: &Fluids<D>,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        dt: f32,
        fastest: f32,
    ) -> [f32; 2] {
        let Basin { slots, props, pool, partners, len, .. } = basin;
        self.boxes.clear();
        for block in 0..pool.block_count() {
            pool.visit_bounds(block, &mut |origin, bounds| {
                self.boxes.push((block as u32, WorldBox::at(origin, bounds)))
            });
        }
        let mut search =
            Search { rigid, soft, fluids: props, dt, fastest, flow: Vector::zero(), range: 0.0, way: 0.0 };
        let (mut top_speed, mut slack, mut mass) = (0.0, 0.0, 0.0);
        for (fluid, material) in slots.iter().map(|&slot| &fluids.slots.all[slot]).zip(&pool.materials) {
            search.flow += fluid.flow.velocity * (fluid.len() as f32 / *len as f32);
            search.range = fluid.feeling_range().at_least(search.range);
            top_speed = fluid.top_speed.at_least(top_speed);
            slack = (SPEED_SLACK * material.ripple_speed() + material.gravity.length() * dt).at_least(slack);
            mass += material.density * material.volume() * fluid.len() as f32;
        }
        let slack = slack + pool.strongest_pull() * dt;
        let limit = |speed: f32| {
            (SPEED_GROWTH * speed + slack)
                .at_most(rigid.settings().max_speed)
                .at_most(0.999 * tuning::MAX_SPEED)
        };
        search.way = limit(top_speed) * dt;
        let speeds = self.gather(&search);
        let blow = self.blow(&search);
        let [wall_speed, against_flow] = speeds.map(|speed| speed.at_least(blow));
        let max_speed = limit(top_speed.at_least(wall_speed));
        if wall_speed > top_speed {
            search.way = max_speed * dt;
            self.gather(&search);
        }

        let density = props.iter().fold(0.0, |densest, own| own.density.at_least(densest));
        let liquids = props.iter().filter(|own| !own.is_sand());
        let wading = WADING_DENSITY * liquids.clone().fold(0.0, |densest, own| own.density.at_least(densest));
        partners.clear(
            props.iter().fold(f32::MAX, |finest, own| own.spacing.at_most(finest)),
            props.iter().any(FluidProps::is_sand),
        );
        partners.blow = blow;
        for &slot in slots.iter() {
            partners.loads.extend(&fluids.slots.all[slot].loads);
        }
        partners.loads.shell_sort_by_key(Load::key);
        partners.loads.dedup_by_key(|load| load.key());
        self.bodies.clear();
        for on_body in self.shapes.chunk_by(|a, b| a.0 == b.0) {
            let (body, shape, _) = on_body[0];
            self.bodies.push(body);
            let least_mass = if rigid.body_info(body).props.has(BodyProps::WALKS) {
                wading * rigid.collider(shape).geometry.mass_properties().volume
            } else {
                0.0
            };
            let mover = partners.add_body(
                rigid,
                body,
                [density, mass, least_mass],
                (search.flow, dt),
                &mut pool.movers,
            );
            let (center, moves) = (pool.movers[mover as usize].center, rigid.row(body).is_some());
            for blocks in on_body.chunk_by(|a, b| a.1 == b.1) {
                let form = Form::Shape {
                    shape: blocks[0].1.get(),
                    pose: rigid.shape_pose_from(center, blocks[0].1),
                };
                blocks
                    .iter()
                    .for_each(|&(.., block)| pool.bring_near(block as usize, pool.obstacles.len() as u32));
                pool.obstacles.push(Obstacle { form, movers: [mover; 3], moves });
            }
        }
        let widest_gap = SEEPAGE_GAPS[1] * liquids.fold(0.0, |coarsest, own| own.spacing.at_least(coarsest));
        for (mover, &body) in
            pool.movers.iter_mut().zip(&self.bodies).filter(|own| own.0.yields && widest_gap > 0.0)
        {
            if let Some(solid) = Solid::of(rigid, body, mover.center) {
                mover.seat = solid.seat(widest_gap, &self.bodies, |filter| search.meets(filter));
                let walks = rigid.body_info(body).props.has(BodyProps::WALKS);
                mover.buoy = (!walks).then(|| solid.buoy(mover.acceleration.linear, search.flow));
            }
        }
        for places in self.soft_bodies.chunk_by(|a, b| a.0 == b.0) {
            let body = soft.get(places[0].0);
            let (skin, first) = partners.add_soft_body((rigid, soft), places[0].0, &mut pool.movers);
            let (radius, moves) = (body.radius(rigid.settings()), body.is_awake != 0);
            let margin = radius + search.range + search.way * if moves { 2.0 } else { 1.0 };
            for corners in body.faces() {
                let points = corners.map(|corner| WorldBox::point(body.positions[corner as usize]));
                let bounds = points[0].union(points[1]).union(points[2]).grown(margin);
                let mut last = None;
                for (block, _) in places
                    .iter()
                    .map(|&(_, place)| self.boxes[place as usize])
                    .filter(|own| own.1.overlaps(bounds))
                {
                    if last.replace(block) != Some(block) {
                        pool.bring_near(block as usize, pool.obstacles.len() as u32);
                    }
                }
                if last.is_some() {
                    let movers = corners.map(|corner| first + corner);
                    pool.obstacles.push(Obstacle { form: Form::Face { body: skin, radius }, movers, moves });
                }
            }
        }
        [against_flow, max_speed]
    }

    /// The speed of the fastest body that may strike a dynamic one of those gathered, and so make a fast wall of it.
    fn blow(&self, &Search { rigid, dt, fastest, way, .. }: &Search<'_, D>) -> f32 {
        let (shapes, mut blow) = (rigid.awake_shapes(), 0.0);
        let is_dynamic = |body: BodySlot| rigid.body_info(body).props.is_dynamic();
        if SPEED_GROWTH * fastest * dt > way && self.shapes.iter().any(|own| is_dynamic(own.0)) {
            for owner in shapes.owners.iter().filter(|owner| rigid.shape_props(owner.shape).is_solid()) {
                let (path, speed) = course(rigid, owner.shape, dt);
                if speed > blow && SPEED_GROWTH * speed * dt > way {
                    rigid.overlapping(path, Tiers::MOVING, |other| {
                        let body = rigid.collider(other).body;
                        let is_struck = other != owner.shape
                            && is_dynamic(body)
                            && self.shapes.binary_search_by_key(&body, |own| own.0).is_ok();
                        blow = if is_struck { speed } else { blow };
                        !is_struck
                    });
                }
            }
        }
        blow
    }

    /// Lists what is near each block, ascending. Returns the speed of the fastest wall, and of that against the flow.
    fn gather(&mut self, search: &Search<'_, D>) -> [f32; 2] {
        let (&Search { rigid, soft, dt, range, way, .. }, mut speeds) = (search, [0.0; 2]);
        let mut note = |speed: f32, velocity: D::Vector<f32>| {
            let against_flow = speed - velocity.length() + (velocity - search.flow).length();
            speeds = [speed.at_least(speeds[0]), against_flow.at_least(speeds[1])];
        };
        let soft_way = soft.top_speed() * dt;
        self.shapes.clear();
        self.soft_bodies.clear();
        for (place, &(block, bounds)) in (0..).zip(&self.boxes) {
            let reach = bounds.grown(range + way);
            let wide = reach.grown(way + search.fastest * dt);
            for (region, tiers) in [(reach, Tiers::FIXED | Tiers::RESTING), (wide, Tiers::MOVING)] {
                rigid.overlapping(region, tiers, |shape| {
                    let (body, props) = (rigid.collider(shape).body, rigid.shape_props(shape));
                    if props.is_solid() && search.meets(&props.filter) {
                        let (mut path, speed) = course(rigid, shape, dt);
                        if rigid.row(body).is_some() && rigid.body_info(body).props.is_dynamic() {
                            path = path.grown(way);
                        }
                        if path.overlaps(reach) {
                            self.shapes.push((body, shape, block));
                            if speed > 0.0 {
                                note(speed, rigid.velocity(body).linear);
                            }
                        }
                    }
                    true
                });
            }
            soft.find(reach.grown(way + soft_way), Tiers::ALL, &mut self.near);
            for slot in self.near.drain(..) {
                let body = soft.get(slot);
                if search.meets(&body.props.filter)
                    && body.reach(rigid.settings(), dt).overlaps(reach.grown(way))
                {
                    self.soft_bodies.push((slot, place));
                    note(body.top_speed, Vector::zero());
                }
            }
        }
        self.shapes.sort_unstable();
        self.shapes.dedup();
        self.soft_bodies.sort_unstable();
        speeds
    }
}

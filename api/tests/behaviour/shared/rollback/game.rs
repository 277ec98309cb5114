//! A small scripted game with joints, sleep, spawns and despawns. Its script keeps no state outside the world.

use super::super::super::kinds::{Vector, convex_kinds, ground, turn};
use super::*;

pub const STEPS: u64 = 120;

pub const VISITOR: u64 = 7;
const PLATFORM: u64 = 8;
pub const GHOST: u64 = 9;

/// The belt carries things along, and the ghost falls through it.
struct Belt;

impl Hooks for Belt {
    fn allow_pair(&mut self, world: WorldView<'_>, _: Shape<'_>, other: Shape<'_>) -> bool {
        world.body(other.body()).unwrap().user_data() != GHOST
    }

    fn pre_solve(&mut self, _: WorldView<'_>, contact: &mut PendingContact<'_>) {
        contact.set_surface_velocity(xy(0.5, 0.0));
        contact.set_user_data(contact.user_data() + 1);
    }
}

pub fn step(world: &mut World) {
    world.step_with(DT, &mut Belt).unwrap();
}

pub fn start() -> World {
    let mut world = World::new();
    populate(&mut world);
    world
}

pub fn populate(world: &mut World) {
    let terrain = world.spawn(BodyDef::fixed().shape(ground(40.0))).unwrap();
    let reporting = |geometry: Geometry| ShapeDef::new(geometry).contact_events(true);
    for level in 0..3 {
        let def = BodyDef::dynamic().at(xy(-8.0, 0.5 + level as f32)).shape(reporting(block(1.0, 1.0)));
        world.spawn(def).unwrap();
    }
    for (place, geometry) in convex_kinds().into_iter().enumerate() {
        let def = BodyDef::dynamic().at(xy(3.0 * place as f32, 1.5)).rotation(turn(0.3));
        world.spawn(def.shape(reporting(geometry))).unwrap();
    }
    let mut above = terrain;
    for link in 0..3 {
        let x = 20.0 + link as f32;
        let body = world.spawn(BodyDef::dynamic().at(xy(x + 1.0, 5.0)).shape(ball(0.3))).unwrap();
        let rod = DistanceDef::new(above, body, xy(x, 5.0), xy(x + 1.0, 5.0));
        world.add_joint(rod.break_force(if link == 2 { 4.0 } else { 1e6 })).unwrap();
        above = body;
    }
    let pair = [-14.0, -13.0].map(|x| world.spawn(crate_at(x, 0.5)).unwrap());
    world.add_joint(WeldDef::new(pair[0], pair[1], xy(-13.5, 0.5))).unwrap();
    let platform = BodyDef::kinematic().at(xy(-20.0, 1.0)).user_data(PLATFORM);
    world.spawn(platform.shape(block(3.0, 0.2))).unwrap();
    world.spawn(crate_at(-20.0, 1.6)).unwrap();
    world
        .spawn(BodyDef::fixed().at(xy(-6.0, 1.0)).shape(ShapeDef::new(block(6.0, 3.0)).sensor(true)))
        .unwrap();
    let belt = ShapeDef::new(block(4.0, 0.2)).pre_solve_hook(true).pair_hook(true);
    world.spawn(BodyDef::fixed().at(xy(30.0, 1.0)).shape(belt)).unwrap();
    world.spawn(crate_at(29.0, 1.7)).unwrap();
    world.spawn(crate_at(31.0, 1.7).user_data(GHOST)).unwrap();
    world.add_water(WaterDef::new(xy(6.0, 0.0), Vector::splat(2.0)).density(0.3)).unwrap();
    world.spawn(crate_at(-30.0, 9.0).awake(false)).unwrap();
}

/// Makes one edit of each kind to a world that was populated.
pub fn edit_everything(world: &mut World) {
    let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
    world.set_gravity(xy(0.1, -9.0)).unwrap();
    let field = world.add_field(FieldDef::uniform(xy(1.0, 0.0))).unwrap();
    world.add_field(FieldDef::uniform(xy(0.0, 1.0))).unwrap();
    world.remove_field(field);
    let mut body = world.body_mut(bodies[4]).unwrap();
    body.set_velocity(xy(1.0, 0.0)).unwrap();
    body.apply_impulse(xy(0.0, 1.0)).unwrap();
    body.apply_force(xy(2.0, 0.0)).unwrap();
    body.teleport(xy(0.0, 0.6), turn(1.0)).unwrap();
    world.body_mut(bodies[5]).unwrap().set_enabled(false).unwrap();
    world.body_mut(bodies[6]).unwrap().set_kind(BodyKind::Kinematic).unwrap();
    world.body_mut(bodies[6]).unwrap().move_to(xy(6.0, 1.4), turn(0.4), DT).unwrap();
    let shape = world.add_shape(bodies[1], ball(0.6)).unwrap();
    world.shape_mut(shape).unwrap().set_geometry(ball(0.55)).unwrap();
    let shape = world.body(bodies[7]).unwrap().shapes().next().unwrap();
    world.remove_shape(shape);
    let joint = world
        .add_joint(SliderDef::new(bodies[2], bodies[3], xy(-8.0, 2.0), xy(0.0, 1.0)).limits(0.0, 1.0))
        .unwrap();
    world.joint_mut(joint).unwrap().set_limits(0.0, 0.5).unwrap();
    let joint = world.joints().next().unwrap().id();
    world.remove_joint(joint);
    world.despawn(bodies[9]);
    world.put_to_sleep(&bodies[12..13]).unwrap();
    world.explode(ExplosionDef::new(xy(11.0, 0.5), 2.0, 1.0)).unwrap();
    world.shatter(bodies[8], [ball(0.3), block(0.2, 0.2)], &mut Vec::new()).unwrap();
    let water = world.waters().next().unwrap().id();
    world.water_mut(water).unwrap().set_current(xy(1.0, 0.0)).unwrap();
}

#[test]
fn every_kind_of_edit_survives() {
    assert_survives(&mut start(), 4, |world| {
        if world.steps() == 1 {
            edit_everything(world);
        }
        world.step(DT).unwrap();
    });
}

/// The edits that come before the next step. Returns the ids that they made.
pub fn edit(world: &mut World) -> Vec<BodyId> {
    let tagged =
        |world: &World, tag| world.bodies().find(|body| body.user_data() == tag).map(|body| body.id());
    let mut made = Vec::new();
    match world.steps() {
        step @ (10 | 60 | 85) => {
            let def = BodyDef::dynamic().at(xy(if step < 50 { -4.0 } else { -7.9 }, 3.6)).user_data(VISITOR);
            let shape = ShapeDef::new(ball(0.4)).contact_events(true);
            made.push(world.spawn(def.velocity(xy(0.0, -6.0)).shape(shape)).unwrap());
        }
        45 | 75 => {
            let visitor = tagged(world, VISITOR).unwrap();
            assert!(world.despawn(visitor));
        }
        90 => {
            let platform = tagged(world, PLATFORM).unwrap();
            world.body_mut(platform).unwrap().set_velocity(xy(0.5, 0.2)).unwrap();
        }
        100..105 => {
            let visitor = tagged(world, VISITOR).unwrap();
            world.body_mut(visitor).unwrap().apply_force(xy(3.0, 0.0)).unwrap();
        }
        _ => {}
    }
    made
}

/// All that a game can see of the last step.
pub fn seen(world: &World) -> String {
    let events = world.events();
    let touches = (
        events.contacts_began(),
        events.contacts_ended(),
        events.impacts(),
        events.sensors_entered(),
        events.sensors_left(),
    );
    let moved: f64 = events.moved().iter().map(|moved| moved.position.y + moved.previous_position.x).sum();
    format!("{:x} {touches:?} {:?} {moved}", world.state_hash(), events.joints_broken())
}

/// Edits and steps once, and returns all that the game saw.
pub fn frame(world: &mut World) -> String {
    let made = edit(world);
    step(world);
    format!("{made:?} {}", seen(world))
}

pub fn play_to(world: &mut World, step: u64) -> Vec<String> {
    (world.steps()..step).map(|_| frame(world)).collect()
}

pub fn at(step: u64) -> World {
    let mut world = start();
    play_to(&mut world, step);
    world
}

pub fn saved(world: &World) -> Snapshot {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot
}

#[test]
fn the_game_sleeps_wakes_and_breaks_a_joint() {
    let mut world = start();
    let (mut slept, mut ended, mut broken) = (0, 0, 0);
    while world.steps() < STEPS {
        frame(&mut world);
        let events = world.events();
        slept += events.moved().iter().filter(|moved| moved.asleep && moved.step > 1).count();
        ended += events.contacts_ended().len();
        broken += events.joints_broken().len();
    }
    assert!(slept >= 5 && ended >= 2 && broken == 1, "{slept} slept, {ended} ended, {broken} broke");
}

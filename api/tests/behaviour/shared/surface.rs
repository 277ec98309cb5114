//! What the public types promise, beyond what they do.

use std::fmt::Debug;
use std::hash::Hash;

use super::kinds::{Position, Vector, turn};
use super::*;

const fn is_shared<T: Send + Sync + Clone + Debug + 'static>() {}
const fn is_id<T: Id + Copy + Ord + Hash + Debug + Send + Sync>() {}
const fn is_view<T: Copy + Sync + Debug>() {}
const fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

const _: () = {
    is_shared::<(World, Snapshot, Events, Geometry, Settings, BodyDef, ShapeDef, JointDef)>();
    is_id::<BodyId>();
    is_id::<ShapeId>();
    is_id::<JointId>();
    is_view::<(Body<'_>, Shape<'_>, Joint<'_>, Query<'_>, WorldView<'_>, Hit)>();
    is_error::<Error>();
};

#[test]
fn what_a_view_returns_outlives_the_view() {
    let mut world = World::new();
    let bodies = [floor(), crate_at(0.0, 0.5).shape(ball(0.2))].map(|def| world.spawn(def).unwrap());
    assert_eq!(world.bodies().flat_map(|body| body.shapes()).count(), 3);
    assert_eq!(bodies.map(|id| BodyId::from_bits(id.to_bits())), bodies);
}

#[test]
fn a_def_is_taken_by_value_or_by_reference() {
    let (settings, body, shape) = (Settings::default(), crate_at(0.0, 0.0), ShapeDef::new(ball(1.0)));
    let mut worlds = [World::with_settings(&settings).unwrap(), World::with_settings(settings).unwrap()];
    let [lent, given] = &mut worlds;
    let (a, b) = (lent.spawn(&body).unwrap(), lent.spawn(&body).unwrap());
    let weld = WeldDef::new(a, b, xy(0.0, 0.0));
    lent.add_shape(a, &shape).unwrap();
    lent.add_joint(&weld).unwrap();

    assert_eq!((given.spawn(body.clone()).unwrap(), given.spawn(body).unwrap()), (a, b));
    given.add_shape(a, shape).unwrap();
    given.add_joint(weld).unwrap();
    assert_eq!(lent.state_hash(), given.state_hash());
}

#[test]
fn an_argument_may_come_in_either_precision() {
    let (vector, position): (Vector, Position) = (xy(1.5, -2.0), xy(1.5, -2.0).into());
    let def = BodyDef::dynamic().rotation(turn(0.0));
    let expected = def.clone().at(position).velocity(vector);
    assert_eq!(def.clone().at(vector).velocity(position), expected);
    assert_eq!(def.clone().at(vector.to_array()).velocity(position.to_array()), expected);
    assert_eq!(def.at(position.to_array()).velocity(vector.to_array()), expected);
}

#[test]
fn hooks_may_be_a_trait_object() {
    struct Count(u64);
    impl Hooks for Count {
        fn pre_solve(&mut self, world: WorldView<'_>, _: &mut PendingContact<'_>) {
            self.0 += world.steps();
        }
    }

    let (mut world, mut count) = (World::new(), Count(0));
    world.spawn(floor()).unwrap();
    world
        .spawn(BodyDef::dynamic().at(xy(0.0, 0.5)).shape(ShapeDef::new(ball(0.5)).pre_solve_hook(true)))
        .unwrap();
    let mut hooks: &mut dyn Hooks = &mut count;
    (0..3).for_each(|_| world.step_with(DT, &mut hooks).unwrap());
    assert_eq!(count.0, 1 + 2 + 3);
}

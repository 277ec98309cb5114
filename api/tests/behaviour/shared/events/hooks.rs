//! The pair and pre-solve hooks.

use super::*;

struct Pair<F>(F);

impl<F: FnMut(Shape<'_>, Shape<'_>) -> bool> Hooks for Pair<F> {
    fn allow_pair(&mut self, _: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        self.0(a, b)
    }
}

struct PreSolve<F>(F);

impl<F: FnMut(&mut PendingContact<'_>)> Hooks for PreSolve<F> {
    fn pre_solve(&mut self, _: WorldView<'_>, contact: &mut PendingContact<'_>) {
        self.0(contact);
    }
}

fn pair(hook: impl FnMut(Shape<'_>, Shape<'_>) -> bool) -> impl Hooks {
    Pair(hook)
}

fn pre_solve(hook: impl FnMut(&mut PendingContact<'_>)) -> impl Hooks {
    PreSolve(hook)
}

/// A thin floor that asks for both hooks, with its top at y = 0, and a body.
fn on_hooked_floor(body: BodyDef) -> (World, BodyId) {
    let mut world = World::new();
    let body = world.spawn(body).unwrap();
    let shape = ShapeDef::new(block(100.0, 0.2)).pair_hook(true).pre_solve_hook(true).user_data(1);
    world.spawn(BodyDef::fixed().at(xy(0.0, -0.1)).shape(shape)).unwrap();
    (world, body)
}

#[test]
fn only_shapes_that_ask_reach_a_hook() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    world.spawn(crate_at(0.0, 0.5)).unwrap();
    world.spawn(BodyDef::dynamic().at(xy(5.0, 5.0)).velocity(xy(0.0, -100.0)).shape(ball(0.5))).unwrap();
    listen_with(&mut world, 10, &mut pair(|_, _| panic!("nothing asked")));
    listen_with(&mut world, 10, &mut pre_solve(|_| panic!("nothing asked")));
    world.set_settings(world.settings().pair_hook(true)).unwrap();
    assert_eq!(listen_with(&mut world, 1, &mut pair(|_, _| false)).ended.len(), 2);
}

#[test]
fn refilter_makes_a_changed_answer_count() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.5));
    let mut asked = 0;
    let mut hook = pair(|a, _| {
        asked += 1;
        a.user_data() == 1
    });
    assert_eq!(listen_with(&mut world, 60, &mut hook).counts(), [1, 0, 0, 0]);
    drop(hook);
    assert_eq!(asked, 1);
    world.shape_mut(shape_of(&world, body)).unwrap().refilter();
    assert_eq!(listen_with(&mut world, 60, &mut pair(|_, _| false)).counts(), [0, 1, 0, 0]);
    assert_near(height(&world, body), 0.5 - 5.0, 0.1);
}

#[test]
fn the_pair_hook_can_blind_a_sensor() {
    let mut world = weightless();
    let zone = world.spawn(BodyDef::fixed().shape(sensor(ball(5.0)).pair_hook(true))).unwrap();
    for team in 0..2 {
        let shape = ShapeDef::new(ball(0.5)).user_data(team);
        world.spawn(BodyDef::dynamic().at(xy(2.0 * team as f32, 0.0)).shape(shape)).unwrap();
    }
    let heard = listen_with(&mut world, 5, &mut pair(|_, b| b.user_data() == 1));
    assert_eq!((heard.entered.len(), heard.entered[0].visitor.shape_user_data), (1, 1));
    world.shape_mut(shape_of(&world, zone)).unwrap().refilter();
    assert_eq!(listen_with(&mut world, 5, &mut pair(|_, b| b.user_data() == 0)).counts(), [0, 0, 1, 1]);
}

#[test]
fn hooks_are_asked_before_a_fast_body_is_stopped() {
    let fast = || BodyDef::dynamic().at(xy(0.0, 5.0)).velocity(xy(0.0, -200.0)).shape(ball(0.1));
    let (mut world, body) = on_hooked_floor(fast());
    let [mut refused, mut skipped] = [world.clone(), world.clone()];
    listen(&mut world, 5);
    assert_near(height(&world, body), 0.1, 0.02);

    listen_with(&mut refused, 5, &mut pair(|_, _| false));
    let mut normals = Vec::new();
    let mut hook = pre_solve(|contact| {
        normals.push((contact.is_continuous(), contact.normal().y.round()));
        contact.skip();
    });
    listen_with(&mut skipped, 5, &mut hook);
    drop(hook);
    assert_eq!(normals, [(true, 1.0)]);
    assert!(height(&refused, body) < -11.0 && height(&skipped, body) < -11.0);
}

#[test]
fn a_bullet_passes_a_refused_crate_and_leaves_it_asleep() {
    let mut world = weightless();
    let target = world.spawn(crate_at(0.0, 0.0).awake(false)).unwrap();
    for (speed, y) in [(200.0, 0.25), (10.0, -0.25)] {
        let shot = BodyDef::dynamic().at(xy(-5.0, y)).velocity(xy(speed, 0.0)).bullet(true);
        let shot = world.spawn(shot.shape(ShapeDef::new(ball(0.1)).pre_solve_hook(true))).unwrap();
        assert_eq!(listen_with(&mut world, 40, &mut pre_solve(|contact| contact.skip())).counts(), [0; 4]);
        assert_eq!(world.body(shot).unwrap().velocity().x, speed);
        assert!(!world.body(target).unwrap().is_awake());
    }
    let shot = BodyDef::dynamic().at(xy(-1.0, 0.0)).velocity(xy(10.0, 0.0));
    world.spawn(shot.shape(ShapeDef::new(ball(0.3)).pre_solve_hook(true))).unwrap();
    listen(&mut world, 10);
    assert!(world.body(target).unwrap().velocity().x > 0.5);
}

#[test]
fn a_box_jumps_up_through_a_platform_and_lands_on_it() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, -2.0).velocity(xy(0.0, 9.0)));
    let mut one_way = pre_solve(|contact| {
        if contact.normal().y < 0.5 {
            contact.skip_until_parted();
        }
    });
    assert_eq!(listen_with(&mut world, 180, &mut one_way).counts(), [1, 0, 0, 0]);
    assert_near(height(&world, body), 0.5, 0.01);
    assert!(!world.body(body).unwrap().is_awake());
}

#[test]
fn changes_last_for_one_step() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.5).velocity(xy(3.0, 0.0)));
    listen_with(&mut world, 30, &mut pre_solve(|contact| contact.set_friction(0.0)));
    assert_near(world.body(body).unwrap().velocity().x, 3.0, 1e-3);
    listen(&mut world, 15);
    assert_near(world.body(body).unwrap().velocity().x, 1.5, 0.05);
}

#[test]
fn a_hook_makes_conveyors_launch_pads_and_trampolines() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.5));
    listen_with(&mut world, 60, &mut pre_solve(|contact| contact.set_surface_velocity(xy(2.0, 0.0))));
    assert_near(world.body(body).unwrap().velocity().x, 2.0, 0.01);
    listen_with(&mut world, 1, &mut pre_solve(|contact| contact.set_surface_velocity(xy(2.0, 5.0))));
    assert_near(world.body(body).unwrap().velocity().y, 5.0, 0.2);

    let (mut world, body) = on_hooked_floor(BodyDef::dynamic().at(xy(0.0, 5.5)).shape(ball(0.5)));
    listen_with(&mut world, 120, &mut pre_solve(|contact| contact.set_restitution(1.0)));
    assert_near(height(&world, body), 5.5, 0.1);
}

#[test]
fn a_hook_changes_depths_and_the_normal() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.5));
    let mut sink = pre_solve(|contact| {
        for (index, point) in contact.points().enumerate() {
            contact.set_point(index, point.point, point.separation + 0.05).unwrap();
        }
        assert!(contact.set_point(4, xy(0.0, 0.0), 0.0).is_err());
    });
    listen_with(&mut world, 60, &mut sink);
    assert_near(height(&world, body), 0.45, 0.005);

    // Struck at 45 degrees with no friction, half of the speed goes sideways.
    let (mut world, body) =
        on_hooked_floor(BodyDef::dynamic().at(xy(0.0, 0.5)).velocity(xy(0.0, -4.0)).shape(ball(0.5)));
    let mut tilt = pre_solve(|contact| {
        contact.set_friction(0.0);
        contact.set_normal(xy(3.0, 3.0));
        contact.set_point(0, xy(0.0, 0.5), 0.0).unwrap();
    });
    listen_with(&mut world, 1, &mut tilt);
    assert_near(world.body(body).unwrap().velocity().x, 2.08, 0.1);
}

#[test]
fn the_end_event_returns_the_number_kept_on_a_contact() {
    for despawns in [false, true] {
        let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.6));
        let mut meetings = 0;
        let mut hook = pre_solve(|contact| {
            if contact.is_new() {
                meetings += 1;
                contact.set_user_data(u64::MAX - 1);
            }
            assert_eq!(contact.user_data(), u64::MAX - 1);
        });
        listen_with(&mut world, 90, &mut hook);
        assert!(!world.body(body).unwrap().is_awake());
        world.spawn(crate_at(0.0, 1.6)).unwrap();
        listen_with(&mut world, 20, &mut hook);
        if despawns {
            world.despawn(body);
        } else {
            world.body_mut(body).unwrap().set_velocity(xy(0.0, 6.0)).unwrap();
        }
        let heard = listen_with(&mut world, 4, &mut hook);
        drop(hook);
        let ended = heard.ended.iter().find(|ended| ended.b.shape_user_data == 1).unwrap();
        assert_eq!((ended.user_data, meetings), (u64::MAX - 1, 1));
    }
}

#[test]
fn bad_answers_are_ignored_and_counted() {
    let (mut world, body) = on_hooked_floor(crate_at(0.0, 0.5));
    let mut twin = world.clone();
    let mut hook = pre_solve(|contact| {
        contact.set_friction(-1.0);
        contact.set_restitution(f32::NAN);
        contact.set_normal(xy(0.0, 0.0));
        contact.set_surface_velocity(xy(f32::INFINITY, 0.0));
        contact.set_point(0, xy(f32::NAN, 0.0), f32::NAN).unwrap();
    });
    listen_with(&mut world, 10, &mut hook);
    listen(&mut twin, 10);
    assert_eq!((world.state_hash(), world.counters().misuse), (twin.state_hash(), 10));
    assert_near(height(&world, body), 0.5, 0.005);
}

fn hooked_crowd(threads: usize) -> World {
    let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
    world.spawn(floor()).unwrap();
    for index in 0..450 {
        let shape = ShapeDef::new(ball(0.5)).pair_hook(index % 3 == 0).pre_solve_hook(index % 2 == 0);
        let at = xy((index % 90) as f32 - 45.0, (index / 90) as f32 * 0.99 + 0.5);
        world.spawn(BodyDef::dynamic().at(at).shape(shape)).unwrap();
    }
    world
}

#[test]
fn hooks_run_on_the_calling_thread_in_one_order() {
    let caller = std::thread::current().id();
    let [alone, together] = [1, 3].map(|threads| {
        let (mut world, mut calls) = (hooked_crowd(threads), Vec::new());
        let mut hook = pre_solve(|contact| {
            assert_eq!(std::thread::current().id(), caller);
            calls.push((contact.a().id(), contact.b().id()));
            contact.set_friction(calls.len() as f32 % 7.0);
        });
        listen_with(&mut world, 8, &mut hook);
        drop(hook);
        (calls, world.state_hash())
    });
    assert!(alone.0.len() > 1000 && alone == together);
}

#[test]
fn a_world_whose_hook_panicked_can_be_restored() {
    let (mut world, mut snapshot) = (hooked_crowd(2), Snapshot::default());
    listen(&mut world, 2);
    world.save(&mut snapshot);
    let mut twin = world.clone();
    let mut calls = 0;
    let mut hook = pre_solve(|contact| {
        contact.skip();
        calls += 1;
        assert!(calls < 100, "the game has a bug");
    });
    let step = std::panic::AssertUnwindSafe(|| world.step_with(DT, &mut hook));
    assert!(std::panic::catch_unwind(step).is_err());
    world.restore(&snapshot).unwrap();
    assert_eq!(listen(&mut world, 3), listen(&mut twin, 3));
    assert_eq!(world.state_hash(), twin.state_hash());
}

//! Random worlds above every size at which the engine cuts up, sorts or shares out its work.

use super::calls::{BREAKING, CHARACTERS, FLUIDS, SOFT_BODIES, SPAWNS, SYSTEMS, TERRAIN};
use super::*;

/// The places, along x, at which things are made and edited.
const SITES: usize = 160;
const SPACING: f64 = 9.0;

fn xy(x: f32, y: f32) -> Vector {
    Vector::X * x + Vector::Y * y
}

fn dice_at(site: usize, chooser: &mut Dice, wildness: f32) -> Dice {
    chooser.below(1);
    Dice { center: Position::X * SPACING * site as f64, ..Dice::new(chooser.state, wildness) }
}

/// Links of any mass and size, with limits and motors here and there. It hangs from the floor, or falls onto it.
fn add_chain(world: &mut World, dice: &mut Dice, floor: BodyId) -> Result<(), Error> {
    let (mut last, velocity) = (dice.chance(0.5).then_some(floor), dice.vector(25.0));
    let (length, has_limits) = (dice.number(0.2, 0.7), dice.chance(0.5));
    for link in 0..3 + dice.below(8) {
        let at = dice.center + (Vector::X * length * link as f32 + Vector::Y * 3.0).into_position();
        let shape =
            ShapeDef::new(cuboid(Vector::splat(0.8 * length))).density(dice.pick(&[1.0, 1.0, 1.0, 80.0]));
        let next = world.spawn(BodyDef::dynamic().at(at).velocity(velocity).shape(shape))?;
        if let Some(last) = last.replace(next) {
            let joint = hinge(last, next, at - (Vector::X * 0.5 * length).into_position());
            let joint = if has_limits { joint.limits(-dice.size(), dice.size()) } else { joint };
            let joint = if dice.chance(0.1) { joint.drive_to(dice.size(), 20.0) } else { joint };
            world.add_joint(if dice.chance(0.1) { joint.motor(3.0, 20.0) } else { joint })?;
        }
    }
    if let Some(hook) = last.filter(|_| dice.chance(0.02)) {
        let top = world.body(hook)?.position();
        let weight = ShapeDef::new(cuboid(Vector::splat(0.5))).density(dice.pick(&[1.0, 30.0, 300.0]));
        let load = world.spawn(BodyDef::dynamic().at(top + Position::X * 1.5).shape(weight))?;
        world.add_soft_body(
            SoftBodyDef::rope(xy(0.0, 0.0), xy(1.5, 0.0), 6)?.at(top).anchor(0, hook).anchor(5, load),
        )?;
    }
    Ok(())
}

/// One island that all workers share, on a tray that has more contacts than there are colours.
fn add_pile(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let tray = ShapeDef::new(cuboid(Vector::ONE.with_x(100.0))).density(dice.pick(&[0.1, 1.0, 10.0]));
    world.spawn(BodyDef::dynamic().at(xy(-70.0, -1.5)).shape(tray))?;
    for index in 0..600 + dice.below(600) {
        let at = xy((index % 190) as f32 * 0.5 - 117.0, (index / 190) as f32 * 0.5 - 0.75);
        let shape = ShapeDef::new(cuboid(Vector::splat(0.5))).material(dice.material());
        world.spawn(BodyDef::dynamic().at(at + dice.vector(0.02)).shape(shape))?;
    }
    let jelly = SoftBodyDef::lattice(Vector::ONE, Vector::AXES.map(|_| 3))?;
    world.add_soft_body(jelly.at(xy(-23.0, 1.5)).velocity(xy(0.0, -5.0))).map(drop)
}

/// A pool of fluids that all workers share, with a raft on it.
fn add_flood(world: &mut World) -> Result<(), Error> {
    let length = 1100.0 * 0.25_f32.powi(Vector::AXES.len() as i32);
    for (def, size, y) in [
        (FluidDef::water(0.25).density(2.0), Vector::ONE.with_x(length), -40.0),
        (FluidDef::sand(0.25).density(3.0), Vector::ONE, -39.0),
    ] {
        let fluid = world.add_fluid(def.max_substeps(4))?;
        world.fluid_mut(fluid)?.fill(&cuboid(size), xy(0.0, y), BodyDef::default().rotation)?;
    }
    world.spawn(
        BodyDef::fixed().at(xy(0.0, -41.0)).shape(cuboid(Vector::splat(4.0).with_x(length).with_y(1.0))),
    )?;
    world.spawn(BodyDef::dynamic().at(xy(2.0, -39.0)).shape(cuboid(Vector::ONE))).map(drop)
}

/// A heap that sleeps in patches from the start, and some bodies that fall and slide on it.
fn pavement(dice: &mut Dice) -> World {
    let settings = Settings::default().threads(1).simd(Simd::Portable).time_to_sleep(0.05);
    let mut world = World::with_settings(settings).unwrap();
    world.spawn(BodyDef::fixed().at(xy(0.0, -2.5)).shape(cuboid(Vector::ONE.with_x(4000.0)))).unwrap();
    let stone = |x: f32, y: f32| BodyDef::dynamic().at(xy(x, y));
    let cube = || ShapeDef::new(cuboid(Vector::ONE));
    world.spawn_batch((0..1650).map(|x| stone(x as f32, -1.5).shape(cube())), &mut Vec::new()).unwrap();
    for height in 0..12 {
        let body = stone(dice.number(0.0, 1650.0), 0.1 * height as f32 - 0.5)
            .velocity(xy(dice.number(-3.0, 3.0), 0.0));
        world.spawn(body.shape(cube().material(dice.material()))).unwrap();
    }
    (0..12).for_each(|_| world.step(1.0 / 60.0).unwrap());
    world
}

/// A slender column under a falling weight, which is paced, and a bat that drives a crowd into it.
fn add_tower(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let (side, count) = (dice.number(0.1, 0.5), 2 + dice.below(20));
    let at = |x: f32, y: f32| dice.center + xy(x + 4.0, y - 2.0).into_position();
    let mut defs: Vec<_> = (0..count)
        .map(|level| {
            BodyDef::dynamic().at(at(0.0, side * (level as f32 + 0.5))).shape(cuboid(Vector::splat(side)))
        })
        .collect();
    let weight = ShapeDef::new(cuboid(Vector::splat(side))).density(30.0);
    defs.push(
        BodyDef::dynamic().at(at(0.0, side * count as f32 + 0.5)).velocity(xy(0.0, -3.0)).shape(weight),
    );
    let bat = cuboid(Vector::ONE.with_x(0.05));
    defs.push(BodyDef::kinematic().at(at(-9.0, 0.6)).velocity(xy(20.0, 0.0)).shape(bat));
    defs.extend(
        (1..6).map(|place| {
            BodyDef::dynamic().at(at(-0.3 * place as f32, 0.2)).shape(cuboid(Vector::splat(0.2)))
        }),
    );
    world.spawn_batch(defs, &mut Vec::new())
}

fn build(chooser: &mut Dice) -> World {
    let settings = Settings::default().threads(1).simd(Simd::Portable).time_to_sleep(0.1);
    let mut world = World::with_settings(settings).unwrap();
    let floor = world.spawn(floor()).unwrap();
    add_pile(&mut world, chooser).unwrap();
    add_flood(&mut world).unwrap();
    for site in 0..SITES {
        let dice = &mut dice_at(site, chooser, 0.0);
        add_chain(&mut world, dice, floor).unwrap();
        if site % 40 == 1 {
            add_tower(&mut world, dice).unwrap();
        }
        SITE_BUILDERS.iter().for_each(|add| add(&mut world, dice).unwrap());
        // A soft body can give its island hundreds of substeps, so a few must do.
        let rare = if site % 32 == 2 {
            SOFT_BODIES
        } else if site % 16 == 3 {
            FLUIDS
        } else {
            [SYSTEMS, CHARACTERS, CALLS, TERRAIN, CHARACTERS, BREAKING][site % 6]
        };
        for table in
            [SPAWNS, SPAWNS, SPAWNS, SPAWNS, rare, rare].into_iter().filter(|table| !table.is_empty())
        {
            // A refused call is as good as any.
            _ = dice.pick(table).1(&mut world, dice);
        }
    }
    world
}

/// Makes a frame's calls and takes its step. Returns all that the game saw.
fn frame(world: &mut World, seed: u64) -> (u64, Vec<String>) {
    let (chooser, mut seen) = (&mut Dice::new(seed, 0.0), Vec::new());
    for _ in 0..chooser.pick(&[0, 0, 4, 30]) {
        let ((text, call), site) = (any_call(chooser), chooser.below(SITES));
        if !text.contains("step") {
            seen.push(format!("{:?}", call(world, &mut dice_at(site, chooser, 0.0))));
        }
    }
    let walk = |character: Character<'_>| (character.id(), chooser.vector(0.1));
    // The others go on as they were told to.
    let moves: Vec<_> = world.characters().step_by(2).map(walk).collect();
    world.move_characters(&moves).unwrap();
    world.step_with(chooser.pick(&[1.0 / 60.0, 1.0 / 60.0, 1.0 / 60.0, 1.0 / 144.0, 0.0]), chooser).unwrap();
    let events = world.events();
    seen.push(format!("{:?}", (events.contacts_began(), events.contacts_ended(), events.impacts())));
    seen.push(format!("{:?}", (events.sensors_entered(), events.sensors_left(), events.joints_broken())));
    seen.push(format!(
        "{:?}",
        (events.contact_forces(), events.soft_touches_began(), events.soft_touches_ended())
    ));
    seen.push(format!("{:?}", (events.bonds_broken(), events.detached(), events.debris_retired())));
    seen.extend(events.fragments().iter().map(|own| format!("{:?}", (own.body, own.center))));
    (world.state_hash(), seen)
}

/// What is done to a twin before a frame, given a seed.
type Detour = fn(&mut World, u64);

const DETOURS: [(&str, Detour); 4] = [
    ("threads and lanes", |world, seed| {
        let (threads, simd) = [(2, Simd::Auto), (3, Simd::Avx2), (0, Simd::Portable)][seed as usize % 3];
        world.set_settings(world.settings().threads(threads).simd(simd)).unwrap();
    }),
    ("a rollback", |world, seed| {
        let snapshot = snapshot_of(world);
        frame(world, !seed);
        world.restore(&snapshot).unwrap();
    }),
    ("bytes", |world, _| {
        let snapshot = Snapshot::from_bytes(&snapshot_of(world).to_bytes()).unwrap();
        *world = World::new();
        world.restore(&snapshot).unwrap();
    }),
    ("a clone", |world, _| *world = world.clone()),
];

fn assert_twins_agree(mut plain: World, chooser: &mut Dice, frames: usize) {
    let [mut scrambled, mut detoured] = [plain.clone(), plain.clone()];
    for number in 0..frames {
        let (detour, take_detour) = DETOURS[number % DETOURS.len()];
        let frame_seed = dice_at(0, chooser, 0.0).state;
        scrambled.scramble(frame_seed);
        take_detour(&mut detoured, frame_seed);
        let expected = frame(&mut plain, frame_seed);
        for (what, twin) in [("scrambling", &mut scrambled), (detour, &mut detoured)] {
            if frame(twin, frame_seed) != expected {
                let differences = snapshot_of(twin).diff(&snapshot_of(&plain));
                panic!("frame {number}, of seed {frame_seed:#x}, differs after {what}: {differences:#?}");
            }
        }
    }
    plain.audit().unwrap();
}

#[test]
fn large_worlds_agree_across_threads_lanes_rollbacks_bytes_and_clones() {
    for seed in seeds(48) {
        let chooser = &mut Dice::new(seed, 0.0);
        let world = build(chooser);
        assert!(world.counters().awake_bodies > 1800, "{:?}", world.counters());
        assert_twins_agree(world, chooser, 16);
    }
}

#[test]
fn so_do_piles_that_partly_sleep() {
    for seed in seeds(16) {
        let chooser = &mut Dice::new(seed, 0.0);
        let world = pavement(chooser);
        assert!((12..1000).contains(&world.counters().awake_bodies), "{:?}", world.counters());
        assert_twins_agree(world, chooser, 24);
    }
}

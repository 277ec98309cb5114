//! Joints.

use super::*;

/// Each kind, between two tumbling bodies that hang from a fixed one, and a chain that breaks.
pub fn every_kind(play: &mut Play) -> Outcome {
    let ground = play.world.spawn(floor())?;
    let shared: [Join; 11] = [
        |a, b, at| hinge(a, b, at).limits(-0.5, 1.0).motor(2.0, 5.0).spring(1.0, 0.3).into(),
        |a, b, at| SliderDef::new(a, b, at, xy(0.6, 0.8)).limits(-0.5, 0.5).spring(2.0, 0.2).into(),
        |a, b, at| WeldDef::new(a, b, at).into(),
        |a, b, at| WeldDef::new(a, b, at).spring(3.0, 0.5).into(),
        |a, b, at| DistanceDef::new(a, b, at - xy(0.5, 0.2), at + xy(0.5, 0.0)).rope(1.5).into(),
        |a, b, at| GrooveDef::new(a, b, at, at + xy(1.0, 1.0), at).into(),
        |a, b, at| {
            PulleyDef::new(a, b, at - xy(1.0, 0.0), at + xy(1.0, 0.0), at + xy(-1.0, 3.0), at + xy(1.0, 3.0))
                .ratio(2.0)
                .into()
        },
        |a, b, at| ServoDef::new(a, b, at).target(xy(0.5, 0.5), turn(1.0)).max_force(50.0).into(),
        |a, b, at| DragDef::new(a, b, at).into(),
        |a, b, at| hinge(a, b, at).drive_to(1.0, 30.0).into(),
        |a, b, at| {
            PathDef::new(a, b, &[at + xy(-1.0, 0.4), at, at + xy(1.0, 0.2), at + xy(2.0, 1.0)], at).into()
        },
    ];
    for (join, place) in shared.iter().chain(OWN_JOINTS).zip(0..) {
        let at = xy(5.0 * place as f32 - 45.0, 4.0);
        let mut spawn = |side| {
            let (velocity, tumble) = (play.vector(3.0), spin(play.within(5.0)));
            play.world.spawn(crate_at(at.x + side, at.y).velocity(velocity).angular_velocity(tumble))
        };
        let (a, b) = (spawn(-1.0)?, spawn(1.0)?);
        play.world.add_joint(hinge(ground, a, at - xy(1.2, 0.0)))?;
        play.world.add_joint(join(a, b, at))?;
    }

    let mut last = ground;
    for link in 0..20 {
        let (x, density) = (0.5 * link as f32, if link == 19 { 400.0 } else { 4.0 });
        let next = play.world.spawn(
            BodyDef::dynamic().at(xy(x + 0.25, 20.0)).shape(ShapeDef::new(block(0.5, 0.2)).density(density)),
        )?;
        play.world.add_joint(hinge(last, next, xy(x, 20.0)).break_force(if link == 3 {
            60.0
        } else {
            1e6
        }))?;
        last = next;
    }
    play.run(120)?;
    let joints =
        play.world.joints().map(|joint| (joint.force(), joint.torque(), joint.angle(), joint.translation()));
    play.show(joints.collect::<Vec<_>>());
    Ok(())
}

/// Enough chains with heavy ends to be split into groups. Some have limits, and some fall free onto the floor.
pub fn many_chains(play: &mut Play) -> Outcome {
    let ground = play.world.spawn(BodyDef::fixed().at(xy(0.0, -2.0)).shape(block(2000.0, 1.0)))?;
    for chain in 0..150 {
        let (mut last, speed) = ((chain % 5 != 4).then_some(ground), play.within(20.0));
        for link in 0..7 {
            let (x, density) = (6.0 * chain as f32 + 0.5 * link as f32, if link == 6 { 50.0 } else { 1.0 });
            let def = BodyDef::dynamic().at(xy(x + 0.5, 0.0)).velocity(xy(0.0, speed));
            let next = play.world.spawn(def.shape(ShapeDef::new(ball(0.2)).density(density)))?;
            if let Some(last) = last.replace(next) {
                let joint = hinge(last, next, xy(x + 0.25, 0.0));
                play.world.add_joint(if chain % 7 == 0 { joint.limits(-0.1, 0.1) } else { joint })?;
            }
        }
    }
    play.run(16)
}

/// Bodies that have contacts and joints are lost: a chain is torn kilometres open, and two crates leave the range.
pub fn losses(play: &mut Play) -> Outcome {
    let (mut links, mut lost) = (vec![play.world.spawn(floor())?], 0);
    for link in 0..12 {
        let at = xy(1.1 * link as f32, 0.5);
        links.push(play.world.spawn(crate_at(at.x, at.y))?);
        play.world.spawn(crate_at(at.x, 1.5))?;
        play.world.add_joint(SliderDef::new(links[link], links[link + 1], at, xy(0.6, 0.8)).collide(true))?;
    }
    for y in [0.0, 1.0] {
        let edge = xy(1e9, y).into_position() - xy(5.0, 0.0).into_position();
        play.world.spawn(crate_at(0.0, 0.0).at(edge).velocity(xy(30.0, 0.0)))?;
    }
    play.run_with(40, |play, step| {
        let events = play.world.events();
        lost += events.bodies_lost().len();
        play.show(events.bodies_lost());
        if step == 5 { play.world.body_mut(links[6])?.teleport(xy(6e3, 0.5), turn(0.0)) } else { Ok(()) }
    })?;
    assert!(lost >= 2, "the scene loses {lost} bodies");
    Ok(())
}

//! Bodies, shapes and contacts.

use super::*;

/// Every pair of convex kinds, in enough bodies that a step uses its threads.
pub fn pile(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let kinds = convex_kinds()?;
    for index in 0..440 {
        let place = xy(1.1 * (index % 44) as f32 - 24.0, 0.6 + 1.05 * (index / 44) as f32) + play.vector(0.1);
        let def = BodyDef::dynamic().at(place).rotation(turn(play.within(3.0))).velocity(xy(0.0, -3.0));
        let geometry = &kinds[(play.within(100.0).abs() as usize) % kinds.len()];
        play.world.spawn(def.shape(ShapeDef::new(geometry.clone()).contact_events(index % 8 == 0)))?;
    }
    play.run(40)
}

/// Every convex kind on every kind of terrain, far from the origin, until some sleep.
pub fn terrain(play: &mut Play) -> Outcome {
    for (geometry, level) in terrain_kinds()?.into_iter().zip(0..) {
        let origin = xy(1e5, -50.0 * level as f32);
        let rough = [Material::default().friction(0.1), Material::default().friction(1.0)];
        // A height field lies to one side of its origin.
        let shape = ShapeDef::new(geometry).part_materials(rough).offset(Vector::splat(-2.0));
        play.world.spawn(BodyDef::fixed().at(origin).shape(shape))?;
        play.scatter(10, origin + xy(0.0, 1.5), 2.0)?;
    }
    play.run(150)
}

/// Bounces, conveyors, one-way platforms, fields, locks, damping and a spinning compound.
pub fn materials(play: &mut Play) -> Outcome {
    let slab = || ShapeDef::new(block(4.0, 0.2));
    let ball_at = |x, y, shape: fn(ShapeDef) -> ShapeDef| {
        BodyDef::dynamic().at(xy(x, y)).shape(shape(ball(0.4).into()))
    };
    let dumbbell = ShapeDef::new(block(0.4, 1.0)).offset(xy(0.8, 0.2)).rotation(turn(0.7)).density(5.0);
    play.world.spawn_batch(
        [
            floor(),
            ball_at(-20.0, 3.0, |ball| ball.restitution(0.9).impact_events(true)),
            ball_at(-16.0, 0.4, |ball| ball.rolling_resistance(0.1)).velocity(xy(2.0, 0.0)),
            BodyDef::fixed().at(xy(-8.0, 1.0)).shape(slab().surface_velocity(spin(1.0))),
            crate_at(-8.0, 1.7),
            BodyDef::fixed().at(xy(0.0, 2.0)).shape(slab().one_way(xy(0.0, 1.0))),
            crate_at(0.0, 0.5).velocity(xy(0.0, 8.0)),
            BodyDef::kinematic()
                .at(xy(8.0, 1.0))
                .velocity(xy(0.3, 0.2))
                .angular_velocity(spin(0.1))
                .shape(slab()),
            crate_at(8.0, 1.7).dominance(1),
            crate_at(8.2, 2.8).linear_damping(0.5).angular_damping(0.5).max_speed(1.0),
            crate_at(14.0, 0.5).extra_substeps(8),
            BodyDef::dynamic().at(xy(14.0, 1.5)).shape(ShapeDef::new(block(1.0, 1.0)).density(100.0)),
            crate_at(20.0, 6.0).shape(dumbbell).angular_velocity(spin(12.0)).gravity_scale(0.5),
            ball_at(0.0, 34.0, |ball| ball.layer(1)).velocity(xy(5.0, 0.0)).gravity_scale(0.0),
        ],
        &mut Vec::new(),
    )?;
    play.world.add_field(FieldDef::inverse_square(xy(0.0, 30.0), 100.0).layer_mask(2))?;
    play.run(150)
}

pub fn bullets(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    for side in [-1.0, 1.0] {
        play.world.spawn(BodyDef::fixed().at(xy(12.0 * side, 0.0)).shape(block(0.1, 40.0)))?;
        for (geometry, row) in convex_kinds()?.into_iter().zip(1..) {
            let (velocity, tumble) = (xy(-150.0 * side, play.within(5.0)), spin(play.within(20.0)));
            let def = BodyDef::dynamic().at(xy(6.0 * side, 1.5 * row as f32)).bullet(row != 2);
            play.world.spawn(
                def.velocity(velocity)
                    .angular_velocity(tumble)
                    .shape(ShapeDef::new(geometry).restitution(0.5)),
            )?;
        }
    }
    play.run(40)
}

/// Every edit of a body or shape, among bodies that sleep and wake, with a rollback.
pub fn edits(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let (mut bodies, mut snapshot) = (play.scatter(30, xy(0.0, 5.0), 4.0)?, Snapshot::default());
    play.run_with(240, |play, step| {
        let place = play.within(1000.0).abs() as usize % bodies.len();
        let (id, push, angle) = (bodies[place], play.vector(3.0), play.within(3.0));
        let mut body = play.world.body_mut(id)?;
        let shape = body.shapes().next().expect("every body keeps a shape");
        match if step < 120 { step % 12 } else { step } {
            0 => body.apply_impulse_at(push, body.position() + push.into_position() * 0.1),
            1 => body.apply_force(push * 20.0).and(body.apply_torque(spin(angle))),
            2 => body.teleport(push + xy(0.0, 6.0), turn(angle)),
            3 => body.set_enabled(angle > -1.0),
            4 => body.set_kind(if angle > 2.0 { BodyKind::Fixed } else { BodyKind::Dynamic }),
            5 => play.world.shape_mut(shape)?.set_geometry(ball(0.5 + 0.1 * angle)),
            6 => play.world.shape_mut(shape)?.set_layer(2),
            7 => play.world.set_layers_collide(2, 2, angle > 0.0),
            8 => play.world.add_shape(id, ShapeDef::new(block(0.3, 0.3)).offset(push * 0.2)).map(drop),
            9 => {
                play.world.despawn(id);
                play.world.spawn(crate_at(push.x, 9.0)).map(|id| bodies[place] = id)
            }
            130 => {
                play.world.save(&mut snapshot);
                Ok(())
            }
            150 => play.world.restore(&snapshot),
            _ => Ok(()),
        }
    })
}

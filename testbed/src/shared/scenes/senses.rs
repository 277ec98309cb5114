//! Scenes of events, hooks and queries.

use super::*;
use crate::canvas::Canvas;

fn rain() -> impl Script + Clone {
    fountain(20, 70, |seed| {
        let shape = ShapeDef::new(assorted(seed % 2, 0.8)?).user_data(seed % 2);
        Ok(dynamic(5.0 * scatter(seed), 14.0, shape))
    })
}

pub fn sensors() -> Result<Setup> {
    let (mut world, mut rain) = (World::new(), rain());
    world.spawn(fixed(0.0, 0.0, ShapeDef::new(block(14.0, 2.0, 6.0)).sensor(true)))?;
    Ok(Setup::new(world, 6.0, 10.0).script(move |world: &mut World| {
        for entered in world.events().sensors_entered() {
            if let Ok(mut body) = world.body_mut(entered.visitor.body) {
                body.set_velocity(body.velocity().with_y(13.0))?;
            }
        }
        rain.before_step(world, Controls::default())
    }))
}

#[derive(Clone)]
struct Sieve<S>(S);

impl<S> Hooks for Sieve<S> {
    fn allow_pair(&mut self, _: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        a.user_data() + b.user_data() > 0
    }
}

impl<S: Script + Clone + 'static> Script for Sieve<S> {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()> {
        self.0.before_step(world, controls)
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        Ok(world.step_with(rockslide_scenes::DT, self)?)
    }
}

pub fn hooks() -> Result<Setup> {
    let (mut world, _) = floored(24.0)?;
    let sieve = ShapeDef::new(block(13.0, 0.3, 5.0)).friction(0.1).pair_hook(true);
    world.spawn(fixed(0.0, 7.0, sieve).rotation(turned_by(-0.35)))?;
    Ok(Setup::new(world, 6.0, 10.0).script(Sieve(rain())))
}

#[derive(Clone)]
struct Lighthouse;

impl Script for Lighthouse {
    fn before_step(&mut self, _: &mut World, _: Controls) -> Result<()> {
        Ok(())
    }

    fn draw(&self, world: &World, canvas: &mut Canvas) -> Result<()> {
        let (lamp, probe) = (canvas.place(DVec3::ZERO), ball(0.6));
        for index in 0..=48 {
            let (sin, cos) = sin_cos(
                world.steps() as f32 / 200.0 + 0.05 * index as f32 + if index == 48 { 2.0 } else { 0.0 },
            );
            let (reach, query) = (xy(cos, sin) * 14.0, world.query());
            let cast = if index < 48 {
                query.ray(Position::ZERO, reach)
            } else {
                query.sweep(&probe, Position::ZERO, turned_by(0.0), reach)
            };
            let hit = cast.nearest()?;
            let end = lamp + Vec3::new(cos, sin, 0.0) * hit.map_or(14.0, |hit| hit.distance);
            canvas.line([lamp, end], [245, 217, 10, 255]);
            if let Some(hit) = hit {
                canvas.dot(canvas.place(place_in_space(hit.point)), [255; 4]);
            }
            if index == 48 {
                let rim = |corner: u32| end + Quat::from_rotation_z(0.2618 * corner as f32) * Vec3::X * 0.6;
                (0..24).for_each(|corner| canvas.line([rim(corner), rim(corner + 1)], [255; 4]));
            }
        }
        Ok(())
    }
}

pub fn casts() -> Result<Setup> {
    let mut world = World::with_settings(Settings::default().gravity(Vector::ZERO))?;
    for seed in 0..24 {
        let (radius, (sin, cos)) = (4.0 + 0.3 * seed as f32, sin_cos(2.4 * seed as f32));
        let body = dynamic(radius * cos, radius * sin, assorted(seed, 1.6)?);
        world.spawn(body.angular_velocity(about_z(scatter(seed))))?;
    }
    Ok(Setup::new(world, 0.0, 13.0).script(Lighthouse))
}

//! Queries.

use super::*;

/// Each query with each convex kind, into every kind of geometry.
pub fn every_kind(play: &mut Play) -> Outcome {
    for geometry in terrain_kinds()? {
        play.world.spawn(BodyDef::fixed().shape(geometry))?;
    }
    play.scatter(60, xy(0.0, 5.0), 4.0)?;
    play.run(20)?;
    let (world, probes, mut requests) = (play.world.clone(), convex_kinds()?, Vec::new());
    let (query, mut hits, mut points) = (world.query(), Vec::new(), Vec::new());
    for probe in probes.iter().cycle().take(100) {
        let (from, by, rotation) =
            (xy(0.0, 4.0) + play.vector(5.0), play.vector(9.0), turn(play.within(3.0)));
        for cast in [query.ray(from, by), query.sweep(probe, from, rotation, by)] {
            cast.all(&mut hits)?;
            play.show(&hits);
        }
        query.overlap(probe, from, rotation).contacts(&mut points)?;
        play.show((
            &points,
            query.overlap_box(from, from + by.abs()).count()?,
            query.closest_point(from, 9.0).nearest()?,
        ));
        requests.push(CastRequest::sweep(probe, from, rotation, -by).solid(false));
    }
    let mut nearest = Vec::new();
    query.cast_batch(&requests, &mut nearest)?;
    play.show(nearest);
    Ok(())
}

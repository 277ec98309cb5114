//! Sensors that have no area.

use super::*;

#[test]
fn a_segment_senses_segments_and_chains_that_cross_it() {
    for crossing in [Geometry::segment([-1.0, 0.0], [1.0, 0.0]), kinds::ground(5.0), block(3.0, 3.0)] {
        let mut world = World::new();
        let tripwire = ShapeDef::new(Geometry::segment([0.2, -1.0], [0.3, 1.0])).sensor(true);
        world.spawn(BodyDef::fixed().shape(tripwire)).unwrap();
        world.spawn(BodyDef::kinematic().shape(crossing)).unwrap();
        world.step(shared::DT).unwrap();
        assert_eq!(world.events().sensors_entered().len(), 1);
    }
}

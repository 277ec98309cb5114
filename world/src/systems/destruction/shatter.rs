//! Breaking a body into pieces.

use rockslide_collide::Geometry;
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error, Handle, Lanes, Pose, Rotation, Vector, tuning};
use rockslide_solver::{Placement, Twist};

use crate::check;
use crate::check::in_speed_range;
use crate::rigid::{BodyProps, BodySpec, Port, ShapeSpec};
use crate::space::Space;

/// One piece of a body that is shattered.
#[derive(Clone, Debug)]
pub struct Shard<D: Space> {
    /// Its form.
    pub geometry: D::Geometry,
    /// Where it lies on the body.
    pub pose: Pose<D>,
}

rockslide_core::stored!([D: Space] struct Shard<D> { geometry, pose });

/// Replaces a body by one for each shard, or changes nothing.
pub fn shatter<D: Space>(
    rigid: &mut Port<'_, D>,
    body: BodyId,
    shards: &[Shard<D>],
    made: &mut Vec<Handle>,
) -> Result<(), Error> {
    let body = rigid.body_slot(body)?;
    let info = rigid.body_info(body);
    if !info.props.is_dynamic() {
        return Err(invalid(
            "the kind of a shattered body",
            format_args!("{:?}", info.props.kind()),
            "Dynamic",
        ));
    }
    let Some(first) = rigid.shapes_of(body).next() else {
        return Err(invalid("the number of shapes of a shattered body", 0, "at least 1"));
    };
    if shards.is_empty() {
        return Err(invalid("the number of pieces", 0, "at least 1"));
    }
    let props = rigid.shape_props(first).of_piece(rigid.collider(first).geometry.mass_properties().volume);
    let volume_of = |shard: &Shard<D>| f64::from(shard.geometry.mass_properties().volume);
    let shape_of = |shard: &Shard<D>| ShapeSpec {
        geometry: shard.geometry.clone(),
        pose: Pose::identity(),
        props,
        part_materials: None,
    };
    let shapes: Vec<_> = shards.iter().map(shape_of).collect();

    let (parent, motion) = (rigid.placement(body), rigid.velocity(body));
    shapes.iter().try_for_each(|shape| shape.validate(&info.props))?;
    let (mut pieces, volume) = (Vec::with_capacity(shards.len()), shards.iter().map(volume_of).sum::<f64>());
    for (shard, shape) in shards.iter().zip(&shapes) {
        check::each_axis("a piece's offset", shard.pose.position, tuning::MAX_EXTENT)?;
        let pose =
            Pose { rotation: check::rotation::<D>("a piece's rotation", shard.pose.rotation)?, ..shard.pose };
        // A body with no mass of its own has its centre at its origin.
        let own = shard.geometry.mass_properties();
        let share = if volume > 0.0 { volume_of(shard) / volume } else { 1.0 / shards.len() as f64 };
        let mass = info.props.mass.get().map(|mass| (mass * share as f32).at_least(tuning::MASS_RANGE[0]));
        let has_mass = props.mass(own.volume) > 0.0;
        let center = pose.apply(if has_mass { own.center } else { Vector::zero() });
        let linear = motion.at(parent.rotation.rotate(center - info.local_center()));
        pieces.push(BodySpec {
            props: BodyProps { mass: mass.into(), flags: info.props.flags & !BodyProps::WALKS, ..info.props },
            placement: Placement {
                position: parent.position.moved(parent.rotation.rotate(pose.position)),
                rotation: parent.rotation * pose.rotation,
            },
            velocity: Twist::new(in_speed_range(linear), in_speed_range(motion.angular)),
            awake: true,
            mass: None,
            shapes: std::slice::from_ref(shape).into(),
        });
    }
    rigid.spawn(&pieces, made)?;
    rigid.despawn(body);
    Ok(())
}

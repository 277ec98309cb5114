//! Each kernel's Jacobians against finite differences of its errors.

use rockslide_core::{D2, D3, Pose, Position, Random, Rotation, Vector};

use super::*;
use crate::fixture::{EPSILON, Fixture, TOLERANCE, random_twists};
use crate::{Frame, Solve, Twist, Wrench};

/// The position and the Jacobian of each locked axis, for bodies that have moved this far since the start of a step.
fn rows<D: Solve>(
    fixture: &Fixture<D>,
    kernel: JointKernel,
    moved: [Twist<D>; 2],
) -> Vec<(f32, [Wrench<D>; 2])> {
    fixture.run(0, |context, _| {
        let (mut registers, records) =
            (vec![0.0; JointRows::<D, f32>::words(kernel)], &Records::new::<f32>(context.step, 1, |_| 0));
        let mut rows = JointRows::<D, f32>::take(&mut registers.as_mut_slice(), kernel);
        let scale = Scale { masses: [1.0; 2], reaches: [1.0; 2], burden: 1.0, carried: [1.0; 2] };
        rows.prepare(records, &Start::new(records), &scale, context);
        rows.follow(moved.map(|moved| Displacement::new(&moved)).each_ref());
        let mut axes = Vec::new();
        rows.for_each_row(|row| axes.extend(row.shape.axis..row.shape.axis + row.shape.len));
        axes.into_iter().map(|axis| (rows.axes[axis].position, rows.jacobian(axis))).collect()
    })
}

/// A joint with every axis locked, whose frame b is turned from frame a by up to `bend` on each axis.
fn joined<D: Solve>(random: &mut Random, bend: f32) -> Fixture<D> {
    let mut fixture = Fixture::<D>::new(random);
    let in_world = random.rotation::<D>();
    for (side, turn) in [Vector::zero(), random.vector(bend)].into_iter().enumerate() {
        let rotation = fixture.frames[side].rotation.inverse() * in_world * Rotation::from_turn(turn);
        fixture.joint.frames[side] = Pose { position: random.vector(1.0), rotation };
        fixture.joint.linkage.references[side] = fixture.frames[side].rotation * rotation;
    }
    let none = f32::INFINITY;
    fixture.joint.strength = Strength {
        hertz: none,
        damping_ratio: 2.0,
        max_correction: none,
        max_force: none,
        max_torque: none,
        break_force: none,
        break_torque: none,
    };
    let pulley = |()| Frame::new(Position::default().moved(random.vector(9.0)), Rotation::IDENTITY);
    let pulleys = [(); 2].map(pulley);
    // The teeth of a ratchet are so far apart, and placed so, that none is passed.
    fixture.controls =
        Controls { axes: [Control::LOCKED; 6], ratio: random.range(5.0, 6.0), phase: -2.5, pulleys };
    fixture
}

fn check<D: Solve>(kernel: JointKernel, bend: f32, count: usize) {
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let (fixture, velocities) = (joined::<D>(random, bend), random_twists::<D>(random));
        let still = [Twist::default(); 2];
        let now = rows(&fixture, kernel, still);
        assert_eq!(now.len(), count, "the rows of {kernel:?}");

        let next_step = |time: f32| rows(&fixture.moved(&velocities, time), kernel, still);
        let next_substep =
            |time: f32| rows(&fixture, kernel, velocities.map(|velocity| velocity.scaled(time)));
        for rows_at in [&next_step as &dyn Fn(f32) -> _, &next_substep] {
            for (index, (before, after)) in rows_at(-EPSILON).iter().zip(rows_at(EPSILON)).enumerate() {
                let [on_a, on_b] = now[index].1;
                let speed = on_a.on(&velocities[0]) + on_b.on(&velocities[1]);
                let difference = (after.0 - before.0) / (2.0 * EPSILON);
                assert!(
                    (speed - difference).abs() < TOLERANCE * (1.0 + speed.abs()),
                    "row {index} of {kernel:?} in {}D, seed {seed}: J v is {speed}, but C' is {difference}",
                    D::AXES
                );
            }
        }
    }
}

#[test]
fn a_point_moves_as_its_jacobian_says() {
    check::<D2>(JointKernel::Point, 1.0, 2);
    check::<D3>(JointKernel::Point, 1.0, 3);
}

/// In 3D their angular Jacobians are those of a joint that holds.
#[test]
fn hinges_and_welds_turn_as_their_jacobians_say() {
    for kernel in [JointKernel::Hinge, JointKernel::Weld] {
        check::<D2>(kernel, 1.0, 3);
        check::<D3>(kernel, 0.0, 6);
    }
}

#[test]
fn a_bent_ball_joint_swings_and_twists_as_its_jacobians_say() {
    check::<D3>(JointKernel::Ball, 1.0, 5);
}

#[test]
fn each_axis_of_a_bent_joint_moves_as_its_jacobian_says() {
    check::<D2>(JointKernel::Axes, 1.0, 3);
    check::<D3>(JointKernel::Axes, 1.0, 6);
    check::<D2>(JointKernel::Path, 1.0, 3);
    check::<D3>(JointKernel::Path, 1.0, 6);
}

#[test]
fn rods_pulleys_gears_ratchets_and_racks_move_as_their_jacobians_say() {
    for kernel in [
        JointKernel::Distance,
        JointKernel::Pulley,
        JointKernel::Gear,
        JointKernel::Ratchet,
        JointKernel::Rack,
    ] {
        check::<D2>(kernel, 1.0, 1);
        check::<D3>(kernel, 1.0, 1);
    }
}

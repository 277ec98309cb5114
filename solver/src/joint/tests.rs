//! Each kernel's Jacobians against finite differences of its errors.

use rockslide_core::{D2, D3, Pose, Position, Random, Rotation, Vector};

use super::pair::Records;
use super::passes::{HeldRow, JointBlock, with_block};
use super::*;
use crate::fixture::{EPSILON, Fixture, TOLERANCE, random_twists};
use crate::{Frame, Solve, Twist};

/// The locked rows, as the start of a step builds them and as they then follow these delta poses.
fn rows<D: Solve>(fixture: &Fixture<D>, kernel: JointKernel, moved: [Twist<D>; 2]) -> Vec<HeldRow<D, f32>> {
    fn of_block<'a, D: Solve, B: JointBlock<'a, D, f32>>(
        layout: B::Layout,
        registers: &'a mut [f32],
        records: &Records<'_, D>,
        moved: &[Twist<D>; 2],
    ) -> Vec<HeldRow<D, f32>> {
        let (mut block, mut rows) = (B::view(registers, layout), Vec::new());
        block.prepare(records);
        block.follow(moved);
        block.visit_locks(&mut |row| {
            rows.push(row);
            0.0
        });
        rows
    }
    fixture.run(0, |context, entries| {
        let (registers, records) =
            (&mut vec![0.0; words::<D>(kernel)], &Records::new::<f32>(context, entries));
        with_block!(kernel, D, f32, of_block::<D>(registers, records, &moved))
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
                let [on_a, on_b] = now[index].jacobian;
                let speed = on_a.on(&velocities[0]) + on_b.on(&velocities[1]);
                let difference = (after.error - before.error) / (2.0 * EPSILON);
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
}

#[test]
fn rods_pulleys_gears_and_ratchets_move_as_their_jacobians_say() {
    for kernel in [JointKernel::Distance, JointKernel::Pulley, JointKernel::Gear, JointKernel::Ratchet] {
        check::<D2>(kernel, 1.0, 1);
        check::<D3>(kernel, 1.0, 1);
    }
}

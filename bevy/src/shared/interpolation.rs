//! Showing bodies between their last two poses.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use super::PhysicsWorld;
use super::body::markers;
use super::changes::{Change, Pending};

markers! {
    /// The body's `Transform` always holds its pose of the last step.
    NoTransformInterpolation;
}

/// An edit of a `Transform` that lags adds to the body's motion if it is within this many steps of that. A greater one is meant as it stands.
const LONGEST_NUDGE: f32 = 8.0;

/// What a step did to a `Transform`.
#[derive(Clone, Copy)]
pub(super) struct Glide {
    pub entity: Entity,
    pub translations: [Vec3; 2],
    pub rotations: [Quat; 2],
}

impl Glide {
    #[inline]
    fn at(&self, share: f32) -> (Vec3, Quat) {
        let ([from, to], [start, end]) = (self.translations, self.rotations);
        if share >= 1.0 {
            (to, end)
        } else {
            (from + (to - from) * share, if start == end { end } else { start.lerp(end, share) })
        }
    }

    /// Takes in what the game has made of the pose that was shown at a share.
    fn edit(&mut self, share: f32, edited: &Transform) {
        let ((translation, rotation), [from, to], [start, end]) =
            (self.at(share), self.translations, self.rotations);
        let (shift, turn) = (edited.translation - translation, edited.rotation * rotation.inverse());
        let is_nudge = share < 1.0 && shift.length() <= LONGEST_NUDGE * from.distance(to);
        let moved = |own: Vec3| if is_nudge { own + shift } else { edited.translation };
        self.translations =
            [from, to].map(|own| Vec3::select(edited.translation.cmpeq(translation), own, moved(own)));
        if edited.rotation != rotation {
            let is_nudge =
                share < 1.0 && turn.xyz().length() <= LONGEST_NUDGE * (end * start.inverse()).xyz().length();
            self.rotations =
                [start, end].map(|own| if is_nudge { (turn * own).normalize() } else { edited.rotation });
        }
    }
}

pub(super) type Transforms = QueryState<&'static mut Transform, Allow<Disabled>>;

impl PhysicsWorld {
    /// Shows the bodies that moved at a share of the last step. What the game has written since is taken in, and noted.
    fn show(&mut self, ecs: &mut World, share: f32) {
        let shown = std::mem::replace(&mut self.shown, share);
        if self.glides.is_empty() || shown == share {
            return;
        }
        ecs.increment_change_tick();
        let (now, window, mut edited) = (ecs.change_tick(), self.window, Vec::new());
        let mut transforms = self.transforms.query_mut(&mut *ecs);
        for glide in &mut self.glides {
            let Ok(mut transform) = transforms.get_mut(glide.entity) else { continue };
            if window.holds(transform.last_changed(), now) {
                edited.push((glide.entity, Change::POSE));
                glide.edit(shown, &transform);
            }
            (transform.translation, transform.rotation) = glide.at(share);
        }
        self.window.own = ecs.increment_change_tick();
        ecs.resource_mut::<Pending>().0.extend(edited);
    }

    /// Gives every `Transform` its true pose again, for good.
    pub(super) fn settle(&mut self, ecs: &mut World) {
        self.show(ecs, 1.0);
        self.glides.clear();
    }
}

pub(super) fn settle(ecs: &mut World) {
    PhysicsWorld::scope(ecs, PhysicsWorld::settle);
}

pub(super) fn interpolate(ecs: &mut World) {
    let share = ecs.resource::<Time<Fixed>>().overstep_fraction();
    PhysicsWorld::scope(ecs, |physics, ecs| physics.show(ecs, share));
}

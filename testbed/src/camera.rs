//! The view: straight on in 2D, and orbiting a point in 3D. All is drawn relative to that point, for precision.

use egui::{Pos2, Rect, Vec2};
use rockslide::d3::{DVec3, Quat, Vec3};

use crate::simulation::{Focus, Pointer};

/// The distance of the eye, in halves of the view's height.
const DISTANCE: f32 = 2.4;
/// The farthest that is seen in 3D, in the same unit.
const HORIZON: f32 = 16.0;

/// By columns.
pub type Matrix = [[f32; 4]; 4];

/// Takes the world into the frame of an eye and scales that. With a `depth_offset` it adds that to z, and divides by the distance ahead.
pub fn projection(rotation: Quat, eye: Vec3, scales: Vec3, depth_offset: Option<f32>) -> Matrix {
    let column = |vector: Vec3, w: f32| {
        let seen = rotation.inverse() * vector;
        let Vec3 { x, y, z } = seen * scales;
        depth_offset.map_or([x, y, z, w], |offset| [x, y, z + w * offset, -seen.z])
    };
    [column(Vec3::X, 0.0), column(Vec3::Y, 0.0), column(Vec3::Z, 0.0), column(-eye, 1.0)]
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub target: DVec3,
    /// Half the height of the view at the target.
    pub scale: f32,
    pub is_flat: bool,
    yaw: f32,
    pitch: f32,
    /// The point and the yaw that it has followed so far. The user's panning and orbiting come on top.
    followed: Option<(DVec3, f32)>,
    /// Its part of the window, in points.
    pub area: Rect,
}

impl Camera {
    /// One that shows all of a ball.
    pub fn new(Focus { centre, radius }: Focus, is_flat: bool, area: Rect) -> Self {
        let (yaw, pitch) = if is_flat { (0.0, 0.0) } else { (0.35, -0.4) };
        // Perspective enlarges what is near.
        let scale = radius * (1.2 / area.aspect_ratio()).max(1.0) * if is_flat { 1.0 } else { 1.15 };
        Self { target: centre, scale, is_flat, yaw, pitch, followed: None, area }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }

    /// From the target.
    pub fn eye(&self) -> Vec3 {
        self.rotation() * Vec3::Z * (DISTANCE * self.scale)
    }

    pub fn horizon(&self) -> f32 {
        HORIZON * self.scale
    }

    /// Half the size of a box around the target that holds what is worth drawing.
    pub fn reach(&self) -> Vec3 {
        let flat = Vec3::new(self.area.aspect_ratio(), 1.0, 1.0);
        self.scale * if self.is_flat { flat } else { Vec3::splat(HORIZON - DISTANCE) }
    }

    /// Says how many points of the window a metre spans, at a place relative to the target.
    pub fn magnification(&self) -> impl Fn(Vec3) -> f32 + use<> {
        let (at_target, eye) = (0.5 * self.area.height() / self.scale, (!self.is_flat).then(|| self.eye()));
        let distance = DISTANCE * self.scale;
        move |place| at_target * eye.map_or(1.0, |eye| distance / eye.distance(place))
    }

    pub fn matrix(&self) -> Matrix {
        if self.is_flat {
            return projection(Quat::IDENTITY, Vec3::ZERO, self.reach().recip(), None);
        }
        let (near, far) = (0.1 * self.scale, self.horizon());
        let scales = Vec3::new(DISTANCE / self.area.aspect_ratio(), DISTANCE, (far + near) / (near - far));
        projection(self.rotation(), self.eye(), scales, Some(2.0 * far * near / (near - far)))
    }

    /// From the target to the point of its plane that is under a point of the window.
    fn offset_under(&self, point: Pos2) -> Vec3 {
        let Vec2 { x, y } = point - self.area.center();
        self.rotation() * Vec3::new(x, -y, 0.0) * (2.0 * self.scale / self.area.height())
    }

    pub fn pointer(&self, point: Pos2) -> Pointer {
        let offset = self.offset_under(point);
        let (from, direction) =
            if self.is_flat { (offset, -Vec3::Z) } else { (self.eye(), offset - self.eye()) };
        Pointer { origin: self.target + from.as_dvec3(), direction: direction.normalize(), scale: self.scale }
    }

    pub fn pan(&mut self, drag: Vec2) {
        self.target -= self.offset_under(self.area.center() + drag).as_dvec3();
    }

    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= 0.006 * drag.x;
        self.pitch = (self.pitch - 0.006 * drag.y).clamp(-1.5, 1.5);
    }

    /// Keeps what is under a point of the window in its place, or else what it follows.
    pub fn zoom(&mut self, factor: f32, point: Pos2) {
        let point = if self.followed.is_some() { self.area.center() } else { point };
        let before = self.offset_under(point);
        self.scale = (self.scale * factor).clamp(0.05, 1e5);
        self.target += (before - self.offset_under(point)).as_dvec3();
    }

    /// Eases after a point, and after looking along a heading.
    pub fn follow(&mut self, point: DVec3, heading: Option<Vec3>) {
        let (place, yaw) = self.followed.get_or_insert_with(|| {
            self.target = point;
            (point, self.yaw)
        });
        let heading = heading.map(|heading| Quat::from_rotation_y(-*yaw) * heading);
        let turn = heading.map_or(0.0, |heading| 0.05 * f32::atan2(-heading.x, -heading.z));
        let shift = 0.15 * (point - *place);
        (*place, *yaw) = (*place + shift, *yaw + turn);
        (self.target, self.yaw) = (self.target + shift, self.yaw + turn);
    }
}

#[test]
fn following_keeps_what_the_user_has_done_to_the_view() {
    let area = Rect::from_min_size(Pos2::ZERO, Vec2::splat(800.0));
    let mut camera = Camera::new(Focus { centre: DVec3::ZERO, radius: 5.0 }, false, area);
    let follow = |camera: &mut Camera, point| (0..400).for_each(|_| camera.follow(point, Some(Vec3::X)));
    follow(&mut camera, DVec3::ZERO);
    camera.orbit(Vec2::new(90.0, 20.0));
    camera.pan(Vec2::new(-200.0, 50.0));
    let moved = camera;
    follow(&mut camera, DVec3::X * 7.0);
    assert!(
        camera.eye().distance(moved.eye()) < 1e-3
            && camera.target.distance(moved.target + DVec3::X * 7.0) < 1e-3
    );
}
